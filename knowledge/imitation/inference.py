"""How well each goal explains a demonstration: inverse planning, for a demonstrator who is mostly efficient."""

import math
from collections.abc import Iterable, Sequence
from dataclasses import dataclass
from functools import lru_cache
from itertools import combinations

import numpy as np
from numpy.typing import NDArray

from knowledge.imitation.distances import Boards, Goals
from knowledge.imitation.world import DIRECTIONS, Goal, Grid, Layout, Relation, goal_of, true_of
from perception.arrays import Floats
from perception.errors import InputError

WASTE = np.array([0.01, 0.25])
"""The share of moves that a careful and a careless demonstrator waste."""
STYLES = 2 * len(WASTE)
"""Each of those either starts anywhere, or first sets the board so that none of the goal holds."""
LONGEST_DEMONSTRATION = 100
MOST_CANDIDATES = 5_000

_STEPS = np.array(list(DIRECTIONS.values()))


@dataclass(frozen=True)
class GoalEvidence:
    goals: tuple[Goal, ...]
    fit: Floats
    """By goal and style: how much likelier the demonstration is than if its moves had been made at random."""
    prior: Floats


def read(shown: Sequence[Layout], known: Iterable[Goal] = ()) -> GoalEvidence:
    """Weigh the goals that hold on the last board: all the short ones, and the longer that are known or fit better."""
    course, true = _Course(shown), true_of(shown[-1])
    blocks = shown[0].blocks
    short, complete = _candidates(true, blocks)
    goals, fits = short.goals, [course.fit(short, finished=True)]
    if complete:
        return GoalEvidence(goals, fits[0], _priors(short))
    priors, seen, best = [_priors(short)], set(goals), 0.0
    more = {goal for goal in known if set(goal) <= set(true)}
    while (scores := np.concatenate(fits).sum(axis=1) * np.concatenate(priors) ** 0.5).max() > best:
        best = scores.max()
        more |= {goal_of((*goals[leader], relation)) for leader in np.argsort(-scores)[:3] for relation in true}
        if not (more := more - seen):
            break
        longer = Goals(sorted(more), blocks)
        goals, seen = goals + longer.goals, seen | more
        fits.append(course.fit(longer, finished=True))
        priors.append(_priors(longer))
    return GoalEvidence(goals, np.concatenate(fits), np.concatenate(priors))


def read_so_far(shown: Sequence[Layout], goals: Sequence[Goal]) -> Floats:
    """The fit of each of these goals to a demonstration that may not be over."""
    return _Course(shown).fit(Goals(goals, shown[0].blocks), finished=False)


@lru_cache(maxsize=256)
def _candidates(true: tuple[Relation, ...], blocks: tuple[str, ...]) -> tuple[Goals, bool]:
    """The shortest conjunctions of these relations, and whether that is all of them."""
    found: dict[Goal, None] = {}
    for size in range(1, len(true) + 1):
        if len(found) + math.comb(len(true), size) > MOST_CANDIDATES:
            return Goals(list(found), blocks), False
        found |= dict.fromkeys(map(goal_of, combinations(true, size)))
    return Goals(list(found), blocks), True


def _priors(goals: Goals) -> Floats:
    """Each further relation halves the chance, which the goals of one length share."""
    relations = 2 * len(goals.blocks) * (len(goals.blocks) - 1)
    by_size = np.array([0.5**size / math.comb(relations, size) for size in range(goals.sizes.max() + 1)])
    return np.asarray(by_size[goals.sizes])


class _Course:
    """The boards of a demonstration, and what else could have been done at each.

    A step of one cell makes progress if it shortens the plan. People also lift a thing and put it down elsewhere,
    which makes progress if fewer relations are then unmet.
    """

    def __init__(self, shown: Sequence[Layout]) -> None:
        if any(one.blocks != shown[0].blocks for one in shown):
            raise InputError("the things on the board changed during the demonstration.")
        cells = [one.cells for n, one in enumerate(shown) if not n or one.cells != shown[n - 1].cells]
        if len(cells) < 2:
            raise InputError("nothing was moved.")
        if len(cells) > LONGEST_DEMONSTRATION + 1:
            raise InputError(f"a demonstration has at most {LONGEST_DEMONSTRATION} moves.")
        self.grid, self.boards = shown[-1].grid, np.array(cells)
        stepped = np.abs(np.diff(self.boards, axis=0)).sum(axis=(1, 2)) == 1
        self.steps, self.lifts = np.flatnonzero(stepped), np.flatnonzero(~stepped)

    def fit(self, goals: Goals, *, finished: bool) -> Floats:
        fit = np.ones((len(goals.goals), len(WASTE)))
        if len(self.steps):
            options, legal = self._options(self.steps, self.boards[self.steps, :, None] + _STEPS)
            fit *= _moves_fit(goals.moves_to_go(options, self.grid), legal)
        for lift in self.lifts[:, None]:
            anywhere = np.tile(self.grid.cells, (1, len(goals.blocks), 1, 1))
            options, legal = self._options(lift, anywhere)
            fit *= _moves_fit(goals.unmet(options), legal)
        unmet = goals.unmet(self.boards[0])
        anyhow = np.where(unmet > 0, 1 / (1 - 0.4**goals.sizes), 0.01 if finished else 0)
        set_out = (unmet == goals.sizes) / 0.6**goals.sizes
        return np.hstack([fit * anyhow[:, None], fit * set_out[:, None]])

    def _options(self, times: NDArray[np.intp], targets: NDArray[np.intp]) -> tuple[Boards, NDArray[np.bool_]]:
        """For each time: its board, the next, and the board after each block has gone to each of its `targets`."""
        before = self.boards[times]
        legal = _free(self.grid)[targets[..., 0], targets[..., 1]]
        legal &= (targets[:, :, :, None] != before[:, None, None]).any(axis=-1).all(axis=-1)
        moved = np.eye(before.shape[1], dtype=bool)[:, None, :, None] & legal[..., None, None]
        others = np.where(moved, targets[:, :, :, None], before[:, None, None])
        boards = [before[:, None], self.boards[times + 1, None], others.reshape(len(times), -1, *before.shape[1:])]
        return np.concatenate(boards, axis=1), legal.reshape(len(times), -1)


@lru_cache(maxsize=16)
def _free(grid: Grid) -> NDArray[np.bool_]:
    """With a margin, which index -1 also finds."""
    return np.array([[(x, y) in grid for y in range(grid.rows + 1)] for x in range(grid.columns + 1)])


def _moves_fit(to_go: NDArray[np.int8], legal: NDArray[np.bool_]) -> Floats:
    """By goal and waste. A move is any that makes progress or, when wasted, any other; at the goal few go on."""
    now, then, choices = to_go[:, 0], to_go[:, 1], np.maximum(legal.sum(axis=1), 1)[:, None]
    good = (to_go[:, 2:] < now[:, None]).sum(axis=1)
    useful = (choices / np.maximum(good, 1))[..., None] * (1 - WASTE)
    wasted = (choices / np.maximum(choices - good, 1) * np.where(now == 0, 0.2, 1))[..., None] * WASTE
    fit: Floats = np.where((then < now)[..., None], useful, wasted).prod(axis=0)
    return fit
