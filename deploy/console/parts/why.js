export default {
  template: `
    <div class="reply" v-show="reply.text" role="status">
      <p class="quiet" dir="auto">{{ reply.question }}</p>
      <p class="why">{{ reply.text }}</p>
      <div class="follow-ups">
        <button v-for="question in reply.next" class="tool" @click="$emit('ask', question)">{{ question }}</button>
        <a v-if="reply.link" class="tool" :href="reply.link" target="_blank">Open that moment</a>
      </div>
      <table class="facts" v-if="reply.facts?.length">
        <tr><th>Compared</th><th>Was</th><th>Needed</th></tr>
        <tr v-for="fact in reply.facts" :data-holds="fact.holds">
          <td>{{ fact.name }}</td><td>{{ fact.value }}</td><td>{{ fact.needed }}</td></tr>
      </table>
    </div>`,
  emits: ["ask"],
  data: () => ({ reply: {} }),
  methods: { show(reply) { this.reply = reply; } },
};
