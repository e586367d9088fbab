export default {
  template: `
    <div class="blackboard">
      <input type="search" placeholder="Find a key" aria-label="Find a key" v-model="query">
      <ul>
        <li v-if="!rows.length" class="empty">The blackboard is empty.</li>
        <li v-for="row in found" :key="JSON.stringify(row.path)" :data-key="row.path.join('.')" @click="press(row)"
          :class="{ changed: row.was !== null, unset: row.unset, open: whole === row.path.join('.') && !row.opened }"
          :style="{ paddingLeft: 14 * (row.path.length - 1) + 'px', gap: '4px' }">
          <button class="tool" :style="{ visibility: row.opens ? 'visible' : 'hidden', minWidth: '24px', padding: 0, border: 0, background: 'none' }"
            :aria-label="'Open ' + row.path.join('.')" :aria-expanded="row.opened">
            <i aria-hidden="true">{{ row.opened ? "expand_more" : "chevron_right" }}</i></button>
          <b style="overflow-wrap: anywhere">{{ row.path.at(-1) }}</b>
          <div class="grow">
            <code>{{ row.value }}</code>
            <code v-if="row.was !== null && !row.opened" class="was">{{ row.ago ? row.ago + " s ago" : "this tick" }}, from {{ row.was }}</code>
          </div>
          <button v-if="row.editable" class="tool" :aria-label="'Edit ' + row.path[0]" @click.stop="$emit('edit', row.path[0])">
            <i aria-hidden="true">edit</i></button>
        </li>
      </ul>
    </div>`,
  emits: ["edit", "toggle"],
  data: () => ({ rows: [], query: "", whole: null }),
  computed: {
    found() { return this.rows.filter((row) => row.path[0].toLowerCase().includes(this.query.toLowerCase())); },
  },
  methods: {
    show({ rows }) { this.rows = rows; },
    press(row) {
      if (row.opens) this.$emit("toggle", { path: row.path });
      else this.whole = row.path.join(".");
    },
  },
};
