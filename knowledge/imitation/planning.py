"""The shortest way from a board to a goal, and how many moves each of many goals is from each of many boards.

The search is A*, with each axis solved exactly as its estimate.
"""

import heapq
from collections.abc import Callable, Sequence
from dataclasses import dataclass
from functools import cache, cached_property, lru_cache
from itertools import combinations, permutations, product

import numpy as np
from numpy.typing import NDArray

from knowledge.imitation.world import (
    KINDS,
    Cell,
    Goal,
    Grid,
    Layout,
    Move,
    blocks_of,
    every_relation,
    goal_of,
    implied,
    in_words,
    the,
)
from perception.errors import InputError

Order = tuple[tuple[int, int], ...]
"""What a goal asks along one axis: pairs of block numbers, the first of which comes before the second."""
Boards = NDArray[np.intp]
"""Shape (..., blocks, 2): each block's cell."""
Counts = NDArray[np.int8]

FAR = 60
"""Stands for no way at all. Two of them still fit in a byte."""
MOST_EXACT_BOARDS = 30**3


def orders_of(goal: Goal, blocks: tuple[str, ...]) -> tuple[Order, Order]:
    across, down = (
        tuple(sorted((blocks.index(a), blocks.index(b)) for a, k, b in goal if k == kind)) for kind in KINDS
    )
    return across, down


def axis_table(order: Order, spans: Sequence[range], side: int) -> Counts:
    """Least moves along one axis from every placing, if blocks could pass through each other.

    It is the L1 distance transform of the placings that keep the order, with each block inside its span.
    """
    places = np.indices((side,) * len(spans), sparse=True)
    done = np.ones((side,) * len(spans), bool)
    for first, second in order:
        done &= places[first] < places[second]
    for place, span in zip(places, spans, strict=True):
        if len(span) < side:
            done &= (span.start <= place) & (place < span.stop)
    table = np.where(done, np.int8(0), np.int8(FAR))
    for _ in spans:
        table = table.reshape(-1, side).T.copy()
        for here, there in [(n, n - 1) for n in range(1, side)] + [(n - 1, n) for n in range(side - 1, 0, -1)]:
            np.minimum(table[here], table[there] + 1, out=table[here])
    return table.reshape(done.shape)


@lru_cache(maxsize=256)
def _open_table(order: Order, blocks: int, side: int) -> Counts:
    return axis_table(order, [range(side)] * blocks, side)


def _along(order: Order, places: NDArray[np.intp], side: int) -> Counts:
    """Blocks are renumbered, so that orders of one shape share a table."""
    if not order:
        return np.zeros(len(places), np.int8)
    used = list(dict.fromkeys(block for pair in order for block in pair))
    shape = tuple((used.index(first), used.index(second)) for first, second in order)
    moves: Counts = _open_table(shape, len(used), side)[tuple(places.T[used])]
    return moves


@cache
def _numbered_goals(blocks: int) -> dict[tuple[Order, Order], int]:
    """Every goal of two or three blocks, where no order needs more than two pairs."""
    pairs = list(permutations(range(blocks), 2))
    orders = [
        order
        for size in range(3)
        for order in combinations(pairs, size)
        if not any((second, first) in order for first, second in order)
    ]
    return {(across, down): number for number, (across, down) in enumerate(product(orders, repeat=2))}


@lru_cache(maxsize=4)
def _exact_digits(grid: Grid, blocks: int) -> NDArray[np.uint64]:
    """One breadth-first search back from all goals, with a bit for each. By binary digit of the moves, and board."""
    goals, places = _numbered_goals(blocks), np.indices(grid.size * blocks).reshape(blocks, 2, -1)
    cells = places[:, 0] * grid.rows + places[:, 1]
    legal = ~np.isin(cells, [x * grid.rows + y for x, y in grid.walls]).any(axis=0)
    for first, second in combinations(cells, 2):
        legal &= first != second
    front = np.outer(legal, _bits([True] * len(goals)))
    unseen = front.copy()
    for axis, (a, b) in product((0, 1), permutations(range(blocks), 2)):
        front &= ~np.outer(places[a, axis] >= places[b, axis], _bits([(a, b) in orders[axis] for orders in goals]))
    unseen ^= front
    digits = np.zeros((FAR.bit_length(), *front.shape), np.uint64)
    for distance in range(1, FAR):
        spread = np.zeros_like(front)
        for axis in range(2 * blocks):
            into, out_of = (bits.reshape(*grid.size * blocks, -1).swapaxes(0, axis) for bits in (spread, front))
            into[1:] |= out_of[:-1]
            into[:-1] |= out_of[1:]
        if not (front := spread & unseen).any():
            break
        unseen ^= front
        for digit in _ones(distance):
            digits[digit] |= front
    digits[_ones(FAR)] |= unseen
    return digits


def _bits(flags: list[bool]) -> NDArray[np.uint64]:
    return np.packbits(np.pad(flags, (0, -len(flags) % 64))).view(np.uint64)


def _ones(number: int) -> list[int]:
    return [digit for digit in range(number.bit_length()) if number >> digit & 1]


class Goals:
    """Goals over the same blocks, laid out to be weighed all at once. Results have one goal to each last index."""

    def __init__(self, goals: Sequence[Goal], blocks: tuple[str, ...]) -> None:
        self.goals, self.blocks = tuple(goals), blocks
        relations = {relation: number for number, relation in enumerate(every_relation(blocks))}
        self._first, self._axis, self._second = np.array(
            [(blocks.index(first), KINDS.index(kind), blocks.index(second)) for first, kind, second in relations]
        ).T
        self._asks = np.zeros((len(relations), len(goals)), np.float32)
        for column, goal in enumerate(goals):
            self._asks[[relations[relation] for relation in goal], column] = 1
        self.sizes = self._asks.sum(axis=0).astype(np.int8)

    @cached_property
    def _orders(self) -> list[tuple[Order, Order]]:
        return [orders_of(goal, self.blocks) for goal in self.goals]

    @cached_property
    def _numbers(self) -> NDArray[np.intp]:
        return np.array([_numbered_goals(len(self.blocks))[orders] for orders in self._orders], np.intp)

    def unmet(self, boards: Boards) -> Counts:
        """How many of its relations do not hold."""
        false = boards[..., self._first, self._axis] >= boards[..., self._second, self._axis]
        counts: Counts = (false.astype(np.float32) @ self._asks).astype(np.int8)
        return counts

    def moves_to_go(self, boards: Boards, grid: Grid) -> Counts:
        """Exact on a small board. On a large one it leaves out the steps around whatever is in the way."""
        blocks, flat = len(self.blocks), boards.reshape(-1, len(self.blocks), 2)
        if blocks <= 3 and (grid.columns * grid.rows) ** blocks <= MOST_EXACT_BOARDS:
            rows = np.ravel_multi_index(tuple(flat.reshape(len(flat), -1).T), grid.size * blocks)
            digits = np.unpackbits(_exact_digits(grid, blocks).take(rows, axis=1).view(np.uint8), axis=-1)[
                ..., self._numbers
            ]
            moves: Counts = np.einsum("d,dbg->bg", 1 << np.arange(len(digits), dtype=np.int8), digits.view(np.int8))
        else:
            moves = np.zeros((len(flat), len(self.goals)), np.int8)
            for axis, side in enumerate(grid.size):
                orders = [both[axis] for both in self._orders]
                costs = {order: _along(order, flat[..., axis], side) for order in set(orders)}
                moves += np.array([costs[order] for order in orders]).T
        return moves.reshape(*boards.shape[:-2], -1)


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
