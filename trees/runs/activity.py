"""Which branch is deciding, and which ran when."""

from collections.abc import Iterable
from typing import NamedTuple

from knowledge.reasons.obstacles import Shape


class Spell(NamedTuple):
    """A time for which a branch had one status, with one node at work in it."""

    start: float
    end: float
    status: str
    node: int


def main_branch(shape: Shape, node: int) -> int | None:
    """Of side-by-side branches, which mostly run for ever, the one that has most of the nodes that make choices."""
    sizes = {one: len(shape.under(one)) for one in shape.children[node] if shape.spec[one].kind != "parallel"}
    return next((child for child, size in sizes.items() if size > 1 and 2 * size > sum(sizes.values())), None)


def chooser(shape: Shape, top: int = 0) -> int:
    """The highest node, from `top` down, whose children take turns."""
    children = shape.children[top]
    is_passing_on = shape.spec[top].kind == "parallel" or len(children) == 1
    below = (children[0] if len(children) == 1 else main_branch(shape, top)) if is_passing_on else None
    return chooser(shape, below) if below is not None and shape.children[below] else top


def branches(shape: Shape, top: int = 0) -> list[int]:
    """The parts to count a tree by: the children of `top`, with those of its chooser in that one's place."""
    main = chooser(shape, top)
    parts = (shape.children[main] if main in shape.under(child) else [child] for child in shape.children[top])
    return [node for part in parts for node in part]


def deciding(shape: Shape, statuses: str, top: int = 0) -> int:
    """The node that gave `top` its result in this tick, even if it has ended within that tick."""
    kind, ticked = shape.spec[top].kind, [child for child in shape.children[top] if statuses[child] in "SFR"]
    if kind == "parallel" and (main := main_branch(shape, top)) is not None and main in ticked:
        return deciding(shape, statuses, main)
    running = sorted(
        (one for one in ticked if statuses[one] == "R"), key=lambda one: shape.spec[one].kind == "parallel"
    )
    if not ticked or (kind == "selector" and statuses[top] == "F"):
        return top
    alike = [child for child in ticked if statuses[child] == statuses[top]]
    return deciding(shape, statuses, running[0] if running else (alike or ticked)[-1])


def spells(shape: Shape, changes: Iterable[tuple[float, str]], end: float, top: int) -> dict[int, list[Spell]]:
    """For each child of `top` or, if it has none, for itself. Times when a child was not ticked are left out."""
    found: dict[int, list[Spell]] = {child: [] for child in shape.children[top] or [top]}
    now: dict[int, tuple[str, int]] = {}
    for t, statuses in changes:
        for child, own in found.items():
            status = statuses[child]
            state = status, deciding(shape, statuses, child) if status in "SR" else child
            if state != (before := now.get(child, ("-", child))):
                if before[0] in "SFR":
                    own[-1] = own[-1]._replace(end=t)
                if status in "SFR":
                    own.append(Spell(t, end, *state))
                now[child] = state
    return found


def running_s(own: Iterable[Spell]) -> float:
    return sum(spell.end - spell.start for spell in own if spell.status == "R")
