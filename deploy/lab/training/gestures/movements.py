"""Generated punches, slaps, kicks, bows, claps, handshakes and waves. Each starts at `t` seconds."""

import numpy as np

from deploy.lab.training.gestures.clips import BOW, CLAP, HANDSHAKE, KICK, PUNCH, SLAP, WAVE, allow, mark_blow, require
from deploy.lab.training.gestures.figure import GUARD, StickFigure, carry_on, hanging, lower, step, walk
from perception.gestures.skeleton import Array


def _square_up(f: StickFigure, t: float) -> None:
    if f.chance(0.5):
        step(f, t + f.u(-0.2, 0.3), f.u(0.15, 0.65))
    elif f.chance(0.2):
        walk(f, -1, t + 0.4)
    if f.chance(0.5):
        f.left.to(t - f.u(0, 1.5), f.u(0.3, 0.6), f.near(GUARD, (0.15, 0.15, 0.3)))


def punch(f: StickFigure, t: float) -> None:
    _square_up(f, t)
    blows, alternate = 1 if f.chance(0.6) else f.random.integers(2, 6), f.chance(0.6)
    for blow in range(blows):
        arm, turn = (f.left, -1) if alternate and blow % 2 else (f.right, 1)
        style = f.u(0, 1)
        if style < 0.5:
            cocked, flare = f.near(GUARD, (0.12, 0.15, 0.22)), f.u(0, 1.2)
        elif style < 0.8:  # drawn back beside the ribs or the shoulder
            cocked, flare = f.near((0.1, 0.25, -0.22), (0.2, 0.12, 0.3)), f.u(0.3, 2)
        else:  # a hook
            cocked, flare = f.near((0.1, 0.42, -0.1), (0.2, 0.1, 0.2)), f.u(1.5, 3)
        ready = f.u(0.25, 0.6) if blow == 0 else f.u(0.1, 0.3)
        arm.flare.to(t, ready, flare)
        f.twist.to(t, ready, -turn * f.u(0, 0.55))
        t = arm.to(t, ready, cocked) + (f.u(0, 0.6) if f.chance(0.3) else -0.05)
        strike = f.u(0.16, 0.42)
        f.twist.to(t - 0.05, strike + 0.05, turn * f.u(0.1, 0.85))
        f.bend.to(t - 0.05, strike + 0.1, f.u(0, 0.35))
        t = arm.to(t, strike, f.near((0.95, -0.15, 0.08), (0.12, 0.25, 0.3)))
        mark_blow(f.answers, PUNCH, t - 0.15 * strike)
        t += f.u(-0.06, 0.12) if f.chance(0.85) else f.u(0.1, 0.35)
        back = f.u(0.22, 0.6)
        arm.to(t, back, f.near(GUARD, 0.15) if f.chance(0.7) else f.near((0.3, -0.15, -0.55), 0.2))
        f.twist.to(t, back, 0)
        t += back * f.u(0.3, 0.9)
    f.bend.to(t, 0.6, 0)
    for arm in f.arms:
        lower(f, arm, t + f.u(0.1, 1.2))


def haymaker(f: StickFigure, t: float) -> None:
    """The whole body is thrown behind it, and the arm may stay out afterwards."""
    ready, strike, lunge = f.u(0.35, 0.9), f.u(0.22, 0.5), f.u(0.3, 0.85)
    f.right.flare.to(t, ready, f.u(0.5, 3))
    f.twist.to(t, ready, -f.u(0.3, 1.1))
    f.bend.to(t, ready, f.u(-0.2, 0.1))
    f.left.to(t, ready, f.near((0.5, 0, -0.25), 0.3))
    t = f.right.to(t, ready, f.near((-0.05, 0.28, -0.1), (0.3, 0.17, 0.35))) + f.u(-0.1, 0.2)
    step(f, t - f.u(0, 0.4), lunge)
    f.twist.to(t - 0.05, strike + 0.1, f.u(0.3, 1.1))
    f.bend.to(t - 0.05, strike + 0.15, f.u(0.15, 0.8))
    f.lean.to(t, strike + 0.1, f.u(-0.35, 0.05))
    f.left.to(t, strike, f.near((0.05, 0.15, -0.5), 0.25))
    t = f.right.to(t, strike, f.near((0.95, -0.2, 0.15), (0.1, 0.3, 0.27)))
    mark_blow(f.answers, PUNCH, t - 0.05)
    if f.chance(0.4):  # follows through
        f.right.to(t - 0.1, f.u(0.2, 0.4), f.near((0.5, -0.55, -0.25), 0.2))
    t += f.u(0, 1.0)
    allow(f.answers, PUNCH, t - 0.5, t + 0.5)
    for track in (f.bend, f.twist, f.lean):
        track.to(t, f.u(0.5, 1), 0)
    lower(f, f.right, t)


def lunge(f: StickFigure, t: float) -> None:
    """No wind-up and no great speed. It is told from pointing by the step and the shoulder that go with it."""
    strike = f.u(0.3, 0.6)
    if f.chance(0.6):
        f.right.to(t - 0.5, 0.5, f.near((0.25, 0.15, -0.2), (0.2, 0.2, 0.35)))
    f.right.flare.set(f.u(0.3, 2.5))
    f.left.to(t - f.u(0, 0.6), strike, f.near((0.1, 0.1, -0.45), (0.4, 0.2, 0.35)))
    step(f, t - f.u(-0.1, 0.3), f.u(0.35, 0.9))
    moves = (f.twist, f.u(0.35, 1.2)), (f.bend, f.u(0.2, 0.6)), (f.lean, f.u(-0.35, 0.05))
    lands = f.right.to(t, strike, f.near((0.92, -0.1, 0.25), (0.1, 0.3, 0.35)))
    hold, back = f.u(0, 0.5), f.u(0.35, 0.7)
    for track, change in moves:
        track.to(t - 0.05, strike + 0.1, change)
        track.to(lands + hold, back + 0.2, 0)
    f.right.to(lands + hold, back, f.near((0.3, -0.1, -0.4), (0.15, 0.2, 0.4)))
    allow(f.answers, PUNCH, lands, lands + hold + 1)
    mark_blow(f.answers, PUNCH, lands)


def flurry(f: StickFigure, t: float) -> None:
    """Short quick punches from a guard, with little of the body in them."""
    gap, reach, height = f.u(0.28, 0.65), f.u(0.75, 1), f.u(-0.2, 0.3)
    guard, both = f.near((0.33, -0.03, height - 0.15), 0.1), f.chance(0.8)
    for arm in f.arms:
        arm.to(t - f.u(0.4, 2), 0.4, guard)
    for blow in range(f.random.integers(3, 10)):
        arm, turn = (f.left, -1) if both and blow % 2 else (f.right, 1)
        strike = min(f.u(0.17, 0.33), gap if both else gap / 2)
        f.twist.to(t, strike, turn * f.u(0, 0.35))
        lands = arm.to(t, strike, f.near((reach, -0.15, height), 0.07))
        arm.to(lands, strike * f.u(1, 1.5), guard)
        mark_blow(f.answers, PUNCH, lands)
        t += gap
    for arm in f.arms:
        lower(f, arm, t + 0.3)


def slap(f: StickFigure, t: float) -> None:
    """A wide swing at the height of a face, with the trunk behind it."""
    _square_up(f, t)
    for _ in range(1 if f.chance(0.7) else 2):
        ready, height = f.u(0.3, 0.7), f.u(0.0, 0.45)
        f.twist.to(t, ready, -f.u(0.2, 0.7))
        t = f.right.to(t, ready, f.near((0.08, 0.72, height), (0.28, 0.18, 0.15))) + f.u(-0.05, 0.25)
        swing = f.u(0.2, 0.45)
        f.twist.to(t - 0.05, swing + 0.05, f.u(0.35, 0.9))
        f.bend.to(t, swing, f.u(0, 0.25))
        f.right.to(t, 0.7 * swing, f.near((0.88, 0, height), (0.1, 0.2, 0.08)))
        t = f.right.to(t + 0.35 * swing, 0.75 * swing, f.near((0.62, -0.55, height - 0.15), (0.2, 0.25, 0.2)))
        mark_blow(f.answers, SLAP, t - 0.25 * swing)
        t += f.u(0, 0.2)
    for track in (f.twist, f.bend):
        track.to(t, 0.6, 0)
    lower(f, f.right, t)


def kick(f: StickFigure, t: float) -> None:
    if f.chance(0.3):
        walk(f, -1, t + 0.1)
    foot = f.feet[1]
    foot.to(t - 0.6, 0.5, (f.u(-0.45, 0.05), f.u(0, 0.1), 0))
    for _ in range(1 if f.chance(0.8) else 2):
        rise, angle = f.u(0.3, 0.6), f.u(0.85, 1.75)
        aim = np.array([0.82 * np.sin(angle), f.u(-0.15, 0.25), 0.82 * (1 - np.cos(angle))])
        if f.chance(0.65):  # knee first
            foot.to(t, 0.65 * rise, (f.u(0, 0.25), aim[1], aim[2] * f.u(0.5, 0.8) + 0.1))
            foot.to(t + 0.5 * rise, 0.5 * rise, aim)
        else:
            foot.to(t, rise, aim)
        f.bend.to(t, rise, f.u(-0.45, 0.12))
        f.twist.to(t, rise, f.u(-0.4, 0.6))
        f.lean.to(t, rise, f.u(-0.35, 0.1))
        for arm in f.arms:
            if f.chance(0.7):
                arm.to(t - 0.1, rise, f.near((0.15, 0.25, -0.4), (0.45, 0.35, 0.4)))
        mark_blow(f.answers, KICK, t + 0.9 * rise)
        t += rise + f.u(-0.05, 0.12)
        fall = f.u(0.3, 0.65)
        foot.add(f.during(t, t + fall, fall / 2), (-f.u(0, 0.2), 0, f.u(0, 0.12)))
        for track in (f.bend, f.twist, f.lean):
            track.to(t, fall, 0)
        t = foot.to(t, fall, (f.u(-0.3, 0.45), 0, 0)) + f.u(0.1, 0.5)
    for arm in f.arms:
        lower(f, arm, t - 0.3)


def bow(f: StickFigure, t: float) -> None:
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


def clap(f: StickFigure, t: float) -> None:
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


def _flap(f: StickFigure, t: float, apart: Array, together: Array, label: int) -> None:
    stroke, strokes = f.u(0.28, 0.8), f.random.integers(4, 12)
    for arm in f.arms:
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


def wave(f: StickFigure, t: float) -> None:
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


def raised_hand(f: StickFigure, t: float) -> None:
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
