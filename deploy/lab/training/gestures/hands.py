"""Hands for a skeleton that has none: where the fingertips are and which way the palms face."""

import numpy as np

from deploy.lab.training.gestures.clips import CLAP, CLIP_HZ, HANDSHAKE, NONE, PUNCH, SLAP, WAVE, Answers
from perception.gestures.skeleton import ELBOWS, SHOULDERS, WRISTS, Array, length, singles, unit

FORWARD, BACK, INWARD, DOWN, UP = (1, -0.1, 0.1), (-1, -0.3, 0.2), (0.1, -1, 0), (0.1, -0.1, -1), (-0.2, -0.1, 1)
"""Ways for a palm to face, as (forward, outward, up)."""
_USUAL = (INWARD, INWARD, INWARD, BACK, BACK, DOWN, DOWN, UP)
VALUES = 7
"""Of one hand: the way its palm would face; how far the fingers are drawn upright; the wrist's sway and flexion in
radians; and its openness."""
_RESTLESSNESS = singles([0.4, 0.4, 0.4, 0.1, 0.25, 0.35, 0.25])


def any_palm(random: np.random.Generator) -> Array:
    return np.asarray(_USUAL[random.integers(len(_USUAL))] + random.uniform(-0.6, 0.6, 3))


def attach(joints: Array, values: Array, random: np.random.Generator) -> tuple[Array, Array]:
    """From (frames, 13, 3) joints and (frames, 2, VALUES) values, to the `HANDS` rows and each hand's openness."""
    values = values + _wander(len(joints), random)
    wish, upright, sway, flexion, openness = np.split(values, [3, 4, 5, 6], axis=-1)
    openness, up = openness.clip(0, 1), singles([0, 0, 1])
    left = unit(np.diff(joints[:, SHOULDERS], axis=1) * singles([-1, -1, 0]))
    outward = left * singles([1, -1])[:, None]
    wish = wish[..., :1] * np.cross(left, up) + wish[..., 1:2] * outward + wish[..., 2:] * up
    along = unit(unit(joints[:, WRISTS] - joints[:, ELBOWS]) + upright * up)
    palm = unit(wish - (wish * along).sum(axis=-1, keepdims=True) * along)
    along = along * np.cos(sway) + np.cross(along, palm) * np.sin(sway)
    along, palm = along * np.cos(flexion) + palm * np.sin(flexion), palm * np.cos(flexion) - along * np.sin(flexion)
    tips = along * (0.07 + 0.1 * openness) + palm * 0.055 * np.sin(0.6 + 2.3 * openness)
    return np.concatenate([tips, palm], axis=1, dtype=np.float32), openness[..., 0]


def _wander(frames: int, random: np.random.Generator) -> Array:
    position = np.arange(frames, dtype=np.float32) / (CLIP_HZ * random.uniform(0.4, 1.2))
    knots = random.standard_normal((int(position[-1]) + 2, 2, VALUES), np.float32) * _RESTLESSNESS
    before, share = position.astype(int), (position % 1)[:, None, None]
    return np.asarray((knots[before] + share * (knots[before + 1] - knots[before])) * random.uniform(0.1, 0.8))


def likely(joints: Array, answers: Answers, random: np.random.Generator) -> tuple[Array, Array]:
    """For a recording without fingers: a punch has fists, most gestures an open hand, and the rest any shape."""
    shown = int(np.bitwise_or.reduce(np.where(answers & NONE, 0, answers)))
    rises = np.nan_to_num(length(joints[:, WRISTS] - joints[:, SHOULDERS] + singles([0, 0, 0.5]))).mean(axis=0)
    values = np.zeros((len(joints), 2, VALUES), np.float32)
    for side, acts in enumerate(rises > 0.7 * rises.max()):
        palm, upright, openness = any_palm(random), random.uniform(-0.2, 0.4), random.uniform(0, 1.1)
        if shown & PUNCH:
            openness = random.uniform(-0.1, 0.25)
        elif acts and shown & (WAVE | CLAP | HANDSHAKE | SLAP):
            palm = np.asarray(FORWARD if shown == WAVE else INWARD) + random.uniform(-0.3, 0.3, 3)
            openness = random.uniform(0.7, 1.15)
        values[:, side] = *palm, upright, 0, 0, openness
    return attach(joints, values, random)
