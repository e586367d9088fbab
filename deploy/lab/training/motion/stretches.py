"""Whole stretches of time, which are what is kept out of training and what is resampled."""

from collections.abc import Iterator, Sequence
from dataclasses import dataclass

import numpy as np

from knowledge.motion.angles import RATE_HZ
from perception.arrays import Floats
from perception.errors import InputError

SHORTEST_S, LONGEST_S, FEWEST = 6, 30, 4


@dataclass(frozen=True, eq=False)
class Pair:
    """Two people over the same frames."""

    name: str
    angles: Floats
    """(2, frames, 12) departures from each one's resting posture."""

    @property
    def frames(self) -> int:
        return int(self.angles.shape[1])


def cut(pairs: Sequence[Pair]) -> list[Pair]:
    longest = int(np.clip(minutes(pairs) * 60 / (2 * FEWEST), 2 * SHORTEST_S, LONGEST_S)) * RATE_HZ
    stretches = [
        Pair(pair.name, angles)
        for pair in pairs
        for angles in np.array_split(pair.angles, -(-pair.frames // longest), axis=1)
    ]
    if len(stretches) < FEWEST:
        raise InputError(
            f"these recordings show two people together for {minutes(pairs) * 60:.0f} s; "
            f"give at least {2 * FEWEST * SHORTEST_S} s, in runs of {SHORTEST_S} s or more with all shoulders in view."
        )
    return stretches


def minutes(pairs: Sequence[Pair]) -> float:
    return sum(pair.frames for pair in pairs) / RATE_HZ / 60


def folds(scored: Sequence[Pair], count: int) -> Iterator[tuple[list[Pair], list[Pair]]]:
    """The stretches to train on, and those kept out."""
    for fold in range(min(count, len(scored))):
        yield [pair for n, pair in enumerate(scored) if n % count != fold], list(scored[fold::count])


@dataclass(frozen=True)
class Estimate:
    """With its 95% interval."""

    value: float
    low: float
    high: float

    @classmethod
    def of(cls, values: Floats) -> "Estimate":
        """From a figure worked out with each row of `resampled`."""
        low, high = np.percentile(values[1:], [2.5, 97.5]).tolist()
        return cls(float(values[0]), low, high)


def resampled(stretches: Sequence[Pair]) -> Floats:
    """Weights for a mean over stretches, by length: as they are in the first row, then 2,000 block bootstraps."""
    count = len(stretches)
    draws = np.vstack([np.ones(count), np.random.default_rng(0).multinomial(count, np.ones(count) / count, 2000)])
    weights = draws * [pair.frames for pair in stretches]
    return np.asarray(weights / weights.sum(1, keepdims=True))
