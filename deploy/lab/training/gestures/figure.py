"""A stick figure moved by overlapping smooth movements, and how it stands, walks and holds its arms.

Everything is done with the right hand or foot leading; training mirrors half of it.
"""

from collections.abc import Sequence
from dataclasses import dataclass

import numpy as np
from numpy.typing import ArrayLike

from deploy.lab.training.gestures.clips import CLIP_HZ, harmless
from deploy.lab.training.gestures.hands import VALUES, any_palm
from deploy.lab.training.gestures.partners import Partner
from perception.gestures.skeleton import FOREARM_M, SHIN_M, THIGH_M, TRUNK_M, UPPER_ARM_M, Array, length, singles, unit
from perception.sources.mocap.bvh import about

SECONDS = 6.0
TIMES = np.arange(SECONDS * CLIP_HZ, dtype=np.float32) / CLIP_HZ
HANGING = (0.1, 0.12, -0.95)
GUARD = (0.38, -0.1, 0.0)
_RESTS = (
    (0.15, 0.05, -0.8),  # in a pocket
    (0.4, -0.22, -0.65),  # clasped low
    (0.55, -0.1, -0.55),  # on the desk
    (0.3, -0.5, -0.35),  # folded
    (0.45, -0.2, -0.25),  # holding a phone
    (-0.25, -0.15, -0.8),  # behind the back
    (0.02, 0.1, -0.65),  # on the hip
    (0.2, -0.1, -0.1),  # on a bag's strap
)


class Curve:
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


class HandPose:
    """The curves of `hands.VALUES`."""

    def __init__(self, values: Array) -> None:
        self._shape = Curve(values)
        self.palm = Curve(values[:, :3])
        self.sway, self.flexion, self.openness = (Curve(values[:, i : i + 1]) for i in (4, 5, 6))

    def to(self, start_s: float, seconds: float, palm: ArrayLike, openness: float, upright: float = 0.0) -> None:
        self._shape.to(start_s, seconds, np.append(palm, (upright, 0, 0, openness)))


class ArmPose:
    """The wrist's place from its shoulder, as (forward, outward, up) in arm lengths."""

    def __init__(self, values: Array, hand: Array) -> None:
        self.hand = HandPose(hand)
        self._aim, self.wobble, self.flare = Curve(values[:, :4]), Curve(values[:, 4:7]), Curve(values[:, 7:8])

    @property
    def goal(self) -> Array:
        return self._aim.goal[:3]

    def to(self, start_s: float, seconds: float, place: Sequence[float] | Array) -> float:
        """Direction and reach change separately, so that the hand travels in an arc."""
        return self._aim.to(start_s, seconds, (*place, min(1.0, float(np.linalg.norm(place)))))

    def set(self, place: Sequence[float] | Array) -> None:
        self.to(-2, 1, place)


class StickFigure:
    def __init__(self, random: np.random.Generator) -> None:
        self.random = random
        self.values = np.zeros((len(TIMES), 33), np.float32)
        self.answers = harmless(len(TIMES))
        self.hand_values = np.zeros((len(TIMES), 2, VALUES), np.float32)
        self.partner: Partner | None = None
        self.left, self.right = (ArmPose(self.values[:, 8 * i : 8 * i + 8], self.hand_values[:, i]) for i in (0, 1))
        self.arms: Sequence[ArmPose] = self.left, self.right
        self.feet = Curve(self.values[:, 16:19]), Curve(self.values[:, 19:22])
        """(forward, outward, up) in metres, from where each stands at rest."""
        self.pelvis = Curve(self.values[:, 22:25])
        self.bend, self.lean, self.twist, self.nod, self.heading = (
            Curve(self.values[:, i : i + 1]) for i in range(25, 30)
        )
        """Radians: forward, to the right, to the left, forward, and to the left."""
        self.place = Curve(self.values[:, 30:33])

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


def hanging(f: StickFigure) -> Array:
    return f.near(HANGING, (0.15, 0.12, 0.05))


def resting(f: StickFigure) -> Array:
    return hanging(f) if f.chance(0.55) else f.near(_RESTS[f.random.integers(len(_RESTS))], 0.09)


def stand(f: StickFigure) -> None:
    rest = resting(f)
    for arm in f.arms:
        arm.set(f.near(rest, 0.04) if f.chance(0.7) else resting(f))
        arm.flare.set(f.u(0, 0.8))
        arm.hand.to(-3, 1, any_palm(f.random), f.u(0.1, 1.05), f.u(-0.2, 0.4))
    stagger = f.u(-0.2, 0.2) * f.chance(0.5)
    for foot, sign in zip(f.feet, (1, -1), strict=True):
        foot.set((sign * stagger, f.u(-0.04, 0.12), 0))
    f.pelvis.set((0, 0, f.u(0, 0.04) - abs(stagger) * 0.15))
    f.bend.set(f.u(-0.08, 0.12))
    f.nod.set(f.u(-0.1, 0.4))
    if f.chance(0.25):
        f.heading.to(f.u(-1, 4), f.u(0.7, 2), f.u(-1.2, 1.2))


def lower(f: StickFigure, arm: ArmPose, start_s: float) -> float:
    arm.hand.to(start_s + 0.1, 0.6, any_palm(f.random), f.u(0.2, 1))
    return arm.to(start_s, f.u(0.4, 1.0), resting(f))


def walk(f: StickFigure, start_s: float, end_s: float, backwards: bool = False, running: bool = False) -> None:
    hz, stride = (f.u(1.2, 1.6), f.u(0.05, 0.35)) if running else (f.u(0.6, 1.15), f.u(0.1, 0.38))
    phase, going = f.phase(f.u(0, 2), hz), f.during(start_s, end_s, 0.4)
    swing, way = f.u(0, 1.4) * stride, -1 if backwards else 1
    lift = f.u(0.12, 0.35) if running else f.u(0.04, 0.18)
    for foot, arm, sign in zip(f.feet, f.arms, (1, -1), strict=True):
        foot.add(going * np.sin(phase) * sign * way, (stride, 0, 0))
        foot.add(going * (sign * np.cos(phase + 0.6 * way)).clip(0), (-0.4 * lift, 0, lift))
        arm.wobble.add(-going * np.sin(phase) * sign * way, (swing, 0, 0.5 * swing * running))
    f.twist.add(going * np.sin(phase), f.u(0, 0.15))
    f.pelvis.add(going * np.sin(phase) ** 2, (0, 0, -0.13 * stride - 0.04 * running))
    travel = going * (way * 4 * stride * hz * SECONDS / len(TIMES))
    f.place.add(np.cumsum(travel * np.cos(f.heading.values[:, 0])), (1, 0, 0))
    f.place.add(np.cumsum(travel * np.sin(f.heading.values[:, 0])), (0, 1, 0))


def step(f: StickFigure, start_s: float, metres: float) -> None:
    """One step, forward or back, with either foot."""
    foot, seconds = f.feet[f.random.integers(2)], f.u(0.35, 0.7)
    foot.to(start_s, seconds, foot.goal + np.array([metres, 0, 0]))
    foot.add(f.during(start_s, start_s + seconds, seconds / 2), (0, 0, f.u(0.03, 0.13)))
    f.pelvis.to(start_s, seconds * 1.3, f.pelvis.goal + np.array([0.55 * metres, 0, -0.12 * abs(metres)]))


def seated(f: StickFigure) -> tuple[float, float, float]:
    """Where the pelvis is on a chair."""
    return f.u(-0.45, -0.25), 0, f.u(-0.45, -0.3)


def carry_on(f: StickFigure, start_s: float) -> None:
    """Something for the legs to do while the arms act."""
    choice = f.u(0, 1)
    if choice < 0.1:
        f.pelvis.set(seated(f))
    elif choice < 0.17:
        walk(f, -1, SECONDS + 1)
    elif choice < 0.28:
        walk(f, -1, start_s + f.u(0, 0.8))
    elif choice < 0.48:
        step(f, start_s + f.u(-0.3, 0.3), f.u(-0.2, 0.6))
