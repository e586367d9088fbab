const MOST_LABELS = 5;

export default {
  template: `
    <figure class="bars" role="img" :aria-label="described">
      <div class="scale"><span v-for="part in [1, 0.5, 0]">{{ top ? (part * top).toLocaleString("en-GB") + (part ? unit : "") : "" }}</span></div>
      <div class="plot">
        <div v-for="(value, at) in values" class="slot" :title="said(at)">
          <b :style="{ height: (100 * value) / (top || 1) + '%' }"></b>
          <span v-if="(values.length - 1 - at) % step === Math.floor(step / 2)">{{ labels[at] }}</span>
        </div>
        <p v-if="!top" class="quiet">{{ empty }}</p>
      </div>
    </figure>`,
  data: () => ({ labels: [], values: [], unit: "", empty: "" }),
  computed: {
    step() { return Math.ceil(this.values.length / MOST_LABELS); },
    // A round number whose half is round too.
    top() {
      const most = Math.max(0, ...this.values), power = 10 ** Math.max(0, Math.floor(Math.log10(most)));
      return most && power * [1, 2, 4, 6, 8, 10].find((times) => times * power >= Math.max(most, 2));
    },
    described() {
      return this.values.flatMap((value, at) => (value ? this.said(at) : [])).join("; ") || this.empty || "Loading";
    },
  },
  methods: {
    show(state) { Object.assign(this, state); },
    said(at) { return `${this.labels[at]}: ${this.values[at] === null ? "none" : this.values[at].toLocaleString("en-GB") + this.unit}`; },
  },
};
