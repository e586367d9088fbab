// The two ways to draw a tree. Each says what a fold hides, and places and draws the nodes that are left.
export const MARKS = {
  S: "M-4.5 0l3 3.4 6-7", F: "M-3.7-3.7l7.4 7.4m0-7.4l-7.4 7.4", R: "M-3.2-4.6v9.2l7.8-4.6z",
  "-": "M-1.5 0a1.5 1.5 0 1 0 3 0a1.5 1.5 0 1 0-3 0", E: "M0-4.5v5.2m0 3.6v.1",
  "+": "M-4.5 0l3 3.4 6-7", "!": "M-4 0h8", "~": "M-4.5 1q2.2-4 4.5-1t4.5-1", "<": "M2.5-4l-5 4 5 4", ">": "M-2.5-4l5 4-5 4",
};
export const SIGNS = {
  sequence: "M-6 0h12m-3.5-3.5l3.5 3.5-3.5 3.5", selector: "M-3-2.6a3 3 0 1 1 4.4 2.6q-1.4.7-1.4 2.2m0 3v.1",
  parallel: "M-6-3h12m-2.6-2.6l2.6 2.6-2.6 2.6M-6 3h12m-2.6-2.6l2.6 2.6-2.6 2.6", decorator: "M-6 0l6-5 6 5-6 5z",
};
const JOINERS = { sequence: "then", selector: "or", parallel: "and" };
const pen = document.createElement("canvas").getContext("2d");

export function add(parent, tag, attributes, text) {
  const element = document.createElementNS("http://www.w3.org/2000/svg", tag);
  for (const name in attributes) element.setAttribute(name, attributes[name]);
  if (text) element.textContent = text;
  return parent.appendChild(element);
}

function widthOf(text) {
  pen.font = "13px Roboto";
  return Math.ceil(pen.measureText(text).width);
}

const shortened = (name, most) => (name.length > most ? name.slice(0, most - 1) + "…" : name);

function foldButton(node, x, y) {
  const fold = add(node.group, "g", { class: "fold", transform: `translate(${x} ${y})` });
  add(fold, "rect", { x: -7, y: -7, width: 14, height: 14, rx: 7 });
  add(fold, "path", { d: node.folded ? "M-3.5 0h7M0-3.5v7" : "M-3.5 0h7" });
}

function hiddenCount(node, x, y) {
  node.count = add(node.group, "text", { class: "hidden-count", x, y }, `+${node.hides}`);
}

// Read like a page: a branch's first leaves stand beside it, and its other children indented below.
const ROW = 27, HEIGHT = 22, INDENT = 30, WIDEST_ROW = 620;

export const outline = {
  leastScale: 0.85,
  measure(nodes) {
    for (const node of nodes) {
      node.label = shortened(node.name, 40) + (node.memory ? " *" : "");
      Object.assign(node, { width: widthOf(node.label) + (SIGNS[node.kind] ? 51 : 34), height: HEIGHT });
    }
    for (const node of nodes) {
      let width = node.width;
      const cut = node.children.findIndex((child) => child.size || (width += child.width + 30) > WIDEST_ROW);
      node.beside = node.kind === "parallel" && cut >= 0 ? [] : node.children.slice(0, cut < 0 ? undefined : cut);
      node.below = node.children.slice(node.beside.length);
      node.hides = node.size - node.beside.length;
    }
  },
  draw(top, links, open) {
    let rows = 0;
    const box = (node, x, y) => {
      const { width, group } = open(node, x, y);
      add(group, "rect", { class: "body", width, height: HEIGHT, rx: node.kind === "condition" ? HEIGHT / 2 : 4 });
      node.mark = add(group, "path", { class: "mark", transform: `translate(13 ${HEIGHT / 2})` });
      add(group, "text", { x: 24, y: 15.5 }, node.label);
      add(group, "circle", { class: "breakpoint", cx: width - 1, cy: 2, r: 4.5 });
      if (SIGNS[node.kind]) add(group, "path", { class: "sign", d: SIGNS[node.kind], transform: `translate(${width - 13} 11)` });
      if (node.below.length) foldButton(node, -8, HEIGHT / 2);
      return x + width;
    };
    const place = (node, x) => {
      const y = rows++ * ROW;
      let end = box(node, x, y);
      for (const leaf of node.beside) {
        const joiner = leaf === node.beside[0] ? ":" : JOINERS[node.kind] ?? ",", gap = 8 + 5.5 * joiner.length;
        add(links, "text", { class: "joiner", x: end + gap / 2, y: y + 15 }, joiner);
        end = box(leaf, end + gap, y);
      }
      if (node.folded && node.below.length) hiddenCount(node, end - x + 7, 15);
      for (const child of node.folded ? [] : node.below) {
        const d = `M${x + 11} ${y + HEIGHT}V${rows * ROW + HEIGHT / 2 - 5}q0 5 5 5H${x + INDENT}`, link = add(links, "path", { d });
        place(child, x + INDENT);
        child.link = link;
      }
    };
    place(top, 12);
  },
};

// From the top down, with the shapes of trees/drawing/: boxes with a sign, ellipses for conditions, diamonds for decorators.
const LINE = 15, ACROSS = 14, DOWN = 40, LETTERS = 11;

function wrapped(name) {
  const lines = [], letters = Math.max(LETTERS, name.length / 3 + 3);
  for (const word of name.split(" "))
    if (lines.length && lines.at(-1).length + word.length < letters) lines.push(`${lines.pop()} ${word}`);
    else lines.push(word);
  return lines;
}

// Reingold and Tilford's tidy tree. For each level from this node's down, how far it reaches either side of its middle.
function reachOf(node, level, heights) {
  heights[level] = Math.max(heights[level] ?? 0, node.height);
  const children = node.folded ? [] : node.children, below = [];
  for (const child of children) {
    const own = reachOf(child, level + 1, heights);
    child.offset = Math.max(0, ...own.slice(0, below.length).map(([left], at) => below[at][1] - left + ACROSS));
    own.forEach(([left, right], at) => (below[at] = [below[at]?.[0] ?? left + child.offset, right + child.offset]));
  }
  const centre = (children.at(-1)?.offset ?? 0) / 2;
  for (const child of children) child.offset -= centre;
  return [[-node.width / 2, node.width / 2], ...below.map(([left, right]) => [left - centre, right - centre])];
}

export const diagram = {
  leastScale: 0.7,
  centred: true,
  measure(nodes) {
    for (const node of nodes) {
      const lines = wrapped(shortened(node.name, 60)), half = (lines.length * LINE) / 2;
      const form = { condition: "ellipse", decorator: "diamond" }[node.kind] ?? "box", signed = node.kind in JOINERS;
      const height = { box: 2 * half + 10 + LINE * signed, ellipse: 2.4 * half + 12, diamond: 3.2 * half + 14 }[form];
      const widths = lines.map((line, row) => {
        const reach = (Math.abs((row + 0.5) * LINE - half) + 0.4 * LINE) / (height / 2);
        return widthOf(line) / { box: 1, ellipse: Math.sqrt(1 - reach ** 2), diamond: 1 - reach }[form];
      });
      const width = Math.max(48, ...widths.map((one) => one + 16));
      Object.assign(node, { lines, form, signed, width, height, beside: [], below: node.children, hides: node.size });
    }
  },
  draw(top, links, open) {
    const heights = [], left = Math.min(...reachOf(top, 0, heights).map(([edge]) => edge));
    const place = (node, middle, y, level) => {
      const { width, height, group } = open(node, middle - node.width / 2, y), a = width / 2, b = height / 2;
      if (node.form === "box") add(group, "rect", { class: "body", width, height, rx: 2 });
      else if (node.form === "ellipse") add(group, "ellipse", { class: "body", cx: a, cy: b, rx: a, ry: b });
      else add(group, "polygon", { class: "body", points: `${a},0 ${width},${b} ${a},${height} 0,${b}` });
      const first = b - (LINE * (node.lines.length - 1 - node.signed)) / 2 + 4.5 - 2 * node.signed;
      node.lines.forEach((line, row) => add(group, "text", { class: "centred", x: a, y: first + row * LINE }, line));
      if (node.signed) add(group, "path", { class: "sign", d: SIGNS[node.kind], transform: `translate(${a - 3 * node.memory} 11)` });
      if (node.signed && node.memory) add(group, "text", { x: a + 5, y: 16 }, "*");
      const inset = { box: 0, ellipse: 0.1, diamond: 0.19 }[node.form];
      const badge = add(group, "g", { class: "badge", transform: `translate(${width * (1 - inset)} ${height * inset}) scale(0.8)` });
      add(badge, "circle", { r: 8.5 });
      node.mark = add(badge, "path", { class: "mark" });
      add(group, "circle", { class: "breakpoint", cx: width * inset, cy: height * inset, r: 4.5 });
      if (node.children.length) foldButton(node, a, height + 7);
      if (node.children.length && node.folded) hiddenCount(node, a + 10, height + 12);
      const next = y + heights[level] + DOWN;
      for (const child of node.folded ? [] : node.children) {
        const link = add(links, "path", { d: `M${middle} ${y + height}V${next - DOWN / 2 + 3}H${middle + child.offset}V${next}` });
        place(child, middle + child.offset, next, level + 1);
        child.link = link;
      }
    };
    place(top, -left, 6, 0);
  },
};
