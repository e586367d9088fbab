"""Generated harmless movements, chosen because they resemble a gesture. Each starts at `t` seconds."""

import numpy as np

from deploy.lab.training.gestures.clips import WAVE, allow
from deploy.lab.training.gestures.figure import (
    GUARD,
    SECONDS,
    StickFigure,
    carry_on,
    hanging,
    lower,
    seated,
    step,
    walk,
)
from deploy.lab.training.gestures.hands import DOWN, FORWARD, INWARD, UP, any_palm
from deploy.lab.training.gestures.partners import Partner


def idle(f: StickFigure, t: float) -> None:
    carry_on(f, t)
    for arm in f.arms:
        lower(f, arm, t + f.u(0, 2))
    f.nod.add(f.rhythm(t, t + f.u(0.5, 2), f.u(0.7, 2.5)), f.u(0, 0.35))


def walk_about(f: StickFigure, t: float) -> None:
    running = f.chance(0.15)
    if running or f.chance(0.25):  # or carrying something
        place = f.near((0.4, -0.05, -0.45), 0.15)
        for arm in f.arms:
            arm.set(place)
    f.heading.to(t, f.u(0.8, 2), f.u(-3, 3) * f.chance(0.4))
    walk(f, t if f.chance(0.4) else -1, t + f.u(1, 6), f.chance(0.25), running)


def point(f: StickFigure, t: float) -> None:
    """Often as quick as a punch, but the arm stays out."""
    carry_on(f, t)
    bearing, height = f.u(-0.5, 0.5) if f.chance(0.6) else f.u(-0.8, 1.7), f.u(-0.35, 0.55)
    if cocked := f.chance(0.35):
        t = f.right.to(t, f.u(0.3, 0.6), f.near(GUARD, 0.18)) - 0.12
    seconds = f.u(0.3, 1.0)
    f.twist.to(t, seconds, f.u(-0.6, 0.5))
    t = f.right.to(t, seconds, np.array([np.cos(bearing), np.sin(bearing), height]) * f.u(0.8, 1))
    end = t + f.u(0.45, 2.5)
    f.right.hand.to(t - seconds, seconds, any_palm(f.random), f.u(0.15, 0.55) if f.chance(0.7) else f.u(0.5, 1))
    if f.chance(0.4):  # at someone, or to touch their shoulder
        f.partner = Partner(t, f.u(0.55 if cocked or seconds < 0.65 else 0, 1.3))
    if f.chance(0.25):
        f.right.wobble.add(f.rhythm(t, end, f.u(1.5, 3)), (f.u(0, 0.08), 0, f.u(0, 0.06)))
    lower(f, f.right, end)


def hand_over(f: StickFigure, t: float) -> None:
    carry_on(f, t)
    place, both = f.near((0.8, -0.12, -0.2), (0.15, 0.2, 0.3)), f.chance(0.3)
    seconds, hold = f.u(0.45, 1.1), f.u(0, 0.6) if place[2] < -0.2 and not both else f.u(0.1, 1.5)
    f.bend.to(t, seconds, f.u(0, 0.45))
    f.twist.to(t, seconds, f.u(0, 0.7) * (not both))
    for arm in f.arms if both else [f.right]:
        if f.chance(0.5):
            arm.set(f.near((0.4, -0.15, -0.45), 0.15))
        arm.to(t, seconds, f.near(place, 0.05))
        arm.to(t + seconds + hold, f.u(0.5, 1.1), f.near((0.35, -0.1, -0.55), 0.25))
    for track in (f.bend, f.twist):
        track.to(t + seconds + hold, 0.8, 0)
    f.right.hand.to(t, 0.4, f.near((DOWN, UP, INWARD)[f.random.integers(3)], 0.4), f.u(0.1, 0.8))
    if f.chance(0.55):
        f.partner = Partner(t + seconds, f.u(0.35, 0.9), joins_hands=True)


def high_five(f: StickFigure, t: float) -> None:
    carry_on(f, t)
    t = f.right.to(t, f.u(0.4, 0.8), f.near((0.25, 0.2, 0.5), 0.15)) + f.u(0, 0.8)
    allow(f.answers, WAVE, t - 1.2, t + 1.2)
    f.right.hand.to(t - 1.2, 0.5, f.near(FORWARD, 0.3), f.u(0.8, 1.1), 1)
    if f.chance(0.7):
        t = f.right.to(t, f.u(0.2, 0.45), f.near((0.58, 0, 0.65), 0.13))
        f.partner = Partner(t, f.u(0.3, 0.6), joins_hands=True) if f.chance(0.6) else None
    lower(f, f.right, t + f.u(0, 0.4))


def draw(f: StickFigure, t: float) -> None:
    """Strokes in the air or on a screen: tracing a shape, wiping, knocking."""
    carry_on(f, t)
    centre = f.near((0.68, -0.05, -0.05), (0.15, 0.15, 0.25))
    if f.chance(0.3):
        t = f.right.to(t, f.u(0.4, 0.8), centre)
        hz, radius = f.u(0.5, 1.1), f.u(0.15, 0.5)
        end = t + f.u(1, 1.6) / hz
        phase, during = f.phase(f.u(0, 2), hz) * (1 if f.chance(0.5) else -1), f.during(t - 0.4, end + 0.3, 0.4)
        f.right.wobble.add(np.sin(phase) * during, (0, radius, 0))
        f.right.wobble.add(np.cos(phase) * during, (0, 0, radius))
        lower(f, f.right, end)
        return
    for _ in range(f.random.integers(3, 6)):
        offset = f.near(0, (0.1, 0.55, 0.6))
        f.twist.to(t, 0.5, -offset[1] * f.u(0, 0.3))
        t = f.right.to(t, f.u(0.3, 0.75), np.minimum(centre + offset, (1, 1, 0.5))) + f.u(-0.1, 0.15)
    lower(f, f.right, t)


def swipe(f: StickFigure, t: float) -> None:
    """Brushing something aside: it can be as quick as a slap, but only the arm moves."""
    height = f.u(-0.3, 0.35)
    ends = [f.near((0.6, 0.5, height - 0.1), (0.2, 0.25, 0.15)), f.near((0.62, -0.5, height), (0.2, 0.25, 0.15))]
    for place in ends if f.chance(0.65) else ends[::-1]:
        seconds = f.u(0.3, 0.7)
        f.twist.to(t, seconds, -place[1] * f.u(0, 0.35))
        t = f.right.to(t, seconds, place) + f.u(-0.15, 0.1)
    f.twist.to(t, 0.5, 0)
    f.right.to(t, f.u(0.35, 0.8), hanging(f))


def flinch(f: StickFigure, t: float) -> None:
    """Someone who is struck or startled moves as fast as an attacker, and must not be taken for one."""
    seconds, hold = f.u(0.25, 0.6), f.u(0.1, 1.2)
    away = f.chance(0.7)
    for track, change in (
        (f.bend, -f.u(0.15, 0.75) if away else f.u(0.2, 0.7)),
        (f.lean, f.u(-0.4, 0.4)),
        (f.twist, f.u(-0.8, 0.8)),
    ):
        track.to(t, seconds, change)
        track.to(t + seconds + hold, f.u(0.5, 1), 0)
    step(f, t + f.u(-0.1, 0.2), -f.u(0.2, 0.8))
    f.pelvis.to(t, seconds + 0.2, f.pelvis.goal - np.array([f.u(0, 0.25), 0, f.u(0, 0.1)]))
    f.feet[f.random.integers(2)].add(
        f.during(t, t + seconds + hold, seconds), (f.u(0, 0.2), f.u(-0.2, 0.1), f.u(0, 0.15))
    )
    if f.chance(0.5):
        step(f, t + 0.6, -f.u(0.3, 0.7))
    if f.chance(0.75):
        f.partner = Partner(t + f.u(0, 0.3), f.u(0.5, 1.1), -f.u(0, 0.5), attacks=True)
    if f.chance(0.3):  # doubled up
        f.bend.to(t + 0.1, seconds, f.u(0.5, 1.2))
        f.bend.to(t + seconds + hold + 0.5, f.u(0.6, 1.2), 0)
    for arm in f.arms:
        place = f.near(GUARD, 0.2) if f.chance(0.4) else f.near((0.35, 0.15, -0.6), 0.3)
        lower(f, arm, arm.to(t, seconds, place) + hold)


def talk(f: StickFigure, t: float) -> None:
    """Talking with the hands, or signing: quick and near the body."""
    carry_on(f, t)
    centre, spread, together = f.near((0.45, 0, -0.25), (0.1, 0.2, 0.35)), f.u(0.1, 0.45), f.chance(0.4)
    arms, end = f.arms if f.chance(0.65) else [f.right], t + f.u(1.5, 5)
    while t < end:
        seconds, shared = f.u(0.22, 0.7), f.near(centre, (0.6 * spread, spread, spread))
        for arm in arms:
            if f.chance(0.4):
                arm.hand.to(t, seconds, any_palm(f.random), f.u(0.2, 1.2), f.u(0, 0.6))
            arm.to(t, seconds, shared if together else f.near(centre, (0.6 * spread, spread, spread)))
        t += seconds + f.u(-0.05, 0.5) * f.chance(0.6)
    if f.chance(0.4):
        f.right.wobble.add(f.rhythm(t - f.u(1, 2.5), t, f.u(1.5, 3.5)), (f.u(-0.1, 0.1), 0, f.u(0.03, 0.14)))
    for arm in arms:
        lower(f, arm, t)


def touch_self(f: StickFigure, t: float) -> None:
    """Hair, glasses, a phone, a cup, a watch, a scratch, or folding the arms."""
    carry_on(f, t)
    places = (
        (0.12, 0, 0.35),
        (0.25, -0.25, 0.2),
        (0.05, -0.05, 0.55),
        (0.28, -0.55, -0.1),
        (0.35, -0.5, -0.3),
        (0.5, -0.27, -0.3),
    )
    place, seconds, hold = f.near(places[f.random.integers(len(places))], 0.08), f.u(0.3, 0.9), f.u(0.1, 3)
    for arm in f.arms if f.chance(0.4) else [f.right]:
        arm.flare.to(t, seconds, f.u(0, 2))
        arm.to(t, seconds, f.near(place, 0.05))
        arm.wobble.add(f.rhythm(t + seconds, t + seconds + hold, f.u(1.5, 4)), f.near(0, 0.04) * f.chance(0.4))
        lower(f, arm, t + seconds + hold)


def large_reaches(f: StickFigure, t: float) -> None:
    """Taking off a coat, swinging a bag on, stretching, or showing the way."""
    carry_on(f, t)
    for arm in f.arms if f.chance(0.7) else [f.right]:
        start = t + f.u(0, 0.5)
        while start < SECONDS - 1:
            seconds = f.u(0.45, 1.1)
            arm.flare.to(start, seconds, f.u(0, 2))
            start = arm.to(start, seconds, f.near((0.2, 0.25, -0.1), (0.6, 0.7, 0.9))) + f.u(-0.1, 0.7)
    for track, size in ((f.twist, 0.5), (f.lean, 0.15), (f.bend, 0.1)):
        track.add(f.rhythm(t, SECONDS, f.u(0.2, 0.6)), f.u(0, size))


def raise_both(f: StickFigure, t: float) -> None:
    """A shrug, a stretch, a cheer or open arms."""
    carry_on(f, t)
    wide = f.near((0.45, 0.5, 0.1), (0.3, 0.3, 0.7))
    closed = f.near((0.65, -0.2, 0), 0.2) if f.chance(0.6) else wide
    first, second, hold = f.u(0.4, 0.9), f.u(0.45, 0.9), f.u(0.3, 2)
    f.bend.to(t + first, second, f.u(-0.1, 0.35))
    if f.chance(0.5):
        step(f, t + f.u(0, 0.5), f.u(0.3, 0.7))
    for arm in f.arms:
        arm.flare.to(t, first, f.u(0.5, 2.5))
        arm.to(t, first, f.near(wide, (0.15, 0.15, 0.35)))
        lower(f, arm, arm.to(t + first, second, f.near(closed, (0.1, 0.1, 0.3))) + hold)


def hug(f: StickFigure, t: float) -> None:
    """It begins like a blow, with a step and a quick arm, but the other comes nearer."""
    out, hold = f.u(0.35, 0.9), f.u(0.8, 2.5)
    step(f, t + f.u(-0.2, 0.4), f.u(0.3, 0.9))
    for track, change in (f.bend, f.u(0, 0.4)), (f.twist, f.u(-0.3, 0.6)), (f.lean, f.u(-0.2, 0.2)):
        track.to(t + f.u(0, 0.4), out, change)
        track.to(t + out + hold + 0.5, 0.8, 0)
    for arm, height in (f.right, f.u(-0.1, 0.45)), (f.left, f.u(-0.6, 0.2)):
        arm.flare.to(t, out, f.u(0.3, 2.5))
        there = arm.to(t + f.u(0, 0.3), out, f.near((0.8, 0.25, height), (0.18, 0.3, 0.05)))
        there = arm.to(there + f.u(-0.1, 0.4), f.u(0.4, 0.8), f.near((0.6, -0.25, height - 0.1), 0.15))
        arm.wobble.add(f.rhythm(there, there + hold, f.u(1.5, 3)), (f.u(0, 0.08) * f.chance(0.4), 0, 0))
        lower(f, arm, there + hold)
    step(f, t + out + hold + 0.7, -f.u(0.3, 0.7))
    if f.chance(0.9):
        f.partner = Partner(t + out + f.u(0.2, 0.7), f.u(0.15, 0.5), -f.u(0.01, 0.6))


def pick_up(f: StickFigure, t: float) -> None:
    down, hold, up, crouch = f.u(0.6, 1.3), f.u(0.1, 1.5), f.u(0.6, 1.2), f.u(0.08, 0.55)
    if f.chance(0.4):
        step(f, t - 0.3, f.u(0.1, 0.7))
    f.feet[0].add(f.during(t, t + down + hold + up, down) * f.chance(0.2), (-0.4, 0, f.u(0, 0.3)))
    moves = (f.bend, f.u(1.0, 1.6) - 1.3 * crouch), (f.pelvis, np.array([-0.2, 0, -crouch])), (f.lean, f.u(-0.1, 0.35))
    for track, change in moves:
        upright = track.goal
        track.to(t, down, upright + change)
        track.to(t + down + hold, up, upright)
    for arm in f.arms if f.chance(0.5) else [f.right]:
        arm.to(t, down, f.near((0.4, 0, -0.88), (0.25, 0.2, 0.1)))
        arm.to(t + down + hold, up, f.near((0.35, -0.1, -0.6), 0.2))


def sit_or_rise(f: StickFigure, t: float) -> None:
    seconds, chair = f.u(0.8, 1.8), seated(f)
    first, last = (chair, (0, 0, 0)) if f.chance(0.5) else ((0, 0, 0), chair)
    f.pelvis.set(first)
    f.pelvis.to(t + 0.15 * seconds, 0.8 * seconds, last)
    f.bend.to(t, 0.5 * seconds, f.u(0.25, 0.9))
    f.bend.to(t + 0.5 * seconds, 0.6 * seconds, f.u(-0.2, 0.15))
    squat = f.chance(0.2)
    for arm in f.arms:
        arm.to(t, seconds / 2, f.near((0.9, 0, -0.1) if squat else (0.25, 0.05, -0.8), 0.15))
        lower(f, arm, t + seconds)


def use_desk(f: StickFigure, t: float) -> None:
    """Leaning in to write, to read or to tap a screen."""
    seconds, end = f.u(0.5, 1.3), t + f.u(2, 6)
    f.bend.to(t, seconds, f.u(0.1, 0.8))
    f.nod.to(t, seconds, f.u(0.1, 0.7))
    f.bend.to(end, 0.8, 0)
    for arm in f.arms:
        arm.to(t - f.u(0, 0.4), seconds, f.near((0.55, -0.1, -0.5), (0.2, 0.2, 0.15)))
        lower(f, arm, end)
    f.right.wobble.add(f.rhythm(t + seconds, end, f.u(1, 4)), f.near(0, 0.05))


def tremor(f: StickFigure, t: float) -> None:
    for arm in f.arms if f.chance(0.5) else [f.right]:
        if f.chance(0.4):
            arm.to(t, 0.8, f.near((0.35, -0.05, -0.45), (0.1, 0.15, 0.3)))
        arm.wobble.add(f.rhythm(-1, 6, f.u(3.5, 7)), f.near(0, 0.07))


def shift_feet(f: StickFigure, t: float) -> None:
    """A long step, a stumble, a hop, or lifting a foot to see to a shoe."""
    choice = f.u(0, 1)
    if choice < 0.55:
        metres = f.u(-0.6, 0.8)
        step(f, t, metres)
        f.bend.to(t, 0.5, f.u(-0.3, 0.25))
        for arm in f.arms:
            lower(f, arm, arm.to(t, f.u(0.3, 0.6), f.near((0.25, 0.2, -0.45), 0.35) if f.chance(0.5) else hanging(f)))
        step(f, t + f.u(0.6, 1.5), metres)
        if f.chance(0.3):  # down on one knee
            down = f.pelvis.to(t + 0.3, f.u(0.5, 1), f.pelvis.goal - np.array([0, 0, f.u(0.15, 0.4)]))
            f.pelvis.to(down, f.u(0.5, 1), f.pelvis.goal * (1, 1, 0))
    elif choice < 0.7:
        f.place.add(f.rhythm(t, t + f.u(0.5, 3), f.u(1.2, 2.2)).clip(0), (0, 0, f.u(0.05, 0.25)))
    else:
        up = f.feet[1].to(t, f.u(0.4, 0.9), f.near((-0.1, 0, 0.25), (0.28, 0.15, 0.17)))
        f.feet[1].to(up + f.u(0, 1.5), f.u(0.4, 0.8), (0, 0, 0))
