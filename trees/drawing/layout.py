"""Where each node of a figure stands, in pixels from its top left."""

import math
from collections.abc import Callable, Iterator
from dataclasses import dataclass, replace
from textwrap import wrap
from typing import Literal

from trees.drawing.look import FORMS, Points
from trees.drawing.subtree import Subtree

Style = Literal["fitted", "diagram", "outline"]
Measure = Callable[[str], float]
"""The width of a line of text."""

TYPE_SIZE, LINE, SIGN = 12, 14, 26
"""`SIGN` is the room for a composite's, when that stands before its name."""
ACROSS, DOWN, INDENT, ROW = 10, 30, 24, 6
"""The gaps between neighbours, between levels, and before and between listed nodes."""
PAGE = 1200, 1300
"""At this size, type is 5 points high on an A4 page."""
PREFERENCE = 1.4
"""How much smaller a diagram may come out than one with lists, and that than a plain outline, and still be chosen."""
LETTERS, LONGEST_LINE = 12, 60
SIGNED = ("sequence", "selector", "parallel")


@dataclass(frozen=True)
class Box:
    part: Subtree
    lines: tuple[str, ...]
    width: float
    height: float
    listed: bool
    """It is a row of an indented list, with its sign before its name and not above."""
    x: float = 0.0
    y: float = 0.0


@dataclass(frozen=True)
class Layout:
    boxes: list[Box]
    """Depth first."""
    links: dict[int, Points]
    """From its parent, for each node but the top one."""

    @property
    def size(self) -> tuple[float, float]:
        return max(box.x + box.width for box in self.boxes), max(box.y + box.height for box in self.boxes)

    @property
    def scale(self) -> float:
        """By which it has to shrink to fit a page."""
        return min(1.0, *(room / taken for room, taken in zip(PAGE, self.size, strict=True)))


def lay_out(top: Subtree, measure: Measure, style: Style = "fitted") -> Layout:
    """From the top down. If that is too wide for a page, the `fitted` style lists the lower levels instead."""
    tried = {"fitted": range(top.levels, -1, -1), "diagram": [top.levels], "outline": [0]}[style]
    layouts = {level: _top_down(top, measure, level) for level in tried}
    worth = {0: 1 / PREFERENCE, top.levels: PREFERENCE}
    return layouts[max(layouts, key=lambda level: layouts[level].scale * worth.get(level, 1.0))]


def _top_down(top: Subtree, measure: Measure, listed_from: int) -> Layout:
    """Reingold and Tilford's tidy tree: each subtree moves left until its outline meets its neighbours'."""
    offsets, blocks, heights = {top.place: 0.0}, dict[int, Layout](), [0.0] * top.levels

    def outline(part: Subtree, level: int) -> list[tuple[float, float]]:
        """For each level from this node's down, how far it reaches to the left and the right of the node's middle."""
        is_list = level == listed_from and bool(part.children)
        block = blocks[part.place] = _listed(part, measure) if is_list else Layout([_box(part, measure, False)], {})
        half, heights[level] = block.boxes[0].width / 2, max(heights[level], block.boxes[0].height)
        below: list[tuple[float, float]] = []
        middles = []
        for child in () if is_list else part.children:
            own = outline(child, level + 1)
            x = max((taken[1] - edge[0] + ACROSS for taken, edge in zip(below, own, strict=False)), default=0.0)
            moved = [(left + x, right + x) for left, right in own]
            shared = [(old[0], new[1]) for old, new in zip(below, moved, strict=False)]
            below = shared + (below[len(shared) :] or moved[len(shared) :])
            middles.append(x)
        centre = middles[-1] / 2 if middles else 0.0
        offsets.update({child.place: x - centre for child, x in zip(part.children, middles, strict=False)})
        return [(-half, block.size[0] - half), *((left - centre, right - centre) for left, right in below)]

    left = min(edge for edge, _ in outline(top, 0))
    layout = Layout([], {})

    def place(part: Subtree, level: int, middle: float) -> None:
        block, y = blocks[part.place], sum(heights[:level]) + level * DOWN
        head = block.boxes[0]
        x = middle - head.width / 2
        layout.boxes.extend(replace(box, x=box.x + x, y=box.y + y) for box in block.boxes)
        layout.links.update({to: tuple((a + x, b + y) for a, b in link) for to, link in block.links.items()})
        for child in () if head.listed else part.children:
            there, fork = middle + offsets[child.place], y + heights[level] + DOWN / 2
            layout.links[child.place] = (
                (middle, y + head.height),
                (middle, fork),
                (there, fork),
                (there, fork + DOWN / 2),
            )
            place(child, level + 1, there)

    place(top, 0, -left)
    return layout


def _listed(top: Subtree, measure: Measure) -> Layout:
    """A row for each node, so that higher means earlier."""
    layout = Layout([], {})

    def add(part: Subtree, x: float) -> Box:
        y = layout.boxes[-1].y + layout.boxes[-1].height + ROW if layout.boxes else 0.0
        layout.boxes.append(box := replace(_box(part, measure, True), x=x, y=y))
        stem = x + INDENT / 2
        for child in part.children:
            below = add(child, x + INDENT)
            level = below.y + below.height / 2
            layout.links[child.place] = (stem, y + box.height / 2), (stem, level), (below.x, level)
        return box

    add(top, 0.0)
    return layout


def _box(part: Subtree, measure: Measure, listed: bool) -> Box:
    node = part.node
    name = " ".join(node.name.split()) + "\N{NO-BREAK SPACE}†" * (not node.needs_robot)
    name += f"\N{NO-BREAK SPACE}(+{part.hidden})" * bool(part.hidden)
    lines = tuple(_lines(name, LONGEST_LINE if listed else max(LETTERS, len(name) // 3 + 3))) or ("",)
    half_text = len(lines) * LINE / 2
    if (form := FORMS.get(node.kind, "box")) == "box":
        is_signed = node.kind in SIGNED
        width = max(map(measure, lines)) + 14 + SIGN * (is_signed and listed)
        return Box(part, lines, max(width, 40), 2 * half_text + 8 + LINE * (is_signed and not listed), listed)
    half = half_text * 1.6 + 6 if form == "diamond" else half_text + 4 if listed else half_text * 1.2 + 6
    reaches = [(abs((row + 0.5) * LINE - half_text) + 0.4 * LINE) / half for row in range(len(lines))]
    room = [math.sqrt(1 - reach**2) if form == "ellipse" else 1 - reach for reach in reaches]
    width = max(measure(line) / share for line, share in zip(lines, room, strict=True))
    return Box(part, lines, max(width + 14, 40), 2 * half, listed)


def _lines(name: str, letters: int) -> Iterator[str]:
    for line in wrap(name, letters, break_long_words=False):
        yield from wrap(line, LONGEST_LINE)
