"""Motion to learn from, and what may be said of each frame.

Nobody can say at which frame a gesture becomes recognisable. So a frame carries a set of acceptable answers, one bit
for each label: only the gesture once it is plain, either it or "none" around that, and only "none" elsewhere.
"""

from dataclasses import dataclass

import numpy as np
from numpy.typing import NDArray

from perception.gestures.network import LABELS
from perception.gestures.skeleton import Array

CLIP_HZ = 30
NONE, BOW, CLAP, HANDSHAKE, WAVE, PUNCH, SLAP, KICK = (1 << index for index in range(len(LABELS)))
ANYTHING = -1

Answers = NDArray[np.int32]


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
