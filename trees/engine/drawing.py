"""A tree's outline as text, Graphviz source, SVG or JSON."""

import json
from collections.abc import Iterator
from dataclasses import asdict
from xml.sax.saxutils import escape

from knowledge.reasons.obstacles import Shape
from knowledge.reasons.records import Node, Outline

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
ROW, HEIGHT, GAP, MARGIN, LETTER = 27, 22, 28, 16, 6.9
"""Pixels. `LETTER` is a generous mean width."""


def as_text(outline: Outline) -> str:
    children = Shape(outline).children

    def lines(place: int, lead: str, under: str) -> Iterator[str]:
        node = outline[place]
        note = f"decides to {node.decision}" if node.decision else node.kind + ", with memory" * node.memory
        yield f"{lead}{node.name}" + f"  ({note})" * (note != "action")
        for child in children[place]:
            last = child == children[place][-1]
            yield from lines(child, under + ("└─ " if last else "├─ "), under + ("   " if last else "│  "))

    return "\n".join(lines(0, "", ""))


def as_dot(outline: Outline) -> str:
    lines = ["digraph {", "  rankdir=LR; ordering=out;", '  node [fontname="Helvetica", shape=box, height=0.3];']
    for place, node in enumerate(outline):
        style = "filled,rounded" if node.kind == "condition" else "filled"
        label = json.dumps(_label(node), ensure_ascii=False)
        lines.append(f'  n{place} [label={label}, style="{style}", fillcolor="{_FILLS[node.kind]}"];')
    lines += [f"  n{node.parent} -> n{place};" for place, node in enumerate(outline) if node.parent is not None]
    return "\n".join([*lines, "}"])


def as_json(outline: Outline) -> str:
    """One object, with each node's `children` inside it."""
    children = Shape(outline).children

    def nested(place: int) -> dict[str, object]:
        fields = {name: value for name, value in asdict(outline[place]).items() if name != "parent"}
        return {"type": "node", "id": place, **fields, "children": [nested(child) for child in children[place]]}

    return json.dumps(nested(0), ensure_ascii=False)


def as_svg(outline: Outline) -> str:
    """Left to right, with a row for each leaf, so that higher means earlier."""
    children, widths = Shape(outline).children, [round(LETTER * len(_label(node))) + 20 for node in outline]
    corners: list[tuple[int, int]] = []
    links, boxes, y = [], [], MARGIN + ROW
    for place, node in enumerate(outline):
        x = MARGIN
        if (parent := node.parent) is not None:
            above = outline[parent].parent
            column = max(widths[peer] for peer in ([0] if above is None else children[above]) if children[peer])
            x, start = corners[parent][0] + column + GAP, corners[parent][0] + widths[parent]
            links.append(f"M{start} {corners[parent][1] + HEIGHT // 2}H{x - 12}V{y + HEIGHT // 2}H{x}")
        corners.append((x, y))
        boxes.append(
            f'<g transform="translate({x} {y})"><title>{escape(node.description)}</title>'
            f'<rect width="{widths[place]}" height="{HEIGHT}" rx="{11 if node.kind == "condition" else 3}" '
            f'fill="{_FILLS[node.kind]}" stroke="#8d98a8"/>'
            f'<text x="{widths[place] / 2}" y="15" text-anchor="middle">{escape(_label(node))}</text></g>'
        )
        y += 0 if children[place] else ROW
    width = max(600, *(x + wide for (x, _), wide in zip(corners, widths, strict=True))) + MARGIN
    return "\n".join([
        f'<svg xmlns="http://www.w3.org/2000/svg" width="{width}" height="{y + MARGIN}" '
        f'viewBox="0 0 {width} {y + MARGIN}" font-family="Helvetica, Arial, sans-serif" font-size="12" fill="#1b2330">',
        '<rect width="100%" height="100%" fill="#fff"/>',
        f'<text x="{MARGIN}" y="{MARGIN + 10}" fill="#5d6878" xml:space="preserve">{_KEY}</text>',
        f'<path d="{"".join(links)}" fill="none" stroke="#aab3c0"/>',
        *boxes,
        "</svg>",
    ])  # fmt: skip


def _label(node: Node) -> str:
    return _SIGNS.get(node.kind, "") + node.name + " *" * node.memory
