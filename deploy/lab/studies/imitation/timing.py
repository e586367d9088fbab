"""The processor time from the end of a demonstration to a chosen imitation."""

import random
from collections.abc import Iterator
from functools import partial

import numpy as np

from deploy.lab.figures import Figure
from deploy.lab.timing import timed
from knowledge.imitation.planning import plan
from knowledge.imitation.probing import imitate
from knowledge.imitation.reading import read
from knowledge.imitation.relations import Goal, goal_of, satisfied, true_of
from knowledge.imitation.repertoire import Repertoire
from knowledge.imitation.world import Grid, Layout


def timings(seed: int, trials: int) -> Iterator[Figure]:
    """With nothing learned, which is when most imitations have to be weighed."""
    for side, blocks in ((5, "ABC"), (8, "ABCDEF")):
        costs_ms = []
        for start, goal, own_start in problems(Grid(side, side), tuple(blocks), seed, trials):
            moves = plan(start, goal).moves
            shown = [start.after(moves[:made]) for made in range(len(moves) + 1)]
            costs_ms.append(timed(partial(_respond, shown, own_start))[1])
        yield Figure(
            f"read_and_plan_{side}x{side}", float(np.median(costs_ms)), "ms", trials, {"slowest": max(costs_ms)}
        )


def _respond(shown: list[Layout], start: Layout) -> None:
    imitate(start, Repertoire().interpret(read(shown)).candidates)


def problems(grid: Grid, blocks: tuple[str, ...], seed: int, count: int) -> Iterator[tuple[Layout, Goal, Layout]]:
    """A board, a goal that it does not meet, of up to as many relations as there are blocks, and another board."""
    generator = random.Random(f"problems {seed}")
    while count:
        start, model, other = (Layout.scattered(blocks, grid, generator) for _ in range(3))
        goal = goal_of(generator.sample(true_of(model), generator.randint(1, len(blocks))))
        if not satisfied(goal, start):
            count -= 1
            yield start, goal, other
