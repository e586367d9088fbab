const SETTLE_MS = 800, NEAR_PX = 12, HUES = 8;

export default {
  template: `
    <div class="rows" :class="{ tabular: headings.length, people }" :aria-busy="!loaded">
      <div v-if="headings.length && rows.length" class="row-head" aria-hidden="true">
        <span class="who">{{ headings[0] }}</span><span v-for="column in columns" class="cell">{{ headings[column + 1] }}</span>
        <span v-if="tagged" class="state"></span><span class="acts" :style="actsWidth"></span>
      </div>
      <ul>
        <template v-for="(row, at) in rows" :key="row.key">
          <li v-if="row.group && row.group !== rows[at - 1]?.group" class="group"><h3>{{ row.group }}</h3></li>
          <li class="entry">
            <div class="who">
              <span v-if="people" class="avatar" aria-hidden="true" :data-hue="hue(row.title)" :data-initials="initials(row.title)"></span>
              <div class="grow"><div class="name"><bdi>{{ row.title }}</bdi></div><div v-if="row.detail" class="detail">{{ row.detail }}</div></div>
            </div>
            <div v-for="column in columns" class="cell" :data-heading="headings[column + 1]">{{ row.cells[column] }}</div>
            <div v-if="tagged" class="state"><span v-if="row.tag" class="tag" :data-tone="row.tone">{{ row.tag }}</span></div>
            <div class="acts" :style="actsWidth">
              <button v-for="[label, look] in shown(row)" :class="['act', look]" @click="press($event, row, label)">{{ label }}</button>
              <button v-if="more(row).length" class="tool" :aria-label="'More for ' + row.title" aria-haspopup="menu"
                @click="opened = row.key">
                <i aria-hidden="true">more_vert</i>
                <q-menu v-if="opened === row.key" :model-value="true" no-parent-event @update:model-value="opened = null"
                  auto-close anchor="bottom right" self="top right" :transition-duration="0" role="menu" class="row-menu">
                  <button v-for="[label] in more(row)" role="menuitem" @click="$emit('press', row.key, label)">{{ label }}</button>
                </q-menu>
              </button>
            </div>
          </li>
        </template>
      </ul>
      <p v-if="!rows.length && empty" class="nothing">{{ empty }}</p>
    </div>`,
  props: { headings: Array, people: Boolean },
  emits: ["press"],
  data: () => ({ rows: [], empty: "", loaded: false, opened: null }),
  computed: {
    columns() { return [...this.headings.slice(1).keys()].filter((column) => this.rows.some((row) => row.cells[column])); },
    tagged() { return this.rows.some((row) => row.tag); },
    // The same in every row, so that the columns line up.
    actsWidth() {
      const width = (row) => this.shown(row).reduce((px, [label]) => px + 30 + 7 * label.length, this.more(row).length ? 36 : 0);
      return { "--acts": `${Math.max(0, ...this.rows.map(width))}px` };
    },
  },
  methods: {
    show({ rows, empty }) { Object.assign(this, { rows, empty, loaded: true }); },
    shown: (row) => row.actions.filter(([, look]) => look !== "menu"),
    more: (row) => row.actions.filter(([, look]) => look === "menu"),
    hue: (name) => [...name].reduce((sum, letter) => sum + letter.codePointAt(0), 0) % HUES,
    initials(name) {
      const firsts = name.match(/(?<=^|\s)\p{L}/gu) ?? ["?"];
      return (firsts[0] + (firsts.length > 1 ? firsts.at(-1) : "")).toUpperCase();
    },
    // A second click on the same spot was aimed at the row that has gone, and not at the one that took its place.
    press(click, row, label) {
      const last = this.last;
      const again = last && click.timeStamp - last.timeStamp < SETTLE_MS && Math.hypot(click.x - last.x, click.y - last.y) < NEAR_PX;
      if (click.detail > 1 || (click.detail && again)) return;
      this.last = click;
      this.$emit("press", row.key, label);
    },
  },
};
