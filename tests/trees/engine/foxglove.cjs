// Reads MCAP files with Foxglove's own code, and prints for each topic its messages and fields, or why it is refused.
const fs = require("node:fs"), path = require("node:path");
const [modules, ...files] = process.argv.slice(2);
const { McapIndexedReader } = require(path.join(modules, "@mcap/core"));
const { loadDecompressHandlers } = require(path.join(modules, "@mcap/support"));

// Foxglove publishes its parser only inside the bundle of its whole application.
function studioParser() {
  const assets = path.join(modules, "@foxglove/studio-base/assets");
  const bundle = fs.readFileSync(path.join(assets, fs.readdirSync(assets).find((name) => /^8790\..*\.js$/.test(name))), "utf8");
  const source = (name) => bundle.match(new RegExp(`^function ${name}\\(.*?^}`, "ms"))[0];
  return new Function(`${source("parseJsonSchema")}\n${source("parseChannel")}\nreturn parseChannel;`)();
}

async function topicsOf(file, parseChannel) {
  const bytes = fs.readFileSync(file), topics = {};
  const readable = {
    size: async () => BigInt(bytes.length),
    read: async (offset, size) => bytes.subarray(Number(offset), Number(offset + size)),
  };
  const reader = await McapIndexedReader.Initialize({ readable, decompressHandlers: await loadDecompressHandlers() });
  for (const { topic, messageEncoding, schemaId } of reader.channelsById.values()) {
    try {
      const { deserialize, datatypes } = parseChannel({ messageEncoding, schema: reader.schemasById.get(schemaId) });
      const fields = [...datatypes].flatMap(([type, { definitions }]) => definitions.map(({ name }) => `${type}.${name}`));
      topics[topic] = { fields, messages: 0 };
      for await (const { data } of reader.readMessages({ topics: [topic], validateCrcs: true }))
        topics[topic].messages += Boolean(deserialize(data));
    } catch (error) {
      topics[topic] = { refused: error.message };
    }
  }
  return topics;
}

const parseChannel = studioParser();
Promise.all(files.map((file) => topicsOf(file, parseChannel))).then((all) => console.log(JSON.stringify(all)));
