// One picture of the tree, with its own folds and camera.
// Only unfolded nodes are in the document, and a tick touches only those in view that changed.
import { add, MARKS } from "tree_shapes";

const MARGIN = 14, FOLDED_ABOVE = 45, INSPECTOR = 340;
export const WORDS = { S: "success", F: "failure", R: "running", E: "raised an exception", "-": "not run" };
const HIDDEN = [["forced", "forced"], ["raised", "exception"], ["breaks", "breakpoint"]];

export class Picture {
  // `host` has the `state` to show, the `matches` of the search, and `$emit`.
  constructor(svg, shapes, host) {
    Object.assign(this, { svg, shapes, host, all: [], drawn: [], followed: [], camera: { x: MARGIN, y: MARGIN, scale: 1 } });
    this.world = add(svg, "g", {});
    svg.onpointerdown = () => (this.moved = 0);
    svg.onpointermove = (event) => this.drag(event);
    svg.onclick = (event) => this.click(event);
    svg.ondblclick = (event) => this.nodeAt(event)?.size && !event.target.closest(".fold, .hidden-count") && host.$emit("focus", this.nodeAt(event).index);
    svg.onkeydown = (event) => this.key(event);
    svg.addEventListener("focusin", (event) => event.target.matches(":focus-visible") && this.bringIntoView(this.nodeAt(event)));
    svg.addEventListener("wheel", (event) => this.wheel(event), { passive: false });
  }

  // A node that was there before, under the same names, keeps its fold.
  reshape(rows) {
    const folds = new Map(this.all.map((node) => [node.path, node.folded]));
    this.all = rows.map(([name, kind, parent, memory], index) => ({ name, kind, parent, memory, index }));
    for (const node of this.all) {
      const parent = this.all[node.parent];
      Object.assign(node, { parent, children: [], size: 0, depth: parent ? parent.depth + 1 : 0, path: `${parent?.path}/${node.name}` });
      parent?.children.push(node);
      node.folded = folds.get(node.path) ?? (rows.length > FOLDED_ABOVE && node.depth >= (node.kind === "parallel" ? 1 : 2));
      for (let above = parent; above; above = above.parent) above.size++;
    }
    this.shapes.measure(this.all);
    this.followed = [];
    this.target = this.cursor = null;
    if (folds.has(this.all[0].path) && this.top.path === this.wantedTop.path) this.draw();
    else this.refocus();
  }

  get wantedTop() { return this.all[this.host.state.focus] ?? this.all[0]; }

  holds(top, index) { return index >= top.index && index <= top.index + top.size; }

  refocus() {
    const top = this.wantedTop, isSmall = top.size < FOLDED_ABOVE;
    if (top.parent) for (const node of this.all.slice(top.index, top.index + (isSmall ? top.size : 0) + 1)) node.folded = false;
    else if (this.top?.parent && !isSmall) this.top.folded = this.top.depth > 1;
    this.followed = [];
    this.target = null;
    this.draw();
    this.fit(top.parent ? 0.6 : this.shapes.leastScale);
  }

  draw() {
    const hadFocus = this.svg.contains(document.activeElement);
    this.world.replaceChildren();
    this.drawn = [];
    this.top = this.wantedTop;
    this.shapes.draw(this.top, add(this.world, "g", { "aria-hidden": true }), (node, x, y) => {
      const group = add(this.world, "g", { transform: `translate(${x} ${y})`, role: "treeitem", tabindex: -1 });
      group.setAttribute("aria-level", node.depth + 1);
      if (node.below.length) group.setAttribute("aria-expanded", !node.folded);
      Object.assign(group.dataset, { index: node.index, name: node.name });
      this.drawn.push(Object.assign(node, { x, y, group, link: null, count: null, painted: null }));
      return node;
    });
    const furthest = (edge) => this.drawn.reduce((most, node) => Math.max(most, edge(node)), 0);
    this.extent = [furthest((node) => node.x + node.width + 30 * Boolean(node.count)), furthest((node) => node.y + node.height + 16)];
    this.point(this.drawn.includes(this.cursor) ? this.cursor : this.top, hadFocus);
    this.paint();
  }

  paint() {
    const { state } = this.host, matches = new Set(this.host.matches.map(([index]) => index)), { y, scale } = this.camera;
    const words = state.overlay ?? WORDS;
    for (const node of this.drawn) {
      if (node.painted && ((node.y + 2 * node.height) * scale + y < 0 || node.y * scale + y > Math.max(innerHeight, screen.height))) continue;
      const index = node.index, letter = state.statuses[index] ?? "-", status = letter.toUpperCase();
      const flags = { node: true, older: letter !== status, forced: state.forced.includes(index), hit: state.hit === index,
        broken: state.breaks.includes(index), selected: state.selected === index, match: matches.has(index),
        raised: state.raised.includes(index), stopped: state.stopped.includes(index) };
      const classes = Object.keys(flags).filter((flag) => flags[flag]).join(" ");
      const isHidden = (one) => one > index + node.beside.length && this.holds(node, one);
      const inside = node.count ? HIDDEN.filter(([list]) => state[list].some(isHidden)).map(([, word]) => word) : [];
      if (node.painted === letter + classes + inside) continue;
      node.painted = letter + classes + inside;
      const told = words[flags.raised ? "E" : status] + (flags.older ? " earlier" : flags.stopped ? ", then stopped" : "");
      node.group.setAttribute("class", classes);
      node.group.setAttribute("aria-label", `${node.name}: ${told}${flags.forced ? ", forced" : ""}`);
      node.group.setAttribute("aria-selected", flags.selected);
      node.group.dataset.status = status;
      node.mark.setAttribute("d", MARKS[flags.raised ? "E" : status] ?? "");
      if (node.count) {
        node.count.textContent = `+${node.hides}`;
        inside.forEach((word, row) => {
          const place = this.shapes.centred ? { x: node.width / 2, dy: row ? 12 : 14, "text-anchor": "middle" } : { dx: 6 };
          add(node.count, "tspan", { class: word, ...place }, word);
        });
      }
      node.link?.setAttribute("class", letter === "R" ? "link running" : "link");
      if (letter === "R" && node.link) node.link.parentNode.append(node.link);
    }
  }

  follow(index) {
    const target = this.all[index], before = this.followed;
    if (target === this.target || !this.holds(this.top, index)) return;
    this.target = target;
    for (const node of before) node.folded = true;
    this.followed = this.unfoldTo(target);
    if (before.length !== this.followed.length || before.some((node) => node.folded)) this.draw();
    this.bringIntoView(target);
  }

  unfoldTo(node) {
    const opened = [];
    for (; node !== this.top; node = node.parent)
      if (node.parent.folded && node.parent.below.includes(node)) opened.push(node.parent);
    for (const above of opened) above.folded = false;
    return opened;
  }

  reveal(index) {
    if (!this.holds(this.top, index)) return;
    this.followed = [];
    if (this.unfoldTo(this.all[index]).length) this.draw();
    this.point(this.all[index], false);
    this.bringIntoView(this.all[index]);
  }

  foldAll(folded) {
    for (const node of this.all) node.folded = folded && node !== this.top && node.depth > 0;
    this.followed = [];
    this.draw();
    this.fit(this.shapes.leastScale);
  }

  // The node stays where it is on the screen, however the others move.
  toggle(node) {
    const { x, y, scale } = this.camera, [wasX, wasY] = [node.x, node.y];
    node.folded = !node.folded;
    this.followed = [];
    this.draw();
    this.look(x + (wasX - node.x) * scale, y + (wasY - node.y) * scale);
  }

  nodeAt(event) { return this.all[event.target.closest("[data-index]")?.dataset.index]; }

  click(event) {
    const node = this.nodeAt(event);
    if (this.moved > 4) return;
    if (node) this.point(node, false);
    if (node && event.target.closest(".fold, .hidden-count")) this.toggle(node);
    else if (event.detail < 2) this.host.$emit("select", node?.index ?? null);
  }

  // Tab stops at one node of the picture, and the arrows go on from there.
  point(node, takesFocus) {
    this.cursor?.group.setAttribute("tabindex", -1);
    (this.cursor = node).group.setAttribute("tabindex", 0);
    if (takesFocus) node.group.focus({ preventScroll: true });
  }

  key(event) {
    const node = this.nodeAt(event);
    if (!node || event.altKey || event.ctrlKey || event.metaKey) return;
    const order = this.shapes.centred ? this.drawn.filter((one) => one.depth === node.depth) : this.drawn;
    const go = (to) => this.drawn.includes(to) && this.point(to, true);
    const along = (by) => () => go(order[order.indexOf(node) + by]);
    const inwards = () => (node.folded && node.below.length ? this.toggle(node) : go(node.children[0]));
    const outwards = () => (!this.shapes.centred && !node.folded && node.below.length ? this.toggle(node) : go(node.parent));
    const arrows = this.shapes.centred
      ? { ArrowLeft: along(-1), ArrowRight: along(1), ArrowUp: outwards, ArrowDown: inwards }
      : { ArrowUp: along(-1), ArrowDown: along(1), ArrowLeft: outwards, ArrowRight: inwards };
    const act = {
      ...arrows, Home: () => go(this.top), End: () => go(this.drawn.at(-1)), Enter: () => this.host.$emit("select", node.index),
      " ": () => node.below.length && this.toggle(node), f: () => this.host.$emit("focus", node.index),
    }[event.key];
    if (!act) return;
    event.preventDefault();
    event.stopPropagation();
    act();
  }

  drag(event) {
    if (!event.buttons) return;
    this.moved += Math.abs(event.movementX) + Math.abs(event.movementY);
    this.look(this.camera.x + event.movementX, this.camera.y + event.movementY);
  }

  wheel(event) {
    event.preventDefault();
    if (event.ctrlKey || event.metaKey) this.zoom(Math.exp(-event.deltaY / 300), event.offsetX, event.offsetY);
    else this.look(this.camera.x - event.deltaX, this.camera.y - event.deltaY);
  }

  zoom(by, atX = this.shapes.centred ? this.svg.clientWidth / 2 : 0, atY = 0) {
    const { x, y, scale } = this.camera, to = Math.min(3, Math.max(0.02, scale * by));
    this.look(atX - ((atX - x) * to) / scale, atY - ((atY - y) * to) / scale, to);
  }

  fit(least) {
    const { clientWidth, clientHeight } = this.svg, [width, height] = this.extent;
    const scale = Math.max(least, Math.min(1, (clientWidth - 2 * MARGIN) / width, (clientHeight - 2 * MARGIN) / height));
    const middle = width * scale <= clientWidth ? width / 2 : this.top.x + this.top.width / 2;
    this.look(this.shapes.centred ? clientWidth / 2 - middle * scale : MARGIN, MARGIN, scale);
  }

  bringIntoView(node) {
    if (!node) return;
    const { clientWidth, clientHeight } = this.svg, { x, y, scale } = this.camera;
    const isCovered = Number.isInteger(this.host.state.selected) && !this.svg.nextElementSibling.matches("svg");
    const room = clientWidth - INSPECTOR * isCovered - 3 * MARGIN, left = node.x * scale, top = node.y * scale;
    const right = left + node.width * scale, centred = this.shapes.centred;
    const hiddenAcross = right + x > room || left + x < 0 || (!centred && x < MARGIN && right + MARGIN < room);
    const hiddenDown = top + y < 0 || top + y > clientHeight - (node.height + 30) * scale;
    const down = Math.max(0.75 * clientHeight - top, clientHeight - MARGIN - this.extent[1] * scale);
    const middle = Math.max((room - left - right) / 2, room + MARGIN - this.extent[0] * scale);
    const across = Math.min(MARGIN, centred ? middle : room - right);
    this.look(hiddenAcross ? across : x, hiddenDown ? Math.min(MARGIN, down) : y);
  }

  look(x, y, scale = this.camera.scale) {
    this.camera = { x, y, scale };
    this.world.setAttribute("transform", `translate(${x} ${y}) scale(${scale})`);
    this.paint();
  }
}
