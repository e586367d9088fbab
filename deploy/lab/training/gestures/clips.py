"""Motion to learn from, what may be said of each frame, and windows cut from it at random.

Nobody can say at which frame a gesture becomes recognisable. So a frame carries a set of acceptable answers, one bit
for each label: only the gesture once it is plain, either it or "none" around that, and only "none" elsewhere.
"""

from collections import Counter
from collections.abc import Mapping, Sequence
from dataclasses import dataclass

import numpy as np
from numpy.typing import NDArray

from perception.gestures.network import LABELS
from perception.gestures.skeleton import BODY, HANDS, NEIGHBOUR, RATE_HZ, Array

CLIP_HZ = 30
NONE, BOW, CLAP, HANDSHAKE, WAVE, PUNCH, SLAP, KICK = (1 << index for index in range(len(LABELS)))
BLOWS, ANYTHING = PUNCH | SLAP | KICK, -1
IN_THE_HAND = 1 << 30
"""Marks frames whose gesture shows only in the hand, until augmentation has decided whether the hand is seen."""

Answers = NDArray[np.int32]
STEPS = 56


@dataclass(frozen=True, eq=False)
class Clip:
    joints: Array
    """(frames, 13, 3) at `CLIP_HZ`, in metres with z up."""
    answers: Answers
    group: str
    """Clips of one group share that group's part of each batch."""
    flat: bool = False
    filmed: bool = False
    """Already seen through a camera that looks along x, with its faults."""
    hands: Array | None = None
    """(frames, 4, 3), as in `skeleton.HANDS`. A pool needs them, and NaN is a hand that was not read."""
    openness: Array | None = None
    """(frames, 2)."""
    neighbour: Array | None = None
    """(frames, 4, 3), as in `skeleton.NEIGHBOUR`."""
    person: int = 0
    """Their number in the data set, where it gives one."""


@dataclass(frozen=True, eq=False)
class FilmedClip:
    clip: Clip
    """What vision made of it."""
    truth: Array
    """The mannequin's joints at the same instants, in the camera's axes."""


def harmless(frames: int) -> Answers:
    return np.full(frames, NONE, np.int32)


def _frames(start_s: float, end_s: float) -> slice:
    return slice(max(0, round(start_s * CLIP_HZ)), max(0, round(end_s * CLIP_HZ)))


def allow(answers: Answers, label: int, start_s: float, end_s: float) -> None:
    """Accept the label too, wherever no other is required."""
    span = answers[_frames(start_s, end_s)]
    span[span & NONE > 0] |= label


def require(answers: Answers, label: int, start_s: float, end_s: float) -> None:
    answers[_frames(start_s, end_s)] = label


def mark_blow(answers: Answers, label: int, lands_s: float) -> None:
    """A blow must be known shortly after it lands, by when its recoil tells it from pointing or reaching."""
    allow(answers, label, lands_s - 0.3, lands_s + 1.0)
    require(answers, label, lands_s + 0.16, lands_s + 0.55)


@dataclass(eq=False)
class Batch:
    joints: Array
    """(axis, joint, step, track)."""
    answers: Answers
    """(step, track)."""
    flat: NDArray[np.bool_]
    filmed: NDArray[np.bool_]
    openness: Array
    """(hand, step, track); NaN where unseen."""
    hands: Array
    neighbour: Array

    @property
    def rows(self) -> Array:
        return np.concatenate([self.joints, self.hands, self.neighbour], axis=1)


def _table(clip: Clip) -> Array:
    """Each frame's 21 rows, flattened with their axis first, and then the openness of both hands."""
    unseen = np.full((len(clip.joints), 4, 3), np.nan, np.float32)
    rows = np.hstack([clip.joints, *(unseen if part is None else part for part in (clip.hands, clip.neighbour))])
    openness = unseen[:, :2, 0] if clip.openness is None else clip.openness
    return np.hstack([rows.transpose(0, 2, 1).reshape(len(rows), -1), openness], dtype=np.float32)


class Pool:
    def __init__(self, clips: Sequence[Clip], shares: Mapping[str, float]) -> None:
        """`shares` gives each group's part of a batch; within a group, longer clips are drawn more often."""
        self._table = np.concatenate([_table(clip) for clip in clips])
        self._answers = np.concatenate([clip.answers for clip in clips])
        self._flat = np.array([clip.flat for clip in clips])
        self._filmed = np.array([clip.filmed for clip in clips])
        self._frames = np.array([len(clip.joints) for clip in clips])
        self._firsts = np.cumsum(self._frames) - self._frames
        totals: Counter[str] = Counter()
        for clip in clips:
            totals[clip.group] += len(clip.joints)
        self._odds = np.cumsum([shares[clip.group] * len(clip.joints) / totals[clip.group] for clip in clips])

    def draw(self, tracks: int, random: np.random.Generator, steps: int = STEPS) -> Batch:
        chosen = np.searchsorted(self._odds, random.random(tracks) * self._odds[-1])
        last = self._frames[chosen] - 1
        pace = np.exp(random.uniform(-0.25, 0.25, tracks)) * CLIP_HZ / RATE_HZ
        start = random.random(tracks) * np.maximum(last - 0.8 * steps * pace, 0.25 * last)
        wanted = start + np.arange(steps)[:, None] * pace
        position = np.minimum(wanted, last)
        before = position.astype(int)
        table = self._table[self._firsts[chosen] + before]
        after = self._table[self._firsts[chosen] + np.minimum(before + 1, last)]
        table += (position - before).astype(np.float32)[..., None] * (after - table)
        answers = np.where(wanted > last, ANYTHING, self._answers[self._firsts[chosen] + before]).astype(np.int32)
        # A window may open in the middle of a gesture, too late to tell what it is.
        answers[:2] = ANYTHING
        answers[:6] |= NONE
        answers[:9] |= NONE * (answers[:9] & (CLAP | WAVE) > 0)
        table = np.ascontiguousarray(table.transpose(2, 0, 1))
        rows = table[:-2].reshape(3, -1, steps, tracks)
        flat, filmed = self._flat[chosen], self._filmed[chosen]
        return Batch(rows[:, BODY], answers, flat, filmed, table[-2:], rows[:, HANDS], rows[:, NEIGHBOUR])
