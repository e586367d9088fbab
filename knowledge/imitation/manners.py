"""The manners in which people demonstrate, and how likely each makes a demonstration of each goal.

A fit is a likelihood ratio against moves made at random. The planners are inverse planning: a move mostly makes
progress. The placers read only what was moved and where it ended, and so hold for a teacher whose moves follow no plan.
"""

import math
from collections.abc import Sequence
from functools import cached_property, lru_cache
from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray

from knowledge.imitation.distances import Boards, Goals
from knowledge.imitation.world import DIRECTIONS, Grid, Layout
from perception.arrays import Floats
from perception.errors import InputError

LONGEST_DEMONSTRATION = 100


class Planner(NamedTuple):
    waste: float
    """The share of moves that are made without regard to the goal."""
    goes_on: float
    """The chance of another move, each time that the goal holds."""
    momentum: float = 0.0
    """The share of both those kinds of move that carry the last thing further."""
    false_start: float = 0.0
    """The chance of beginning with moves towards something else."""
    sweeps: float = 0.5
    """The share of long moves that only shorten the plan. The rest are lifts that make a relation true."""
    skips: float = 0.0
    """Ahead of those, the share of long moves that are several steps of a shortest plan, seen as one."""


class Placer(NamedTuple):
    in_goal: float
    """The chance of moving a thing that the goal names."""
    outside: float


PLANNERS = {
    "careful": Planner(waste=0.01, goes_on=0.005, sweeps=0.03),
    "careless": Planner(waste=0.3, goes_on=0.05),
    "overshooting": Planner(waste=0.15, goes_on=0.55, momentum=0.95),
    "tidying": Planner(waste=0.02, goes_on=0.65, momentum=0.1),
    "changeable": Planner(waste=0.02, goes_on=0.02, false_start=0.9),
    "sweeping": Planner(waste=0.02, goes_on=0.005, sweeps=1.0),
    "roundabout": Planner(waste=0.6, goes_on=0.02, sweeps=1.0),
    "loose": Planner(waste=0.2, goes_on=0.4, momentum=0.4, false_start=0.3),
    "hurried": Planner(waste=0.03, goes_on=0.005, sweeps=1.0, skips=0.9),
}
PLACERS = {"placing": Placer(in_goal=0.95, outside=0.02), "rearranging": Placer(in_goal=0.8, outside=0.8)}
MANNERS = (*PLANNERS, *PLACERS)
STYLES = tuple(
    (manner, sets_out)
    for group in (
        ("careful", "careless"),
        ("overshooting", "tidying"),
        ("changeable", "sweeping"),
        ("roundabout", "loose"),
        ("placing", "rearranging"),
        ("hurried",),
    )
    for sets_out in (False, True)
    for manner in group
)
"""A teacher of any manner may first set the board so that none of the goal holds.

Stored games are indexed by this, so a new style goes at the end.
"""
HOLDS_BY_CHANCE = 0.4
"""About the share of boards on which a relation holds."""
SETTLES = 0.45
"""The chance that each move of a false start is its last."""
_SLIP = 0.02
_PLACINGS = 600
_STEPS = np.array(list(DIRECTIONS.values()))
_WASTE, _GOES_ON, _MOMENTUM, _FALSE_START, _SWEEPS, _SKIPS = np.array(list(PLANNERS.values())).T
_MANNER_OF, _START_OF = np.array([(MANNERS.index(manner), sets_out) for manner, sets_out in STYLES]).T


class Progress(NamedTuple):
    """Each by move and goal."""

    nearer: Floats
    """How much likelier the move is for one who always shortens the plan. Zero if it did not."""
    truer: Floats
    """The same for one who lifts things so that fewer relations are unmet."""
    harmless: Floats
    """The same for one who only sees to it that the goal holds afterwards."""


class Demonstration:
    """Its boards, and what else could have been done at each: another step of one cell, or another longer move."""

    def __init__(self, shown: Sequence[Layout]) -> None:
        if any(one.blocks != shown[0].blocks for one in shown):
            raise InputError("the things on the board changed during the demonstration.")
        cells = [one.cells for n, one in enumerate(shown) if not n or one.cells != shown[n - 1].cells]
        if len(cells) < 2:
            raise InputError("nothing was moved.")
        if len(cells) > LONGEST_DEMONSTRATION + 1:
            raise InputError(f"a demonstration has at most {LONGEST_DEMONSTRATION} moves.")
        self.grid, self.boards = shown[-1].grid, np.array(cells)
        self._shifts = np.diff(self.boards, axis=0)
        self._stepped = np.abs(self._shifts).sum(axis=(1, 2)) == 1
        self.moved: NDArray[np.bool_] = self._shifts.any(axis=(0, 2))
        """By block."""

    def fit(self, goals: Goals, *, finished: bool) -> Floats:
        """By goal and style. For a finished demonstration, the goals must hold on its last board."""
        unmet = goals.unmet(self.boards)
        planned = self._planned(goals, unmet == 0)
        if finished:
            fit = np.hstack([planned * (1 - _GOES_ON), self._placed(goals)])
        else:
            fit = np.hstack([planned, planned[:, [MANNERS.index("careless")] * len(PLACERS)]])
        anyhow = np.where(unmet[0] > 0, 1 / (1 - HOLDS_BY_CHANCE**goals.sizes), 0.01 if finished else 0)
        set_out = (unmet[0] == goals.sizes) / _chance_of_none(goals, self.grid)
        return np.asarray(fit[:, _MANNER_OF] * np.stack([anyhow, set_out], axis=1)[:, _START_OF])

    def progress(self, goals: Goals) -> Progress:
        found = Progress(*np.empty((3, len(self._shifts), len(goals.goals))))
        if len(steps := np.flatnonzero(self._stepped)):
            options, legal = self._options(steps, self.boards[steps, :, None] + _STEPS)
            to_go = goals.moves_to_go(options, self.grid)
            found.nearer[steps] = found.truer[steps] = _preference(to_go < to_go[:, :1], legal)
            found.harmless[steps] = _preference(to_go == 0, legal)
        for lift in np.flatnonzero(~self._stepped)[:, None]:
            options, legal = self._options(lift, np.tile(self.grid.cells, (1, len(self.moved), 1, 1)))
            to_go, unmet = goals.moves_to_go(options, self.grid), goals.unmet(options)
            nearer, truer = to_go < to_go[:, :1], unmet < unmet[:, :1]
            found.nearer[lift] = _preference(nearer, legal)
            found.truer[lift] = _preference(np.where(truer.any(axis=1, keepdims=True), truer, nearer), legal)
            found.harmless[lift] = _preference(unmet == 0, legal)
        return found

    def _planned(self, goals: Goals, holds: NDArray[np.bool_]) -> Floats:
        """By goal and planner. The forward algorithm sums over the moves at which a false start may have ended."""
        nearer, truer, harmless = (part[..., None] for part in self.progress(goals))
        stray = (1 - _MOMENTUM + _MOMENTUM * self._onward[:, None])[:, None]
        direct = np.where(self._stepped[:, None, None], nearer, self._skipped(goals)[..., None])
        useful = _SKIPS * direct + (1 - _SKIPS) * (_SWEEPS * nearer + (1 - _SWEEPS) * truer)
        before = (1 - _WASTE) * useful + _WASTE * stray
        moves = np.where(holds[:-1, :, None], _GOES_ON * (_SLIP + (1 - _SLIP) * harmless) * stray, before)
        in_earnest, astray = np.tile(1 - _FALSE_START, (len(goals.goals), 1)), _FALSE_START
        for number, move in enumerate(moves, 1):
            in_earnest = in_earnest * move + astray * SETTLES * (number < len(moves))
            astray = astray * (1 - SETTLES)
        return np.asarray(in_earnest)

    def _skipped(self, goals: Goals) -> Floats:
        """By move and goal: how much likelier a long move is for one who is unseen on every other step of a plan.

        The steps that would have served are counted only at its start, and taken to dwindle along it.
        """
        found = np.zeros((len(self._shifts), len(goals.goals)))
        if len(long := np.flatnonzero(~self._stepped)):
            options, legal = self._options(long, self.boards[long, :, None] + _STEPS)
            to_go, parts = goals.moves_to_go(options, self.grid).astype(int), np.abs(self._shifts[long])
            useful = ((to_go[:, 2:] < to_go[:, :1]) & legal[..., None]).sum(axis=1)
            steps = parts.sum(axis=(1, 2))[:, None]
            orders = _log_factorial(steps) - _log_factorial(parts).sum(axis=(1, 2))[:, None]
            chance = np.exp(np.minimum(orders - np.log(1 + 0.75 * np.maximum(useful - 1, 0)) * steps, 0))
            lifts = len(self.moved) * max(len(self.grid.cells) - len(self.moved), 1)
            found[long] = (to_go[:, 0] - to_go[:, 1] == steps) * chance * 0.5 ** (steps - 1) * lifts
        return found

    @cached_property
    def _onward(self) -> Floats:
        """By move: how much likelier it is for someone who carries the last thing further than at random."""
        ways = np.sign(self._shifts)
        further = (ways[1:] == ways[:-1]).all(axis=(1, 2))
        return np.concatenate([[0.0], further * (len(_STEPS) - 1.0) * len(self.moved)])

    def _placed(self, goals: Goals) -> Floats:
        """By goal and placer. The fewer placings of the moved things meet a goal, the more it says that this did."""
        placings = np.where(self.moved[:, None], _scattered(self.grid, len(self.moved)), self.boards[0])
        met = ((goals.unmet(placings) == 0).sum(axis=0) + HOLDS_BY_CHANCE**goals.sizes) / (_PLACINGS + 1)
        of_named, of_others = np.array(list(PLACERS.values())).T
        chances = np.where(goals.names[..., None], of_named, of_others)
        chosen = np.where(self.moved[:, None], chances, 1 - chances).prod(axis=1)
        moves, things = len(self._shifts), int(self.moved.sum())
        again = max(moves - things, 0)
        order = len(self.moved) ** moves / (math.factorial(things) * things**again * (again + 1) * (again + 2))
        return np.asarray(order * chosen / met[:, None])

    def _options(self, times: NDArray[np.intp], targets: NDArray[np.intp]) -> tuple[Boards, NDArray[np.bool_]]:
        """For each time: its board, the next, and the board after each block has gone to each of its `targets`."""
        before = self.boards[times]
        legal = _free(self.grid)[targets[..., 0], targets[..., 1]]
        legal &= (targets[:, :, :, None] != before[:, None, None]).any(axis=-1).all(axis=-1)
        moved = np.eye(before.shape[1], dtype=bool)[:, None, :, None] & legal[..., None, None]
        others = np.where(moved, targets[:, :, :, None], before[:, None, None])
        boards = [before[:, None], self.boards[times + 1, None], others.reshape(len(times), -1, *before.shape[1:])]
        return np.concatenate(boards, axis=1), legal.reshape(len(times), -1)


def _preference(good: NDArray[np.bool_], legal: NDArray[np.bool_]) -> Floats:
    """By time and goal: the move's chance among the good options, over its chance among all. See `_options`."""
    alike = np.maximum((good[:, 2:] & legal[..., None]).sum(axis=1), 1)
    return np.asarray(good[:, 1] * np.maximum(legal.sum(axis=1), 1)[:, None] / alike)


_log_factorial = np.vectorize(lambda count: math.lgamma(count + 1))


@lru_cache(maxsize=256)
def _chance_of_none(goals: Goals, grid: Grid) -> Floats:
    """That none of a goal's relations holds on a random board."""
    none = (goals.unmet(_scattered(grid, len(goals.blocks))) == goals.sizes).sum(axis=0)
    return np.asarray((none + (1 - HOLDS_BY_CHANCE) ** goals.sizes) / (_PLACINGS + 1))


@lru_cache(maxsize=16)
def _free(grid: Grid) -> NDArray[np.bool_]:
    """With a margin, which index -1 also finds."""
    return np.array([[(x, y) in grid for y in range(grid.rows + 1)] for x in range(grid.columns + 1)])


@lru_cache(maxsize=16)
def _scattered(grid: Grid, blocks: int) -> Boards:
    """The same random boards every time, so that a replay agrees."""
    picks = np.random.default_rng(0).random((_PLACINGS, len(grid.cells))).argsort(axis=1)[:, :blocks]
    return np.asarray(np.array(grid.cells)[picks])
