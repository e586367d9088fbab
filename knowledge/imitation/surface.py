"""The grid on the desk, as seen by someone who stands opposite the robot: "above" is further from them."""

import math
from collections import Counter
from collections.abc import Sequence
from dataclasses import dataclass
from typing import NamedTuple

from knowledge.imitation.world import DIRECTIONS, Cell, Grid, Layout, Move
from perception.percepts.base import Point
from perception.percepts.objects import Thing

STICKINESS = 0.65
"""A thing keeps its cell until it is this many cells from the middle, so that one on a line does not flicker."""


@dataclass(frozen=True)
class Surface:
    columns: int
    rows: int
    cell_m: float
    top_m: float
    """From the robot to the edge of the first row. The grid is centred on the robot."""

    def middle(self, cell: Cell, height_m: float) -> Point:
        x, y = self.top_m + (cell[1] + 0.5) * self.cell_m, (cell[0] + 0.5 - self.columns / 2) * self.cell_m
        return round(x, 4), round(y, 4), height_m

    def cell(self, position: Point, before: Cell | None = None) -> Cell | None:
        """None off the grid."""
        column, row = position[1] / self.cell_m + self.columns / 2, (position[0] - self.top_m) / self.cell_m
        if before and max(abs(column - 0.5 - before[0]), abs(row - 0.5 - before[1])) < STICKINESS:
            return before
        return (math.floor(column), math.floor(row)) if 0 <= column < self.columns and 0 <= row < self.rows else None

    def layout(self, things: Sequence[Thing], before: Layout | None = None) -> Layout:
        """Things that share a name cannot be told apart in a goal, so they count as walls."""
        was = dict(zip(before.blocks, before.cells, strict=True)) if before else {}
        placed = [(thing.name, cell) for thing in things if (cell := self.cell(thing.position, was.get(thing.name)))]
        counts = Counter(name for name, _ in placed)
        walls = tuple(sorted({cell for name, cell in placed if counts[name] > 1}))
        return Layout.of(
            {name: cell for name, cell in placed if counts[name] == 1}, Grid(self.columns, self.rows, walls)
        )


class Slide(NamedTuple):
    block: str
    direction: str
    cells: int
    to: Cell


def first_slide(layout: Layout, moves: Sequence[Move]) -> Slide:
    """As many of the first moves as one straight push can make."""
    block, (x, y) = moves[0].block, layout[moves[0].block]
    direction, (dx, dy) = next(way for way in DIRECTIONS.items() if moves[0].to == (x + way[1][0], y + way[1][1]))
    straight = [move == (block, (x + n * dx, y + n * dy)) for n, move in enumerate(moves, 1)]
    cells = [*straight, False].index(False)
    return Slide(block, direction, cells, moves[cells - 1].to)
