"""Jansen and Belpaeme's imitator, reconstructed: scored goals, which are added, adapted and pruned."""

import math
import random
from collections.abc import Sequence
from dataclasses import dataclass, field, replace
from typing import NamedTuple

import numpy as np

from knowledge.imitation.distances import Goals
from knowledge.imitation.manners import Demonstration
from knowledge.imitation.repertoire import Candidate, Game, Learned, Repertoire
from knowledge.imitation.world import Goal, Layout, goal_of, implied, true_of
from perception.arrays import Floats


class Habits(NamedTuple):
    """What the paper leaves open. The first four are what each of a goal's `faults` costs it as a reading.

    The defaults are the best that a coordinate search found, on teachers other than the study's.
    """

    unexplained: float = 0.5
    idle_relation: float = 4.0
    wasted_move: float = 1.5
    other_block: float = 1.0
    score: float = 1.0
    use: float = 0.4
    """With `score`, the weight of a goal's record."""
    novelty: float = -2.5
    """The worth of a new goal, made of all that came true, before its own faults."""
    young: int = 3
    """A goal is adapted in place until it has been used this often."""
    trial: int = 5
    poor: float = 0.6
    """A goal is pruned once it has had its trial and scores below this,"""
    patience: int = 25
    """or has lain unused for this many games for each of its successes."""


@dataclass(frozen=True)
class Hypothesis:
    goal: Goal
    last_used: int
    uses: int = 0
    successes: int = 0
    name: str = ""
    last_shown: str = ""

    @property
    def score(self) -> float:
        return (self.successes + 1) / (self.uses + 2)


def new_goal(shown: Sequence[Layout]) -> Goal:
    """All that came true or, if nothing did, all that holds."""
    return goal_of(set(true_of(shown[-1])) - set(true_of(shown[0])) or true_of(shown[-1]))


def faults(shown: Sequence[Layout], goals: Sequence[Goal]) -> Floats:
    """By goal: relations that came true and are not in it, those in it that already held, moves that did it no good,
    and blocks that were moved though it does not name them. The goals must hold on the last board."""
    demonstration, laid_out = Demonstration(shown), Goals(goals, shown[0].blocks)
    before = set(true_of(shown[0]))
    changed = set(true_of(shown[-1])) - before
    unexplained, idle = np.array([(len(changed - whole), len(whole & before)) for whole in map(implied, goals)]).T
    wasted = (demonstration.progress(laid_out).nearer == 0).sum(axis=0)
    return np.stack([unexplained, idle, wasted, (demonstration.moved & ~laid_out.names).sum(axis=1)], axis=1)


@dataclass(frozen=True)
class ScoredRepertoire:
    hypotheses: tuple[Hypothesis, ...] = ()
    played: int = 0
    latest: Game | None = None
    habits: Habits = field(default_factory=Habits)
    styles = Repertoire.styles

    @property
    def goals(self) -> tuple[Learned, ...]:
        """The most used first."""
        used = sorted((one for one in self.hypotheses if one.uses), key=lambda one: -one.uses)
        return tuple(Learned(one.goal, one.name, one.uses, one.successes, one.last_shown) for one in used)

    def record(self, one: Hypothesis) -> float:
        return self.habits.score * math.log(one.score) + self.habits.use * math.log1p(one.uses)

    def interpret(self, shown: Sequence[Layout], when: str = "") -> Game:
        """It settles on one goal, and believes in it as far as its score goes."""
        true, new = true_of(shown[-1]), Hypothesis(new_goal(shown), self.played)
        fitting = [one for one in self.hypotheses if set(one.goal) <= set(true)]
        costs = faults(shown, [one.goal for one in (*fitting, new)]) @ self.habits[:4]
        chosen = (*fitting, new)[np.argmax([*map(self.record, fitting), self.habits.novelty] - costs)]
        # What the demonstration made true comes first, as the likelier to have been meant.
        lacking = sorted(random.Random(self.played).sample(true, len(true)), key=lambda one: one.holds(shown[0]))
        return Game((Candidate(chosen.goal, 1.0, (1.0,), chosen.score),), when, lacking=tuple(lacking))

    def after(self, game: Game) -> "ScoredRepertoire":
        played, known, young = self.played + 1, {one.goal: one for one in self.hypotheses}, self.habits.young
        used = known.get(game.goal, Hypothesis(game.goal, played))
        used = replace(used, last_used=played, last_shown=game.when)
        used = known[game.goal] = replace(used, uses=used.uses + 1, successes=used.successes + game.approved)
        if not game.approved and game.lacking:
            # A no adds a relation that the imitation lacked.
            if used.uses < young and not used.name:
                del known[used.goal]
            narrower = goal_of((*used.goal, game.lacking[0]))
            known.setdefault(narrower, Hypothesis(narrower, played))
        elif game.approved and used.uses == 1:
            # A new goal takes over from young ones that are the same but for one more relation.
            whole = implied(used.goal)
            for rival in self.hypotheses:
                more = implied(rival.goal)
                if rival.uses < young and not rival.name and whole < more and len(more - whole) == 1:
                    uses, successes = used.uses + rival.uses, used.successes + rival.successes
                    used = known[used.goal] = replace(used, uses=uses, successes=successes)
                    del known[rival.goal]
        kept = tuple(one for one in known.values() if one.name or self._is_worth_keeping(one, played))
        latest = Game((Candidate(used.goal, 1.0, (1.0,), used.score),), game.when, game.approved)
        return replace(self, hypotheses=kept, played=played, latest=latest)

    def named(self, goal: Goal, name: str) -> "ScoredRepertoire":
        renamed = (
            replace(one, name=name if one.goal == goal else "") if one.goal == goal or one.name == name else one
            for one in self.hypotheses
        )
        return replace(self, hypotheses=tuple(renamed))

    def without(self, goal: Goal) -> "ScoredRepertoire":
        return replace(self, hypotheses=tuple(one for one in self.hypotheses if one.goal != goal))

    def _is_worth_keeping(self, one: Hypothesis, played: int) -> bool:
        failing = one.uses >= self.habits.trial and one.score < self.habits.poor
        return not failing and played - one.last_used <= self.habits.patience * max(one.successes, 1)
