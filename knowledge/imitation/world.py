"""A grid on the desk with named blocks on it, and goals as conjunctions of spatial relations between them.

A block moves one cell at a time. A goal is kept in a form in which equivalent goals are equal. The grid is as seen by
someone who stands opposite the robot: "above" is further from them.
"""

import math
import random
from collections import Counter
from collections.abc import Iterable, Mapping, Sequence
from dataclasses import dataclass, replace
from functools import lru_cache
from itertools import permutations
from typing import Literal, NamedTuple

from perception.errors import InputError
from perception.percepts.base import Point
from perception.percepts.objects import Thing

Cell = tuple[int, int]
"""Column from the left and row from the top, both from zero."""

DIRECTIONS: dict[str, Cell] = {"left": (-1, 0), "right": (1, 0), "up": (0, -1), "down": (0, 1)}
LONGEST_SIDE = 10
MOST_BLOCKS = 6
Kind = Literal["left of", "above"]
KINDS: tuple[Kind, Kind] = ("left of", "above")
"""One for each axis of a cell."""
STICKINESS = 0.65
"""A thing keeps its cell until it is this many cells from the middle, so that one on a line does not flicker."""


class Move(NamedTuple):
    block: str
    to: Cell


@dataclass(frozen=True)
class Grid:
    columns: int = 5
    rows: int = 5
    walls: tuple[Cell, ...] = ()
    """Cells that no block can enter."""

    def __post_init__(self) -> None:
        if not (1 <= self.columns <= LONGEST_SIDE and 1 <= self.rows <= LONGEST_SIDE):
            raise InputError(f"a board has 1 to {LONGEST_SIDE} cells each way, not {self.columns} by {self.rows}.")

    def __contains__(self, cell: Cell) -> bool:
        return 0 <= cell[0] < self.columns and 0 <= cell[1] < self.rows and cell not in self.walls

    @property
    def size(self) -> tuple[int, int]:
        return self.columns, self.rows

    @property
    def cells(self) -> list[Cell]:
        return [(x, y) for x in range(self.columns) for y in range(self.rows) if (x, y) not in self.walls]

    def neighbours(self, cell: Cell) -> list[Cell]:
        return [to for dx, dy in DIRECTIONS.values() if (to := (cell[0] + dx, cell[1] + dy)) in self]


@dataclass(frozen=True)
class Layout:
    """Where each block stands."""

    blocks: tuple[str, ...]
    cells: tuple[Cell, ...]
    grid: Grid = Grid()

    def __post_init__(self) -> None:
        if not len(set(self.blocks)) == len(self.blocks) == len(self.cells):
            raise InputError("each block needs a name of its own and one cell.")
        if not 2 <= len(self.blocks) <= MOST_BLOCKS:
            raise InputError(f"an arrangement has 2 to {MOST_BLOCKS} things, not {len(self.blocks)}.")
        for block, cell in zip(self.blocks, self.cells, strict=True):
            if cell not in self.grid:
                raise InputError(f"the board has no free cell where {the(block)} would be.")
            if (other := self.blocks[self.cells.index(cell)]) != block:
                raise InputError(f"{the(other)} and {the(block)} are in the same cell.")

    @classmethod
    def of(cls, places: Mapping[str, Cell], grid: Grid | None = None) -> "Layout":
        blocks = tuple(sorted(places))
        return cls(blocks, tuple(places[block] for block in blocks), grid or Grid())

    @classmethod
    def scattered(cls, blocks: tuple[str, ...], grid: Grid, generator: random.Random) -> "Layout":
        if len(blocks) > len(cells := grid.cells):
            raise InputError(f"{len(blocks)} things do not fit on {len(cells)} cells.")
        return cls(blocks, tuple(generator.sample(cells, len(blocks))), grid)

    def __getitem__(self, block: str) -> Cell:
        return self.cells[self.blocks.index(block)]

    def after(self, moves: Iterable[Move]) -> "Layout":
        places = dict(zip(self.blocks, self.cells, strict=True)) | dict(moves)
        return replace(self, blocks=tuple(places), cells=tuple(places.values()))


def the(block: str) -> str:
    """The paper's blocks go by their letters."""
    return block if len(block) == 1 else f"the {block}"


class Relation(NamedTuple):
    """`first` is in an earlier column or row than `second`, however far away."""

    first: str
    kind: Kind
    second: str

    def holds(self, layout: Layout) -> bool:
        axis = KINDS.index(self.kind)
        return layout[self.first][axis] < layout[self.second][axis]

    def opposite(self) -> "Relation":
        return Relation(self.second, self.kind, self.first)


Goal = tuple[Relation, ...]
"""Sorted, and without any relation that follows from the others. Make one with `goal_of`."""


def implied(relations: Iterable[Relation]) -> frozenset[Relation]:
    """The transitive closure."""
    known = set(relations)
    while more := {Relation(a, k, d) for a, k, b in known for c, j, d in known if b == c and k == j} - known:
        known |= more
    return frozenset(known)


def goal_of(relations: Iterable[Relation]) -> Goal:
    """The transitive reduction. Refuses relations that contradict each other."""
    return _reduced(frozenset(relations))


@lru_cache(maxsize=16_384)
def _reduced(stated: frozenset[Relation]) -> Goal:
    known = implied(stated)
    if cycle := sorted(one for one in stated if one.opposite() in known):
        raise InputError(f"that goal contradicts itself: no board has {in_words(cycle)}.")
    derived = {Relation(a, k, d) for a, k, b in known for c, j, d in known if b == c and k == j}
    return tuple(sorted(stated - derived))


def satisfied(goal: Goal, layout: Layout) -> bool:
    return all(relation.holds(layout) for relation in goal)


def blocks_of(goal: Goal) -> set[str]:
    return {block for first, _, second in goal for block in (first, second)}


def every_relation(blocks: tuple[str, ...]) -> list[Relation]:
    return [Relation(first, kind, second) for kind in KINDS for first, second in permutations(blocks, 2)]


def true_of(layout: Layout) -> tuple[Relation, ...]:
    pairs = list(permutations(zip(layout.blocks, layout.cells, strict=True), 2))
    return tuple(Relation(a, KINDS[axis], b) for axis in (0, 1) for (a, p), (b, q) in pairs if p[axis] < q[axis])


def in_words(relations: Iterable[Relation]) -> str:
    """For example "the badges above the book and the pen left of the book"."""
    return " and ".join(f"{the(first)} {kind} {the(second)}" for first, kind, second in relations)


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
