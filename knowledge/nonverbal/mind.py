"""What a site's people have been found to mean, and the policy that follows.

Every glance of an episode is counted under the state that the episode turned out to have. A cue's meaning is its
log-likelihood ratio. The usual prior expects a cue to speak clearly, and most likely the usual way round, so a few
counter-examples turn one over where a Dirichlet would have to be worn down.
"""

import math
from collections.abc import Collection, Iterable, Sequence
from dataclasses import dataclass
from functools import cache
from typing import Literal

import numpy as np

from knowledge.nonverbal.offer import (
    DOES_NOT,
    GLANCES,
    HOLDS,
    PAIRS,
    USUAL,
    WANTS,
    Glance,
    chance_of,
    place_of,
    policies,
    sure_enough,
    without_context,
)
from knowledge.nonverbal.shaping import MISSED, shortest_run
from perception.arrays import Floats
from perception.percepts.people import CUES, Cue

Prior = Literal["usual", "uniform"]
MEANINGS = np.linspace(-4, 4, 41)
"""The log-likelihood ratios that a cue can have."""
AGREEMENT = {0.9: 0.75, 0.7: 0.23, 0.1: 0.02}
"""The share of a site's cues that go the usual way round, and the prior chance of such a site."""
CLARITY = (1.0, 1.5, 2.0)
"""How much a site's cues typically weigh."""
SPREAD = 0.45
"""Of one cue's weight about that, as a share of it."""
OWN_MEANING = 0.05
"""The prior chance that a pair means something other than what its two cues add up to."""
SPEAKS_UP = 0.7
"""The share of wrong actions that are assumed to be corrected."""
CURIOSITY, CURIOUS_FOR = 0.15, 300.0
"""A new mind wants this much more in log-odds before it acts, since glances teach it. It fades over so many of them."""
MOST_COUNTED = 2000.0
"""Past this, old counts fade, so that a site can change."""
PATIENCE = 8
"""Glances, after which the robot stops watching."""
_EVEN_GLANCES = 3.0
"""Each state is taken to have had this many glances already."""


@dataclass(frozen=True)
class Episode:
    glances: tuple[Glance, ...]
    wanted: float
    """The chance that they did: 1 or 0 if anyone said so."""


@dataclass(frozen=True)
class Mind:
    counts: tuple[tuple[float, ...], ...]
    """[state, glance]"""
    weights: tuple[float, ...]
    """Each glance's log-likelihood ratio in favour of wanting. Whatever is given, they are kept `monotonic`."""
    take_below: float
    give_above: float
    sure_enough: float
    """When watching is over, a belief between this and its opposite is worth a question."""
    episodes: int = 0
    prior: Prior = "uniform"

    def __post_init__(self) -> None:
        object.__setattr__(self, "weights", tuple(monotonic(np.array(self.weights)).tolist()))

    @property
    def table(self) -> Floats:
        return table_of(np.array(self.counts), np.array(self.weights))

    def belief(self, glances: Iterable[Glance]) -> float:
        """That they want it, from even odds."""
        return 0.5 + math.tanh(sum(self.weights[place_of(glance)] for glance in glances) / 2) / 2

    def thresholds(self, glances: Sequence[Glance], time_is_up: bool = False) -> tuple[float, float]:
        """Take at or below the first belief, and give at or above the second. Between them, watch or finally ask."""
        if time_is_up or len(glances) >= PATIENCE:
            return round(1 - self.sure_enough, 4), self.sure_enough
        return self.take_below, self.give_above

    def after(self, episode: Episode) -> "Mind":
        counts = np.array(self.counts)
        for glance in episode.glances:
            counts[:, place_of(glance)] += episode.wanted, 1 - episode.wanted
        return mind_of(counts * MOST_COUNTED / max(MOST_COUNTED, counts.sum()), self.prior, self.episodes + 1)

    def signals(self, wants: bool, repertoire: Collection[Cue]) -> tuple[Cue, ...]:
        """For an observer who misses some, and whose table is another estimate of the same truth as the robot's."""
        sign, threshold = (1, self.give_above) if wants else (-1, 1 - self.take_below)
        beliefs = _meanings(np.array(self.counts), self.prior)
        variances = 2 * (beliefs @ MEANINGS**2 - (beliefs @ MEANINGS) ** 2)
        known = {cue: (sign * self.weights[n], float(variances[n])) for n, cue in enumerate(CUES) if cue in repertoire}
        return shortest_run(known, threshold, MISSED)


def monotonic(weights: Floats) -> Floats:
    """A cue that speaks one way can be muted by the cue beside it, but never moves the belief the other way."""
    cues, pairs = weights[: len(CUES)], weights[len(CUES) :]
    low, high = np.sort(cues[PAIRS], axis=0)
    least = np.where(low >= 0, high, np.where(high >= 0, low, -np.inf))
    most = np.where(high <= 0, low, np.where(low <= 0, high, np.inf))
    return np.concatenate([cues, pairs.clip(least, most)])


def weights_of(counts: Floats, prior: Prior) -> Floats:
    """A pair is read by its own record as far as that belies its two cues."""
    wanting = _meanings(counts, prior) @ chance_of(MEANINGS)
    cues = np.log(wanting / (1 - wanting))
    summed, records = cues[PAIRS].sum(0), counts[:, len(CUES) :]
    alone = np.exp(
        _log_likelihood(records[..., None], MEANINGS + _bias(counts))
        - _log_likelihood(records, summed + _bias(counts))[:, None].clip(-600)
    )
    own = OWN_MEANING * alone / len(MEANINGS)
    wants, does_not = (
        (1 - OWN_MEANING) * chance_of(sign * summed) + own @ chance_of(sign * MEANINGS) for sign in (1, -1)
    )
    return monotonic(np.concatenate([cues, np.log(wants / does_not)]))


def _meanings(counts: Floats, prior: Prior) -> Floats:
    """[cue, meaning]: the posterior, in which the cues share what they say of the kind of site."""
    chances, sites = _priors(prior)
    logs = _log_likelihood((counts @ HOLDS)[..., None], MEANINGS + _bias(counts))
    joint = chances * np.exp(logs - logs.max(1, keepdims=True))
    evidence = joint.sum(2)
    logs = np.log(sites) + np.log(evidence).sum(1)
    sites = np.exp(logs - logs.max())
    return np.asarray(np.einsum("s,scm->cm", sites / sites.sum(), joint / evidence[..., None]))


@cache
def _priors(prior: Prior) -> tuple[Floats, Floats]:
    """[kind of site, cue, meaning], and the chance of each kind."""
    agreements = AGREEMENT if prior == "usual" else {0.5: 1.0}
    chances, sites = [], []
    for agreement, chance in agreements.items():
        for clarity in CLARITY:
            sizes = np.exp(-0.5 * ((np.abs(MEANINGS) - clarity) / (SPREAD * clarity)) ** 2) + 0.01
            row = sizes * (1 + (2 * agreement - 1) * np.outer(USUAL, np.sign(MEANINGS)))
            chances.append(row / row.sum(1, keepdims=True))
            sites.append(chance)
    return np.array(chances), np.array(sites)


def _bias(counts: Floats) -> float:
    """Where most people want the thing, even a cue that means nothing is mostly seen in those who do."""
    totals = counts.sum(1) + _EVEN_GLANCES
    return math.log(totals[WANTS] / totals[DOES_NOT])


def _log_likelihood(counts: Floats, log_odds: Floats) -> Floats:
    return np.asarray(-counts[WANTS] * np.logaddexp(0, -log_odds) - counts[DOES_NOT] * np.logaddexp(0, log_odds))


def table_of(counts: Floats, weights: Floats) -> Floats:
    """[state, glance]: with these likelihood ratios, and each glance about as common as it has been."""
    cues, paired = counts.sum(0) @ HOLDS + 4, (counts[:, len(CUES) :].sum() + 1) / (counts.sum() + 4)
    table = without_context(cues / cues.sum(), paired) * chance_of(np.stack([weights, -weights]))
    # The rows sum alike, and so keep their ratios, once the glances for and against are in balance.
    lead = table[WANTS] - table[DOES_NOT]
    if lead.max() > 0 > lead.min():
        table[:, lead > 0] *= -lead[lead < 0].sum() / lead[lead > 0].sum()
    return np.asarray(table / table.sum(1, keepdims=True))


def mind_of(counts: Floats, prior: Prior, episodes: int = 0) -> Mind:
    weights = weights_of(counts, prior).round(4) + 0.0
    solved = policies(table_of(counts, weights)[None])
    (take_below, give_above), sure = solved.thresholds(0), float(sure_enough(solved.value[0]))
    odds = math.exp(CURIOSITY * math.exp(-counts.sum() / CURIOUS_FOR))
    low, high = min(take_below, 1 - sure), max(give_above, sure)
    low, high = low / (low + odds * (1 - low)), odds * high / (odds * high + 1 - high)
    kept = tuple(map(tuple, counts.round(4).tolist()))
    return Mind(kept, tuple(weights.tolist()), round(low, 4), round(high, 4), round(sure, 4), episodes, prior)


def new_mind(prior: Prior = "usual") -> Mind:
    return mind_of(np.zeros((2, len(GLANCES))), prior)


def uncorrected(belief: float, gave: bool) -> float:
    """The chance that they wanted it, given that they let the robot's action pass."""
    wants, does_not = belief * (1 if gave else 1 - SPEAKS_UP), (1 - belief) * (1 - SPEAKS_UP if gave else 1)
    return wants / (wants + does_not)
