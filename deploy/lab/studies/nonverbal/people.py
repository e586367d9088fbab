"""Simulated people. Their tables are drawn from the seed alone, and no learner sees them."""

from dataclasses import dataclass
from typing import Literal, get_args

import numpy as np
from numpy.typing import NDArray
from pydantic import Field

from knowledge.nonverbal.mind import PATIENCE
from knowledge.nonverbal.offer import (
    DISCOUNT,
    DOES_NOT,
    GIVE,
    GLANCES,
    PRIZE,
    QUESTION_COST,
    TAKE,
    WANTS,
    WATCH,
    WATCH_COST,
    without_context,
)
from perception.arrays import Floats
from perception.percepts.people import CUES
from perception.settings import Section

Places = NDArray[np.intp]
Kind = Literal["plain", "polite", "idiomatic", "repetitive", "divided"]
"""The learner's model describes the first two. Polite people smile and nod a lot, whatever they want. For the
idiomatic, four pairs mean the opposite of their cues. The repetitive show the same again three times in ten. At a
divided site, three cues go the other way round for a quarter of the visitors."""
KINDS: tuple[Kind, ...] = get_args(Kind)
ASK = 3
TRIED_ON = 1000
_USUAL = np.array([1, -1, 1, -1, 1, -1, -1, 1, 1, -1])
_POLITE = [CUES.index("smile"), CUES.index("nod")]


class People(Section):
    """What is left unset is drawn for each site."""

    visitors: Literal["any", Kind] = "any"
    """With "any", the sites take the kinds in turn."""
    flipped: float | None = Field(default=None, ge=0, le=1)
    """The chance that a cue means the opposite of the usual: 0 to 0.3."""
    clearest: float | None = Field(default=None, ge=1.5, le=100)
    """Cues' likelihood ratios are from 1.5 to this: 6 to 24. That of the paper's smile is 9."""
    speak_up: float | None = Field(default=None, ge=0, le=1)
    """The share of wrong actions that they correct: 0.6 to 1. They answer every question."""
    wanting: float = Field(default=0.5, ge=0.1, le=0.9)
    """The share who want the thing. The paper's model takes it to be a half."""
    glances: int = Field(default=PATIENCE, ge=1, le=PATIENCE)
    """How many they show before the robot's time is up."""


@dataclass(frozen=True, eq=False)
class Episodes:
    wants: NDArray[np.bool_]
    seen: Places
    """[episode, step]: what they would show if watched for that long."""
    speak_up: NDArray[np.bool_]

    def __getitem__(self, episode: int) -> tuple[Places, bool, bool]:
        return self.seen[episode], bool(self.wants[episode]), bool(self.speak_up[episode])


class Population:
    """One site's. Some cues are common and some rare, some telling and some not, and some mean the opposite."""

    def __init__(self, people: People, site: int, rng: np.random.Generator) -> None:
        kind, self._people = KINDS[site % len(KINDS)] if people.visitors == "any" else people.visitors, people
        drawn = rng.uniform(0, 0.3), 6 * 4 ** rng.random(), rng.uniform(0.6, 1)
        given = people.flipped, people.clearest, people.speak_up
        flipped, clearest, self._speak_up = (own if one is None else one for one, own in zip(given, drawn, strict=True))
        signs = _USUAL * np.where(rng.random(len(CUES)) < flipped, -1, 1)
        weights = signs * rng.uniform(np.log(1.5), np.log(clearest), len(CUES))
        common, paired = rng.dirichlet(np.full(len(CUES), 3.0)), rng.uniform(0.15, 0.45)
        if kind == "polite":
            weights[_POLITE], common[_POLITE] = weights[_POLITE] / 5, 2 * common[_POLITE]
        groups = np.tile(weights, (2, 1))
        groups[1, rng.choice(len(CUES), 3, replace=False)] *= -1
        rates = common / (1 + np.exp(np.stack([-groups, groups], axis=1)))
        tables = without_context(rates / rates.sum(2, keepdims=True), paired)
        if kind == "idiomatic":
            idioms = rng.choice(np.arange(len(CUES), len(GLANCES)), 4, replace=False)
            tables[..., idioms] = tables[:, ::-1][..., idioms]
        self._tables = tables / tables.sum(2, keepdims=True)
        """[group, state, glance]"""
        self._groups = np.array([0.75, 0.25] if kind == "divided" else [1.0, 0.0])
        self._repeats = 0.3 * (kind == "repetitive")
        self.trial = self.episodes(TRIED_ON, rng).seen
        """The episodes on which every policy is tried, without learning."""
        self._beliefs = self._truly(self.trial)

    @property
    def table(self) -> Floats:
        return np.tensordot(self._groups, self._tables, 1)

    def episodes(self, count: int, rng: np.random.Generator) -> Episodes:
        wants, group = rng.random(count) < self._people.wanting, rng.choice(2, count, p=self._groups)
        rows = self._tables[group, np.where(wants, WANTS, DOES_NOT)].cumsum(1)
        seen = (rng.random((count, self._people.glances, 1)) > rows[:, None, :-1]).sum(2)
        for step in range(1, seen.shape[1]):
            seen[:, step] = np.where(rng.random(count) < self._repeats, seen[:, step - 1], seen[:, step])
        return Episodes(wants, seen, rng.random(count) < self._speak_up)

    def _truly(self, seen: Places) -> Floats:
        """[episode, step]: the chance that they want it, for someone who knows these people exactly."""
        chances = self._tables[:, :, seen]
        chances[..., 1:] += self._repeats * ((np.diff(seen) == 0) - chances[..., 1:])
        wants, does_not = np.tensordot(self._groups, chances.cumprod(3), 1)
        wanting = self._people.wanting
        return np.asarray(wanting * wants / (wanting * wants + (1 - wanting) * does_not))

    def best_value(self) -> float:
        """Of someone who knows them exactly, and has the best thresholds for watching and for asking."""
        return max(
            self.value(choices_by(self._beliefs, 1 - high, high))
            for watching in np.linspace(0.56, 0.94, 12)
            for asking in (0.5, 0.6, 0.7)
            for high in [np.array([watching] * (self.trial.shape[1] - 1) + [asking])]
        )

    def value(self, choices: Places) -> float:
        """The paper's discounted reward over an endless row of visitors, for a policy that made these choices.

        Each action is scored by its expectation for these people, which leaves less noise than its outcome.
        """
        steps, actions = endings(choices)
        giving = PRIZE * (2 * self._beliefs[np.arange(len(steps)), steps - 1] - 1)
        last = np.select([actions == GIVE, actions == TAKE], [giving, -giving], DISCOUNT * PRIZE - QUESTION_COST)
        rewards = DISCOUNT**steps * last - WATCH_COST * (1 - DISCOUNT**steps) / (1 - DISCOUNT)
        return float(rewards.mean() / (1 - (DISCOUNT ** (steps + 1 + (actions == ASK))).mean()))


def choices_by(beliefs: Floats, low: Floats, high: Floats) -> Places:
    """[episode, step]: what the tree does after each glance. Everyone is watched once, and in the end may be asked."""
    in_doubt = [WATCH] * (beliefs.shape[1] - 1) + [ASK]
    return np.where(beliefs >= high, GIVE, np.where(beliefs <= low, TAKE, in_doubt))


def endings(choices: Places) -> tuple[Places, Places]:
    """For each episode, how often the robot watched, and what it then did. The last choice is never to watch."""
    last = (choices != WATCH).argmax(1)
    return last + 1, choices[np.arange(len(choices)), last]
