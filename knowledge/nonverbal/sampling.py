"""The paper's learner, after Atrash and Pineau: models sampled from a Dirichlet, and taught by corrections."""

from dataclasses import dataclass
from typing import Literal

import numpy as np
from numpy.typing import NDArray

from knowledge.nonverbal.offer import DOES_NOT, GIVE, GRID, HOLDS, PRIZE, TAKE, WANTS, WATCH, policies, without_context
from perception.arrays import Floats
from perception.percepts.people import CUES

Places = NDArray[np.intp]
_PAIRED = 0.3


@dataclass(frozen=True)
class Sampling:
    """What the paper leaves open. The defaults did best on sites other than the study's."""

    models: int = 50
    replaced: int = 10
    """At each correction; those that agreed least go."""
    prior: float = 1.0
    rate: float = 10.0
    update: Literal["tables", "beliefs"] = "beliefs"
    """What agreeing models add to the Dirichlet: their own tables, or what was seen, shared out by their beliefs."""


class Ensemble:
    """Its Dirichlet is over single cues: one over every pair as well would need far more corrections."""

    def __init__(self, settings: Sampling, rng: np.random.Generator) -> None:
        self._settings, self._rng = settings, rng
        self.dirichlet = np.full((2, len(CUES)), settings.prior, float)
        self._rates, self._weights, self._watching = self._sampled(settings.models)

    def choices(self, seen: Places) -> Places:
        """[episode, step]: the action of greatest mean value over the models, after each glance of `seen`.

        An episode ends at its first choice other than watching, and at the last glance it has to.
        """
        choices, going = np.full(seen.shape, WATCH), np.arange(len(seen))
        for step in range(seen.shape[1]):
            values = self._values(self._beliefs(seen[going, : step + 1])).mean(1)
            values[WATCH] -= np.inf if step + 1 == seen.shape[1] else 0
            choices[going, step] = values.argmax(0)
            if not len(going := going[choices[going, step] == WATCH]):
                break
        return choices

    def correct(self, seen: Places, action: int) -> None:
        """After these glances, that was the action to take."""
        settings, beliefs = self._settings, self._beliefs(seen[None])
        values = self._values(beliefs)[..., 0]
        regret = values.max(0) - values[action]
        # Where no policy agrees, the nearest stands in, or a settled mistake could never be mended.
        agree = regret <= regret.min()
        if settings.update == "tables":
            self.dirichlet += settings.rate * self._rates[agree].mean(0)
        else:
            wants = beliefs[agree].mean()
            self.dirichlet += settings.rate * np.outer([wants, 1 - wants], HOLDS[seen].sum(0))
        worst = np.argsort(-regret - 1e-6 * self._rng.random(len(regret)))[: settings.replaced]
        self._rates[worst], self._weights[worst], self._watching[worst] = self._sampled(settings.replaced)

    def _sampled(self, count: int) -> tuple[Floats, Floats, Floats]:
        rates = self._rng.gamma(self.dirichlet, size=(count, *self.dirichlet.shape)) + 1e-9
        rates /= rates.sum(2, keepdims=True)
        tables = without_context(rates, _PAIRED)
        return rates, np.log(tables[:, WANTS] / tables[:, DOES_NOT]), policies(tables).watching

    def _beliefs(self, seen: Places) -> Floats:
        """[model, episode]"""
        return np.asarray(0.5 + np.tanh(self._weights[:, seen].sum(2) / 2) / 2)

    def _values(self, beliefs: Floats) -> Floats:
        """[action, model, episode]"""
        values = np.empty((3, *beliefs.shape))
        # Each model's curve is laid after the last one's, so that one call reads them all.
        shifts = 2.0 * np.arange(len(beliefs))[:, None]
        values[WATCH] = np.interp(beliefs + shifts, (GRID + shifts).ravel(), self._watching.ravel())
        values[GIVE] = PRIZE * (2 * beliefs - 1)
        values[TAKE] = -values[GIVE]
        return values
