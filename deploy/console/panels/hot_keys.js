// Keys for the whole page. While someone types, only those that type nothing count.
const TAKES_KEYS = "input:not([type=checkbox], [readonly]), textarea, [aria-expanded=true], .q-menu, .q-dialog";

export default {
  template: "<span hidden></span>",
  props: { keys: Array },
  mounted() {
    document.addEventListener("keydown", this.pressed, true);
  },
  unmounted() {
    document.removeEventListener("keydown", this.pressed, true);
  },
  methods: {
    pressed(event) {
      const key = (event.key || "").toLowerCase();
      const isTyping = event.target.closest?.(TAKES_KEYS);
      if (!this.keys.includes(key) || event.ctrlKey || event.altKey || event.metaKey) return;
      if (isTyping && !/^(escape|pagedown|f\d+)$/.test(key)) return;
      event.preventDefault();
      if (key !== "escape") event.stopPropagation();
      if (!event.repeat) this.$emit("key", key);
    },
  },
};
