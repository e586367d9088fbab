"""Belief shaping: the robot takes the observer's side, and asks what would convince it of its own true state."""

import math
from collections.abc import Collection
from itertools import combinations_with_replacement, product

import numpy as np

from knowledge.nonverbal.mind import Mind, cue_counts
from perception.percepts.cues import CUES, Cue

MISSED = 0.2
"""The share of signals that an observer does not see."""
UNDERSTOOD = 0.95
LONGEST_RUN = 4
_CANDIDATES = 3
_LEAST_WEIGHT = 0.2
"""A cue that weighs less says nothing yet, either way."""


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
