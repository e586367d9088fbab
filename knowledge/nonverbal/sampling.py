"""Lee and Breazeal's learner, after Atrash and Pineau: models sampled from a Dirichlet, and taught by corrections.

The paper proposes it and leaves the details open, so this is a reconstruction.
"""

from collections.abc import Collection, Iterable, Sequence
from dataclasses import dataclass
from functools import lru_cache
from typing import Literal

import numpy as np
from numpy.typing import NDArray

from knowledge.nonverbal.mind import PATIENCE, Episode, Prior
from knowledge.nonverbal.offer import (
    DOES_NOT,
    GIVE,
    GLANCES,
    GRID,
    HOLDS,
    PRIZE,
    TAKE,
    USUAL,
    WANTS,
    Glance,
    chance_of,
    place_of,
    policies,
    sure_enough,
    without_context,
)
from knowledge.nonverbal.shaping import shortest_run
from perception.arrays import Floats
from perception.percepts.people import CUES, Cue

Places = NDArray[np.intp]
Rows = tuple[tuple[float, ...], ...]
_PAIRED = 0.3


@dataclass(frozen=True)
class Sampling:
    """What the paper leaves open. The defaults did best on sites other than the study's."""

    models: int = 20
    replaced: int = 10
    """At each correction; those that agreed least go."""
    prior: float = 2.0
    usual: float = 4.0
    """What the usual prior adds to each cue, in the state that it usually speaks for."""
    rate: float = 6.0
    silence: float = 0.4
    """The weight of an action that was let pass, beside that of a correction."""
    update: Literal["tables", "beliefs"] = "beliefs"
    """What agreeing models add to the Dirichlet: their own tables, or what was seen, shared out by their beliefs."""


@dataclass(frozen=True)
class Ensemble:
    """It answers as a `Mind` does. Its Dirichlet is over single cues, since pairs would need many more corrections."""

    dirichlet: Rows
    """[state, cue]"""
    models: Rows
    """Each is its rates by state and cue, and then what watching is worth at each belief of `GRID`."""
    sure_enough: float
    episodes: int = 0
    sampling: Sampling = Sampling()

    @property
    def counts(self) -> Rows:
        return tuple(row + (0.0,) * (len(GLANCES) - len(CUES)) for row in self.dirichlet)

    @property
    def table(self) -> Floats:
        return without_context(np.array(self.dirichlet) / np.sum(self.dirichlet, axis=1, keepdims=True), _PAIRED)

    @property
    def weights(self) -> tuple[float, ...]:
        return tuple(_unpacked(self.models)[1].mean(0).tolist())

    def belief(self, glances: Iterable[Glance]) -> float:
        return float(self.judged(_places(glances))[0][0])

    def thresholds(self, glances: Sequence[Glance], time_is_up: bool = False) -> tuple[float, float]:
        over = time_is_up or len(glances) >= PATIENCE
        high = self.sure_enough if over else round(float(self.judged(_places(glances))[1][0]), 4)
        return round(1 - high, 4), high

    def judged(self, seen: Places) -> tuple[Floats, Floats]:
        """By episode: the models' mean belief, and that above which giving has a greater mean value than watching."""
        beliefs, watching = self._opinions(seen)
        return beliefs.mean(0), np.maximum(0.5 + watching.mean(0) / (2 * PRIZE), self.sure_enough)

    def after(self, episode: Episode) -> "Ensemble":
        weight = 1.0 if episode.wanted in (0, 1) else self.sampling.silence
        return self.corrected(_places(episode.glances)[0], GIVE if episode.wanted > 0.5 else TAKE, weight)

    def corrected(self, seen: Places, action: int, weight: float = 1.0) -> "Ensemble":
        """After these glances, that was the action to take."""
        sampling, (beliefs, watching) = self.sampling, self._opinions(seen[None])
        values = np.stack([watching, PRIZE * (2 * beliefs - 1), PRIZE * (1 - 2 * beliefs)])[..., 0]
        regret = values.max(0) - values[action]
        # Where no policy agrees, the nearest stands in, or a settled mistake could never be mended.
        agree = regret <= regret.min()
        if sampling.update == "tables":
            seen_as = _unpacked(self.models)[0][agree].mean(0)
        else:
            seen_as = np.outer([beliefs[agree].mean(), 1 - beliefs[agree].mean()], HOLDS[seen].sum(0))
        kept = np.argsort(-regret, kind="stable")[sampling.replaced :]
        dirichlet = self.dirichlet + weight * sampling.rate * seen_as
        return _resampled(dirichlet, tuple(self.models[n] for n in sorted(kept)), self.episodes + 1, sampling)

    def signals(self, wants: bool, repertoire: Collection[Cue]) -> tuple[Cue, ...]:
        low, high = policies(self.table[None]).thresholds(0)
        return shortest_path(self.weights, max(high if wants else 1 - low, self.sure_enough), wants, repertoire)

    def _opinions(self, seen: Places) -> tuple[Floats, Floats]:
        """[model, episode]: the belief, and what watching is worth."""
        _, weights, watching = _unpacked(self.models)
        beliefs = chance_of(weights[:, seen].sum(2))
        # Each model's curve is laid after the last one's, so that one call reads them all.
        shifts = 2.0 * np.arange(len(beliefs))[:, None]
        return beliefs, np.asarray(np.interp(beliefs + shifts, (GRID + shifts).ravel(), watching.ravel()))


def new_ensemble(prior: Prior = "usual", sampling: Sampling = Sampling()) -> Ensemble:
    usual = np.array([USUAL > 0, USUAL < 0], float)
    usual *= (prior == "usual") * sampling.usual * usual.sum(1).mean() / usual.sum(1, keepdims=True)
    return _resampled(sampling.prior + usual, (), 0, sampling)


def shortest_path(weights: Sequence[float], needed: float, wants: bool, repertoire: Collection[Cue]) -> tuple[Cue, ...]:
    """The paper's signals, for an observer who sees every one and holds exactly the robot's own model."""
    known = {cue: (weights[n] if wants else -weights[n], 0.0) for n, cue in enumerate(CUES) if cue in repertoire}
    return shortest_run(known, needed, missed=0.0)


def _resampled(dirichlet: Floats, kept: Rows, episodes: int, sampling: Sampling) -> Ensemble:
    """The draws follow from the state alone, so that a replay agrees."""
    count, rng = sampling.models - len(kept), np.random.default_rng([episodes, round(1e3 * dirichlet[WANTS].sum())])
    rates = rng.gamma(dirichlet, size=(count, *dirichlet.shape)) + 1e-9
    rates = np.maximum(rates / rates.sum(2, keepdims=True), 1e-4)
    solved = policies(without_context(rates, _PAIRED))
    drawn = np.hstack([rates.reshape(count, -1).round(4), solved.watching.round(1)])
    sure = round(float(sure_enough(solved.value.mean())), 4)
    return Ensemble(_rows(dirichlet.round(4)), kept + _rows(drawn), sure, episodes, sampling)


@lru_cache(maxsize=4)
def _unpacked(models: Rows) -> tuple[Floats, Floats, Floats]:
    """Each by model: the rates, each glance's log-likelihood ratio, and the worth of watching."""
    rates, watching = np.hsplit(np.array(models), [2 * len(CUES)])
    rates = rates.reshape(len(models), 2, -1)
    tables = without_context(rates, _PAIRED)
    return rates, np.log(tables[:, WANTS] / tables[:, DOES_NOT]), watching


def _rows(values: Floats) -> Rows:
    return tuple(map(tuple, values.tolist()))


def _places(glances: Iterable[Glance]) -> Places:
    return np.array([[place_of(glance) for glance in glances]], np.intp)
