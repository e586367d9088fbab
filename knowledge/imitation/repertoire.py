"""The goals that best account for all the games so far: a Dirichlet-process mixture, refitted after each game.

No game is settled for good. Each keeps its candidates, so a later game can change what an earlier one meant.
"""

from collections import defaultdict
from collections.abc import Sequence
from dataclasses import dataclass, replace
from functools import cached_property
from typing import NamedTuple

import numpy as np

from knowledge.imitation.reading import STYLES, Reading
from knowledge.imitation.relations import Goal, satisfied
from knowledge.imitation.world import Layout
from perception.arrays import Floats

NOVELTY = 3.0
"""How many games' worth of belief goes to goals never seen."""
WRONG_ANSWERS = 0.07
MOST_CANDIDATES = 12
HOPELESS = 1e-5
"""A game drops a candidate with less belief than this."""
MOST_GAMES = 150
ROUNDS = 8


class Candidate(NamedTuple):
    goal: Goal
    prior: float
    fit: tuple[float, ...]
    """To the moves and the answer, for each style of demonstrator."""
    belief: float


@dataclass(frozen=True)
class Game:
    candidates: tuple[Candidate, ...]
    """The likeliest first."""
    when: str = ""
    approved: bool = False
    """The imitation got a yes."""
    name: str = ""
    """What the demonstrator calls its goal."""

    @property
    def goal(self) -> Goal:
        return self.candidates[0].goal

    def answered(self, imitation: Layout, *, yes: bool) -> "Game":
        agreeing = [satisfied(one.goal, imitation) == yes for one in self.candidates]
        chances = [1 - WRONG_ANSWERS if agrees else WRONG_ANSWERS for agrees in agreeing]
        candidates = tuple(
            one._replace(fit=tuple(fit * chance for fit in one.fit), belief=one.belief * chance)
            for one, chance in zip(self.candidates, chances, strict=True)
        )
        return replace(self, candidates=candidates, approved=yes)


@dataclass(frozen=True)
class Learned:
    goal: Goal
    name: str
    uses: int
    """The demonstrations that it explains best."""
    successes: int
    """Those of them whose imitation got a yes."""
    last_shown: str


@dataclass(frozen=True)
class Repertoire:
    games: tuple[Game, ...] = ()
    styles: tuple[float, ...] = (1 / STYLES,) * STYLES
    """How often the demonstrator has each style."""

    @property
    def goals(self) -> tuple[Learned, ...]:
        """The most used first."""
        shown = defaultdict(list)
        for game in self.games:
            shown[game.goal].append(game)
        goals = (
            Learned(goal, _name(games), len(games), sum(game.approved for game in games), games[-1].when)
            for goal, games in shown.items()
            if _name(games) or self._counts[goal] >= 0.75
        )
        return tuple(sorted(goals, key=lambda learned: -learned.uses))

    @cached_property
    def _counts(self) -> dict[Goal, float]:
        counts: dict[Goal, float] = {}
        for game in self.games:
            for one in game.candidates:
                counts[one.goal] = counts.get(one.goal, 0) + one.belief
        return counts

    def expectation(self, goals: Sequence[Goal], prior: Floats) -> Floats:
        """By goal and style, in proportion to the chance that it is the next to be shown."""
        counts = np.array([self._counts.get(goal, 0.0) for goal in goals])
        return np.outer(_weight(counts, prior), self.styles)

    def interpret(self, reading: Reading, when: str = "") -> Game:
        """A game that has yet to be answered."""
        belief = (reading.fit * self.expectation(reading.goals, reading.prior)).sum(axis=1)
        best = np.argsort(-belief, kind="stable")[:MOST_CANDIDATES]
        best = best[belief[best] > belief.sum() * HOPELESS]
        fits, beliefs = (reading.fit[best] / reading.fit[best].max()).tolist(), (belief[best] / belief.sum()).tolist()
        rows = zip(best, fits, beliefs, strict=True)
        return Game(tuple(Candidate(reading.goals[n], float(reading.prior[n]), tuple(f), b) for n, f, b in rows), when)

    def after(self, game: Game) -> "Repertoire":
        """With one more game. When it is full, the oldest unnamed game of the commonest goal makes room."""
        games = list(self.games)
        if len(games) >= MOST_GAMES:
            uses = {learned.goal: learned.uses for learned in self.goals}
            games.remove(max(games, key=lambda old: (not old.name, uses.get(old.goal, MOST_GAMES))))
        return _refitted([*games, game], np.array(self.styles))

    def named(self, goal: Goal, name: str) -> "Repertoire":
        """The name stays with the goal's clearest game, and so follows the goal when later games refine it."""
        own = [game for game in self.games if game.goal == goal]
        clearest = max(own, key=lambda game: game.candidates[0].belief, default=None)
        games = (
            replace(game, name=name if game is clearest else "") if game.goal == goal or game.name == name else game
            for game in self.games
        )
        return replace(self, games=tuple(games))

    def without(self, goal: Goal) -> "Repertoire":
        return replace(self, games=tuple(game for game in self.games if game.goal != goal))


def _name(games: Sequence[Game]) -> str:
    return next((game.name for game in reversed(games) if game.name), "")


def _weight(counts: Floats, prior: Floats) -> Floats:
    """A count made of scraps of doubt is discounted, or chance relations would gather a following of their own."""
    return np.asarray(counts**2 / (counts + 0.5) + NOVELTY * prior)


def _refitted(games: Sequence[Game], styles: Floats) -> Repertoire:
    """Collapsed variational inference: each game is judged by what all the others suggest."""
    numbers: dict[Goal, int] = {}
    candidates = [one for game in games for one in game.candidates]
    goal = np.array([numbers.setdefault(one.goal, len(numbers)) for one in candidates])
    owner = np.repeat(np.arange(len(games)), [len(game.candidates) for game in games])
    prior, fit, belief = map(np.array, zip(*(one[1:] for one in candidates), strict=True))
    belief /= np.bincount(owner, belief)[owner]
    for _ in range(ROUNDS):
        others = np.maximum(np.bincount(goal, belief)[goal] - belief, 0)
        joint = fit * styles * _weight(others, prior)[:, None]
        joint /= np.bincount(owner, joint.sum(axis=1))[owner, None]
        belief = (belief + joint.sum(axis=1)) / 2
        styles = (joint.sum(axis=0) + 0.25) / (len(games) + 0.25 * STYLES)
    ranked: list[list[Candidate]] = [[] for _ in games]
    owners, beliefs = owner.tolist(), belief.tolist()
    for n in np.argsort(-belief, kind="stable").tolist():
        if beliefs[n] > HOPELESS:
            ranked[owners[n]].append(candidates[n]._replace(belief=beliefs[n]))
    refitted = (Game(tuple(own), g.when, g.approved, g.name) for g, own in zip(games, ranked, strict=True))
    return Repertoire(tuple(refitted), tuple(styles.tolist()))
