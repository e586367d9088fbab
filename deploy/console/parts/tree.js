// The tree, read like a page: a branch's first leaves stand beside it, and its other children indented below.
// Only unfolded nodes are in the document, and a tick touches only those in view that changed.
const ROW = 27, HEIGHT = 22, INDENT = 30, MARGIN = 14, WIDEST_ROW = 620, FOLDED_ABOVE = 45;
const JOINERS = { sequence: "then", selector: "or", parallel: "and" };
const joinerWidth = (joiner) => 8 + 5.5 * joiner.length;
const SIGNS = { sequence: "arrow_forward", selector: "alt_route", parallel: "density_medium", decorator: "diamond" };
const WORDS = { S: "success", F: "failure", R: "running", "-": "not run" };
const SHAPES = {
  S: "M-4.5 0l3 3.4 6-7", F: "M-3.7-3.7l7.4 7.4m0-7.4l-7.4 7.4", R: "M-3.2-4.6v9.2l7.8-4.6z",
  "-": "M-1.5 0a1.5 1.5 0 1 0 3 0a1.5 1.5 0 1 0-3 0",
};

function add(parent, tag, attributes, text) {
  const element = document.createElementNS("http://www.w3.org/2000/svg", tag);
  for (const name in attributes) element.setAttribute(name, attributes[name]);
  if (text) element.textContent = text;
  return parent.appendChild(element);
}

export default {
  template: `
    <div class="tree">
      <div class="toolbar">
        <slot></slot>
        <input type="search" placeholder="Find a node" aria-label="Find a node" v-model="query"
          @keydown.enter="nextMatch">
        <span class="quiet" v-if="query">{{ matches.length }} found</span>
        <span class="grow"></span>
        <button class="tool" :aria-pressed="follows" @click="toggleFollow" title="Keep the running node in view">
          <i aria-hidden="true">my_location</i>Follow</button>
        <button v-for="[icon, name, act] in tools" class="tool" :title="name" :aria-label="name" @click="act()">
          <i aria-hidden="true">{{ icon }}</i></button>
      </div>
      <div class="path" aria-label="Running now">{{ path }}</div>
      <svg ref="svg" role="tree" @wheel.prevent="wheel" @pointerdown="moved = 0" @pointermove="drag" @click="click">
        <g ref="world"></g></svg>
      <div class="legend">
        <span v-for="(word, letter) in words"><svg viewBox="-7 -7 14 14" :data-status="letter">
          <path class="mark" :d="shapes[letter]"/></svg>{{ word }}</span>
        <span><b class="older"></b>from an earlier tick</span>
        <span v-for="(sign, kind) in signs" class="wide"><i aria-hidden="true">{{ sign }}</i>{{ kind }}</span>
      </div>
    </div>`,
  props: { nodes: Array },
  emits: ["select"],
  data() {
    const tools = [
      ["unfold_more", "Unfold all", () => this.foldAll(false)], ["unfold_less", "Fold all", () => this.foldAll(true)],
      ["remove", "Zoom out", () => this.zoom(0.8)], ["add", "Zoom in", () => this.zoom(1.25)],
      ["fit_screen", "Fit", () => this.fit(0.02)],
    ];
    return { query: "", matches: [], follows: true, path: "", tools, words: WORDS, shapes: SHAPES, signs: SIGNS };
  },
  watch: {
    query(text) {
      const wanted = text.trim().toLowerCase();
      this.matches = this.all.filter((node) => wanted && node.name.toLowerCase().includes(wanted)).map((n) => n.index);
      this.match = -1;
      if (this.matches.length) this.follows = false;
      this.matches.slice(0, 30).forEach((index) => this.unfoldTo(this.all[index]));
      this.draw();
      if (this.matches.length) this.bringIntoView(this.all[this.matches[0]]);
    },
  },
  async mounted() {
    this.state = { statuses: "", forced: [], breaks: [] };
    this.camera = { x: MARGIN, y: MARGIN, scale: 1 };
    this.followed = [];
    this.all = this.nodes.map(([name, kind, parent, memory], index) => ({ name, kind, parent, memory, index }));
    for (const node of this.all) {
      Object.assign(node, { parent: this.all[node.parent], children: [], size: 0 });
      node.parent?.children.push(node);
      node.depth = node.parent ? node.parent.depth + 1 : 0;
      node.folded = this.all.length > FOLDED_ABOVE && node.depth >= (node.kind === "parallel" ? 1 : 2);
      for (let above = node.parent; above; above = above.parent) above.size++;
    }
    await document.fonts.load("13px Roboto");
    const pen = Object.assign(document.createElement("canvas").getContext("2d"), { font: "13px Roboto" });
    for (const node of this.all) {
      node.label = (node.name.length > 40 ? node.name.slice(0, 39) + "…" : node.name) + (node.memory ? " *" : "");
      node.width = Math.ceil(pen.measureText(node.label).width) + (SIGNS[node.kind] ? 49 : 34);
    }
    for (const node of this.all) {
      let width = node.width;
      const cut = node.children.findIndex((child) => child.size || (width += child.width + 30) > WIDEST_ROW);
      node.beside = node.kind === "parallel" && cut >= 0 ? [] : node.children.slice(0, cut < 0 ? undefined : cut);
      node.below = node.children.slice(node.beside.length);
      node.hides = node.size - node.beside.length;
    }
    this.draw();
    this.fit(0.85);
    this.show(this.state);
  },
  methods: {
    show(state) {
      const before = this.state;
      this.state = state;
      if (!this.drawn) return;
      const names = [];
      for (let node = this.runningNode(); node.parent; node = node.parent) names.unshift(node.name);
      this.path = names.join(" › ");
      const wanted = [state.hit !== before.hit && state.hit, state.selected !== before.selected && state.selected];
      const target = this.all[wanted.find((index) => Number.isInteger(index))];
      if (target) this.reveal(target);
      else if (this.follows && !Number.isInteger(state.hit ?? state.selected)) this.follow();
      this.paint();
    },
    paint() {
      const { statuses, forced, breaks, hit, selected } = this.state, matches = new Set(this.matches);
      const { y, scale } = this.camera;
      for (const node of this.drawn) {
        if (node.painted && ((node.y + 2 * ROW) * scale + y < 0 || node.y * scale + y > Math.max(innerHeight, screen.height))) continue;
        const index = node.index, letter = statuses[index] ?? "-", status = letter.toUpperCase();
        const flags = { node: true, older: letter !== status, forced: forced.includes(index), hit: hit === index,
          broken: breaks.includes(index), selected: selected === index, match: matches.has(index) };
        const classes = Object.keys(flags).filter((flag) => flags[flag]).join(" ");
        if (node.painted === letter + classes) continue;
        node.painted = letter + classes;
        node.group.setAttribute("class", classes);
        node.group.setAttribute("aria-label", `${node.name}: ${WORDS[status]}${flags.older ? " earlier" : ""}`);
        node.group.dataset.status = status;
        node.mark.setAttribute("d", SHAPES[status]);
        node.link?.setAttribute("class", letter === "R" ? "link running" : "link");
        if (letter === "R" && node.link) node.link.parentNode.append(node.link);
      }
    },
    draw() {
      const world = this.$refs.world;
      world.replaceChildren();
      const links = add(world, "g", {});
      let rows = 0;
      this.drawn = [];
      const place = (node, x) => {
        const y = rows++ * ROW;
        let end = this.drawNode(world, node, x, y);
        for (const leaf of node.beside) {
          const joiner = leaf === node.beside[0] ? ":" : JOINERS[node.kind];
          add(links, "text", { class: "joiner", x: end + joinerWidth(joiner) / 2, y: y + 15 }, joiner);
          end = this.drawNode(world, leaf, end + joinerWidth(joiner), y);
        }
        if (node.folded && node.below.length) {
          const count = add(world, "text", { class: "hidden-count fold", x: end + 7, y: y + 15 }, `+${node.hides}`);
          count.dataset.index = node.index;
        }
        for (const child of node.folded ? [] : node.below) {
          const d = `M${x + 11} ${y + HEIGHT}V${rows * ROW + HEIGHT / 2 - 5}q0 5 5 5H${x + INDENT}`;
          child.link = add(links, "path", { d });
          place(child, x + INDENT);
        }
      };
      place(this.all[0], 12);
      this.extent = [Math.max(...this.drawn.map((node) => node.x + node.width + 30)), rows * ROW];
      this.paint();
    },
    drawNode(world, node, x, y) {
      const width = node.width, middle = HEIGHT / 2, sign = SIGNS[node.kind];
      const group = add(world, "g", { transform: `translate(${x} ${y})`, role: "treeitem" });
      Object.assign(group.dataset, { index: node.index, name: node.name });
      add(group, "rect", { width, height: HEIGHT, rx: node.kind === "condition" ? middle : 4 });
      const mark = add(group, "path", { class: "mark", transform: `translate(13 ${middle})` });
      add(group, "text", { x: 24, y: 15.5 }, node.label);
      add(group, "circle", { class: "breakpoint", cx: width - 1, cy: 2, r: 4.5 });
      if (sign) add(group, "text", { class: "sign", x: width - 20, y: 18 }, sign);
      if (node.below.length) {
        const fold = add(group, "g", { class: "fold", transform: `translate(-8 ${middle})` });
        add(fold, "rect", { x: -7, y: -7, width: 14, height: 14, rx: 7 });
        add(fold, "path", { d: node.folded ? "M-3.5 0h7M0-3.5v7" : "M-3.5 0h7" });
      }
      this.drawn.push(Object.assign(node, { x, y, group, mark, painted: null }));
      return x + width;
    },
    // Side-by-side branches mostly run for ever, so the one to follow is the first that makes choices.
    runningNode() {
      let node = this.all[0], next = node;
      while (next) {
        node = next;
        const running = node.children.filter((child) => this.state.statuses[child.index] === "R");
        next = running.find((child) => child.kind !== "parallel") ?? running[0];
      }
      return node;
    },
    follow() {
      const target = this.runningNode();
      if (target === this.target) return;
      this.target = target;
      const before = this.followed;
      for (const node of before) node.folded = true;
      this.followed = this.unfoldTo(target);
      if (before.length !== this.followed.length || before.some((node) => node.folded)) this.draw();
      this.bringIntoView(target);
    },
    toggleFollow() {
      this.follows = !this.follows;
      this.target = null;
      if (this.follows) this.follow();
    },
    unfoldTo(node) {
      const opened = [];
      for (; node.parent; node = node.parent)
        if (node.parent.folded && node.parent.below.includes(node)) opened.push(node.parent);
      for (const above of opened) above.folded = false;
      return opened;
    },
    reveal(node) {
      this.followed = [];
      if (this.unfoldTo(node).length) this.draw();
      this.bringIntoView(node);
    },
    nextMatch() {
      if (!this.matches.length) return;
      this.match = (this.match + 1) % this.matches.length;
      this.$emit("select", this.matches[this.match]);
    },
    foldAll(folded) {
      for (const node of this.all) node.folded = folded && node.depth > 0;
      this.followed = [];
      this.draw();
      this.fit(0.85);
    },
    click(event) {
      const node = this.all[event.target.closest("[data-index]")?.dataset.index];
      if (this.moved > 4) return;
      if (!node || !event.target.closest(".fold")) return this.$emit("select", node?.index ?? null);
      node.folded = !node.folded;
      this.followed = [];
      this.draw();
    },
    drag(event) {
      if (!event.buttons) return;
      this.moved += Math.abs(event.movementX) + Math.abs(event.movementY);
      this.look(this.camera.x + event.movementX, this.camera.y + event.movementY);
    },
    wheel(event) {
      if (event.ctrlKey || event.metaKey) this.zoom(Math.exp(-event.deltaY / 300), event.offsetX, event.offsetY);
      else this.look(this.camera.x - event.deltaX, this.camera.y - event.deltaY);
    },
    zoom(by, atX = 0, atY = 0) {
      const { x, y, scale } = this.camera, to = Math.min(3, Math.max(0.02, scale * by));
      this.look(atX - ((atX - x) * to) / scale, atY - ((atY - y) * to) / scale, to);
    },
    fit(least) {
      const { clientWidth, clientHeight } = this.$refs.svg, [width, height] = this.extent;
      const scale = Math.min(1, (clientWidth - 2 * MARGIN) / width, (clientHeight - 2 * MARGIN) / height);
      this.look(MARGIN, MARGIN, Math.max(least, scale));
    },
    bringIntoView(node) {
      const { clientWidth, clientHeight } = this.$refs.svg, { x, y, scale } = this.camera;
      const room = clientWidth - (Number.isInteger(this.state.selected) ? 340 : 0) - 3 * MARGIN;
      const right = (node.x + node.width) * scale, top = node.y * scale;
      const hiddenAcross = right + x > room || node.x * scale + x < 0 || (x < MARGIN && right + MARGIN < room);
      const hiddenDown = top + y < 0 || top + y > clientHeight - 2 * ROW;
      const down = Math.max(0.75 * clientHeight - top, clientHeight - MARGIN - this.extent[1] * scale);
      this.look(hiddenAcross ? Math.min(MARGIN, room - right) : x, hiddenDown ? Math.min(MARGIN, down) : y);
    },
    look(x, y, scale = this.camera.scale) {
      this.camera = { x, y, scale };
      this.$refs.world.setAttribute("transform", `translate(${x} ${y}) scale(${scale})`);
      this.paint();
    },
  },
};
