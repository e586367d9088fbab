"""Generated clips: far more ways of making each gesture, and of not making one, than any recording holds."""

from collections.abc import Callable, Iterator
from dataclasses import replace

import numpy as np

from deploy.lab.training.gestures import blows, chores, everyday, greetings, hands, partners
from deploy.lab.training.gestures.clips import BLOWS, NONE, Clip
from deploy.lab.training.gestures.figure import TIMES, StickFigure, skeletons, stand
from perception.gestures.skeleton import Array, singles

Movement = Callable[[StickFigure, float], None]

SHARES: dict[Movement, float] = {
    greetings.bow: 6,
    greetings.clap: 14,
    greetings.handshake: 7,
    greetings.wave: 12,
    greetings.small_wave: 9,
    greetings.wide_clap: 1.2,
    greetings.wide_wave: 2,
    blows.punch: 6,
    blows.haymaker: 3.5,
    blows.lunge: 3,
    blows.jab_at_someone: 6,
    blows.flurry: 2,
    blows.slap: 4,
    blows.kick: 7,
    blows.turning_kick: 4,
    everyday.idle: 3,
    everyday.walk_about: 5,
    everyday.point: 6,
    everyday.hand_over: 5,
    everyday.high_five: 1.5,
    everyday.draw: 4,
    everyday.swipe: 4,
    everyday.flinch: 4,
    everyday.talk: 7,
    everyday.touch_self: 3,
    everyday.large_reaches: 4,
    everyday.raise_both: 2,
    everyday.hug: 3.5,
    everyday.pick_up: 3,
    everyday.sit_or_rise: 3,
    everyday.use_desk: 1.5,
    everyday.tremor: 1,
    everyday.shift_feet: 3,
    chores.eat: 4,
    chores.type_or_fiddle: 7,
    chores.press_hands: 3,
    chores.work_a_surface: 3,
    chores.work_up_high: 5,
    chores.groom: 5,
    chores.lean_over: 5,
    chores.take_from_the_desk: 3,
    chores.sign: 4,
    chores.hold_a_pose: 6,
    chores.dance: 4,
    chores.play_ball: 1.5,
    chores.sway: 2,
}
_STRUCK = 0.45
"""The share of blows whose victim is in view. The rest are at the desk, or at someone unseen."""
_RESTLESSNESS = singles(
    [*([0.04] * 3 + [0.02, 0, 0, 0, 0.15]) * 2, *[0.008] * 6, 0.02, 0.02, 0.005, 0.025, 0.02, 0.05, 0.08, 0.05, 0, 0, 0]
)


def perform(movement: Movement, count: int, random: np.random.Generator, latest_start_s: float = 2.0) -> Iterator[Clip]:
    figures = [StickFigure(random) for _ in range(count)]
    for figure in figures:
        stand(figure)
        movement(figure, figure.u(0.3, latest_start_s))
    values = np.stack([figure.values for figure in figures])
    for figure, joints in zip(figures, skeletons(values + _sway(values.shape, random)), strict=True):
        clip = Clip(joints, figure.answers, "generated")
        rows, openness = hands.attach(joints, figure.hand_values, random)
        neighbour = partners.neighbour(joints, figure.partner, random) if figure.partner else None
        yield completed(replace(clip, hands=rows, openness=openness, neighbour=neighbour), random)


def completed(clip: Clip, random: np.random.Generator) -> Clip:
    """With hands if it has none, and perhaps a victim if it shows a blow."""
    if clip.hands is None:
        rows, openness = hands.likely(clip.joints, clip.answers, random)
        clip = replace(clip, hands=rows, openness=openness)
    is_blow = ((clip.answers & NONE == 0) & (clip.answers & BLOWS > 0)).any()
    if clip.neighbour is None and clip.group == "generated" and is_blow and random.random() < _STRUCK:
        clip = replace(clip, neighbour=partners.neighbour(clip.joints, partners.victim(clip.answers, random), random))
    return clip


def generate(count: int, random: np.random.Generator) -> Iterator[Clip]:
    for movement, share in SHARES.items():
        yield from perform(movement, max(1, round(count * share / sum(SHARES.values()))), random)


def _sway(shape: tuple[int, ...], random: np.random.Generator) -> Array:
    """Slow noise in every joint, since nobody holds still."""
    bumps = np.exp(-(((TIMES[:, None] - np.linspace(0, TIMES[-1], 13, dtype=np.float32)) / 0.4) ** 2))
    heights = random.standard_normal((shape[0], bumps.shape[1], shape[2]), np.float32)
    sway: Array = bumps @ (heights * _RESTLESSNESS * random.random((shape[0], 1, 1), np.float32))
    return sway
