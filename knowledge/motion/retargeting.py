"""From a person's departures from rest to a robot's joints."""

import numpy as np

from knowledge.bodies.kinematics import Body
from knowledge.motion.angles import NAMES
from perception.arrays import Floats

HEAD_SHARE = 0.2
"""The head is the gaze's, so this much of a nod or a cock of the head is made from the hips."""
GAIN = 1.5
"""A robot's arms are short, and at a person's angles its motion is hard to see."""


class Retargeter:
    def __init__(self, body: Body) -> None:
        self.joints, angles, signs, below, above = zip(*body.room, strict=True)
        self._drive = np.eye(len(NAMES))[:, [NAMES.index(angle) for angle in angles]]
        self._drive[2:4] = HEAD_SHARE * self._drive[:2]
        self._signs, self._below, self._above = np.array([signs, below, above])
        self._neutral = np.array([body.neutral[joint] for joint in self.joints])

    def postures(self, departures: Floats, size: float) -> Floats:
        """Angles of `joints`, which ease towards the edge of their room. `size`, from 0 to 1, shrinks it all."""
        wanted = GAIN * departures @ self._drive
        room = np.where(wanted < 0, self._below, self._above)
        return np.asarray(self._neutral + size * self._signs * room * np.tanh(wanted / room))
