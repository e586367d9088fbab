// The robot and the people whom it sees. It is drawn only when something has moved.
import { OrbitControls, THREE } from "nicegui-scene";

const UP = new THREE.Vector3(0, 1, 0);
const paint = (color) => new THREE.MeshLambertMaterial({ color });
const BALL = new THREE.SphereGeometry(1, 16, 10), ROD = new THREE.CylinderGeometry(1, 1, 1, 14);
const SERVED = paint("#4f7fe0"), OTHER = paint("#9aa5b5");
const COLUMN = Object.assign(paint("#9aa5b5"), { transparent: true, opacity: 0.22 });
const GEOMETRIES = {
  ellipsoid: (x, y, z) => BALL.clone().scale(x, y, z),
  box: (x, y, z) => new THREE.BoxGeometry(2 * x, 2 * y, 2 * z),
  capsule: (x, _, z) => new THREE.CapsuleGeometry(x, 2 * z, 4, 12).rotateX(Math.PI / 2),
  cylinder: (x, _, z) => new THREE.CylinderGeometry(x, x, 2 * z, 20).rotateX(Math.PI / 2),
};

export default {
  template: `<figure class="lobby"><canvas ref="canvas"></canvas><figcaption>{{ note }}</figcaption></figure>`,
  data: () => ({ note: "Waiting for the robot" }),
  beforeUnmount() {
    this.resizing?.disconnect();
    cancelAnimationFrame(this.frame);
    this.renderer?.dispose();
    this.renderer?.forceContextLoss();
  },
  methods: {
    build(shapes, desk) {
      try {
        this.renderer ??= new THREE.WebGLRenderer({ canvas: this.$refs.canvas, antialias: true, alpha: true });
      } catch {
        this.note = "This browser cannot draw in 3D";
        return;
      }
      this.note = "Robot";
      this.people = new THREE.Group();
      this.parts = shapes.map(([kind, size, colour]) => new THREE.Mesh(GEOMETRIES[kind](...size), paint(colour)));
      const sun = new THREE.DirectionalLight("#ffffff", 1.7), floor = new THREE.GridHelper(10, 20, 0xc3cad4, 0xc3cad4);
      const top = new THREE.Mesh(GEOMETRIES.box((desk.far - desk.near) / 2, desk.half_width, 0.02), paint("#d9c7a8"));
      sun.position.set(2, -1.5, 3);
      top.position.set((desk.far + desk.near) / 2, 0, desk.height - 0.02);
      this.scene = new THREE.Scene().add(
        sun, new THREE.AmbientLight("#ffffff", 1.4), floor.rotateX(Math.PI / 2), top, this.people, ...this.parts);
      for (const side of [-1, 1]) {
        const leg = new THREE.Mesh(GEOMETRIES.box((desk.far - desk.near) / 2, 0.015, top.position.z / 2), top.material);
        leg.position.set(top.position.x, side * (desk.half_width - 0.015), top.position.z / 2);
        this.scene.add(leg);
      }
      this.camera = new THREE.PerspectiveCamera(34, 1, 0.1, 30);
      this.camera.up.set(0, 0, 1);
      this.camera.position.set(1.75, -3.2, 1.9);
      const controls = new OrbitControls(this.camera, this.$refs.canvas);
      controls.target.set(0.7, 0, 0.88);
      controls.update();
      controls.addEventListener("change", this.redraw);
      (this.resizing ??= new ResizeObserver(this.redraw)).observe(this.$el);
    },
    show({ poses, people }) {
      if (!this.scene) return;
      this.parts.forEach((part, index) => {
        part.matrixAutoUpdate = false;
        part.matrix.set(...poses[index], 0, 0, 0, 1);
        part.matrixWorldNeedsUpdate = true;
      });
      this.people.clear();
      for (const [head, bones, served] of people) {
        const add = (shape) => this.people.add(new THREE.Mesh(shape, served ? SERVED : OTHER)).children.at(-1);
        add(BALL).translateX(head[0]).translateY(head[1]).translateZ(head[2]).scale.setScalar(0.1);
        // The camera seldom sees legs, so a faint column stands each person on the floor.
        const column = add(ROD), tall = Math.max(0.1, head[2] - 0.14);
        column.material = COLUMN;
        column.translateX(head[0]).translateY(head[1]).translateZ(tall / 2).rotateX(Math.PI / 2);
        column.scale.set(0.15, tall, 0.15);
        for (const ends of bones) {
          const [from, to] = ends.map((end) => new THREE.Vector3(...end)), rod = add(ROD);
          rod.position.lerpVectors(from, to, 0.5);
          rod.scale.set(0.028, from.distanceTo(to) + 0.02, 0.028);
          rod.quaternion.setFromUnitVectors(UP, to.sub(from).normalize());
        }
      }
      this.redraw();
    },
    redraw() {
      this.frame ??= requestAnimationFrame(() => {
        const { clientWidth: width, clientHeight: height } = this.$el;
        this.frame = null;
        if (this.size !== (this.size = `${width} ${height}`)) {
          this.renderer.setDrawingBufferSize(width, height, Math.min(2, devicePixelRatio));
          this.camera.aspect = width / height;
          // A narrow pane must still hold the robot and the visitor.
          this.camera.zoom = Math.min(1, this.camera.aspect / 1.2);
          this.camera.updateProjectionMatrix();
        }
        this.renderer.render(this.scene, this.camera);
      });
    },
  },
};
