"""Belief shaping: the robot takes the observer's side, and asks what would convince it of its own true state."""

import math
from collections.abc import Mapping
from itertools import combinations_with_replacement, product

from perception.percepts.people import Cue

MISSED = 0.2
"""The share of signals that an observer does not see."""
UNDERSTOOD = 0.95
LONGEST_RUN = 4
_CANDIDATES = 3
_LEAST_WEIGHT = 0.2
"""A cue that weighs less says nothing yet, either way."""


def shortest_run(signals: Mapping[Cue, tuple[float, float]], threshold: float, missed: float) -> tuple[Cue, ...]:
    """The shortest that is likely enough to take an observer's belief past the threshold, or else the likeliest.

    Each signal has its weight in favour of the robot's state, and the variance of the observer's weight about that. The
    run holds only signals that speak for the state, and is empty if there are none.
    """
    known = {cue: (weight, spread + 1e-12) for cue, (weight, spread) in signals.items() if weight >= _LEAST_WEIGHT}
    needed = math.log(threshold / (1 - threshold))
    clearest = sorted(known, key=lambda cue: -known[cue][0] / math.sqrt(known[cue][1]))[:_CANDIDATES]
    best: tuple[float, tuple[Cue, ...]] = 0.0, ()
    for length in range(1, LONGEST_RUN + 1):
        for run in combinations_with_replacement(clearest, length):
            chance = _understood([(*known[cue], run.count(cue)) for cue in set(run)], needed, missed)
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
