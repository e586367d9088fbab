export default {
  template: `
    <div class="conversation">
      <button class="tool aloud" :aria-pressed="aloud" @click="toggle">
        <i aria-hidden="true">{{ aloud ? "volume_up" : "volume_off" }}</i>{{ note || "Speak aloud" }}</button>
      <ol ref="list" role="log" tabindex="0" aria-label="Transcript" @scroll="scrolled">
        <li role="none" v-if="!lines.length" class="empty">Nothing has been said yet.</li>
        <li role="none" v-for="line in lines" :class="line.kind" @click="$emit('seek', line.t)">
          <time>{{ line.time }}</time><span dir="auto" :lang="line.language || null">{{ line.title ? line.title + ". " : "" }}{{ line.text || "…" }}</span>
          <button v-if="explained.includes(line.kind)" class="tool ask-why" @click.stop="$emit('why', line.t, line.text, line.title)">Why?</button>
        </li>
      </ol>
    </div>`,
  emits: ["seek", "why"],
  data: () => ({ explained: ["heard", "said", "decision", "alert"], lines: [], aloud: sessionStorage.aloud === "true", note: "" }),
  mounted() {
    speechSynthesis.getVoices();
    this.resizing = new ResizeObserver(this.toEnd);
    this.resizing.observe(this.$refs.list);
  },
  beforeUnmount() {
    this.resizing.disconnect();
  },
  methods: {
    async show({ lines, moving, language }) {
      const since = this.lines.at(-1)?.t ?? -1;
      if (this.aloud && moving && this.wasMoving)
        lines.filter((line) => line.kind === "said" && line.t > since).forEach((line) => this.speak(line.text, line.language || language));
      this.lines = lines;
      this.wasMoving = moving;
      await this.$nextTick();
      this.readingBack &&= moving;
      this.toEnd();
    },
    scrolled({ target: list }) {
      this.readingBack = list.scrollHeight - list.scrollTop - list.clientHeight > 40;
    },
    toEnd() {
      if (this.$refs.list && !this.readingBack) this.$refs.list.scrollTop = this.$refs.list.scrollHeight;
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
