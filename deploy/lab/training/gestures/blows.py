"""Generated punches, slaps and kicks. Each starts at `t` seconds."""

import numpy as np

from deploy.lab.training.gestures.clips import KICK, PUNCH, SLAP, allow, mark_blow
from deploy.lab.training.gestures.figure import GUARD, StickFigure, hanging, lower, step, walk
from deploy.lab.training.gestures.hands import DOWN, INWARD
from deploy.lab.training.gestures.partners import victim


def _clench(f: StickFigure, t: float) -> None:
    for arm in f.arms:
        if f.chance(0.96 if arm is f.right else 0.75):
            arm.hand.to(t - f.u(0.1, 2), 0.3, f.near(DOWN if f.chance(0.5) else INWARD, 0.5), f.u(-0.15, 0.25))


def _square_up(f: StickFigure, t: float) -> None:
    if f.chance(0.5):
        step(f, t + f.u(-0.2, 0.3), f.u(0.15, 0.65))
    elif f.chance(0.2):
        walk(f, -1, t + 0.4)
    if f.chance(0.5):
        f.left.to(t - f.u(0, 1.5), f.u(0.3, 0.6), f.near(GUARD, (0.15, 0.15, 0.3)))


def punch(f: StickFigure, t: float) -> None:
    _clench(f, t)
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
    _clench(f, t)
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
    _clench(f, t)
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


def jab_at_someone(f: StickFigure, t: float) -> None:
    """Alone it would be pointing. It is a blow because it goes at someone, who mostly reels."""
    _clench(f, t)
    f.right.flare.set(f.u(0, 2.5))
    if f.chance(0.65):
        t = f.right.to(t, f.u(0.25, 0.6), f.near((0.25, 0.1, -0.1), (0.2, 0.25, 0.35))) + f.u(-0.1, 0.2)
    if f.chance(0.6):
        step(f, t - f.u(0, 0.3), f.u(0.2, 0.8))
    strike, hold = f.u(0.25, 0.65), f.u(0, 1) ** 2
    lands = f.right.to(t, strike, f.near((0.85, -0.12, 0.25), (0.17, 0.25, 0.45)))
    for track, change in (f.twist, f.u(0, 0.9)), (f.bend, f.u(0, 0.45)):
        track.to(t, strike, change)
        track.to(lands + hold, 0.7, 0)
    f.right.to(lands + hold, f.u(0.35, 0.9), hanging(f) if f.chance(0.5) else f.near((0.35, -0.1, -0.2), 0.25))
    mark_blow(f.answers, PUNCH, lands)
    allow(f.answers, PUNCH, lands, lands + hold + 1)
    f.partner = victim(f.answers, f.random, recoils=1 if strike > 0.42 or hold > 0.5 else 0.8)


def flurry(f: StickFigure, t: float) -> None:
    """Short quick punches from a guard, with little of the body in them."""
    _clench(f, t)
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
    f.right.hand.to(t - 0.2, 0.4, f.near((0.5, -1, 0), 0.3), f.u(0.7, 1.15))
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


def turning_kick(f: StickFigure, t: float) -> None:
    """A side kick or a roundhouse: the body pivots and leans away, and the foot may go higher than the hip."""
    if f.chance(0.4):
        step(f, t - 0.6, f.u(0.2, 0.6))
    foot, pivot, angle, rise = f.feet[1], f.u(0.5, 1.7), f.u(1.05, 2.05), f.u(0.35, 0.8)
    way, away = np.array([np.cos(pivot), np.sin(pivot), 0]), f.u(0.2, 0.55) * angle
    aim = 0.82 * (np.sin(angle) * way + [0, 0, 1 - np.cos(angle)])
    hold, fall = f.u(0, 0.45), f.u(0.4, 0.9)
    f.heading.to(t - f.u(0, 0.5), rise, f.heading.goal + pivot * f.chance(0.85))
    if f.chance(0.7):  # knee first
        foot.to(t, 0.65 * rise, aim * (0.3, 0.3, f.u(0.5, 0.9)))
        foot.to(t + 0.5 * rise, 0.5 * rise, aim)
    else:
        foot.to(t, rise, aim)
    for track, change in (f.lean, -away * way[1]), (f.bend, f.u(0, 0.4) - away * way[0]), (f.twist, f.u(-0.5, 0.3)):
        track.to(t, rise, change)
        track.to(t + rise + hold, fall, 0)
    for arm in f.arms:
        lower(f, arm, arm.to(t - 0.2, rise, f.near((0.2, 0.15, -0.4), (0.4, 0.45, 0.45))) + hold + 0.3)
    foot.to(t + rise + hold, fall, way * f.u(-0.1, 0.45))
    f.heading.to(t + rise + hold + 0.2, 0.8, f.heading.goal - f.u(0, pivot))
    mark_blow(f.answers, KICK, t + 0.9 * rise)
    allow(f.answers, KICK, t + 0.4 * rise, t + rise + hold + fall + 0.4)
