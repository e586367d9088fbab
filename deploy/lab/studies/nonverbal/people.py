"""Simulated people. Their tables are drawn from the seed alone, and no learner sees them."""

from dataclasses import dataclass

import numpy as np
from numpy.typing import NDArray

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
from knowledge.nonverbal.sampling import Places
from perception.percepts.people import CUES

ASK = 3
SPEAK_UP = 0.8
"""The share of wrong actions that they correct. They answer every question."""
_USUAL = np.array([1, -1, 1, -1, 1, -1, -1, 1, 1, -1])
_FLIPPED, _PAIRED, _IDIOMS = 0.15, 0.3, 4
_WEAKEST, _STRONGEST = 1.5, 12.0
"""Likelihood ratios. That of the paper's smile is 9."""


@dataclass(frozen=True, eq=False)
class Episodes:
    wants: NDArray[np.bool_]
    seen: Places
    """[episode, step]: what they would show if watched for that long."""
    speak_up: NDArray[np.bool_]

    def __getitem__(self, episode: int) -> tuple[Places, bool, bool]:
        return self.seen[episode], bool(self.wants[episode]), bool(self.speak_up[episode])


class Population:
    """One site's. Some cues are common and some rare, some telling and some not, and some mean the opposite of the
    usual. Four pairs mean the opposite of what their cues add up to."""

    def __init__(self, rng: np.random.Generator) -> None:
        signs = _USUAL * np.where(rng.random(len(CUES)) < _FLIPPED, -1, 1)
        weights = signs * rng.uniform(np.log(_WEAKEST), np.log(_STRONGEST), len(CUES))
        rates = rng.dirichlet(np.full(len(CUES), 3.0)) / (1 + np.exp([-weights, weights]))
        table = without_context(rates / rates.sum(1, keepdims=True), _PAIRED)
        idioms = rng.choice(np.arange(len(CUES), len(GLANCES)), _IDIOMS, replace=False)
        table[:, idioms] = table[::-1, idioms]
        self.table = table / table.sum(1, keepdims=True)
        self._trial = self.episodes(1000, rng)
        weights = np.log(self.table[WANTS] / self.table[DOES_NOT])
        self._giving = PRIZE * np.tanh(weights[self._trial.seen].cumsum(1) / 2)

    @property
    def trial(self) -> Places:
        """The episodes on which every policy is tried, without learning."""
        return self._trial.seen

    def episodes(self, count: int, rng: np.random.Generator) -> Episodes:
        wants = rng.random(count) < 0.5
        shown = [rng.choice(len(GLANCES), (count, PATIENCE), p=row) for row in self.table]
        return Episodes(wants, np.where(wants[:, None], shown[WANTS], shown[DOES_NOT]), rng.random(count) < SPEAK_UP)

    def value(self, choices: Places) -> float:
        """The paper's discounted reward over an endless row of visitors, for a policy that made these choices.

        Each action is scored by its expectation under the true table, which leaves less noise than its outcome.
        """
        steps, actions = endings(choices)
        giving = self._giving[np.arange(len(steps)), steps - 1]
        last = np.select([actions == GIVE, actions == TAKE], [giving, -giving], DISCOUNT * PRIZE - QUESTION_COST)
        rewards = DISCOUNT**steps * last - WATCH_COST * (1 - DISCOUNT**steps) / (1 - DISCOUNT)
        return float(rewards.mean() / (1 - (DISCOUNT ** (steps + 1 + (actions == ASK))).mean()))


def endings(choices: Places) -> tuple[Places, Places]:
    """For each episode, how often the robot watched, and what it then did. The last choice is never to watch."""
    last = (choices != WATCH).argmax(1)
    return last + 1, choices[np.arange(len(choices)), last]
