export default {
  template: `
    <div class="blackboard">
      <input type="search" placeholder="Find a key" aria-label="Find a key" v-model="query">
      <ul>
        <li v-if="!rows.length" class="empty">The blackboard is empty.</li>
        <li v-for="row in found" :key="row.name" :data-key="row.name" @click="open = row.name"
          :class="{ changed: row.was !== null, unset: row.unset, open: open === row.name }">
          <b>{{ row.name }}</b>
          <div class="grow">
            <code>{{ row.value }}</code>
            <code v-if="row.was !== null" class="was">{{ row.ago ? row.ago + " s ago" : "this tick" }}, from {{ row.was }}</code>
          </div>
          <button v-if="row.editable" class="tool" :aria-label="'Edit ' + row.name" @click.stop="$emit('edit', row.name)">
            <i aria-hidden="true">edit</i></button>
        </li>
      </ul>
    </div>`,
  emits: ["edit"],
  data: () => ({ rows: [], query: "", open: null }),
  computed: {
    found() { return this.rows.filter((row) => row.name.toLowerCase().includes(this.query.toLowerCase())); },
  },
  methods: { show({ rows }) { this.rows = rows; } },
};
