"""The paper's world of three blocks on five cells by five."""

import random
from collections.abc import Iterable
from functools import cache
from itertools import combinations, permutations

import numpy as np
from numpy.typing import NDArray

from knowledge.imitation.distances import Goals
from knowledge.imitation.world import Cell, Goal, Grid, Layout, every_relation, goal_of
from perception.errors import InputError

BLOCKS = ("A", "B", "C")


class World:
    """Every board and every goal by number, so that a game costs a few look-ups."""

    def __init__(self) -> None:
        grid = Grid()
        self.boards = [Layout(BLOCKS, cells, grid) for cells in permutations(grid.cells, len(BLOCKS))]
        self.board_numbers = {board.cells: number for number, board in enumerate(self.boards)}
        near = {cell: grid.neighbours(cell) for cell in grid.cells}
        self.next = [
            [
                self.board_numbers[*c[:n], to, *c[n + 1 :]]
                for n, cell in enumerate(c)
                for to in near[cell]
                if to not in c
            ]
            for c in self.board_numbers
        ]
        self.goals = sorted(set(_every_goal()), key=lambda goal: (len(goal), goal))
        self.goal_numbers = {goal: number for number, goal in enumerate(self.goals)}
        laid_out, cells = Goals(self.goals, BLOCKS), np.array(list(self.board_numbers))
        self.sizes, self.names, self.unmet = laid_out.sizes, laid_out.names, laid_out.unmet(cells)
        self.cells = grid.cells
        self.to_go = np.ascontiguousarray(laid_out.moves_to_go(cells, grid).T)
        kinds, counts = np.unique(np.packbits(self.unmet == 0, axis=1), axis=0, return_counts=True)
        holds = np.unpackbits(kinds, axis=1, count=len(self.goals)).astype(float)
        both = (holds.T * counts) @ holds
        self.distance: NDArray[np.float64] = 1 - both / (both.diagonal()[:, None] + both.diagonal() - both)
        """The share of boards on which two goals disagree, among those that satisfy either."""

    def walk(self, board: int, goal: int, generator: random.Random, waste: float = 0.0) -> list[int]:
        """One of the shortest plans, at random. With chance `waste`, a move is one that does not shorten the plan."""
        to_go, path = self.to_go[goal].data, [board]
        while left := to_go[path[-1]]:
            useful, options = generator.random() >= waste, self.next[path[-1]]
            path.append(generator.choice([one for one in options if (to_go[one] < left) == useful] or options))
        return path

    def put(self, board: int, block: int, cell: Cell) -> int | None:
        """The board after that block is put there, unless the cell is taken or off the grid."""
        cells = self.boards[board].cells
        return None if cell in cells else self.board_numbers.get((*cells[:block], cell, *cells[block + 1 :]))

    def lifts(self, board: int, blocks: Iterable[int] = range(len(BLOCKS))) -> list[int]:
        return [to for block in blocks for cell in self.cells if (to := self.put(board, block, cell)) is not None]

    def category_distance(self, ours: list[int], theirs: list[int]) -> float:
        """From each goal to the nearest in the other repertoire, averaged, and then averaged over both directions."""
        if not ours or not theirs:
            return 1.0
        between = self.distance[ours][:, theirs]
        return float(between.min(axis=0).mean() + between.min(axis=1).mean()) / 2


def _every_goal() -> Iterable[Goal]:
    for size in range(1, 5):
        for relations in combinations(every_relation(BLOCKS), size):
            try:
                yield goal_of(relations)
            except InputError:
                continue


world = cache(World)
