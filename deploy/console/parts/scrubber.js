export default {
  template: `
    <footer class="scrubber">
      <button v-for="[name, icon, label] in buttons" class="tool" :title="label" :aria-label="label"
        @click="$emit('press', name)"><i aria-hidden="true">{{ icon }}</i></button>
      <div class="track grow">
        <b v-for="[place, kind] in bar.marks" :class="kind" :style="{ left: place + '%' }"></b>
        <input type="range" aria-label="Time" step="any" :min="bar.span[0]" :max="bar.span[1]" :value="held ?? bar.t"
          @input="drag" @change="held = null">
      </div>
      <span class="note" v-if="bar.note">{{ bar.note }}</span>
      <output>{{ bar.label }}</output>
      <button v-if="bar.back" class="tool" :aria-pressed="bar.live" @click="$emit('press', 'live')">{{ bar.back }}</button>
    </footer>`,
  emits: ["seek", "press"],
  data: () => ({ bar: { span: [0, 0], t: 0 }, held: null }),
  computed: {
    buttons() {
      const moving = this.bar.playing || this.bar.live;
      return [
        ["previous decision", "skip_previous", "Previous decision"], ["previous", "chevron_left", "Previous tick"],
        ["play", moving ? "pause" : "play_arrow", moving ? "Hold this moment" : "Play from here"],
        ["next", "chevron_right", "Next tick"], ["next decision", "skip_next", "Next decision"],
      ];
    },
  },
  methods: {
    show(bar) { this.bar = bar; },
    drag(event) { this.$emit("seek", (this.held = this.bar.t = Number(event.target.value))); },
  },
};
