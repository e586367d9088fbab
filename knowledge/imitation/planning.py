"""The shortest way from a board to a goal: A*, with each axis solved exactly as its estimate."""

import heapq
from collections.abc import Callable
from dataclasses import dataclass
from functools import cache, lru_cache

from knowledge.imitation.distances import FAR, Order, axis_table, orders_of
from knowledge.imitation.world import (
    Cell,
    Goal,
    Grid,
    Layout,
    Move,
    blocks_of,
    goal_of,
    implied,
    in_words,
    the,
)
from perception.errors import InputError

MOST_BOARDS = 4_000
"""How many a search looks beyond before it gives up."""

Cells = tuple[Cell, ...]
_table = lru_cache(maxsize=64)(axis_table)


@dataclass(frozen=True)
class Plan:
    moves: tuple[Move, ...]
    shortest: bool = True
    """False on a board so crowded that proving it would have taken too long."""


def plan(layout: Layout, goal: Goal) -> Plan:
    """Refuses a goal that contradicts itself, names a missing block, does not fit the board or is blocked."""
    goal = goal_of(goal)
    if missing := sorted(blocks_of(goal) - set(layout.blocks)):
        raise InputError(f"the board lacks {the(missing[0])}.")
    estimate = _Estimate(layout, goal)
    if estimate(layout.cells) < FAR:
        for haste in (1, 3):
            moves, exhausted = _search(layout, estimate, haste)
            if moves is not None:
                return Plan(moves, shortest=haste == 1)
            if exhausted:
                break
        else:
            raise InputError(f"the board is too crowded: I found no way to get {in_words(goal)}.")
    raise InputError(f"the board is blocked: there is no room to get {in_words(goal)}.")


def _search(layout: Layout, estimate: Callable[[Cells], int], haste: int) -> tuple[tuple[Move, ...] | None, bool]:
    """The moves, if found, and whether every board within reach was tried. With `haste` 1 they are the fewest."""
    neighbours, start = _neighbours(layout.grid), layout.cells
    reached: dict[Cells, tuple[int, Cells, int]] = {start: (0, start, 0)}
    queue = [(0, estimate(start), 0, 0, start)]
    for _ in range(MOST_BOARDS):
        if not queue:
            return None, True
        _, left, _, _, cells = heapq.heappop(queue)
        cost, _, last = reached[cells]
        if not left:
            moves = []
            while cells != start:
                _, before, block = reached[cells]
                moves.append(Move(layout.blocks[block], cells[block]))
                cells = before
            return tuple(reversed(moves)), False
        for block, cell in enumerate(cells):
            for to in neighbours[cell]:
                after = (*cells[:block], to, *cells[block + 1 :])
                if to not in cells and (after not in reached or cost + 1 < reached[after][0]):
                    reached[after], left = (cost + 1, cells, block), estimate(after)
                    # Of equals, carry on with the same block: a robot then changes its grip less often.
                    heapq.heappush(queue, (cost + 1 + haste * left, left, block != last, len(reached), after))
    return None, False


class _Estimate:
    """Never more than the moves that are needed, and zero only at the goal.

    Two blocks in one row that have to pass each other cannot, until one has left the row. So one of them owes a move
    along the other axis, which is the linear conflict of sliding puzzles.
    """

    def __init__(self, layout: Layout, goal: Goal) -> None:
        self._closed = orders_of(tuple(implied(goal)), layout.blocks)
        spans = [_spans(layout.grid, cell) for cell in layout.cells]
        self._tables = [
            _table(order, tuple(span[axis] for span in spans), layout.grid.size[axis])
            for axis, order in enumerate(self._closed)
        ]
        self._along = cache(self._moves_along)

    def __call__(self, cells: Cells) -> int:
        xs, ys = zip(*cells, strict=True)
        in_a_row = tuple([(a, b) for a, b in self._closed[0] if ys[a] == ys[b] and xs[a] > xs[b]])
        in_a_column = tuple([(a, b) for a, b in self._closed[1] if xs[a] == xs[b] and ys[a] > ys[b]])
        return self._along(0, xs, in_a_column) + self._along(1, ys, in_a_row)

    def _moves_along(self, axis: int, places: tuple[int, ...], conflicts: Order) -> int:
        table = self._tables[axis]
        if not conflicts:
            return int(table[places])
        ways = (
            self._along(
                axis, (*places[:block], to, *places[block + 1 :]), tuple(c for c in conflicts if block not in c)
            )
            for block in conflicts[0]
            for to in (places[block] - 1, places[block] + 1)
            if 0 <= to < len(table)
        )
        return 1 + min(ways, default=FAR)


@lru_cache(maxsize=16)
def _neighbours(grid: Grid) -> dict[Cell, list[Cell]]:
    return {cell: grid.neighbours(cell) for cell in grid.cells}


@lru_cache(maxsize=256)
def _spans(grid: Grid, cell: Cell) -> tuple[range, ...]:
    """The columns and the rows that the walls let a block get to."""
    region, neighbours = {cell}, _neighbours(grid)
    while more := {to for inside in region for to in neighbours[inside]} - region:
        region |= more
    return tuple(range(min(places), max(places) + 1) for places in zip(*region, strict=True))
