"""A stick figure moved by overlapping smooth movements, from which examples are generated.

Everything is done with the right hand or foot leading; training mirrors half of it.
"""

from collections.abc import Sequence
from dataclasses import dataclass

import numpy as np
from numpy.typing import ArrayLike

from deploy.lab.training.gestures.clips import CLIP_HZ, harmless
from perception.gestures.skeleton import FOREARM_M, SHIN_M, THIGH_M, TRUNK_M, UPPER_ARM_M, Array, length, singles, unit
from perception.sources.mocap.bvh import about

SECONDS = 5.0
TIMES = np.arange(SECONDS * CLIP_HZ, dtype=np.float32) / CLIP_HZ


class Track:
    """A few numbers over time."""

    def __init__(self, values: Array) -> None:
        self.values = values
        self.goal = np.zeros(values.shape[1])

    def to(self, start_s: float, seconds: float, goal: ArrayLike) -> float:
        """Add a minimum-jerk movement from the last goal to this one, and return when it ends."""
        x = ((TIMES - start_s) / seconds).clip(0, 1)
        self.values += (x * x * x * (10 + x * (6 * x - 15)))[:, None] * (np.asarray(goal) - self.goal)
        self.goal = np.asarray(goal, float)
        return start_s + seconds

    def set(self, goal: ArrayLike) -> None:
        self.to(-2, 1, goal)

    def add(self, amount: Array, direction: ArrayLike) -> None:
        self.values += amount[:, None] * np.asarray(direction)


class Arm:
    """The wrist's place from its shoulder, as (forward, outward, up) in arm lengths."""

    def __init__(self, values: Array) -> None:
        self._aim, self.wobble, self.flare = Track(values[:, :4]), Track(values[:, 4:7]), Track(values[:, 7:8])

    @property
    def goal(self) -> Array:
        return self._aim.goal[:3]

    def to(self, start_s: float, seconds: float, place: Sequence[float] | Array) -> float:
        """Direction and reach change separately, so that the hand travels in an arc."""
        return self._aim.to(start_s, seconds, (*place, min(1.0, float(np.linalg.norm(place)))))

    def set(self, place: Sequence[float] | Array) -> None:
        self.to(-2, 1, place)


class Figure:
    def __init__(self, random: np.random.Generator) -> None:
        self.random = random
        self.values = np.zeros((len(TIMES), 33), np.float32)
        self.answers = harmless(len(TIMES))
        self.left, self.right = self.arms = Arm(self.values[:, :8]), Arm(self.values[:, 8:16])
        self.feet = Track(self.values[:, 16:19]), Track(self.values[:, 19:22])
        """(forward, outward, up) in metres, from where each stands at rest."""
        self.pelvis = Track(self.values[:, 22:25])
        self.bend, self.lean, self.twist, self.nod, self.heading = (
            Track(self.values[:, i : i + 1]) for i in range(25, 30)
        )
        """Radians: forward, to the right, to the left, forward, and to the left."""
        self.place = Track(self.values[:, 30:33])

    def u(self, low: float, high: float) -> float:
        return low + (high - low) * self.random.random()

    def chance(self, probability: float) -> bool:
        return self.random.random() < probability

    def near(self, centre: ArrayLike, spread: ArrayLike) -> Array:
        return np.asarray(np.asarray(centre) + np.asarray(spread) * self.random.uniform(-1, 1, 3))

    def phase(self, start_s: float, hz: float) -> Array:
        """Radians of a rhythm that is not quite even."""
        return np.asarray(
            2 * np.pi * hz * (TIMES - start_s) + self.u(0, 0.6) * np.sin(self.u(1, 4) * (TIMES - start_s))
        )

    def during(self, start_s: float, end_s: float, ramp_s: float = 0.15) -> Array:
        return np.asarray((np.minimum(TIMES - start_s, end_s - TIMES) / ramp_s).clip(0, 1))

    def rhythm(self, start_s: float, end_s: float, hz: float) -> Array:
        swell = 1 + self.u(0, 0.3) * np.sin(self.u(1, 4) * TIMES + self.u(0, 6))
        return np.asarray(np.sin(self.phase(start_s, hz)) * self.during(start_s, end_s) * swell)


@dataclass(frozen=True)
class _Limb:
    upper_m: float
    lower_m: float

    def hinge(self, span: Array, pole: Array) -> Array:
        """The elbow or knee, from the limb's root, that joins it to a tip at `span` and points towards `pole`."""
        reach = length(span).clip(0.08, self.upper_m + self.lower_m - 1e-3)[..., None]
        along, axis = (reach**2 + self.upper_m**2 - self.lower_m**2) / (2 * reach), unit(span)
        outward = unit(pole - np.einsum("...i,...i->...", pole, axis)[..., None] * axis)
        hinge: Array = along * axis + np.sqrt((self.upper_m**2 - along**2).clip(0)) * outward
        return hinge


def skeletons(values: Array) -> Array:
    """From (..., 33) values of figures to (..., 13, 3) joints."""
    joints = np.empty((*values.shape[:-1], 13, 3), np.float32)
    bend, lean, twist, nod, heading = np.moveaxis(values[..., 25:30], -1, 0)
    trunk = about(1, bend) @ about(0, lean) @ about(2, twist)
    pelvis = values[..., 22:25] + singles([0, 0, 0.89])
    neck = pelvis + TRUNK_M * trunk[..., 2]
    joints[..., 0, :] = neck + 0.22 * (np.cos(nod)[..., None] * trunk[..., 2] + np.sin(nod)[..., None] * trunk[..., 0])
    arm, leg = _Limb(UPPER_ARM_M, FOREARM_M), _Limb(THIGH_M, SHIN_M)
    for side, sign in enumerate((1, -1)):
        mirror, first = singles([1, sign, 1]), 1 + 6 * side
        aim, reach, wobble, flare = np.split(values[..., 8 * side : 8 * side + 8], [3, 4, 7], axis=-1)
        hand = unit(aim) * reach * mirror * (UPPER_ARM_M + FOREARM_M)
        wobble = wobble * mirror * (UPPER_ARM_M + FOREARM_M)
        # The shoulder follows the hand a little, and a quick to-and-fro comes mostly from the forearm.
        shoulder = neck + 0.18 * sign * trunk[..., 1] + 0.07 * hand.clip(singles([-1, -1, 0]), 1)
        pole = singles([-0.3, 0.2 * sign, -1]) + flare * singles([0, sign, 0.5])
        pole[..., 0] += 1.5 * hand[..., 2]
        elbow = arm.hinge(hand + 0.5 * wobble, pole)
        hip = pelvis + 0.1 * sign * about(2, 0.5 * twist)[..., 1]
        foot = (values[..., 16 + 3 * side : 19 + 3 * side] + singles([0, 0.11, 0.07])) * mirror - hip
        pole = singles([1, 0.15 * sign, 0]) + foot[..., :1].clip(0) * singles([0, 0, 2])
        knee = leg.hinge(foot, pole)
        chain = shoulder, shoulder + elbow, shoulder + elbow + FOREARM_M * unit(hand + wobble - elbow)
        joints[..., first : first + 6, :] = np.stack(
            [*chain, hip, hip + knee, hip + knee + SHIN_M * unit(foot - knee)], axis=-2
        )
    placed: Array = joints @ about(2, -heading) + values[..., None, 30:33]
    return placed
