const WORDS = { R: "running", S: "succeeded", F: "failed" };

export default {
  template: `
    <section class="card lanes" aria-label="Timeline">
      <header>
        <button class="tool title" :aria-expanded="open" @click="open = !open">
          <i aria-hidden="true">{{ open ? "expand_more" : "chevron_right" }}</i>Timeline</button>
        <span v-if="!open" class="quiet">Which branch ran when</span>
        <nav v-if="open && drawn" class="crumbs" aria-label="Branches of">
          <button v-for="[node, name] in drawn.above" class="tool" @click="$emit('enter', node)">{{ name }}</button></nav>
        <span class="grow"></span>
        <div v-if="open" class="legend"><span v-for="(word, letter) in words"><b :data-status="letter"></b>{{ word }}</span></div>
        <div v-if="open" class="switch" role="group" aria-label="Length">
          <button v-for="(name, length) in lengths" class="tool" :aria-pressed="seconds == length" @click="seconds = length">{{ name }}</button>
        </div>
      </header>
      <p v-if="open && !drawn" class="empty">{{ refusal || "Reading the run…" }}</p>
      <div v-if="open && drawn" class="rows-of-time" :style="{ '--now': share(t) }">
        <div v-for="lane in drawn.lanes" class="lane" :data-lane="lane.name" v-memo="[drawn]">
          <button class="tool" :class="{ opens: lane.opens }" :title="lane.name" @click="$emit('enter', lane.node)"><span>{{ lane.name }}</span></button>
          <div class="spells" @click="seek">
            <div v-for="(bars, run) in lane.bars" :class="{ other: run }">
              <b v-for="[start, end, status, name] in bars" :data-status="status" :data-start="start"
                :style="{ left: share(start), right: share(end, true) }" :title="told(name, status, start, end, run)">{{ status === "R" && name !== lane.name ? name : "" }}</b>
            </div>
          </div>
          <span class="quiet" title="The time for which it was running">{{ lane.seconds.some(Boolean) ? lane.seconds.join(" / ") + " s" : "" }}</span>
        </div>
        <div class="lane axis"><span></span><div><time v-for="time in drawn.times">{{ time }}</time></div></div>
        <p v-if="drawn.other" class="quiet">The lower, violet bars are {{ drawn.other }}.</p>
        <p v-if="drawn.idle.length" class="quiet">Never ran or succeeded: {{ drawn.idle.join(", ") }}</p>
      </div>
    </section>`,
  emits: ["seek", "window", "enter"],
  data: () => ({ open: sessionStorage.timeline === "true", seconds: 0, lengths: { 0: "All", 30: "30 s", 300: "5 min" }, drawn: null, refusal: "", t: 0, words: WORDS }),
  watch: { open: "tell", seconds: "tell" },
  mounted() { this.tell(); },
  methods: {
    show({ t }) { this.t = t; },
    tell() { this.$emit("window", (sessionStorage.timeline = this.open), Number(this.seconds)); },
    draw(drawn, refusal) { Object.assign(this, { drawn: Object.freeze(drawn), refusal }); },
    share(t, fromEnd) {
      const [start, end] = this.drawn.span, share = Math.min(1, Math.max(0, (t - start) / (end - start)));
      return `${100 * (fromEnd ? 1 - share : share)}%`;
    },
    told(name, status, start, end, run) {
      return `${run ? this.drawn.other + ": " : ""}${name}: ${WORDS[status]} from ${start.toFixed(2)} s to ${end.toFixed(2)} s`;
    },
    // A bar that is too thin to aim within goes to its start.
    seek({ target, currentTarget, clientX }) {
      const { left, width } = currentTarget.getBoundingClientRect(), [start, end] = this.drawn.span;
      const isThin = target.dataset.start && target.offsetWidth < 8;
      this.$emit("seek", isThin ? Number(target.dataset.start) : start + ((end - start) * (clientX - left)) / width);
    },
  },
};
