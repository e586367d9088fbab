"""Jansen and Belpaeme's imitator, reconstructed. It sees what a demonstration changed, and not how."""

import math
import random
from collections.abc import Callable, Sequence
from dataclasses import dataclass
from functools import cache

import numpy as np
from numpy.typing import NDArray

from deploy.lab.studies.imitation.demonstrator import BLOCKS, world
from knowledge.imitation.world import every_relation, goal_of, implied, true_of

RELATIONS = every_relation(BLOCKS)


@dataclass(frozen=True)
class Habits:
    """What the paper leaves open. A goal's worth as a reading is a sum, with the first five as its weights."""

    unexplained: float = 1.5
    """Against each relation that came true and is not in the goal."""
    idle_relation: float = 4.0
    """Against each relation of the goal that already held."""
    score: float = 1.0
    use: float = 0.4
    novelty: float = -2.5
    """The worth of a new goal, made of all that came true."""
    young: int = 3
    """A goal is adapted in place until it has been used this often."""
    trial: int = 5
    poor: float = 0.6
    """A goal is pruned once it has had its trial and scores below this,"""
    patience: int = 25
    """or has lain unused for this many games for each of its successes."""


# The best that a coordinate search found for each kind of demonstrator, on seeds 1000 to 1004.
SET_OUT = Habits()
ANY_START = Habits(unexplained=2.2, idle_relation=1.2, use=1.0, novelty=-3.5, poor=0.5)


@dataclass
class Hypothesis:
    last_used: int
    uses: int = 0
    successes: int = 0

    @property
    def score(self) -> float:
        return (self.successes + 1) / (self.uses + 2)


class PaperImitator:
    """Sets of relations are bit masks here, and goals and boards go by their numbers in the world."""

    def __init__(self, habits: Habits, generator: random.Random) -> None:
        self._habits, self._generator, self._games = habits, generator, 0
        self._entries: dict[int, Hypothesis] = {}

    @property
    def goals(self) -> list[int]:
        return list(self._entries)

    def play(self, shown: Sequence[int], start: int, judge: Callable[[int], bool]) -> None:
        self._games += 1
        fit, changed = self._see(shown)
        goal = int(self._choose(fit[None], np.array([changed]))[0])
        entry = self._entries.setdefault(goal, Hypothesis(self._games))
        end = world().walk(start, goal, self._generator)[-1]
        yes = judge(end)
        entry.last_used, entry.uses, entry.successes = self._games, entry.uses + 1, entry.successes + yes
        if not yes:
            self._specialise(goal, _truths(shown[-1]) & ~_truths(end), changed)
        elif entry.uses == 1:
            self._generalise(goal)
        self._entries = {goal: entry for goal, entry in self._entries.items() if self._is_worth_keeping(entry)}

    def examiner(self, tests: Sequence[Sequence[int]]) -> Callable[[], NDArray[np.intp]]:
        fits, changes = map(np.array, zip(*map(self._see, tests), strict=True))
        return lambda: self._choose(fits, changes)

    def _see(self, shown: Sequence[int]) -> tuple[NDArray[np.float64], int]:
        """How well each goal fits the first and last boards, and the goal made of all that came true."""
        before, after, habits, masks = _truths(shown[0]), _truths(shown[-1]), self._habits, _masks()
        changed = after & ~before
        cost = habits.unexplained * _ONES[changed & ~masks] + habits.idle_relation * _ONES[masks & before]
        return np.where((masks & ~after == 0) & (masks & changed != 0), -cost, -np.inf), _goal(changed)

    def _choose(self, fits: NDArray[np.float64], new: NDArray[np.intp]) -> NDArray[np.intp]:
        if not (goals := self.goals):
            return new
        habits = self._habits
        record = [habits.score * math.log(e.score) + habits.use * math.log1p(e.uses) for e in self._entries.values()]
        worth = fits[:, goals] + record
        return np.where(worth.max(axis=1) >= habits.novelty, np.array(goals)[worth.argmax(axis=1)], new)

    def _specialise(self, goal: int, lacking: int, changed: int) -> None:
        """After a no, add a relation that the demonstration had and the imitation lacked; first, one that it made."""
        lacking = lacking & int(_masks()[changed]) or lacking
        if bits := [1 << n for n in range(len(RELATIONS)) if lacking >> n & 1]:
            if self._entries[goal].uses < self._habits.young:
                del self._entries[goal]
            self._entries.setdefault(_goal(int(_masks()[goal]) | self._generator.choice(bits)), Hypothesis(self._games))

    def _generalise(self, goal: int) -> None:
        """A new goal takes over from young ones that are the same but for one more relation."""
        masks, entry = _masks(), self._entries[goal]
        for other, rival in list(self._entries.items()):
            wider = masks[goal] & ~masks[other] == 0 and _ONES[masks[other] & ~masks[goal]] == 1
            if wider and rival.uses < self._habits.young:
                entry.uses, entry.successes = entry.uses + rival.uses, entry.successes + rival.successes
                del self._entries[other]

    def _is_worth_keeping(self, entry: Hypothesis) -> bool:
        habits = self._habits
        failing = entry.uses >= habits.trial and entry.score < habits.poor
        return not failing and self._games - entry.last_used <= habits.patience * max(entry.successes, 1)


_ONES = np.array([mask.bit_count() for mask in range(1 << len(RELATIONS))])


@cache
def _masks() -> NDArray[np.intp]:
    return np.array([sum(1 << RELATIONS.index(one) for one in implied(goal)) for goal in world().goals])


@cache
def _truths(board: int) -> int:
    return sum(1 << RELATIONS.index(relation) for relation in true_of(world().boards[board]))


@cache
def _goal(mask: int) -> int:
    return world().goal_numbers[goal_of(relation for n, relation in enumerate(RELATIONS) if mask >> n & 1)]
