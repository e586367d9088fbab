export default {
  template: `
    <figure class="camera">
      <img v-if="seen.source" :src="seen.source" alt="The camera, with skeletons">
      <svg v-else viewBox="0 0 640 480" role="img" aria-label="Skeletons">
        <g v-for="person in seen.people">
          <polyline v-for="bone in person.bones" :points="bone.flat().join(' ')"/>
          <circle :cx="person.head[0]" :cy="person.head[1]" :r="person.radius"/>
          <text :x="person.head[0]" :y="Math.max(26, person.head[1] - person.radius - 14)">{{ person.label }}</text>
        </g>
      </svg>
      <figcaption>{{ seen.note ?? "Camera" }}</figcaption>
    </figure>`,
  data: () => ({ seen: {} }),
  methods: { show(seen) { this.seen = seen; } },
};
