// The tree as an outline, a diagram or both, with its tools, its search and its legend.
import { Picture, WORDS } from "tree_picture";
import { diagram, MARKS, outline, SIGNS } from "tree_shapes";

const VIEWS = { Outline: { outline }, Diagram: { diagram }, Both: { outline, diagram } };

export default {
  template: `
    <div class="tree" :data-view="view">
      <div class="toolbar">
        <slot></slot>
        <div class="finder">
          <input ref="query" type="search" placeholder="Find a node" aria-label="Find a node" v-model="query"
            @input="listing = true" @blur="listing = false" @keydown.enter="nextMatch($event.shiftKey ? -1 : 1)">
          <div v-if="listing && query.trim() && answered" class="matches" @mousedown.prevent>
            <button v-for="([, name, path], at) in matches.slice(0, 12)" tabindex="-1" @click="nextMatch(at - match)">
              <b>{{ name }}</b><span class="quiet">{{ path }}</span></button>
            <p v-if="matches.length > 12" class="quiet">and {{ matches.length - 12 }} more</p>
            <p v-if="!matches.length" class="quiet">No node has those words. Try:</p>
            <button v-for="name in choices" tabindex="-1" @click="query = name"><b>{{ name }}</b></button>
          </div>
        </div>
        <span class="quiet found" role="status">{{ tally }}</span>
        <span class="grow"></span>
        <div class="switch" role="group" aria-label="View">
          <button v-for="(_, name) in views" class="tool" :aria-pressed="view === name" @click="view = name">{{ name }}</button>
        </div>
        <button class="tool" title="Save as SVG, PNG or PDF" @click="$emit('export')"><i aria-hidden="true">download</i>Export</button>
      </div>
      <div class="toolbar second">
        <nav v-if="crumbs.length" class="crumbs" aria-label="Focus">
          <button v-for="node in crumbs" class="tool" @click="$emit('focus', node.index)">{{ node.name }}</button>
          <button class="tool" title="Show the whole tree" aria-label="Show the whole tree" @click="$emit('focus', 0)">
            <i aria-hidden="true">close</i></button>
        </nav>
        <div class="path grow" aria-label="Running now" role="note"><bdi>{{ path }}</bdi></div>
        <button class="tool" :aria-pressed="follows" @click="toggleFollow" title="Keep the deciding node in view">
          <i aria-hidden="true">my_location</i>Follow</button>
        <button v-for="[icon, name, act] in tools" class="tool" :title="name" :aria-label="name" @click="each(act)">
          <i aria-hidden="true">{{ icon }}</i></button>
      </div>
      <svg v-for="(_, name) in views[view]" :key="name" :class="name" role="tree" tabindex="-1" :aria-label="name"></svg>
      <div class="legend">
        <span v-for="(word, letter) in words"><svg viewBox="-7 -7 14 14" :data-status="letter">
          <path class="mark" :d="marks[letter]"/></svg>{{ letter === "E" ? "exception" : word }}</span>
        <span v-if="words.S"><b class="older"></b>earlier tick</span>
        <span v-for="(sign, kind) in signs" class="wide"><svg viewBox="-7 -7 14 14"><path class="sign" :d="sign"/></svg>{{ kind }}</span>
      </div>
    </div>`,
  props: { nodes: Array },
  emits: ["select", "focus", "find", "export"],
  data() {
    const tools = [
      ["unfold_more", "Unfold all", (one) => one.foldAll(false)], ["unfold_less", "Fold all", (one) => one.foldAll(true)],
      ["remove", "Zoom out", (one) => one.zoom(0.8)], ["add", "Zoom in", (one) => one.zoom(1.25)],
      ["fit_screen", "Fit", (one) => one.fit(0.02)],
    ];
    return {
      view: sessionStorage.treeView in VIEWS ? sessionStorage.treeView : "Outline", follows: true, path: "", crumbs: [],
      query: "", answered: false, listing: false, matches: [], choices: [], match: -1,
      tools, views: Object.freeze(VIEWS), words: WORDS, marks: MARKS, signs: SIGNS,
    };
  },
  computed: {
    tally() {
      if (!this.query.trim() || !this.answered) return "";
      return this.match < 0 || !this.matches.length ? `${this.matches.length} found` : `${this.match + 1} of ${this.matches.length}`;
    },
  },
  watch: {
    query(text) {
      Object.assign(this, { match: -1, answered: false });
      this.$emit("find", text, null);
    },
    async view(name) {
      sessionStorage.treeView = name;
      await this.$nextTick();
      this.hang();
    },
    nodes() {
      if (this.shape === (this.shape = JSON.stringify(this.nodes))) return;
      this.each((one) => one.reshape(this.nodes));
      this.show(this.state);
      if (this.query) this.$emit("find", this.query, null);
    },
  },
  created() {
    this.state = { statuses: "", forced: [], breaks: [], raised: [], stopped: [], focus: 0 };
    this.pictures = {};
    this.shape = JSON.stringify(this.nodes);
  },
  async mounted() {
    document.addEventListener("keydown", this.escape);
    await document.fonts.load("13px Roboto");
    this.hang();
  },
  beforeUnmount() {
    document.removeEventListener("keydown", this.escape);
  },
  methods: {
    each(act) { Object.values(this.pictures).forEach(act); },
    hang() {
      const before = this.pictures;
      this.pictures = {};
      for (const [name, shapes] of Object.entries(VIEWS[this.view])) {
        const picture = (this.pictures[name] = before[name] ?? new Picture(this.$el.querySelector(`svg.${name}`), shapes, this));
        if (before[name]) picture.fit(shapes.leastScale);
        else picture.reshape(this.nodes);
        picture.target = null;
        if (Number.isInteger(this.state.selected)) picture.reveal(this.state.selected);
      }
      this.show(this.state);
    },
    lineage(index) {
      const found = [];
      for (; this.nodes[index]; index = this.nodes[index][2]) found.unshift({ index, name: this.nodes[index][0] });
      return found;
    },
    show(state) {
      const before = this.state, above = this.lineage(state.focus);
      this.state = state;
      this.words = state.overlay ?? WORDS;
      this.path = this.lineage(state.deciding).slice(above.length).map((node) => node.name).join(" › ");
      if (this.focused !== (this.focused = JSON.stringify(above))) this.crumbs = state.focus ? above : [];
      const changed = [state.hit !== before.hit && state.hit, state.selected !== before.selected && state.selected];
      const wanted = changed.find(Number.isInteger);
      this.each((picture) => {
        if (picture.top !== picture.wantedTop) picture.refocus();
        if (wanted !== undefined) picture.reveal(wanted);
        else if (this.follows && !state.overlay && !Number.isInteger(state.hit ?? state.selected)) picture.follow(state.deciding);
        picture.paint();
      });
    },
    toggleFollow() {
      this.follows = !this.follows;
      this.each((picture) => (picture.target = null));
      this.show(this.state);
    },
    found(query, matches, choices) {
      if (query !== this.query) return;
      Object.assign(this, { matches, choices, answered: true });
      if (matches.length) {
        this.match %= matches.length;
        this.follows = false;
        this.each((picture) => picture.reveal(matches[Math.max(0, this.match)][0]));
      }
      this.each((picture) => picture.paint());
    },
    nextMatch(by) {
      const count = (this.answered && this.matches.length) || Infinity, next = this.match + by;
      this.match = next < 0 ? this.matches.length - 1 : next % count;
      this.listing = !this.matches.length && this.answered;
      this.$emit("find", this.query, this.match);
    },
    // Each press undoes one thing: the list of matches, the inspector, the search, then the focus.
    escape(event) {
      const isElsewhere = event.target.matches("input, textarea") && event.target !== this.$refs.query;
      if (event.key !== "Escape" || isElsewhere || document.querySelector(".q-dialog, .q-menu")) return;
      event.preventDefault();
      if (this.listing && this.query) this.listing = false;
      else if (Number.isInteger(this.state.selected)) this.$emit("select", null);
      else if (this.query) this.query = "";
      else this.$emit("focus", 0);
    },
  },
};
