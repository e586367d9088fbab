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
from perception.gestures.skeleton import RATE_HZ, Array

CLIP_HZ = 30
NONE, BOW, CLAP, HANDSHAKE, WAVE, PUNCH, SLAP, KICK = (1 << index for index in range(len(LABELS)))
ANYTHING = -1

Answers = NDArray[np.int32]
STEPS = 48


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
    require(answers, label, lands_s + 0.12, lands_s + 0.5)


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


class Pool:
    def __init__(self, clips: Sequence[Clip], shares: Mapping[str, float]) -> None:
        """`shares` gives each group's part of a batch; within a group, longer clips are drawn more often."""
        self._joints = np.concatenate([clip.joints.transpose(0, 2, 1) for clip in clips], dtype=np.float32)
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
        pace = np.exp(random.uniform(-0.2, 0.2, tracks)) * CLIP_HZ / RATE_HZ
        start = random.random(tracks) * np.maximum(last - 0.85 * steps * pace, 0.2 * last)
        wanted = start + np.arange(steps)[:, None] * pace
        position = np.minimum(wanted, last)
        before = position.astype(int)
        share = (position - before).astype(np.float32)[..., None, None]
        joints = self._joints[self._firsts[chosen] + before]
        joints += share * (self._joints[self._firsts[chosen] + np.minimum(before + 1, last)] - joints)
        answers = np.where(wanted > last, ANYTHING, self._answers[self._firsts[chosen] + before]).astype(np.int32)
        # A window may open in the middle of a gesture, too late to tell what it is.
        answers[:2] = ANYTHING
        answers[:7] |= NONE
        joints, unseen = np.ascontiguousarray(joints.transpose(2, 3, 0, 1)), np.full((2, steps, tracks), np.nan)
        return Batch(joints, answers, self._flat[chosen], self._filmed[chosen], unseen)
