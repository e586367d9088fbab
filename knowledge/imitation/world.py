"""A grid with named blocks on it, each of which moves one cell at a time."""

import random
from collections.abc import Iterable, Mapping
from dataclasses import dataclass, replace
from typing import NamedTuple

from perception.errors import InputError

Cell = tuple[int, int]
"""Column from the left and row from the top, both from zero."""

DIRECTIONS: dict[str, Cell] = {"left": (-1, 0), "right": (1, 0), "up": (0, -1), "down": (0, 1)}
LONGEST_SIDE = 10
MOST_BLOCKS = 6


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
