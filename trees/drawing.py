"""A tree, or one part of it down to some depth, as text, Graphviz source, SVG or JSON."""

import json
from collections.abc import Iterator
from dataclasses import asdict, dataclass
from difflib import get_close_matches
from textwrap import wrap
from xml.sax.saxutils import escape

from knowledge.reasons.obstacles import Shape
from knowledge.reasons.records import NodeSpec, TreeSpec
from perception.errors import InputError
from trees.engine.spec import lineage

_FILLS = {
    "sequence": "#fff3dc",
    "selector": "#e0f3f5",
    "parallel": "#eceef2",
    "decorator": "#f1e8fb",
    "condition": "#ffffff",
    "action": "#e6edfc",
}
_SIGNS = {"sequence": "→ ", "selector": "? ", "parallel": "= ", "decorator": "◇ "}
_KEY = "→ sequence    ? selector    = parallel    * with memory    round: condition    square: action"
_GOES_ON = "goes on while out of service"
ROW, HEIGHT, GAP, MARGIN, LETTER = 27, 22, 28, 16, 6.9
"""Pixels. `LETTER` is a generous mean width."""
OVERVIEW_DEPTH, LINE = 3, 100
"""So many levels are laid out for a slide, as text in lines of so many letters."""


@dataclass(frozen=True)
class Subtree:
    """A node, and those below it that are drawn."""

    place: int
    node: NodeSpec
    children: tuple["Subtree", ...]
    hidden: int
    """How many nodes the depth cuts off directly here."""
    is_overview: bool

    def walk(self) -> Iterator["Subtree"]:
        yield self
        for child in self.children:
            yield from child.walk()


def subtree(spec: TreeSpec, top: int = 0, depth: int | None = None) -> Subtree:
    """`depth` counts levels, of which the top node is the first."""
    shape = Shape(spec)

    def part(place: int, level: int) -> Subtree:
        cut = level == depth
        children = () if cut else tuple(part(child, level + 1) for child in shape.children[place])
        return Subtree(place, spec[place], children, cut * (len(shape.under(place)) - 1), depth == OVERVIEW_DEPTH)

    return part(top, 1)


def find(spec: TreeSpec, wanted: str) -> int:
    """The node of this name, in any case. Names of nodes above it may come first, as in "Receive/Listen"."""

    def names(place: int) -> list[str]:
        return [spec[above].name for above in reversed(list(lineage(spec, place)))]

    def fits(place: int, *path: str) -> bool:
        *above, own = (" ".join(name.split()).casefold() for name in names(place))
        remaining = iter(above)
        return own == path[-1] and all(name in remaining for name in path[:-1])

    whole = " ".join(wanted.split()).casefold()
    path = [name.strip() for name in whole.strip("/").split("/")]
    found = [place for place in range(len(spec)) if fits(place, whole) or fits(place, *path)]
    # One that stands inside another is drawn with it, and of two with the same path either will do.
    outermost = [place for place in found if set(found).isdisjoint(lineage(spec, spec[place].parent))]
    choices = {"/".join(names(place)[1:]): place for place in reversed(outermost)}
    exact = [place for name, place in choices.items() if name.casefold() == "/".join(path)]
    if exact or len(choices) == 1:
        return (exact or outermost)[0]
    if choices:
        raise InputError(f'several nodes are called "{wanted}"; choose from {_quoted(list(reversed(choices)))}.')
    known = {node.name.casefold(): node.name for node in spec}
    near = [known[name] for name in get_close_matches(path[-1], known)]
    tops = [node.name for node in spec if node.parent == 0]
    raise InputError(f'the tree has no node "{wanted}"; try {_quoted(near or tops)}.')


def as_text(top: Subtree) -> str:
    def lines(part: Subtree, lead: str, under: str) -> Iterator[str]:
        node = part.node
        kind = f"decides to {node.decision}" if node.decision else node.kind + ", with memory" * node.memory
        notes = [kind] * (kind != "action") + [_GOES_ON] * (not node.needs_robot)
        yield f"{lead}{node.name}" + f"  ({', '.join(notes)})" * bool(notes) + " …" * bool(part.hidden)
        if top.is_overview and part is not top:
            # No line breaks inside a name.
            listed = " ".join(f"{child.node.name} ·".replace(" ", "\0") for child in part.children)[:-2]
            yield from (under + "  " + line.replace("\0", " ") for line in wrap(listed, LINE, break_on_hyphens=False))
            return
        for child in part.children:
            last = child is part.children[-1]
            yield from lines(child, under + ("└─ " if last else "├─ "), under + ("   " if last else "│  "))

    return "\n".join(lines(top, "", ""))


def as_dot(top: Subtree) -> str:
    lines = ["digraph {", "  rankdir=LR; ordering=out;", '  node [fontname="Helvetica", shape=box, height=0.3];']
    for part in top.walk():
        style = "filled,rounded" if part.node.kind == "condition" else "filled"
        label = json.dumps(_label(part), ensure_ascii=False)
        lines.append(f'  n{part.place} [label={label}, style="{style}", fillcolor="{_FILLS[part.node.kind]}"];')
    lines += [f"  n{part.place} -> n{child.place};" for part in top.walk() for child in part.children]
    return "\n".join([*lines, "}"])


def as_json(top: Subtree) -> str:
    """One object, with each node's `children` inside it. A node that the depth cuts short counts those `hidden`."""

    def nested(part: Subtree) -> dict[str, object]:
        fields = {name: value for name, value in asdict(part.node).items() if name != "parent"}
        fields |= {"hidden": part.hidden} if part.hidden else {}
        return {"type": "node", "id": part.place, **fields, "children": [nested(child) for child in part.children]}

    return json.dumps(nested(top), ensure_ascii=False)


def as_svg(top: Subtree) -> str:
    corners, links = _in_columns(top) if top.is_overview else _in_rows(top)
    boxes = [
        f'<g transform="translate({corners[part.place][0]} {corners[part.place][1]})">'
        f"<title>{escape(part.node.description)}</title>"
        f'<rect width="{_width(part)}" height="{HEIGHT}" rx="{11 if part.node.kind == "condition" else 3}" '
        f'fill="{_FILLS[part.node.kind]}" stroke="#8d98a8"/>'
        f'<text x="{_width(part) / 2}" y="15" text-anchor="middle">{escape(_label(part))}</text></g>'
        for part in top.walk()
    ]
    key = _KEY + "    …: more below" * any(part.hidden for part in top.walk())
    key += f"    †: {_GOES_ON}" * any(not part.node.needs_robot for part in top.walk())
    width = max(6 * len(key), *(corners[part.place][0] + _width(part) for part in top.walk())) + MARGIN
    height = max(y for _, y in corners.values()) + ROW + MARGIN
    return "\n".join([
        f'<svg xmlns="http://www.w3.org/2000/svg" width="{width}" height="{height}" '
        f'viewBox="0 0 {width} {height}" font-family="Helvetica, Arial, sans-serif" font-size="12" fill="#1b2330">',
        '<rect width="100%" height="100%" fill="#fff"/>',
        f'<text x="{MARGIN}" y="{MARGIN + 10}" fill="#5d6878" xml:space="preserve">{key}</text>',
        f'<path d="{"".join(links)}" fill="none" stroke="#aab3c0"/>',
        *boxes,
        "</svg>",
    ])  # fmt: skip


def _in_rows(top: Subtree) -> tuple[dict[int, tuple[int, int]], list[str]]:
    """Each box's corner, and the links. Left to right, with a row for each leaf, so that higher means earlier."""
    corners, links = {}, []

    def lay(part: Subtree, peers: tuple[Subtree, ...], x: int, y: int) -> int:
        corners[part.place] = x, y
        if not part.children:
            return y + ROW
        start = f"M{x + _width(part)} {y + HEIGHT // 2}"
        right = x + max(_width(peer) for peer in peers if peer.children) + GAP
        for child in part.children:
            links.append(f"{start}H{right - 12}V{y + HEIGHT // 2}H{right}")
            y = lay(child, part.children, right, y)
        return y

    lay(top, (top,), MARGIN, MARGIN + ROW)
    return corners, links


def _in_columns(top: Subtree) -> tuple[dict[int, tuple[int, int]], list[str]]:
    """For a slide: a column for each child of the top node, with its own children listed beneath it."""
    x, y = MARGIN, MARGIN + 3 * ROW
    corners, links = {top.place: (MARGIN, MARGIN + ROW)}, []
    for head in top.children:
        corners[head.place] = x, y
        links.append(f"M{MARGIN + 12} {MARGIN + ROW + HEIGHT}V{y - 14}H{x + 12}V{y}")
        for row, child in enumerate(head.children, 1):
            corners[child.place] = x + GAP, y + row * ROW
            links.append(f"M{x + 12} {y + HEIGHT}V{y + row * ROW + HEIGHT // 2}H{x + GAP}")
        x += max([_width(head), *(GAP + _width(child) for child in head.children)]) + MARGIN
    return corners, links


def _width(part: Subtree) -> int:
    return round(LETTER * len(_label(part))) + 20


def _label(part: Subtree) -> str:
    node = part.node
    marks = " *" * node.memory + " †" * (not node.needs_robot) + " …" * bool(part.hidden)
    return _SIGNS.get(node.kind, "") + node.name + marks


def _quoted(names: list[str]) -> str:
    return ", ".join(f'"{name}"' for name in names)
