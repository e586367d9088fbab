"""How much someone is moving, which is all that is compared between two people."""

import numpy as np

from knowledge.motion.cleaning import RATE_HZ
from perception.arrays import Floats

SPAN = 2
"""Speed is taken across this many frames, which leaves out most of a tracker's jitter."""
RECENT, STALE = 3, 3
"""A partner's last few frames stand for their present, and are on average this many frames old when acted on."""
_PARTS = np.array([[9, 9, 1, 1, *[0] * 8], [0, 0, 0, 0, *[1] * 8]], np.float32).T
_STILL = np.array([0.15, 0.3], np.float32)
"""Radians a second below which differences of speed do not count."""


def activity(angles: Floats) -> Floats:
    """The log of the speed of trunk and head, and of the arms: (frames - SPAN, ..., 2) from (frames, ..., 12)."""
    moved = angles[SPAN:] - angles[:-SPAN]
    return np.asarray(np.log1p(np.sqrt((moved * moved) @ _PARTS) * (RATE_HZ / SPAN / _STILL)))


def relative(angles: Floats) -> Floats:
    """Activity in each frame above this person's own mean, so that a noisy camera does not pass for liveliness."""
    levels = activity(angles)
    return np.pad(levels - levels.mean(0), ((SPAN, 0), (0, 0)))


def lately(levels: Floats) -> Floats:
    """For each frame, what was known of a partner's activity when that frame was chosen."""
    frames = np.arange(len(levels))[:, None] - STALE - np.arange(RECENT)
    return np.asarray(levels[frames.clip(0)].mean(1))


def actions(own: Floats, other: Floats) -> Floats:
    """The IO-HMM's (n, 9) inputs: 1, one's own activity, the partner's, and their products."""
    own, other = own.T, np.broadcast_to(other, own.shape).T.astype(own.dtype)
    return np.vstack([np.ones_like(own[:1]), own, other, own * other, own * other[::-1]]).T
