"""What the rest of a generated figure does meanwhile: how it stands, walks and holds its arms."""

import numpy as np

from deploy.lab.training.gestures.figure import SECONDS, TIMES, Arm, Figure
from perception.gestures.skeleton import Array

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


def hanging(f: Figure) -> Array:
    return f.near(HANGING, (0.15, 0.12, 0.05))


def resting(f: Figure) -> Array:
    return hanging(f) if f.chance(0.55) else f.near(_RESTS[f.random.integers(len(_RESTS))], 0.09)


def stand(f: Figure) -> None:
    rest = resting(f)
    for arm in f.arms:
        arm.set(f.near(rest, 0.04) if f.chance(0.7) else resting(f))
        arm.flare.set(f.u(0, 0.8))
    stagger = f.u(-0.2, 0.2) * f.chance(0.5)
    for foot, sign in zip(f.feet, (1, -1), strict=True):
        foot.set((sign * stagger, f.u(-0.04, 0.12), 0))
    f.pelvis.set((0, 0, f.u(0, 0.04) - abs(stagger) * 0.15))
    f.bend.set(f.u(-0.08, 0.12))
    f.nod.set(f.u(-0.1, 0.4))
    if f.chance(0.25):
        f.heading.to(f.u(-1, 4), f.u(0.7, 2), f.u(-1.2, 1.2))


def lower(f: Figure, arm: Arm, start_s: float) -> float:
    return arm.to(start_s, f.u(0.4, 1.0), resting(f))


def walk(f: Figure, start_s: float, end_s: float, backwards: bool = False, running: bool = False) -> None:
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


def step(f: Figure, start_s: float, metres: float) -> None:
    """One step, forward or back, with either foot."""
    foot, seconds = f.feet[f.random.integers(2)], f.u(0.35, 0.7)
    foot.to(start_s, seconds, foot.goal + np.array([metres, 0, 0]))
    foot.add(f.during(start_s, start_s + seconds, seconds / 2), (0, 0, f.u(0.03, 0.13)))
    f.pelvis.to(start_s, seconds * 1.3, f.pelvis.goal + np.array([0.55 * metres, 0, -0.12 * abs(metres)]))


def seated(f: Figure) -> tuple[float, float, float]:
    """Where the pelvis is on a chair."""
    return f.u(-0.45, -0.25), 0, f.u(-0.45, -0.3)


def carry_on(f: Figure, start_s: float) -> None:
    """Something for the legs to do while the arms act."""
    choice = f.u(0, 1)
    if choice < 0.08:
        f.pelvis.set(seated(f))
    elif choice < 0.15:
        walk(f, -1, 6)
    elif choice < 0.28:
        walk(f, -1, start_s + f.u(0, 0.8))
    elif choice < 0.48:
        step(f, start_s + f.u(-0.3, 0.3), f.u(-0.2, 0.6))
