"""Windows cut at random from clips."""

from collections import Counter
from collections.abc import Mapping, Sequence
from dataclasses import dataclass

import numpy as np
from numpy.typing import NDArray

from deploy.lab.training.gestures.clips import ANYTHING, CLIP_HZ, NONE, Answers, Clip
from perception.gestures.skeleton import RATE_HZ, Array

STEPS = 48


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
