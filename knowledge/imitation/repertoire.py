"""The goals that best account for all the games so far, which one someone is after, and how to probe them.

The repertoire is a Dirichlet-process mixture, refitted after each game. No game is settled for good: each keeps its
candidates, so a later game can change what an earlier one meant. A probe is the imitation whose yes or no will say most
about which goal was meant.
"""

import math
from collections import defaultdict
from collections.abc import Iterator, Mapping, Sequence
from contextlib import suppress
from dataclasses import dataclass, replace
from functools import cached_property
from itertools import combinations
from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray

from knowledge.imitation.inference import GoalEvidence, read, read_so_far
from knowledge.imitation.manners import HOLDS_BY_CHANCE, STYLES
from knowledge.imitation.planning import plan
from knowledge.imitation.world import Goal, Layout, Move, Relation, blocks_of, goal_of, implied, satisfied
from perception.arrays import Floats
from perception.errors import InputError

NOVELTY = 10.0
"""How many games' worth of belief goes to goals never seen."""
WRONG_ANSWERS = 0.07
MOST_CANDIDATES = 24
HOPELESS = 1e-8
"""A game drops a candidate with less belief than this."""
MOST_GAMES = 150
ROUNDS = 8
SURE = 0.95
"""Above this belief, the imitation is just the shortest way to the goal."""
LEADERS = 3
COINCIDENCE, LEAST_HABIT = 0.02, 1e-6
"""The chance that two games which end alike have different goals, and the most that such games count against one."""
UNLIKELY = 0.05
FAMILIAR = 5.0
"""A goal that has had so many games' worth of belief is no longer in question, though which was meant may be."""
STYLE_PRIOR = np.array(
    [(0.6 if manner == "careful" else 0.06) * (1 if sets_out else 0.3) for manner, sets_out in STYLES]
)
"""How many games' worth of belief each style starts with. Teachers are asked to set the board out."""
SOMETHING_ELSE = 0.3
"""The chance, before any move, that it is none of the known goals."""


HABIT_PRIOR = 0.3, 2.0
"""Before any game, so many are taken to have repeated an earlier ending, and so many not to have."""
Ending = tuple[Move, ...]


class Candidate(NamedTuple):
    goal: Goal
    prior: float
    fit: tuple[float, ...]
    """To the moves and the answer, for each style of demonstrator."""
    belief: float
    familiar: bool = False


@dataclass(frozen=True)
class Game:
    candidates: tuple[Candidate, ...]
    """The likeliest first."""
    when: str = ""
    approved: bool = False
    """The imitation got a yes."""
    name: str = ""
    """What the demonstrator calls its goal."""
    lacking: tuple[Relation, ...] = ()
    """For a learner that adapts its goals: what held after the demonstration, and did not after the imitation."""
    ending: Ending = ()
    """Where the things that were moved were left."""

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
        lacking = tuple(relation for relation in self.lacking if not relation.holds(imitation))
        return replace(self, candidates=candidates, approved=yes, lacking=lacking)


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
    styles: tuple[float, ...] = tuple((STYLE_PRIOR / STYLE_PRIOR.sum()).round(4).tolist())
    """How often the demonstrator has each style."""

    @cached_property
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

    @property
    def latest(self) -> Game:
        return self.games[-1]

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
        return np.outer(_weight(counts, prior), _shares(self.styles))

    @cached_property
    def _habits(self) -> dict[Ending, dict[Goal, float]]:
        """For each ending of two things or more: the odds that a goal is shown by habit, and that this is its habit."""
        shown = [game for game in self.games if len(game.ending) > 1]
        different = len({game.ending for game in shown})
        odds = (len(shown) - different + HABIT_PRIOR[0]) / (different + HABIT_PRIOR[1])
        habits: dict[Ending, dict[Goal, float]] = {}
        for game in shown:
            goals = habits.setdefault(game.ending, {})
            for one in game.candidates:
                goals[one.goal] = goals.get(one.goal, 0) + odds * one.belief / (self._counts[one.goal] + 1)
        return habits

    def by_habit(self, endings: Mapping[Ending, float]) -> dict[Goal, float]:
        """How much likelier these `endings_of` a demonstration make each goal that has had one of them before."""
        factors: dict[Goal, float] = {}
        for ending, chance in endings.items():
            for goal, odds in self._habits.get(ending, {}).items():
                factors[goal] = factors.get(goal, 1.0) + odds * HOLDS_BY_CHANCE ** len(goal) / chance
        return factors

    def interpret(self, shown: Sequence[Layout], when: str = "") -> Game:
        """A game that has yet to be answered."""
        reading = read(shown, [learned.goal for learned in self.goals])
        habits = self.by_habit(endings_of(shown))
        joint = reading.fit * self.expectation(reading.goals, reading.prior)
        joint *= np.array([habits.get(goal, 1.0) for goal in reading.goals])[:, None]
        belief = joint.sum(axis=1) / joint.sum()
        # The style is in doubt too, so what another would make of it is kept for when more is known.
        promise = belief + 0.1 * (joint / np.maximum(joint.sum(axis=0), 1e-300)).max(axis=1)
        kept = np.argsort(-promise, kind="stable")[:MOST_CANDIDATES]
        kept = kept[np.argsort(-belief[kept], kind="stable")]
        candidates = tuple(self._candidates(reading, kept[promise[kept] > HOPELESS].tolist(), belief))
        first, last = shown[0], shown[-1]
        return Game(candidates, when, ending=tuple(Move(b, last[b]) for b in last.blocks if last[b] != first[b]))

    def _candidates(self, reading: GoalEvidence, kept: list[int], belief: Floats) -> Iterator[Candidate]:
        for n, fit in zip(kept, (reading.fit[kept] / reading.fit[kept].max()).tolist(), strict=True):
            goal, short = reading.goals[n], tuple(float(f"{one:.3g}") for one in fit)
            yield Candidate(
                goal, float(reading.prior[n]), short, float(belief[n]), self._counts.get(goal, 0) >= FAMILIAR
            )

    def after(self, game: Game) -> "Repertoire":
        """With one more game. When it is full, the oldest unnamed game of the commonest goal makes room."""
        games = list(self.games)
        if len(games) >= MOST_GAMES:
            uses = {learned.goal: learned.uses for learned in self.goals}
            games.remove(max(games, key=lambda old: (not old.name, uses.get(old.goal, MOST_GAMES))))
        return _refitted([*games, game], _shares(self.styles))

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


def endings_of(shown: Sequence[Layout]) -> dict[Ending, float]:
    """The habits that could have led here, each with its chance at random. A thing may have been in place already."""
    first, last = shown[0], shown[-1]
    unmoved = [block for block in last.blocks if last[block] == first[block]]
    return {
        tuple(Move(block, last[block]) for block in last.blocks if block not in left_out): (
            1 / math.perm(len(last.grid.cells), len(last.blocks) - count)
        )
        for count in range(len(unmoved) + 1)
        for left_out in combinations(unmoved, count)
    }


def _name(games: Sequence[Game]) -> str:
    return next((game.name for game in reversed(games) if game.name), "")


def _shares(styles: Sequence[float]) -> Floats:
    """A repertoire that was stored with fewer styles has yet to meet the others."""
    return np.array([*styles, *STYLE_PRIOR[len(styles) :] / 10])


def _weight(counts: Floats, prior: Floats) -> Floats:
    """A count made of scraps of doubt is discounted, or chance relations would gather a following of their own."""
    return np.asarray(counts**2 / (counts + 0.5) + NOVELTY * prior)


def _refitted(games: Sequence[Game], styles: Floats) -> Repertoire:
    """Collapsed variational inference: each game is judged by what all the others suggest."""
    numbers: dict[Goal, int] = {}
    candidates = [one for game in games for one in game.candidates]
    goal = np.array([numbers.setdefault(one.goal, len(numbers)) for one in candidates])
    owner = np.repeat(np.arange(len(games)), [len(game.candidates) for game in games])
    prior, belief = np.array([(one.prior, one.belief) for one in candidates]).T
    fit = np.array([one.fit + (0.0,) * (len(STYLES) - len(one.fit)) for one in candidates])
    belief /= np.bincount(owner, belief)[owner]
    fit *= _habit(games, owner, goal, fit @ styles)[:, None]
    for _ in range(ROUNDS):
        others = np.maximum(np.bincount(goal, belief)[goal] - belief, 0)
        weight, likelihood = _weight(others, prior), fit @ styles
        weight /= np.bincount(owner, weight * likelihood)[owner]
        belief = (belief + weight * likelihood) / 2
        styles = (weight @ fit * styles + STYLE_PRIOR) / (len(games) + STYLE_PRIOR.sum())
    ranked: list[list[Candidate]] = [[] for _ in games]
    owners, beliefs = owner.tolist(), belief.tolist()
    for n in np.argsort(-belief, kind="stable").tolist():
        if beliefs[n] > HOPELESS:
            one = candidates[n]
            ranked[owners[n]].append(Candidate(one.goal, one.prior, one.fit, beliefs[n]))
    refitted = (
        Game(tuple(own), g.when, g.approved, g.name, (), g.ending) for g, own in zip(games, ranked, strict=True)
    )
    return Repertoire(tuple(refitted), tuple(styles.tolist()))


def _habit(games: Sequence[Game], owner: NDArray[np.intp], goal: NDArray[np.intp], likelihood: Floats) -> Floats:
    """By candidate: a factor for the other games that left the same things in the same places.

    People have habits, so those games most likely had one goal, and that its relations hold there is one piece of
    evidence between them. A relation that is only part of the habit shows itself when a game starts with it true.
    """
    endings: dict[object, int] = {}
    keys = (game.ending if len(game.ending) > 1 else n for n, game in enumerate(games))
    groups = np.array([endings.setdefault(key, len(endings)) for key in keys])
    group, sizes = groups[owner], np.array([len(one.goal) for game in games for one in game.candidates])
    repeated = HOLDS_BY_CHANCE ** (sizes * (1 - 1 / np.bincount(groups)[group]))
    likelihood = likelihood * repeated
    support = np.log1p(likelihood / np.bincount(owner, likelihood)[owner] / COINCIDENCE)
    _, alike = np.unique(group * len(goal) + goal, return_inverse=True)
    others = np.bincount(alike, support)[alike] - support
    best = np.maximum.reduceat(others, np.flatnonzero(np.diff(owner, prepend=-1)))
    return np.asarray(repeated * np.exp(np.maximum(others - best[owner], math.log(LEAST_HABIT))))


@dataclass(frozen=True)
class Imitation:
    goal: Goal
    """The candidate that it sets out to reach."""
    belief: float
    target: Goal
    """That goal, with whatever is added to rule out its rivals."""
    moves: tuple[Move, ...]


def imitate(start: Layout, candidates: Sequence[Candidate]) -> Imitation:
    """One answer tells most when yes and no are equally likely. Of near equals, a likely yes and few moves win.

    Where the doubt is only which familiar goal was meant, an answer would teach nothing new, so it meets them all.
    """
    best = candidates[0]
    if best.belief < SURE <= sum(one.belief for one in candidates if one.familiar) + UNLIKELY:
        target = goal_of(
            relation for one in candidates if one is best or one.belief > UNLIKELY for relation in one.goal
        )
        with suppress(InputError):
            return Imitation(best.goal, best.belief, target, plan(start, target).moves)
    options = [Imitation(best.goal, best.belief, best.goal, plan(start, best.goal).moves)]
    if best.belief < SURE:
        for candidate, target in _probes(candidates):
            with suppress(InputError):
                options.append(Imitation(candidate.goal, candidate.belief, goal_of(target), plan(start, target).moves))

    def worth(option: Imitation) -> float:
        end = start.after(option.moves)
        yes = sum(one.belief for one in candidates if satisfied(one.goal, end))
        return min(yes, 1 - yes) + 0.1 * option.belief - 0.001 * len(option.moves)

    return max(options, key=worth)


def _probes(candidates: Sequence[Candidate]) -> Iterator[tuple[Candidate, Goal]]:
    """A leading goal, with one relation of each rival turned round wherever the goal allows it."""
    for leader in candidates[:LEADERS]:
        target = implied(leader.goal)
        for rival in candidates:
            if not any(relation.opposite() in target for relation in rival.goal):
                spare = [relation.opposite() for relation in rival.goal if relation not in target]
                if spare and rival.belief > 0.01:
                    target = implied((*target, spare[0]))
        yield leader, tuple(sorted(target))


class Guess(NamedTuple):
    goal: Goal
    belief: float


def recognise(shown: Sequence[Layout], known: Sequence[Learned], styles: Sequence[float]) -> tuple[Guess, ...]:
    """The likeliest first. What is missing from a sum of one is the chance that the moves serve none of them."""
    known = [learned for learned in known if blocks_of(learned.goal) <= set(shown[0].blocks)]
    if not known:
        return ()
    goals, uses = [learned.goal for learned in known], np.array([learned.uses for learned in known])
    weights = read_so_far(shown, goals) @ _shares(styles) * uses / uses.sum() * (1 - SOMETHING_ELSE)
    beliefs = weights / (weights.sum() + SOMETHING_ELSE)
    return tuple(sorted(map(Guess, goals, beliefs.tolist()), key=lambda guess: -guess.belief))
