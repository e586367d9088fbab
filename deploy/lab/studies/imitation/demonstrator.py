"""The simulated demonstrator, in the paper's world of three blocks on five cells by five."""

import random
from collections.abc import Iterable
from dataclasses import dataclass
from functools import cache
from itertools import combinations, pairwise, permutations

import numpy as np
from numpy.typing import NDArray

from knowledge.imitation.distances import Goals
from knowledge.imitation.world import Goal, Grid, Layout, every_relation, goal_of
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
        self.sizes, self.unmet = laid_out.sizes, laid_out.unmet(cells)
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


@dataclass(frozen=True)
class Manner:
    wrong: float = 0.0
    """The share of answers that are the opposite of the truth."""
    waste: float = 0.0
    sets_out: bool = True
    """Starts where none of the goal's relations holds. Otherwise, anywhere short of the goal."""


class Demonstrator:
    """Has ten different goals. Each has one, two or three relations with equal chance, and is then drawn evenly."""

    def __init__(self, seed: int, manner: Manner) -> None:
        self.manner, self.world, generator = manner, world(), random.Random(f"goals {seed}")
        self.goals: list[int] = []
        while len(self.goals) < 10:
            alike = np.flatnonzero(self.world.sizes == generator.randint(1, 3))
            self.goals.append(generator.choice([goal for goal in alike.tolist() if goal not in self.goals]))
        self.starts = {goal: np.flatnonzero(self._may_start(goal)) for goal in self.goals}

    def _may_start(self, goal: int) -> NDArray[np.bool_]:
        least = self.world.sizes[goal] if self.manner.sets_out else 1
        return np.asarray(self.world.unmet[:, goal] >= least)

    def show(self, goal: int, generator: random.Random) -> list[int]:
        start = self.starts[goal][generator.randrange(len(self.starts[goal]))]
        return self.world.walk(int(start), goal, generator, self.manner.waste)

    def likeliest(self, path: list[int]) -> int:
        """The best guess of someone who knows these goals and this manner exactly. No learner can expect more."""
        return max(self.goals, key=lambda goal: self._chance(goal, path))

    def _chance(self, goal: int, path: list[int]) -> float:
        to_go, waste = self.world.to_go[goal].data, self.manner.waste
        least = self.world.sizes[goal] if self.manner.sets_out else 1
        if to_go[path[-1]] or self.world.unmet[path[0], goal] < least or not all(to_go[one] for one in path[:-1]):
            return 0.0
        chance = 1 / len(self.starts[goal])
        for here, there in pairwise(path):
            useful = to_go[there] < to_go[here]
            alike = sum((to_go[one] < to_go[here]) == useful for one in self.world.next[here])
            chance *= (1 - waste if useful else waste) / alike
        return chance
