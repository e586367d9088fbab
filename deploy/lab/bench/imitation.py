"""Reading a demonstration and planning, and the planner beside SciPy's shortest paths, in processor time."""

from collections.abc import Iterator
from itertools import permutations
from pathlib import Path

import numpy as np
from scipy.sparse import csr_array
from scipy.sparse.csgraph import dijkstra

from deploy.lab.figures import Figure, timed
from deploy.lab.studies.imitation.games import problems, timings
from knowledge.imitation.distances import Goals
from knowledge.imitation.planning import plan
from knowledge.imitation.world import Grid, Layout

TRIALS = 100


def figures(data: Path | None) -> Iterator[Figure]:
    yield from timings(1, TRIALS)
    yield _beside_scipy()
    large = list(problems(Grid(8, 8), tuple("ABCDEF"), 2, 5 * TRIALS))
    proved, total_ms = timed(lambda: [plan(start, goal).shortest for start, goal, _ in large])
    yield Figure("plan_8x8", total_ms / len(large), "ms", len(large), {"proved_shortest": float(np.mean(proved))})


def _beside_scipy() -> Figure:
    """SciPy is given its graph of all the boards, and each goal's boards, for nothing."""
    grid, blocks = Grid(), tuple("ABC")
    numbers = {cells: number for number, cells in enumerate(permutations(grid.cells, len(blocks)))}
    edges = [
        (number, numbers[*cells[:block], to, *cells[block + 1 :]])
        for cells, number in numbers.items()
        for block, cell in enumerate(cells)
        for to in grid.neighbours(cell)
        if to not in cells
    ]
    graph = csr_array((np.ones(len(edges)), tuple(np.array(edges, np.int32).T)))
    small = list(problems(grid, blocks, 2, TRIALS))
    met = Goals([goal for _, goal, _ in small], blocks).unmet(np.array(list(numbers))).T == 0

    def by_scipy(start: Layout, done: np.ndarray[tuple[int], np.dtype[np.bool_]]) -> int:
        return int(dijkstra(graph, indices=numbers[start.cells], unweighted=True)[done].min())

    ours, our_ms = timed(lambda: [len(plan(start, goal).moves) for start, goal, _ in small])
    theirs, their_ms = timed(lambda: [by_scipy(start, done) for (start, _, _), done in zip(small, met, strict=True)])
    beside = {"scipy": their_ms / TRIALS, "same_length": float(np.mean(np.equal(ours, theirs)))}
    return Figure("plan_5x5", our_ms / TRIALS, "ms", TRIALS, beside)
