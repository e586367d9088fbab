"""Generated bows, claps, handshakes and waves. Each starts at `t` seconds."""

import numpy as np

from deploy.lab.training.gestures.clips import BOW, CLAP, HANDSHAKE, IN_THE_HAND, WAVE, allow, require
from deploy.lab.training.gestures.figure import ArmPose, StickFigure, carry_on, hanging, lower, step
from deploy.lab.training.gestures.hands import DOWN, FORWARD, INWARD, UP
from deploy.lab.training.gestures.partners import Partner
from perception.gestures.skeleton import Array

_PLAIN_CLAP, _PLAIN_WAVE = 0.07, 0.045
"""In arm lengths. A wrist that moves less is lost in a tracker's shiver, and to demand the gesture there would teach
that typing is applause and writing a wave."""


def bow(f: StickFigure, t: float) -> None:
    depth = f.u(0.25, 0.7) if f.chance(0.45) else f.u(0.5, 1.6)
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
    allow(f.answers, BOW, t + 0.3 * down, t + down + hold + up + 0.7)
    # A slight one is leaning, until it is seen to end.
    plain = min(hold, 0.3) if depth > 0.65 else hold + 0.5 * up
    require(f.answers, BOW, t + down + plain, t + down + hold + up + 0.2)


def _under_way(f: StickFigure, t: float) -> tuple[float, float]:
    """When to begin and for how long. People are often first seen in the middle of a wave or of applause."""
    return (-1.2, f.u(1.8, 5.5)) if f.chance(0.3) else (t, f.u(0.75, 2) ** 2)


def clap(f: StickFigure, t: float) -> None:
    carry_on(f, t)
    (t, seconds), hz = _under_way(f, t), f.u(0.9, 2.5) if f.chance(0.55) else f.u(2, 4.5)
    centre, spread = f.near((0.52, -0.23, -0.1), (0.24, 0.09, 0.33)), f.u(0.12, 0.8) / hz
    begin = t + f.u(0.3, 0.7)
    if from_the_wrists := f.chance(0.3):
        centre, spread = f.near((0.48, -0.22, 0.02), (0.17, 0.09, 0.2)), 0.3 * spread
        begin, seconds = t + f.u(0.3, 0.55), f.u(0.8, 1.5) if t > 0 else seconds
    end = begin + max(seconds, 1.8 / hz)
    apart = np.abs(np.sin(f.phase(begin, hz / 2) + f.u(0, 3))) ** f.u(0.8, 2.5) * f.during(begin - 0.3, end)
    tilt, uneven = f.u(-0.9, 0.9) * f.chance(0.5), f.u(-1, 1) * f.chance(0.5)
    aside, upright, hinge = f.u(-0.4, 0.4) * f.chance(0.4), f.u(0, 1), f.u(0.2, 0.65)
    for arm, sign in zip(f.arms, (1, -1), strict=True):
        arm.flare.set(f.u(0, 1.5))
        arm.to(t, begin - t, f.near(centre + np.array([0, sign * aside, 0]), 0.035))
        arm.wobble.add(apart * spread * (1 + sign * uneven), (-0.35 * spread, 1, sign * tilt))
        arm.hand.to(t, begin - t, f.near((0, -1, -sign * tilt), 0.25), f.u(0.65, 1.15), upright)
        arm.hand.flexion.add(apart * (1 + sign * uneven), -hinge)
        lower(f, arm, end)
    allow(f.answers, CLAP, t + 0.2, end + 0.8)
    # Hands that fly up to the chin and together, for a moment, give a clap away even where their beat is not seen.
    plain = spread > _PLAIN_CLAP or (from_the_wrists and t > 0 and centre[2] > -0.08)
    require(f.answers, CLAP if plain else CLAP | IN_THE_HAND, begin + 0.15 + 0.9 / hz, end + 0.2)


def _flap(f: StickFigure, t: float, apart: Array, together: Array, label: int) -> None:
    stroke, strokes = f.u(0.28, 0.8), f.random.integers(4, 12)
    for arm in f.arms:
        arm.hand.to(t, stroke, f.near(FORWARD if label == WAVE else INWARD, 0.3), f.u(0.7, 1.15))
        for index in range(strokes):
            arm.to(t + index * stroke, 1.1 * stroke, f.near(together if index % 2 else apart, 0.05))
        lower(f, arm, t + strokes * stroke)
    allow(f.answers, label, t + stroke, t + strokes * stroke + 0.8)
    require(f.answers, label, t + 2.8 * stroke, t + strokes * stroke + 0.2)


def wide_clap(f: StickFigure, t: float) -> None:
    height = f.u(-0.45, 0.05)
    _flap(f, t, f.near((0.4, 0.6, height), (0.3, 0.35, 0.12)), f.near((0.65, -0.25, height), (0.22, 0.06, 0.05)), CLAP)


def wide_wave(f: StickFigure, t: float) -> None:
    _flap(f, t, f.near((0.2, 0.85, 0.1), (0.2, 0.15, 0.35)), f.near((0.4, -0.1, 0.72), (0.3, 0.25, 0.2)), WAVE)


def handshake(f: StickFigure, t: float) -> None:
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
    f.right.hand.to(t, 0.5, f.near(INWARD if f.chance(0.85) else UP, 0.35), f.u(0.55, 1.1))
    if f.chance(0.5 * shaken):
        f.partner = Partner(out, f.u(0.35, 0.7), joins_hands=True)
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


def _show_the_palm(f: StickFigure, arm: ArmPose, t: float, begin: float, end: float, place: Array) -> None:
    arm.to(t, begin - t, f.near(place, 0.04))
    arm.hand.to(t, begin - t, f.near(FORWARD, (0.2, 0.7, 0.3)), f.u(0.7, 1.2), f.u(0.1, 1.5))
    lower(f, arm, end)


def wave(f: StickFigure, t: float) -> None:
    """From the elbow or the shoulder."""
    carry_on(f, t)
    (t, seconds), style, hz = _under_way(f, t), f.u(0, 1), f.u(1.2, 3.5) if f.chance(0.75) else f.u(0.6, 1.4)
    if style < 0.6:  # beside the head or the shoulder
        place, size = f.near((0.38, 0.27, 0.08), (0.2, 0.3, 0.37)), f.u(0.3, 0.8) ** 2 / max(hz, 1.2)
    elif style < 0.78:  # towards the other person
        place, size = f.near((0.68, 0.12, 0.18), (0.2, 0.35, 0.33)), f.u(0.12, 0.55) / max(hz, 1.2)
    else:  # overhead
        hz = f.u(0.7, 2.6)
        place, size = f.near((0.3, 0.35, 0.72), (0.3, 0.35, 0.2)), f.u(0.1, 0.7) / hz
    begin = t + f.u(0.3, 0.8)
    end = begin + max(seconds, 1.3 / hz)
    rhythm, together = f.rhythm(begin - 0.1, end, hz), 1 if f.chance(0.7) else -1
    sweep, follow = f.near((0, 1, -0.7 * place[1]), (0.4, 0, 0.2)) * size, f.u(0.1, 0.6)
    for arm in f.arms if f.chance(0.2) else [f.right]:
        _show_the_palm(f, arm, t, begin, end, place)
        arm.wobble.add(rhythm * (together if arm is f.left else 1), sweep)
        arm.hand.sway.add(np.roll(rhythm, 1) * (-together if arm is f.left else 1), -follow)
    f.bend.to(t - 0.5, 0.8, f.u(-0.1, 0.5) * f.chance(0.25))
    f.lean.add(rhythm, f.u(0, 0.1) * size)
    allow(f.answers, WAVE, t + 0.2, end + 0.8)
    require(f.answers, WAVE if size > _PLAIN_WAVE else WAVE | IN_THE_HAND, begin + 0.1 + 0.7 / hz, end + 0.2)


def small_wave(f: StickFigure, t: float) -> None:
    """In the hand, which rocks, flaps, twists, opens and shuts, or is only held up. The wrist hardly moves."""
    carry_on(f, t)
    (t, seconds), style, hz = _under_way(f, t), f.u(0, 1), f.u(1.1, 4)
    high = f.chance(0.6) or style > 0.88
    place = f.near((0.43, 0.3, 0.3), (0.2, 0.33, 0.45)) if high else f.near((0.53, 0.1, -0.1), (0.3, 0.32, 0.22))
    begin = t + f.u(0.3, 0.9)
    end = begin + seconds
    rhythm = f.rhythm(begin - 0.1, end, hz)
    for arm in f.arms if f.chance(0.12) and style < 0.88 else [f.right]:
        arm.flare.set(f.u(0, 0.6))
        _show_the_palm(f, arm, t, begin, end, place)
        way = f.near((0, 1, 0), 0.4)
        if style < 0.5:
            arm.hand.sway.add(rhythm, -f.u(0.15, 0.65))
        elif style < 0.76:
            flaps, way = f.chance(0.65), f.near((0.8, 0, -0.6), 0.4)
            shut = rhythm + f.during(begin - 0.1, end)
            arm.hand.flexion.add(shut, f.u(0.2, 0.7) * flaps)
            arm.hand.openness.add(shut, -f.u(0, 0.25) if flaps else -f.u(0.2, 0.45))
        elif style < 0.88:
            arm.hand.palm.add(rhythm, (0, f.u(0.4, 1.2), 0))
        arm.wobble.add(rhythm, way * f.u(0, 0.08 if style < 0.88 else 0.02))
    if f.chance(0.2):
        f.left.hand.to(t, 0.5, DOWN, f.u(0, 0.6))
    allow(f.answers, WAVE, t + 0.2, end + 0.8)
    require(f.answers, WAVE | IN_THE_HAND, begin + 0.15 + 0.6 / hz, end + 0.2)
