"""A subtree as text, Graphviz source or JSON. Each takes a letter of `TONES` for every node of the tree, or none."""

import json
from collections.abc import Iterator
from dataclasses import asdict
from textwrap import wrap

from trees.drawing.look import EDGE, FILLS, FORMS, GOES_ON, TONES
from trees.drawing.subtree import Subtree

OVERVIEW_DEPTH, LINE = 3, 100
"""So many levels are laid out for a slide, in lines of so many letters."""
_SIGNS = {"sequence": "→", "selector": "?", "parallel": "⇉"}


def as_text(top: Subtree, statuses: str = "", *, overview: bool = False) -> str:
    def named(part: Subtree) -> str:
        status = statuses[part.place] if statuses else "-"
        return " ".join(part.node.name.split()) + f" [{TONES[status].words}]" * (status != "-")

    def lines(part: Subtree, lead: str, under: str) -> Iterator[str]:
        node = part.node
        kind = f"decides to {node.decision}" if node.decision else node.kind + ", with memory" * node.memory
        notes = [kind] * (kind != "action") + [GOES_ON] * (not node.needs_robot)
        yield f"{lead}{named(part)}" + f"  ({', '.join(notes)})" * bool(notes) + " …" * bool(part.hidden)
        if overview and part is not top:
            # No line breaks inside a name.
            listed = " ".join(f"{named(child)} ·".replace(" ", "\0") for child in part.children)[:-2]
            yield from (under + "  " + line.replace("\0", " ") for line in wrap(listed, LINE, break_on_hyphens=False))
            return
        for child in part.children:
            last = child is part.children[-1]
            yield from lines(child, under + ("└─ " if last else "├─ "), under + ("   " if last else "│  "))

    return "\n".join(lines(top, "", ""))


def as_dot(top: Subtree, statuses: str = "") -> str:
    lines = ["digraph {", "  ordering=out;", '  node [fontname="Helvetica", height=0.3]; edge [arrowhead=none];']
    for part in top.walk():
        node, tone = part.node, TONES[statuses[part.place]] if statuses else None
        sign = _SIGNS[node.kind] + "*" * node.memory + "\n" if node.kind in _SIGNS else ""
        label = json.dumps(
            sign + node.name + " †" * (not node.needs_robot) + " …" * bool(part.hidden), ensure_ascii=False
        )
        style = "filled,dashed" if tone and tone.dashed else "filled"
        fill, edge = (tone.fill, tone.edge) if tone else (FILLS[node.kind], EDGE)
        look = f'shape={FORMS.get(node.kind, "box")}, style="{style}", fillcolor="{fill}", color="{edge}"'
        lines.append(f"  n{part.place} [label={label}, {look}];")
    lines += [f"  n{part.place} -> n{child.place};" for part in top.walk() for child in part.children]
    return "\n".join([*lines, "}"])


def as_json(top: Subtree, statuses: str = "") -> str:
    """One object, with each node's `children` inside it. A node that the depth cuts short counts those `hidden`."""

    def nested(part: Subtree) -> dict[str, object]:
        fields = {name: value for name, value in asdict(part.node).items() if name != "parent"}
        fields |= {"hidden": part.hidden} if part.hidden else {}
        fields |= {"status": TONES[statuses[part.place]].words} if statuses else {}
        return {"type": "node", "id": part.place, **fields, "children": [nested(child) for child in part.children]}

    return json.dumps(nested(top), ensure_ascii=False)
