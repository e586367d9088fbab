"""Generated bows, claps, handshakes and waves. Each starts at `t` seconds."""

import numpy as np

from deploy.lab.training.gestures.clips import BOW, CLAP, HANDSHAKE, WAVE, allow, require
from deploy.lab.training.gestures.figure import Figure
from deploy.lab.training.gestures.postures import carry_on, hanging, lower, step
from perception.gestures.skeleton import Array


def bow(f: Figure, t: float) -> None:
    depth = f.u(0.25, 0.7) if f.chance(0.5) else f.u(0.5, 1.45)
    down, hold, up = f.u(0.35, 0.9) + 0.3 * depth, f.u(0, 1.3) * f.chance(0.7), f.u(0.45, 1.1)
    hands = [
        ((-0.5 * np.sin(depth), 0.02, -0.88),) * 2,  # along the thighs
        ((0.2 - 0.55 * np.sin(depth), -0.25, -0.75),) * 2,  # clasped in front
        ((0.35, -0.3, -0.25),) * 2,  # palms together
        ((-0.2 - 0.4 * np.sin(depth), -0.1, -0.6), (0.25 - 0.4 * np.sin(depth), -0.4, -0.5)),  # one across the waist
        ((-0.3, 0.7, -0.5), (0.2 - 0.3 * np.sin(depth), -0.4, -0.35)),  # with a flourish
        ((-0.15 * depth, 0.1, -0.95),) * 2,
        ((-0.9 * np.sin(depth), 0.35, -0.8 * np.cos(1.3 * depth)),) * 2,  # swept back
    ][f.random.choice(7, p=[0.33, 0.21, 0.1, 0.12, 0.07, 0.12, 0.05])]
    for arm, place in zip(f.arms, hands, strict=True):
        rest = hanging(f) if f.chance(0.6) else arm.goal
        arm.set(rest)
        arm.to(t - f.u(0, 0.4), down, f.near(place, 0.08))
        arm.to(t + down + hold, up, rest)
    knees = f.u(0, 0.1) * f.chance(0.3)
    for track, change in ((f.bend, depth), (f.nod, f.u(0, 0.6)), (f.pelvis, np.array([-0.12 * depth, 0, -knees]))):
        upright = track.goal
        track.to(t, down, upright + change)
        track.to(t + down + hold, up, upright)
    allow(f.answers, BOW, t + 0.3 * down, t + down + hold + up + 0.6)
    require(f.answers, BOW, t + down + min(hold, 0.3), t + down + hold + 0.7 * up)


def clap(f: Figure, t: float) -> None:
    carry_on(f, t)
    hz = f.u(1.1, 2.5) if f.chance(0.5) else f.u(2, 4.5)
    centre, spread = f.near((0.52, -0.23, -0.15), (0.2, 0.09, 0.33)), f.u(0.15, 0.9) / hz
    if f.chance(0.2):  # held high and made from the wrists, which hardly move
        centre, spread = f.near((0.45, -0.18, 0.05), (0.1, 0.1, 0.17)), 0.25 * spread
    begin = t + f.u(0.3, 0.7)
    end = begin + max(f.u(0.7, 1.85) ** 2, 1.6 / hz)
    apart = np.abs(np.sin(f.phase(begin, hz / 2) + f.u(0, 3))) ** f.u(1, 2) * f.during(begin - 0.3, end)
    tilt, uneven = f.u(-0.7, 0.7) * f.chance(0.5), f.u(-0.8, 0.8) * f.chance(0.4)
    for arm, sign in zip(f.arms, (1, -1), strict=True):
        arm.to(t, begin - t, f.near(centre, 0.03))
        arm.wobble.add(apart * spread * (1 + sign * uneven), (-0.35 * spread, 1, sign * tilt))
        lower(f, arm, end)
    allow(f.answers, CLAP, t + 0.2, end + 0.8)
    require(f.answers, CLAP, begin + 0.15 + 0.8 / hz, end + 0.2)


def _flap(f: Figure, t: float, apart: Array, together: Array, label: int) -> None:
    stroke, strokes = f.u(0.28, 0.8), f.random.integers(4, 12)
    for arm in f.arms:
        for index in range(strokes):
            arm.to(t + index * stroke, 1.1 * stroke, f.near(together if index % 2 else apart, 0.05))
        lower(f, arm, t + strokes * stroke)
    allow(f.answers, label, t + stroke, t + strokes * stroke + 0.8)
    require(f.answers, label, t + 2.8 * stroke, t + strokes * stroke + 0.2)


def wide_clap(f: Figure, t: float) -> None:
    height = f.u(-0.45, 0.05)
    _flap(f, t, f.near((0.4, 0.6, height), (0.3, 0.35, 0.12)), f.near((0.65, -0.25, height), (0.22, 0.06, 0.05)), CLAP)


def wide_wave(f: Figure, t: float) -> None:
    _flap(f, t, f.near((0.2, 0.85, 0.1), (0.2, 0.15, 0.35)), f.near((0.4, -0.1, 0.72), (0.3, 0.25, 0.2)), WAVE)


def handshake(f: Figure, t: float) -> None:
    """A hand held out at waist height is an offer, whether or not anyone takes it."""
    place = f.near((0.7, -0.15, -0.45), (0.22, 0.2, 0.22))
    eager = f.chance(0.4)
    if eager:
        step(f, t + f.u(-0.4, 0.2), f.u(0.35, 0.85))
    else:
        carry_on(f, t)
    out = f.right.to(t, f.u(0.35, 0.9), place)
    f.right.flare.set(f.u(0, 0.3))
    end = out + f.u(0.9, 3.0)
    shaken = f.chance(0.75)
    if shaken:
        hz = f.u(1.5, 4)
        f.right.wobble.add(f.rhythm(out + f.u(-0.1, 0.3), end, hz), f.near((0, 0, 1), 0.3) * f.u(0.06, 0.4) / hz)
    if f.chance(0.7):
        f.left.set(hanging(f))
    f.bend.to(t, 0.8, f.u(0, 0.6 if eager else 0.3))
    f.twist.to(t, 0.7, f.u(0, 0.9 if eager else 0.4))
    lower(f, f.right, end)
    for track in (f.bend, f.twist):
        track.to(end, 0.8, 0)
    if f.chance(0.2):
        step(f, end, -0.3)
    allow(f.answers, HANDSHAKE, t + 0.2, end + 0.8)
    require(f.answers, HANDSHAKE, out + (0.5 if shaken else 0.7), end + 0.1)


def wave(f: Figure, t: float) -> None:
    carry_on(f, t)
    style, hz = f.u(0, 1), f.u(1.2, 3.5)
    if style < 0.55:  # beside the head
        place, size = f.near((0.38, 0.25, 0.12), (0.2, 0.3, 0.35)), f.u(0.15, 0.85) ** 2 / hz
    elif style < 0.7:  # towards the other person
        place, size = f.near((0.65, 0.1, 0.25), (0.15, 0.25, 0.25)), f.u(0.15, 0.6) / hz
    else:  # overhead
        hz = f.u(0.7, 2.2)
        place, size = f.near((0.3, 0.35, 0.72), (0.3, 0.3, 0.2)), f.u(0.1, 0.9) / hz
    begin = t + f.u(0.3, 0.8)
    end = begin + max(f.u(0.7, 1.85) ** 2, 1.3 / hz)
    rhythm, together = f.rhythm(begin - 0.1, end, hz), 1 if f.chance(0.7) else -1
    sweep = f.near((0, 1, -0.7 * place[1]), (0.3, 0, 0.15)) * size
    for arm in f.arms if f.chance(0.25) else [f.right]:
        arm.to(t, begin - t, f.near(place, 0.04))
        arm.wobble.add(rhythm * (together if arm is f.left else 1), sweep)
        lower(f, arm, end)
    f.bend.to(t - 0.5, 0.8, f.u(-0.1, 0.5) * f.chance(0.25))
    f.lean.add(rhythm, f.u(0, 0.1) * size)
    allow(f.answers, WAVE, t + 0.2, end + 0.8)
    require(f.answers, WAVE, begin + 0.1 + 0.7 / hz, end + 0.2)


def raised_hand(f: Figure, t: float) -> None:
    """A wave from the wrist, which shows only as an upright forearm held clear of the head."""
    carry_on(f, t)
    place, begin = f.near((0.43, 0.3, 0.33), (0.13, 0.3, 0.42)), t + f.u(0.3, 0.9)
    end = begin + f.u(0.55, 1.8) ** 2
    for arm in f.arms if f.chance(0.2) else [f.right]:
        arm.flare.set(f.u(0, 0.5))
        arm.to(t, begin - t, f.near(place, 0.04))
        arm.wobble.add(f.rhythm(begin, end, f.u(1.5, 4)), f.near((0, 1, 0), 0.4) * f.u(0, 0.05))
        lower(f, arm, end)
    allow(f.answers, WAVE, t + 0.2, end + 0.8)
    require(f.answers, WAVE, begin + 0.35, end + 0.2)
