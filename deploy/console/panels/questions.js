export default {
  template: `
    <div class="reply" v-show="reply.text" role="status">
      <p class="quiet" dir="auto">{{ reply.question }}</p>
      <p class="why">{{ reply.text }}</p>
      <table class="facts" v-if="reply.facts?.length">
        <tr><th>Compared</th><th>Was</th><th>Needed</th></tr>
        <tr v-for="fact in reply.facts" :data-holds="fact.holds">
          <td>{{ fact.name }}</td><td>{{ fact.value }}</td><td>{{ fact.needed }}</td></tr>
      </table>
    </div>`,
  data: () => ({ reply: {} }),
  methods: { show(reply) { this.reply = reply; } },
};
