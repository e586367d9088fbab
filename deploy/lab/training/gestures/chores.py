"""Generated everyday life that goes on for a while: meals, work, grooming, signing and play."""

import numpy as np

from deploy.lab.training.gestures.figure import (
    SECONDS,
    TIMES,
    ArmPose,
    StickFigure,
    carry_on,
    hanging,
    lower,
    resting,
    seated,
    step,
    walk,
)
from deploy.lab.training.gestures.hands import BACK, DOWN, FORWARD, INWARD, UP, any_palm
from perception.gestures.skeleton import Array

_MOUTH, _TABLE = (0.3, -0.22, 0.08), (0.55, -0.1, -0.5)


def _settle(f: StickFigure, t: float, sitting: float = 0.3) -> tuple[float, float]:
    """Stand or sit for a chore, and return when it begins, which is often before the clip does, and when it ends."""
    if f.chance(sitting):
        f.pelvis.set(seated(f))
        f.bend.set(f.u(-0.35, 0.4))
    elif f.chance(0.2):
        carry_on(f, t)
    return -1.5 if f.chance(0.5) else t, SECONDS + 1 if f.chance(0.6) else t + f.u(1.5, 4.5)


def _busy(f: StickFigure, arm: ArmPose, t: float, end: float, centre: Array, spread: Array, pace_s: float) -> None:
    """Small uneven moves about a place."""
    while t < end:
        seconds = pace_s * f.u(0.6, 1.6)
        t = arm.to(t, seconds, f.near(centre, spread)) + f.u(0, 2 * pace_s) * f.chance(0.4)


def eat(f: StickFigure, t: float) -> None:
    """Or drink, or take a pill: to the mouth and back, often with the head coming to meet it."""
    t, _ = _settle(f, t, 0.65)
    table, both, upright = f.near(_TABLE, (0.3, 0.25, 0.2)), f.chance(0.2), f.bend.goal
    f.left.set(f.near(_TABLE, 0.2) if f.chance(0.6) else resting(f))
    f.right.flare.set(f.u(0, 2.5))
    f.right.hand.to(-2, 1, any_palm(f.random), f.u(0.1, 0.65))
    while t < SECONDS:
        up, hold, down, stoop = f.u(0.35, 1), f.u(0.1, 1.5), f.u(0.3, 0.9), f.u(-0.15, 0.55) * f.chance(0.6)
        for arm in f.arms if both else [f.right]:
            arm.to(t, up, f.near(_MOUTH, (0.12, 0.12, 0.2)))
            arm.to(t + up + hold, down, f.near(table, 0.12))
        f.bend.to(t, up, upright + stoop)
        f.bend.to(t + up + hold, down, upright)
        t += up + hold + down + f.u(0, 1.2)


def type_or_fiddle(f: StickFigure, t: float) -> None:
    """Both hands near each other: a keyboard, a phone, a purse, a lid, or rubbing them."""
    t, end = _settle(f, t, 0.5)
    typing = f.chance(0.45)
    centre = (
        f.near((0.58, -0.14, -0.36), (0.24, 0.14, 0.24)) if typing else f.near((0.45, -0.22, -0.34), (0.17, 0.1, 0.26))
    )
    palm, spread = DOWN if typing else any_palm(f.random), f.u(0.01, 0.09) * np.ones(3)
    rise = f.u(0.45, 1.5)
    f.nod.to(t, 0.7, f.u(0.1, 0.8))
    f.bend.to(t, f.u(0.6, 1.5), f.bend.goal + f.u(0, 0.5) * f.chance(0.5))
    for arm in f.arms:
        arm.hand.to(t, 0.5, f.near(palm, 0.4), f.u(0.4, 0.95) if typing else f.u(0.15, 0.8))
        arm.hand.flexion.add(f.rhythm(t, end, f.u(1, 5)), f.u(0, 0.2))
        _busy(f, arm, arm.to(t, rise, centre), end, centre, spread, f.u(0.15, 0.6))
        lower(f, arm, end)
    if not typing and f.chance(0.35):
        rub, way = f.rhythm(t + 0.7, end, f.u(1, 3.5)) * f.u(0.02, 0.08), f.near((1, 0, 0), (0.3, 0.1, 0.8))
        f.left.wobble.add(-rub, way)
        f.right.wobble.add(rub, way)


def press_hands(f: StickFigure, t: float) -> None:
    """Open hands that meet once and stay: in thought, in thanks, rubbed, or opened like a book about their edges."""
    t, end = _settle(f, t)
    centre, rise = f.near((0.42, -0.27, -0.2), (0.14, 0.05, 0.22)), f.u(0.45, 1.2)
    beat, style = f.rhythm(t + rise, end, f.u(0.5, 2.5)), f.u(0, 1)
    upright, turn, rub = f.u(0, 1), f.u(0.4, 1.5), f.near((0.05, 0, 0), (0.03, 0, 0.04))
    for arm, side in zip(f.arms, (1, -1), strict=True):
        arm.to(t, rise, f.near(centre, 0.025))
        arm.hand.to(t, rise, f.near(INWARD, 0.25), f.u(0.6, 1.15), upright)
        if style < 0.45:
            arm.hand.palm.add(beat + f.during(t + rise, end), turn * np.array([-0.6, 0.4, 0.7]))
        elif style < 0.65:
            arm.wobble.add(beat * side, rub)
        lower(f, arm, end)


def work_a_surface(f: StickFigure, t: float) -> None:
    """Chopping, stirring, wiping or writing, with the other hand often holding the thing."""
    t, end = _settle(f, t, 0.2)
    centre, hz = f.near((0.55, -0.1, -0.48), (0.25, 0.2, 0.27)), f.u(0.8, 3.5)
    f.bend.to(t, 0.8, f.u(0, 0.5))
    f.right.flare.set(f.u(0, 2.5))
    f.right.hand.to(t, 0.5, f.near(DOWN if f.chance(0.5) else INWARD, 0.4), f.u(0, 0.6))
    if f.chance(0.75):
        f.left.to(t, 0.7, f.near(centre, (0.15, 0.15, 0.12)))
    _busy(f, f.right, f.right.to(t, 0.7, centre), end, centre, f.u(0, 0.15) * np.ones(3), 0.8)
    phase, size = f.phase(t, hz), f.during(t + 0.6, end) * f.u(0.05, 0.25) / hz**0.7
    chops = f.chance(0.4)
    f.right.wobble.add(np.sin(phase) * size, f.near((0, 0, 1) if chops else (1, 0, 0), 0.35))
    f.right.wobble.add(np.cos(phase) * size, (0, f.u(0, 1) * (not chops), 0))
    for arm in f.arms:
        lower(f, arm, end)


def work_up_high(f: StickFigure, t: float) -> None:
    """Writing on a board, using a shelf or a screen, or holding something up."""
    t, end = _settle(f, t, 0.05)
    centre = f.near((0.5, 0.25, 0.3), (0.35, 0.55, 0.45))
    f.right.flare.set(f.u(0, 1.2))
    f.right.hand.to(t, 0.5, f.near(INWARD if f.chance(0.6) else FORWARD, 0.6), f.u(0.05, 0.55))
    _busy(f, f.right, f.right.to(t, f.u(0.5, 1.2), centre), end, centre, f.u(0, 0.25) * np.array([0.4, 1, 1]), 0.9)
    for _ in range(2 * f.chance(0.7)):
        bursts = (np.sin(f.phase(f.u(0, 3), f.u(0.2, 0.6))) + 0.5).clip(0, 1)
        f.right.wobble.add(f.rhythm(t + 0.8, end, f.u(1.2, 4)) * bursts, f.near(0, (0.035, 0.04, 0.055)))
    lower(f, f.right, end)


def groom(f: StickFigure, t: float) -> None:
    """Brushing teeth or hair, washing the face, scratching, a lens, or a call."""
    t, end = _settle(f, t)
    places = (0.35, -0.05, 0.08), (0.3, -0.2, 0.2), (0.12, 0.05, 0.45), (0.05, -0.1, 0.62), (0.18, -0.08, 0.18)
    kind = f.random.integers(len(places))
    hz = f.u(2, 5) if kind < 2 else f.u(0.5, 2.5)
    way = f.near(0, (0.05, 0.07, 0.04)) if kind < 2 else f.near(0, (0.15, 0.05, 0.3)) * (kind < 4) / max(hz, 1)
    for arm in f.arms if kind and f.chance(0.35) else [f.right]:
        arm.flare.to(t, 0.6, f.u(0, 2.5))
        arm.hand.to(t, 0.6, f.near(BACK if f.chance(0.5) else INWARD, 0.4), f.u(0.1, 0.9 if kind else 0.4))
        centre = f.near(places[kind], 0.1)
        _busy(f, arm, arm.to(t, f.u(0.4, 1), centre), end, centre, f.u(0, 0.1) * np.ones(3), 0.8)
        arm.wobble.add(f.rhythm(t + 0.7, end, hz), way * f.chance(0.75))
        lower(f, arm, end)
    f.nod.add(f.rhythm(t, end, f.u(0.2, 0.7)), f.u(0, 0.3))


def lean_over(f: StickFigure, t: float) -> None:
    """A basin, a bag or a form. Unlike a bow, it lasts, or a hand has something to do."""
    busy = f.chance(0.75)
    down, hold, depth = f.u(0.5, 1.6), f.u(0.2, 3) if busy else SECONDS, f.u(0.25, 1.2 if busy else 0.5)
    if f.chance(0.25):
        f.pelvis.set(seated(f))
    if f.chance(0.2):
        t -= down + f.u(0, 2)
    for track, change in (f.bend, depth), (f.nod, f.u(0, 0.6)), (f.lean, f.u(-0.25, 0.25)), (f.twist, f.u(-0.4, 0.4)):
        track.to(t, down, change)
        track.to(t + down + hold, f.u(0.6, 1.5), f.u(-0.2, 0.1))
    place = f.near((0.6, -0.05, -0.45), (0.25, 0.25, 0.35))
    if busy and f.chance(0.45):  # keeping a cup level
        f.left.set(hanging(f))
        f.left.to(t, down, f.near((-0.4 * depth, 0.05, -0.9), 0.1))
        f.right.set(level := f.near((0.45, 0.05, -0.5), (0.17, 0.2, 0.17)))
        f.right.to(t, down, f.near(level + depth * np.array([-0.1, 0, 0.12]), 0.1))
        f.right.to(t + down + hold, 0.9, f.near(_MOUTH, 0.15) if f.chance(0.4) else level)
        return
    for arm in f.arms[int(f.chance(0.6)) :] if busy else ():
        _busy(f, arm, arm.to(t - f.u(-0.3, 1.5), 0.7, place), t + down + hold, place, f.u(0, 0.15) * np.ones(3), 0.6)
        arm.to(t + down + hold, 0.8, f.near(_MOUTH, 0.15) if f.chance(0.4) else f.near(place, 0.25))


def take_from_the_desk(f: StickFigure, t: float) -> None:
    """The body may go down and up just as in a bow, but one arm goes out ahead of it."""
    down, hold, up, depth = f.u(0.6, 1.8), f.u(0.1, 1.5), f.u(0.5, 1.4), f.u(0.25, 1.15)
    for track, change in (f.bend, depth), (f.nod, f.u(0, 0.5)), (f.twist, f.u(0, 0.5) * f.chance(0.6)):
        track.to(t, down, change)
        track.to(t + down + hold, up, 0)
    if f.chance(0.7):
        f.left.set(hanging(f))
        f.left.to(t, down, f.near((-f.u(0, 0.8) * np.sin(depth), 0.08, -0.85), 0.08))
        f.left.to(t + down + hold, up, hanging(f))
    place = f.near((0.75, -0.1, 0.35 * depth - 0.7), (0.2, 0.35, 0.15))
    f.right.hand.to(t, 0.5, f.near(DOWN, 0.4), f.u(0.4, 1.1))
    f.right.to(t - f.u(0, 0.5), down, place)
    f.right.to(t + down + hold, up, hanging(f) if f.chance(0.5) else f.near((0.4, -0.15, -0.45), 0.15))


def sign(f: StickFigure, t: float) -> None:
    """Hands that meet, turn and change shape before the chest and the face."""
    t, _ = _settle(f, t)
    while t < SECONDS:
        arms, seconds, hold = f.arms if f.chance(0.65) else [f.right], f.u(0.25, 0.6), f.u(0.2, 1.3)
        place, palm, openness = f.near((0.45, -0.17, -0.15), (0.15, 0.17, 0.35)), any_palm(f.random), f.u(0, 1.3)
        beat = f.rhythm(t + seconds, t + seconds + hold, f.u(1.3, 3))
        way, turn = f.near(0, (0.1, 0.015, 0.1)) * f.chance(0.6), f.near(0, 1.2) * f.chance(0.6)
        if f.chance(0.2):  # palms that open and shut like a book
            arms, palm, openness, way, turn = (
                f.arms,
                np.add(INWARD, UP),
                1,
                np.array([0, 0.02, 0]),
                np.array([-0.5, 1, 1]),
            )
            place[1] = f.u(-0.3, -0.18)
        for arm in arms:
            arm.to(t, seconds, f.near(place, 0.05 if f.chance(0.7) else 0.2))
            arm.hand.to(t, seconds, palm, openness)
            arm.wobble.add(beat, way)
            arm.hand.palm.add(beat, turn)
            arm.hand.flexion.add(beat, f.u(0, 0.6) * f.chance(0.3))
        t += seconds + hold
        if f.chance(0.4):
            t = max(lower(f, arm, t) for arm in f.arms) + f.u(0, 1)


def hold_a_pose(f: StickFigure, t: float) -> None:
    """Both arms go somewhere and stay a moment: folded, on the head, at the eyes, out in front or to the sides."""
    carry_on(f, t)
    poses = (
        (0.35, -0.6, -0.2),
        (0.4, -0.5, 0),
        (0.1, -0.05, 0.55),
        (0.33, -0.12, 0.25),
        (0.9, -0.2, 0),
        (0.1, 0.95, 0.1),
    )
    place, flare = f.near(poses[f.random.integers(len(poses))], (0.1, 0.1, 0.15)), f.u(0, 2.5)
    palm, openness = any_palm(f.random), f.u(0.1, 1)
    if f.chance(0.25):  # hands up, or a stretch
        place, flare, palm, openness = f.near((0.3, 0.15, 0.6), (0.2, 0.25, 0.4)), f.u(0, 1), np.array(FORWARD), 1
    while t < SECONDS - 1:
        wide, seconds, hold, back = f.u(0.3, 0.7) * f.chance(0.4), f.u(0.35, 0.9), f.u(0.2, 2.5), f.u(0.4, 0.9)
        out = f.near((0.25, 0.75, 0.6 * place[2]), 0.25)
        for arm in f.arms:
            arm.flare.to(t, seconds, flare)
            arm.hand.to(t, seconds, f.near(palm, 0.3), openness)
            if wide:
                arm.to(t, 1.3 * wide, out)
            there = arm.to(t + wide, seconds, f.near(place, 0.06)) + hold
            if wide:
                arm.to(there, 1.3 * wide, out)
            arm.to(there + wide, back, hanging(f))
        t += 2 * wide + seconds + hold + back + f.u(0.5, 2)


def dance(f: StickFigure, t: float) -> None:
    """Or exercise, or skip: every limb keeps one beat, and the body bounces to it."""
    t, end = _settle(f, t, 0)
    hz, going = f.u(0.6, 2.2), f.during(t, end, 0.5)
    phase, opposite = f.phase(t, hz), np.pi * f.chance(0.5)
    centre, first, second = f.near((0.3, 0.2, -0.2), (0.3, 0.4, 0.55)), f.near(0, (0.4, 0.15, 0.45)), f.near(0, 0.2)
    for side, (arm, foot) in enumerate(zip(f.arms, f.feet, strict=True)):
        arm.to(t, 0.6, f.near(centre, 0.1))
        arm.wobble.add(going * np.sin(phase + side * opposite) / max(hz, 1), first)
        arm.wobble.add(going * np.cos(phase + side * opposite) / max(hz, 1), second)
        lower(f, arm, end)
        foot.add(
            going * np.sin(phase + side * np.pi).clip(0) * f.chance(0.7), f.near((0, 0.05, 0.17), (0.25, 0.15, 0.17))
        )
    for track, size in (f.twist, 0.45), (f.lean, 0.25), (f.bend, 0.15):
        track.add(going * np.sin(phase / f.random.integers(1, 3) + f.u(0, 6)), f.u(0, size))
    f.pelvis.add(going * np.sin(phase) ** 2, (0, 0, -f.u(0, 0.15)))
    f.place.add(going * np.abs(np.cos(phase)), (0, 0, f.u(0.05, 0.25) * f.chance(0.4)))
    f.heading.add(np.cumsum(going) * TIMES[1], f.u(-7, 7) * f.chance(0.2))


def play_ball(f: StickFigure, t: float) -> None:
    """Catching with both hands, and tossing back from below or from the chest."""
    if f.chance(0.3):
        walk(f, -1, t + 0.5, running=f.chance(0.5))
    while t < SECONDS - 1:
        place, out, back = f.near((0.75, -0.15, 0), (0.2, 0.12, 0.6)), f.u(0.3, 0.7), f.u(0.35, 0.8)
        hold, held = f.u(0, 0.5), f.near((0.35, -0.2, -0.4), (0.12, 0.08, 0.3))
        if f.chance(0.3):
            step(f, t, f.u(-0.4, 0.5))
        for arm in f.arms:
            arm.hand.to(t, out, any_palm(f.random), f.u(0.6, 1))
            arm.to(arm.to(t, out, f.near(place, 0.07)) + hold, back, f.near(held, 0.05))
        t += out + hold + back + f.u(0.4, 1.8)


def sway(f: StickFigure, t: float) -> None:
    """Rocking on a chair or on the spot, and looking about."""
    t, end = _settle(f, t, 0.6)
    for track, size in (f.lean, 0.4), (f.twist, 0.6), (f.bend, 0.12), (f.nod, 0.5):
        track.add(f.rhythm(t, end, f.u(0.2, 1.2)), f.u(0, size) * f.chance(0.6))
