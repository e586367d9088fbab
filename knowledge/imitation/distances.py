"""How many moves each of many goals is from each of many boards."""

from collections.abc import Sequence
from functools import cache, cached_property, lru_cache
from itertools import combinations, permutations, product

import numpy as np
from numpy.typing import NDArray

from knowledge.imitation.world import (
    KINDS,
    Goal,
    Grid,
    every_relation,
)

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

    @cached_property
    def names(self) -> NDArray[np.bool_]:
        """By goal and block, whether the goal speaks of it."""
        blocks = np.eye(len(self.blocks), dtype=np.float32)
        return np.asarray(self._asks.T @ (blocks[self._first] + blocks[self._second]) > 0)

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
