"""A person as an array: their skeleton, their hands, and whoever is next to them."""

import math
from typing import Any

import numpy as np
from numpy.typing import NDArray

from perception.percepts.people import JOINTS, Sighting

Array = NDArray[Any]

RATE_HZ = 15
"""Every skeleton is resampled to this rate, whatever the camera's."""

HEAD = JOINTS.index("head")
SHOULDERS, ELBOWS, WRISTS, HIPS, KNEES, ANKLES = (
    slice(JOINTS.index(f"left_{joint}"), None, 6) for joint in ("shoulder", "elbow", "wrist", "hip", "knee", "ankle")
)
"""Each selects the left joint and the right."""
MIRRORED = np.array([0, *range(7, 13), *range(1, 7)])
"""The order that exchanges left and right."""

UPPER_ARM_M, FOREARM_M, TRUNK_M, THIGH_M, SHIN_M = 0.28, 0.26, 0.50, 0.42, 0.41
"""An adult's."""
BONE_ENDS = np.array([[1, 2, 1, 4, 5, 7, 8, 7, 10, 11], [2, 3, 4, 5, 6, 8, 9, 10, 11, 12]])
BONE_M = np.array([UPPER_ARM_M, FOREARM_M, TRUNK_M, THIGH_M, SHIN_M] * 2, np.float32)

BODY, HANDS, NEIGHBOUR = slice(0, 13), slice(13, 17), slice(17, 21)
"""The rows of what S1 is given. Of the hands: each one's fingertips from its wrist, then the way that each palm faces.
Of the neighbour: the head, the neck and both wrists."""
ROWS_MIRRORED = np.array([*MIRRORED, 14, 13, 16, 15, 17, 18, 20, 19])
NEIGHBOUR_WITHIN_M = 2.0


def singles(values: list[float]) -> Array:
    """In single precision, so that arithmetic with them stays there."""
    return np.array(values, np.float32)


def length(vectors: Array) -> Array:
    lengths: Array = np.sqrt(np.einsum("...i,...i->...", vectors, vectors))
    return lengths


def unit(vectors: Array) -> Array:
    return np.asarray(vectors / (length(vectors)[..., None] + 1e-6))


def middle(joints: Array, pair: slice) -> Array:
    both = joints[..., pair, :]
    return np.asarray((both[..., 0, :] + both[..., 1, :]) / 2)


def mirror_image(joints: Array) -> Array:
    return np.asarray(joints[..., MIRRORED, :] * singles([1, -1, 1]))


def hands_of(sighting: Sighting) -> Array:
    """The `HANDS` rows; NaN for a hand that was not read."""
    rows = np.full((4, 3), np.nan)
    for side, hand in enumerate(sighting.hand_joints):
        if hand is not None:
            (a, b, c), (x, y, z) = (hand[5:18:12] - hand[0]).tolist()
            normal = b * z - c * y, c * x - a * z, a * y - b * x
            rows[side] = hand[8::4].sum(axis=0) / 4 - hand[0]
            rows[2 + side] = np.multiply(normal, (2 * side - 1) / (math.hypot(*normal) + 1e-9))
    return rows


def as_neighbour(joints: Array) -> Array:
    """The `NEIGHBOUR` rows of (..., 13, 3) joints. Where one shoulder is hidden, the other stands for the neck."""
    left, right = joints[..., 1, :], joints[..., 7, :]
    rows = joints[..., [HEAD, HEAD, 3, 9], :]
    rows[..., 1, :] = (np.fmin(left, right) + np.fmax(left, right)) / 2
    return rows


def resample(times: Array, values: Array, rate_hz: float = RATE_HZ) -> Array:
    """Interpolate along the first axis, at even steps from the first time."""
    steps = np.arange(int((times[-1] - times[0]) * rate_hz + 1e-3) + 1) / rate_hz + times[0]
    position = np.interp(steps, times, np.arange(len(times)))
    before = position.astype(int)
    share = (position - before).reshape(-1, *[1] * (values.ndim - 1))
    return np.asarray(values[before] + share * (values[np.minimum(before + 1, len(times) - 1)] - values[before]))
