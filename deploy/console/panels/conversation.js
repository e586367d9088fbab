export default {
  template: `
    <div class="conversation">
      <div class="above">
        <input v-if="searches" type="search" placeholder="Search the transcript" aria-label="Search the transcript" v-model="query">
        <span class="quiet" role="status">{{ found }}</span>
        <button v-if="speaks" class="tool aloud" :aria-pressed="aloud" @click="toggle">
          <i aria-hidden="true">{{ aloud ? "volume_up" : "volume_off" }}</i>{{ note || "Speak aloud" }}</button>
      </div>
      <div ref="list" class="lines" tabindex="0" role="group" aria-label="Lines" @scroll="scrolled">
        <button v-if="unshown.earlier || unshown.older" class="tool more" @click="more('earlier')">
          {{ unshown.older ? "Earlier lines" : unshown.earlier + " earlier" }}: show more</button>
        <ol v-for="(part, isLater) in [lines, later]" v-show="!isLater || part.length" :class="{ later: isLater }"
          :role="isLater ? 'group' : 'log'" :aria-label="isLater ? 'After this moment' : 'Transcript'">
          <li role="none" v-if="!isLater && !part.length && !later.length && !found" class="empty">Nothing has been said yet.</li>
          <li role="none" v-for="line in part" :class="line.kind" @click="seek(line)">
            <button v-if="searches" class="moment" title="Go to this moment"><time>{{ line.time }}</time></button><time v-else>{{ line.time }}</time>
            <span dir="auto" :lang="line.language || null">{{ line.title ? line.title + ". " : "" }}{{ line.text || "…" }}</span>
            <button v-if="speaks && explained.includes(line.kind) && !isLater" class="tool ask-why" @click.stop="$emit('why', line.t, line.text, line.title)">Why?</button>
          </li>
        </ol>
        <button v-if="unshown.later" class="tool more" @click="more('later')">{{ unshown.later }} later: show more</button>
      </div>
    </div>`,
  props: { searches: Boolean, speaks: Boolean },
  emits: ["seek", "why", "find", "more"],
  data: () => ({
    explained: ["heard", "said", "decision", "alert"], lines: [], later: [], unshown: {}, query: "", found: "",
    aloud: sessionStorage.aloud === "true", note: "",
  }),
  watch: {
    query(text) {
      this.readingBack = false;
      this.$emit("find", text);
    },
  },
  mounted() {
    speechSynthesis.getVoices();
    this.resizing = new ResizeObserver(this.toEnd);
    this.resizing.observe(this.$refs.list);
  },
  beforeUnmount() {
    this.resizing.disconnect();
  },
  methods: {
    async show({ lines, later, unshown, found, moving, language }) {
      const since = this.lines.at(-1)?.t ?? -1;
      if (this.aloud && moving && this.wasMoving)
        lines.filter((line) => line.kind === "said" && line.t > since).forEach((line) => this.speak(line.text, line.language || language));
      // Lines that come in above must not move those that are being read.
      const { list } = this.$refs, fromEnd = list.scrollHeight - list.scrollTop, grewUpwards = this.asked === "earlier";
      const isElsewhere = !moving && !this.asked && lines.at(-1)?.t !== this.lines.at(-1)?.t;
      if (lines.length !== this.lines.length || later.length !== this.later.length) this.asked = null;
      Object.assign(this, { lines: Object.freeze(lines), later: Object.freeze(later), unshown, found, wasMoving: moving });
      await this.$nextTick();
      if (grewUpwards) list.scrollTop = list.scrollHeight - fromEnd;
      if (isElsewhere) this.readingBack = false;
      this.toEnd();
    },
    seek(line) { this.$emit("seek", line.t, line.node); },
    more(side) {
      Object.assign(this, { asked: side, readingBack: true });
      this.$emit("more", side);
    },
    // How far the moment on show lies below the foot of the list.
    hiddenBy() {
      const { list } = this.$refs;
      return list.querySelector("ol").getBoundingClientRect().bottom - list.getBoundingClientRect().bottom;
    },
    scrolled() {
      this.readingBack = this.hiddenBy() > 40 || this.hiddenBy() < -this.$refs.list.clientHeight;
    },
    toEnd() {
      const { list } = this.$refs;
      if (!list || this.readingBack) return;
      const by = this.hiddenBy();
      if (by > 0 || by < 20 - list.clientHeight) list.scrollTop += by + (this.later.length ? list.clientHeight / 2 : 1);
    },
    toggle() {
      sessionStorage.aloud = this.aloud = !this.aloud;
      this.note = this.aloud && !this.voices().length ? "This browser has no offline voice" : "";
      speechSynthesis.cancel();
    },
    // Some voices are made on their maker's servers, which would be sent visitors' names.
    voices() {
      return speechSynthesis.getVoices().filter((voice) => voice.localService);
    },
    speak(text, language) {
      const speaking = (code) => this.voices().filter((voice) => voice.lang.split(/[-_]/)[0] === code);
      const voices = language ? speaking(language) : this.voices();
      const voice = voices.find((one) => one.default) ?? (language ? null : speaking("en")[0]) ?? voices[0];
      if (this.voices().length) this.note = voice ? "" : `This browser has no offline voice for "${language}"`;
      if (voice) speechSynthesis.speak(Object.assign(new SpeechSynthesisUtterance(text), { voice }));
    },
  },
};
