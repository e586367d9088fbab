const WORDS = { S: "Success", F: "Failure", R: "Running", "-": "Not run" };

export default {
  template: `
    <aside class="inspector" v-show="node.name" aria-label="Node">
     <template v-if="node.name">
      <header>
        <div class="grow"><h2>{{ node.name }}</h2><span class="quiet">{{ node.kind }}</span></div>
        <span class="pill" :data-status="node.raised ? 'E' : status">{{ state }}</span>
        <button v-if="node.opens" class="tool" title="Show only this subtree" aria-label="Show only this subtree" @click="$emit('focus')">
          <i aria-hidden="true">center_focus_strong</i></button>
        <button class="tool" aria-label="Close" @click="$emit('close')"><i aria-hidden="true">close</i></button>
      </header>
      <nav v-if="node.above.length" class="crumbs" aria-label="Path">
        <button v-for="[index, name] in node.above" class="tool" @click="$emit('select', index)">{{ name }}</button></nav>
      <p class="quiet">{{ node.description }}</p>
      <p class="why">{{ node.why }}</p>
      <p v-if="node.feedback">{{ node.feedback }}</p>
      <table class="facts" v-if="node.facts.length">
        <tr><th>Compared</th><th>Was</th><th>Needed</th></tr>
        <tr v-for="fact in node.facts" :data-holds="fact.holds">
          <td>{{ fact.name }}</td><td>{{ fact.value }}</td><td>{{ fact.needed }}</td></tr>
      </table>
      <div v-for="[kind, label, chosen] in controls" class="choice" role="group"
        :aria-label="label">
        <h3>{{ label }}</h3>
        <span v-if="kind === 'force' && !node.forceable" class="quiet">Never: safety rests on it</span>
        <button v-else v-for="letter in 'SFR'" class="tool" :aria-pressed="chosen === letter"
          @click="$emit('intervene', kind, chosen === letter ? null : letter)">{{ words[letter] }}</button>
      </div>
      <h3>Last 30 seconds</h3>
      <div class="strip"><b v-for="[ago, letter] in node.recent" :style="{ width: 100 * ago + '%' }"
        :data-status="letter" :title="words[letter.toUpperCase()]"></b></div>
      <dl>
        <dt>Cost</dt><dd>{{ node.cost ?? "not ticked lately" }}</dd>
        <dt>Reads</dt><dd>{{ node.reads.join(", ") || "nothing so far" }}</dd>
        <dt>Writes</dt><dd>{{ node.writes.join(", ") || "nothing so far" }}</dd>
        <dt>Source</dt><dd><code>{{ node.source }}</code></dd>
      </dl>
     </template>
    </aside>`,
  emits: ["close", "intervene", "focus", "select"],
  data: () => ({ node: {}, words: WORDS }),
  computed: {
    status() { return this.node.status.toUpperCase(); },
    state() {
      const { raised, stopped, status } = this.node;
      return raised ? "Exception" : WORDS[this.status] + (stopped ? ", then stopped" : status !== this.status ? " earlier" : "");
    },
    controls() {
      const all = [["break", "Break on", this.node.breaks], ["force", "Force", this.node.forced]];
      return all.filter(([kind]) => this.node.controls.includes(kind));
    },
  },
  methods: { show(node) { this.node = node; } },
};
