"""The processor time from the end of a demonstration to a chosen imitation."""

import random
import time
from collections.abc import Iterator

import numpy as np

from deploy.figures import Figure
from knowledge.goals.planning import plan
from knowledge.goals.probing import imitate
from knowledge.goals.reading import read
from knowledge.goals.relations import Goal, goal_of, satisfied, true_of
from knowledge.goals.repertoire import Repertoire
from knowledge.goals.world import Grid, Layout


def timings(seed: int, trials: int) -> Iterator[Figure]:
    """With nothing learned, which is when most imitations have to be weighed."""
    for side, blocks in ((5, "ABC"), (8, "ABCDEF")):
        costs_ms = []
        for start, goal, own_start in problems(Grid(side, side), tuple(blocks), seed, trials):
            moves = plan(start, goal).moves
            shown = [start.after(moves[:made]) for made in range(len(moves) + 1)]
            began = time.process_time()
            imitate(own_start, Repertoire().interpret(read(shown)).candidates)
            costs_ms.append(1e3 * (time.process_time() - began))
        yield Figure(
            f"read_and_plan_{side}x{side}", float(np.median(costs_ms)), "ms", trials, {"slowest": max(costs_ms)}
        )


def problems(grid: Grid, blocks: tuple[str, ...], seed: int, count: int) -> Iterator[tuple[Layout, Goal, Layout]]:
    """A board, a goal that it does not meet, of up to as many relations as there are blocks, and another board."""
    generator = random.Random(f"problems {seed}")
    while count:
        start, model, other = (Layout.scattered(blocks, grid, generator) for _ in range(3))
        goal = goal_of(generator.sample(true_of(model), generator.randint(1, len(blocks))))
        if not satisfied(goal, start):
            count -= 1
            yield start, goal, other
