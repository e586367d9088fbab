"""A py_trees tree as plain data, and drawn as text, Graphviz source, SVG or JSON."""

import inspect
import json
from collections.abc import Callable, Container, Iterator, Sequence
from dataclasses import asdict
from time import perf_counter
from xml.sax.saxutils import escape

from py_trees import composites, decorators
from py_trees.behaviour import Behaviour
from py_trees.common import Status

from behaviours.leaves.condition import Comparison, Condition
from knowledge.reasons.obstacles import Shape
from knowledge.reasons.records import NodeSpec, TreeSpec

STATUSES = {"S": Status.SUCCESS, "F": Status.FAILURE, "R": Status.RUNNING, "-": Status.INVALID}
# By value, since hashing an enum runs Python code, and this is done for every node at every tick.
_NOW = {status.value: letter for letter, status in STATUSES.items()}
_EARLIER = {status: letter.lower() for status, letter in _NOW.items()}
_KINDS = (
    (composites.Sequence, "sequence"),
    (composites.Selector, "selector"),
    (composites.Composite, "parallel"),
    (decorators.Decorator, "decorator"),
    (Condition, "condition"),
    (Behaviour, "action"),
)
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


def depth_first(node: Behaviour) -> Iterator[Behaviour]:
    yield node
    for child in node.children:
        yield from depth_first(child)


def spec_of(nodes: Sequence[Behaviour]) -> TreeSpec:
    places: dict[Behaviour | None, int] = {node: place for place, node in enumerate(nodes)}
    return tuple(
        NodeSpec(
            name=node.name,
            kind=next(kind for type_, kind in _KINDS if isinstance(node, type_)),  # type: ignore[misc]
            parent=places.get(node.parent),
            memory=getattr(node, "memory", False),
            decision=getattr(node, "decision", None),
            description=inspect.cleandoc(_source(node).__doc__ or "").partition("\n\n")[0].replace("\n", " "),
            source=f"{_source(node).__module__}:{_source(node).__qualname__}",
            vital=_is_vital(node),
            needs_robot=getattr(node, "needs_robot", True),
        )
        for node in nodes
    )


def _source(node: Behaviour) -> Callable[..., object]:
    """The class or function that says what the node does."""
    return node.source if isinstance(node, Comparison) else type(node)


def _is_vital(node: Behaviour | None) -> bool:
    return node is not None and (getattr(node, "vital", False) or _is_vital(node.parent))


def lineage(spec: TreeSpec, node: int | None) -> Iterator[int]:
    """The node, its parent, and so on up to the root."""
    while node is not None:
        yield node
        node = spec[node].parent


def place_of(node: Behaviour) -> str:
    """The file and line of its function, or of its class's first method, or of the nearest base class that has one."""
    members = (_source(node), *(member for type_ in type(node).__mro__ for member in vars(type_).values()))
    code = next(member.__code__ for member in members if inspect.isfunction(member))
    return f"{code.co_filename}:{code.co_firstlineno}"


def timed(ticking: Iterator[Behaviour], costs: dict[Behaviour, float]) -> Iterator[Behaviour]:
    """Note each node's own seconds. py_trees yields a node as it finishes, after its children."""
    last = perf_counter()
    for node in ticking:
        costs[node] = perf_counter() - last
        yield node
        last = perf_counter()


def statuses_of(nodes: Sequence[Behaviour], ticked: Container[Behaviour]) -> str:
    """See `Trace.statuses`."""
    return "".join([(_NOW if node in ticked else _EARLIER)[node.status._value_] for node in nodes])


def same_shape(one: TreeSpec, other: TreeSpec) -> bool:
    return [(node.name, node.parent) for node in one] == [(node.name, node.parent) for node in other]


def as_text(spec: TreeSpec) -> str:
    children = Shape(spec).children

    def lines(place: int, lead: str, under: str) -> Iterator[str]:
        node = spec[place]
        note = f"decides to {node.decision}" if node.decision else node.kind + ", with memory" * node.memory
        yield f"{lead}{node.name}" + f"  ({note})" * (note != "action")
        for child in children[place]:
            last = child == children[place][-1]
            yield from lines(child, under + ("└─ " if last else "├─ "), under + ("   " if last else "│  "))

    return "\n".join(lines(0, "", ""))


def as_dot(spec: TreeSpec) -> str:
    lines = ["digraph {", "  rankdir=LR; ordering=out;", '  node [fontname="Helvetica", shape=box, height=0.3];']
    for place, node in enumerate(spec):
        style = "filled,rounded" if node.kind == "condition" else "filled"
        label = json.dumps(_label(node), ensure_ascii=False)
        lines.append(f'  n{place} [label={label}, style="{style}", fillcolor="{_FILLS[node.kind]}"];')
    lines += [f"  n{node.parent} -> n{place};" for place, node in enumerate(spec) if node.parent is not None]
    return "\n".join([*lines, "}"])


def as_json(spec: TreeSpec) -> str:
    """One object, with each node's `children` inside it."""
    children = Shape(spec).children

    def nested(place: int) -> dict[str, object]:
        fields = {name: value for name, value in asdict(spec[place]).items() if name != "parent"}
        return {"type": "node", "id": place, **fields, "children": [nested(child) for child in children[place]]}

    return json.dumps(nested(0), ensure_ascii=False)


def as_svg(spec: TreeSpec) -> str:
    """Left to right, with a row for each leaf, so that higher means earlier."""
    children, widths = Shape(spec).children, [round(LETTER * len(_label(node))) + 20 for node in spec]
    corners: list[tuple[int, int]] = []
    links, boxes, y = [], [], MARGIN + ROW
    for place, node in enumerate(spec):
        x = MARGIN
        if (parent := node.parent) is not None:
            above = spec[parent].parent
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


def _label(node: NodeSpec) -> str:
    return _SIGNS.get(node.kind, "") + node.name + " *" * node.memory
