const SIGNS = { own: "◂", other: "▸" };

export default {
  template: `
    <div class="findings">
      <p v-if="found.note" class="empty" role="status">{{ found.note }}</p>
      <p v-if="found.verdict" class="why" role="status">{{ found.verdict }}</p>
      <template v-for="table in found.tables">
        <table v-if="table.rows.length" class="facts">
          <tr><th v-for="cell in table.head">{{ cell }}</th></tr>
          <tr v-for="row in table.rows"><td v-for="cell in row">{{ cell }}</td></tr>
        </table>
      </template>
      <div v-if="found.shares">
        <button v-for="[node, name, reached, count] in found.shares" class="share" @click="$emit('select', node)">
          <span>{{ name }}</span><span class="meter"><b :style="{ width: (100 * reached) / count + '%' }"></b></span>
          <span class="quiet">{{ reached }} of {{ count }}</span></button>
      </div>
      <template v-if="found.lines?.some((line) => line.side)">
        <h3>Transcript <span class="own">◂ only this run</span> <span class="other">▸ only the other</span></h3>
        <div>
          <template v-for="line in found.lines">
            <button v-if="line.side" class="paired" :class="line.side" @click="$emit('seek', line.t)">
              <span>{{ signs[line.side] }}</span><time>{{ line.time }}</time><span dir="auto">{{ line.text }}</span></button>
            <p v-else class="skipped quiet">{{ line.text }}</p>
          </template>
        </div>
      </template>
      <template v-for="list in found.lists">
        <h3 v-if="list.nodes.length">{{ list.title }}</h3>
        <div v-if="list.nodes.length" class="matches" role="group" :aria-label="list.title">
          <button v-for="[node, name, path, size] in list.nodes" @click="$emit('select', node)">
            <b>{{ name }}<span v-if="size > 1" class="quiet"> +{{ size - 1 }}</span></b><span class="quiet">{{ path }}</span></button>
        </div>
      </template>
    </div>`,
  emits: ["seek", "select"],
  data: () => ({ found: {}, signs: SIGNS }),
  methods: { show(found) { this.found = Object.freeze(found); } },
};
