"""Generated clips: far more ways of making each gesture, and of not making one, than any recording holds."""

from collections.abc import Callable, Iterator

import numpy as np

from deploy.lab.training.gestures import everyday, movements
from deploy.lab.training.gestures.clips import Clip
from deploy.lab.training.gestures.figure import TIMES, StickFigure, skeletons, stand
from perception.gestures.skeleton import Array, singles

Movement = Callable[[StickFigure, float], None]

SHARES: dict[Movement, float] = {
    movements.bow: 5,
    movements.clap: 6,
    movements.handshake: 7,
    movements.wave: 9,
    movements.raised_hand: 4,
    movements.wide_clap: 1.2,
    movements.wide_wave: 1.5,
    movements.punch: 7,
    movements.haymaker: 3.5,
    movements.lunge: 3.5,
    movements.flurry: 2,
    movements.slap: 4.5,
    movements.kick: 5,
    everyday.idle: 3,
    everyday.walk_about: 6,
    everyday.point: 6,
    everyday.hand_over: 4,
    everyday.high_five: 1.5,
    everyday.draw: 4,
    everyday.swipe: 3,
    everyday.flinch: 3,
    everyday.talk: 5,
    everyday.touch_self: 4,
    everyday.large_reaches: 3,
    everyday.raise_both: 3,
    everyday.pick_up: 3,
    everyday.sit_or_rise: 3,
    everyday.use_desk: 2,
    everyday.tremor: 1,
    everyday.shift_feet: 4,
}
_RESTLESSNESS = singles(
    [*([0.04] * 3 + [0.02, 0, 0, 0, 0.15]) * 2, *[0.008] * 6, 0.02, 0.02, 0.005, 0.025, 0.02, 0.05, 0.08, 0.05, 0, 0, 0]
)


def perform(movement: Movement, count: int, random: np.random.Generator, latest_start_s: float = 1.6) -> Iterator[Clip]:
    figures = [StickFigure(random) for _ in range(count)]
    for figure in figures:
        stand(figure)
        movement(figure, figure.u(0.3, latest_start_s))
    values = np.stack([figure.values for figure in figures])
    for figure, joints in zip(figures, skeletons(values + _sway(values.shape, random)), strict=True):
        yield Clip(joints, figure.answers, "generated")


def generate(count: int, random: np.random.Generator) -> Iterator[Clip]:
    for movement, share in SHARES.items():
        yield from perform(movement, max(1, round(count * share / sum(SHARES.values()))), random)


def _sway(shape: tuple[int, ...], random: np.random.Generator) -> Array:
    """Slow noise in every joint, since nobody holds still."""
    bumps = np.exp(-(((TIMES[:, None] - np.linspace(0, TIMES[-1], 11, dtype=np.float32)) / 0.4) ** 2))
    heights = random.standard_normal((shape[0], bumps.shape[1], shape[2]), np.float32)
    sway: Array = bumps @ (heights * _RESTLESSNESS * random.random((shape[0], 1, 1), np.float32))
    return sway
