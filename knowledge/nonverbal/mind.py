"""What a site's people have been found to mean, the policy that follows, and belief shaping in their cues.

Every glance of an episode is counted under the state that the episode turned out to have. That is the exact update of
the paper's Dirichlet, which the paper's own method (`sampling`) only approaches.

In belief shaping the robot takes the observer's side, and asks what would convince it of its own true state.
"""

import math
from collections.abc import Collection, Iterable
from dataclasses import dataclass
from itertools import combinations_with_replacement, product

import numpy as np

from knowledge.nonverbal.offer import (
    DOES_NOT,
    GLANCES,
    HOLDS,
    WANTS,
    Glance,
    place_of,
    policies,
    sure_enough,
    without_context,
)
from perception.arrays import Floats
from perception.percepts.people import CUES, Cue

CUE_PRIOR = 1.0
"""Counts that every cue starts with, in each state."""
OWN_MEANING = 0.25
"""The prior chance that a pair means something other than what its two cues add up to."""
SPEAKS_UP = 0.7
"""The share of wrong actions that are assumed to be corrected."""
CURIOUS_UNTIL = 380
"""Until it has counted this many glances, a mind that began blank watches for as long as it may: they teach it."""
MOST_COUNTED = 2000.0
"""Past this, old counts fade, so that a site can change."""
PATIENCE = 8
"""Glances, after which the robot stops watching."""
_USUALLY_WANTING: tuple[Cue, ...] = ("smile", "nod", "lean in", "happy tone")
_USUAL_COUNTS = 7.0
MISSED = 0.2
"""The share of signals that an observer does not see."""
UNDERSTOOD = 0.95
LONGEST_RUN = 4
_CANDIDATES = 3
_LEAST_WEIGHT = 0.2
"""A cue that weighs less says nothing yet, either way."""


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
    """Each glance's log-likelihood ratio in favour of wanting."""
    take_below: float
    give_above: float
    sure_enough: float
    """When watching is over, a belief between this and its opposite is worth a question."""
    episodes: int = 0
    curious: bool = False

    def belief(self, glances: Iterable[Glance]) -> float:
        """That they want it, from even odds."""
        return 0.5 + math.tanh(sum(self.weights[place_of(glance)] for glance in glances) / 2) / 2

    def thresholds(self, glances: int, time_is_up: bool = False) -> tuple[float, float]:
        """Take at or below the first belief, and give at or above the second. Between them, watch or finally ask."""
        if time_is_up or glances >= PATIENCE:
            return round(1 - self.sure_enough, 4), self.sure_enough
        return (0.0, 1.0) if self.curious else (self.take_below, self.give_above)


def cue_counts(counts: Floats) -> Floats:
    """[state, cue]: the Dirichlet over cues, whatever stood beside them."""
    return np.asarray(counts @ HOLDS + CUE_PRIOR)


def table_of(counts: Floats) -> Floats:
    """[state, glance]: the posterior mean. A pair is read by its own record as far as that belies its two cues."""
    cues = cue_counts(counts)
    paired = (counts[:, len(CUES) :].sum() + 1) / (counts.sum() + 4)
    expected = without_context(cues / cues.sum(1, keepdims=True), paired) * (counts.sum(1, keepdims=True) + 1)
    by_cues, by_record = expected / expected.sum(0), (counts + 1) / (counts.sum(0) + 2)
    log_gamma = np.vectorize(math.lgamma)
    evidence = log_gamma(counts + 1).sum(0) - log_gamma(counts.sum(0) + 2) - (counts * np.log(by_cues)).sum(0)
    own = 0.5 + np.tanh((evidence + math.log(OWN_MEANING / (1 - OWN_MEANING))) / 2) / 2
    table = (own * by_record + (1 - own) * by_cues) * expected.sum(0)
    return np.asarray(table / table.sum(1, keepdims=True))


def mind_of(counts: Floats, episodes: int = 0, *, table: Floats | None = None, curious: bool = False) -> Mind:
    table = table_of(counts) if table is None else table
    solved = policies(table[None])
    (take_below, give_above), sure = solved.thresholds(0), sure_enough(solved.value[0])
    return Mind(
        tuple(map(tuple, counts.round(4).tolist())),
        tuple(np.log(table[WANTS] / table[DOES_NOT]).round(4).tolist()),
        round(min(take_below, 1 - sure), 4),
        round(max(give_above, sure), 4),
        round(float(sure), 4),
        episodes,
        curious,
    )


def blank_mind() -> Mind:
    """The uniform prior."""
    return mind_of(np.zeros((2, len(GLANCES))), curious=True)


def usual_mind() -> Mind:
    """What cues commonly mean, held loosely. Fidgeting can be eagerness or impatience, so it starts with no meaning."""
    counts = np.zeros((2, len(GLANCES)))
    for place, cue in enumerate(CUES):
        counts[WANTS if cue in _USUALLY_WANTING else DOES_NOT, place] = _USUAL_COUNTS
    counts[:, CUES.index("fidget")] = 0.0
    counts[WANTS] *= counts[DOES_NOT].sum() / counts[WANTS].sum()
    return mind_of(counts)


def uncorrected(belief: float, gave: bool) -> float:
    """The chance that they wanted it, given that they let the robot's action pass."""
    wants, does_not = belief * (1 if gave else 1 - SPEAKS_UP), (1 - belief) * (1 - SPEAKS_UP if gave else 1)
    return wants / (wants + does_not)


def learn(mind: Mind, episode: Episode) -> Mind:
    counts = np.array(mind.counts)
    for glance in episode.glances:
        counts[:, place_of(glance)] += episode.wanted, 1 - episode.wanted
    counts *= MOST_COUNTED / max(MOST_COUNTED, counts.sum())
    return mind_of(counts, mind.episodes + 1, curious=mind.curious and bool(counts.sum() < CURIOUS_UNTIL))


def signals(mind: Mind, wants: bool, repertoire: Collection[Cue], *, certain: bool = False) -> tuple[Cue, ...]:
    """The shortest run that is likely enough to take an observer past their threshold, or else the likeliest.

    It holds only signals that speak for the true state, and is empty if the robot has none. `certain` is the paper's
    observer, who sees every signal and holds exactly the robot's own model.
    """
    sign, threshold = (1, mind.give_above) if wants else (-1, 1 - mind.take_below)
    needed = math.log(threshold / (1 - threshold))
    # Their table and the robot's are two estimates of one truth, so they differ by twice the variance of either.
    variances = (2 / (cue_counts(np.array(mind.counts)) - 0.5)).sum(0)
    known = {
        cue: (sign * mind.weights[place], 1e-12 if certain else float(variances[place]))
        for place, cue in enumerate(CUES)
        if cue in repertoire and sign * mind.weights[place] >= _LEAST_WEIGHT
    }
    clearest = sorted(known, key=lambda cue: -known[cue][0] / math.sqrt(known[cue][1]))[:_CANDIDATES]
    best: tuple[float, tuple[Cue, ...]] = 0.0, ()
    for length in range(1, LONGEST_RUN + 1):
        for run in combinations_with_replacement(clearest, length):
            chance = _understood([(*known[cue], run.count(cue)) for cue in set(run)], needed, 0 if certain else MISSED)
            if (chance := round(chance, 6)) > best[0]:
                best = chance, run
        if best[0] >= UNDERSTOOD:
            break
    return best[1]


def _understood(run: list[tuple[float, float, int]], needed: float, missed: float) -> float:
    """Over every way of missing some. Each signal is its weight, the variance of that, and how often it is shown."""
    total = 0.0
    for seen in product(*(range(shown + 1) for _, _, shown in run)):
        chance, mean, variance = 1.0, 0.0, 0.0
        for (weight, spread, shown), times in zip(run, seen, strict=True):
            chance *= math.comb(shown, times) * (1 - missed) ** times * missed ** (shown - times)
            mean, variance = mean + times * weight, variance + times**2 * spread
        if variance:
            total += chance * math.erfc((needed - mean) / math.sqrt(2 * variance)) / 2
    return total
