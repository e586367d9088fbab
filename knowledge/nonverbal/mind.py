"""What a site's people have been found to mean, and the policy that follows from it.

Every glance of an episode is counted under the state that the episode turned out to have. That is the exact update
of the paper's Dirichlet, which the paper's own method (`sampling`) only approaches.
"""

import math
from collections.abc import Iterable
from dataclasses import dataclass

import numpy as np

from knowledge.nonverbal.glances import GLANCES, HOLDS, Glance, place_of, without_context
from knowledge.nonverbal.offer import DOES_NOT, WANTS, policies, sure_enough
from perception.arrays import Floats
from perception.percepts.cues import CUES, Cue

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
