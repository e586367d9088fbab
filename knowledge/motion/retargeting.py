"""From a person's departures from rest to a robot's joints."""

import numpy as np

from knowledge.bodies.kinematics import Body
from knowledge.motion.angles import NAMES
from perception.arrays import Floats

Room = tuple[str, str, int, float, float]
"""A joint, the angle that drives it, its sign, and how far that angle may go below rest and above it."""
HEAD_SHARE = 0.2
"""The head is the gaze's, so this much of a nod or a cock of the head is made from the hips."""
GAIN = 1.5
"""A robot's arms are short, and at a person's angles its motion is hard to see."""


def _pepper(s: str, side: str, sign: int) -> list[Room]:
    return [
        (f"{s}ShoulderPitch", f"{side} raise", -1, 0.08, 0.5),
        (f"{s}ShoulderRoll", f"{side} spread", sign, 0.02, 0.3),
        (f"{s}ElbowYaw", f"{side} turn", sign, 0.45, 0.15),
        (f"{s}ElbowRoll", f"{side} bend", -sign, 0.25, 0.83),
    ]


def _icub(s: str, side: str) -> list[Room]:
    # Its hands rest just over the desk, and just under the camera's view.
    return [
        (f"{s}_shoulder_pitch", f"{side} raise", -1, 0.03, 0.06),
        (f"{s}_shoulder_roll", f"{side} spread", 1, 0.04, 0.15),
        (f"{s}_shoulder_yaw", f"{side} turn", 1, 0.2, 0.15),
        (f"{s}_elbow", f"{side} bend", 1, 0.05, 0.22),
    ]


ROOM: dict[str, list[Room]] = {
    "pepper": [
        ("HipPitch", "lean", -1, 0.03, 0.04),
        ("HipRoll", "tilt", 1, 0.03, 0.03),
        *_pepper("L", "left", 1),
        *_pepper("R", "right", -1),
    ],
    "icub": [
        ("torso_pitch", "lean", 1, 0.03, 0.03),
        ("torso_roll", "tilt", 1, 0.03, 0.03),
        *_icub("l", "left"),
        *_icub("r", "right"),
    ],
}
"""Within it no arm meets the body, the other arm or the desk, or rises in front of a visitor's face."""


class Retargeter:
    def __init__(self, body: Body) -> None:
        self.joints, angles, signs, below, above = zip(*ROOM[body.name], strict=True)
        self._drive = np.eye(len(NAMES))[:, [NAMES.index(angle) for angle in angles]]
        self._drive[2:4] = HEAD_SHARE * self._drive[:2]
        self._signs, self._below, self._above = np.array([signs, below, above])
        self._neutral = np.array([body.neutral[joint] for joint in self.joints])

    def postures(self, departures: Floats, size: float) -> Floats:
        """Angles of `joints`, which ease towards the edge of their room. `size`, from 0 to 1, shrinks it all."""
        wanted = GAIN * departures @ self._drive
        room = np.where(wanted < 0, self._below, self._above)
        return np.asarray(self._neutral + size * self._signs * room * np.tanh(wanted / room))
