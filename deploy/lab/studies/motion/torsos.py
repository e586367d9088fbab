"""The conversing pairs of Gaziv et al. 2017, cut into trials: a window of one person, and true and shifted partners."""

from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from pathlib import Path

import numpy as np
from numpy.typing import NDArray

from perception.arrays import Floats
from perception.errors import InputError

RATE_HZ = 15
FRAMES, HOP = 30 * RATE_HZ, 15 * RATE_HZ
SHIFTS = 4
"""False partners for each window: the same person in the same conversation, at least a window earlier or later."""


@dataclass(frozen=True, eq=False)
class Conversation:
    pair: int
    velocities: Floats
    """(2, frames, 3) of each torso: its perpendicular, parallel and tangential velocity."""
    unseen: NDArray[np.bool_]
    """Frames in which the camera lost both. A gap that they share would give the true partner away."""


@dataclass(frozen=True, eq=False)
class Trials:
    pairs: NDArray[np.int_]
    windows: Floats
    """(2, windows, FRAMES, 3)"""
    partners: NDArray[np.int_]
    """(1 + SHIFTS, windows): which window of the second person goes with each of the first. The true one leads."""

    def picked(self, scores: Floats) -> Floats:
        """For each pair, how often the true partner outscores a shifted one. A tie counts as half."""
        return self.by_pair(((1 + np.sign(scores[0] - scores[1:])) / 2).mean(0))

    def by_pair(self, values: Floats) -> Floats:
        return np.array([values[self.pairs == pair].mean() for pair in np.unique(self.pairs)])


def read(folder: Path) -> Iterator[Conversation]:
    for path in sorted(folder.rglob("dyad*_round*.csv")):
        try:
            table = np.loadtxt(path, delimiter=",", skiprows=1, usecols=range(1, 7), ndmin=2)
            lost, frames = ~np.isfinite(table), np.arange(len(table))
            filled = [np.interp(frames, frames[~gap], axis[~gap]) for axis, gap in zip(table.T, lost.T, strict=True)]
            pair = int(path.stem.split("_")[0].removeprefix("dyad"))
        except ValueError as error:
            raise InputError(f"{path}: not a time and six torso velocities in each row: {error}") from None
        velocities: Floats = np.array(filled, "float32").reshape(2, 3, -1).swapaxes(1, 2)
        yield Conversation(pair, velocities, lost.all(1))


def trials_of(conversations: Sequence[Conversation], rng: np.random.Generator) -> Trials:
    pairs: list[int] = []
    windows, partners = [], []
    for one in conversations:
        every = range(0, len(one.unseen) - FRAMES + 1, HOP)
        starts = np.array([start for start in every if not one.unseen[start : start + FRAMES].any()])
        apart = np.abs(starts[:, None] - starts) >= FRAMES
        if apart.any(1).all():
            partners += [len(pairs) + np.r_[n, rng.choice(np.flatnonzero(row), SHIFTS)] for n, row in enumerate(apart)]
            windows += [one.velocities[:, start : start + FRAMES] for start in starts]
            pairs += [one.pair] * len(starts)
    if not pairs:
        raise InputError("gaziv: give conversations of 75 s or more, of both odd-numbered and even-numbered pairs.")
    return Trials(np.array(pairs), np.stack(windows, 1), np.array(partners).T)
