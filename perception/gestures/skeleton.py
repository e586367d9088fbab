"""A skeleton as an array, and what the network is shown of it: its own frame and size, wherever it stands."""

from typing import Any

import numpy as np
from numpy.typing import NDArray

from perception.percepts.people import JOINTS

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
WIDTH = 110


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


def resample(times: Array, values: Array, rate_hz: float = RATE_HZ) -> Array:
    """Interpolate along the first axis, at even steps from the first time."""
    steps = np.arange(int((times[-1] - times[0]) * rate_hz + 1e-3) + 1) / rate_hz + times[0]
    position = np.interp(steps, times, np.arange(len(times)))
    before = position.astype(int)
    share = (position - before).reshape(-1, *[1] * (values.ndim - 1))
    return np.asarray(values[before] + share * (values[np.minimum(before + 1, len(times) - 1)] - values[before]))


class _Average:
    """A weighted running mean along the axis before last, which starts at its first value."""

    def __init__(self, seconds: float) -> None:
        self._keep = 1 - 1 / (seconds * RATE_HZ)
        self._sums: Array | float = 0.0

    def __call__(self, values: Array, weights: Array) -> Array:
        sums = np.concatenate([values * weights, weights[None]])
        for step in range(sums.shape[1]):
            self._sums = sums[:, step] = self._keep * self._sums + sums[:, step]
        return np.asarray(sums[:-1] / (sums[-1] + 1e-9))


class Features:
    """Causal, and the same whether steps are given one at a time or many at once.

    Arrays are laid out (axis, joint, step, track), which is several times faster in training than xyz last.
    """

    def __init__(self) -> None:
        self._across, self._size, self._place = _Average(0.4), _Average(4.0), _Average(1.5)
        self._before: Array | None = None

    def __call__(self, joints: Array, openness: Array, flat: Array) -> Array:
        """From (3, 13, steps, tracks) lobby positions, the (2, steps, tracks) openness of the hands and a flag for each
        2D track, to (steps, tracks, WIDTH)."""
        seen = np.isfinite(joints[0]).astype(np.float32)
        known = np.where(seen > 0, joints, 0).astype(np.float32)
        size = self._body_size(known, seen)
        left = self._leftward(known, seen, flat)
        shoulders = seen[SHOULDERS].sum(axis=0)
        origin = known[:, SHOULDERS].sum(axis=1) / np.maximum(shoulders, 1)
        origin[:2] -= left * (0.17 * size * (seen[1] - seen[7]))
        present = np.minimum(shoulders, 1)
        seen *= present
        pose = (known - origin[:, None]) / size

        points = np.concatenate([pose, origin[:, None]], axis=1)
        points = np.where(np.concatenate([seen, present[None]]) > 0, points, np.nan)
        history = np.concatenate([points[:, :, :1] if self._before is None else self._before, points], axis=2)
        self._before = points[:, :, -1:]
        motion = np.diff(history, axis=2) * RATE_HZ
        motion[np.isnan(motion)] = 0
        motion[:, -1] /= size
        drift = (origin - self._place(origin, present)) * present / size

        vectors = np.concatenate([pose * seen * 2.5, motion, drift[:, None] * 3], axis=1)
        vectors[0], vectors[1] = (
            left[1] * vectors[0] - left[0] * vectors[1],
            left[0] * vectors[0] + left[1] * vectors[1],
        )
        pose, motion = vectors[:, :13], vectors[:, 13:27]
        arms = (pose[:, WRISTS] - pose[:, SHOULDERS]) * seen[WRISTS]
        spans = np.concatenate([arms, (pose[:, 3:4] - pose[:, 9:10]) * (seen[3] * seen[9])], axis=1)
        rates = np.concatenate([motion[:, WRISTS], motion[:, 3:4] - motion[:, 9:10]], axis=1)
        lengths = _norm(spans)
        signed = np.concatenate(
            [
                vectors[:, 13:].reshape(-1, *size.shape),
                (spans * rates).sum(axis=0) / (lengths + 0.1),
                _norm(motion[:, WRISTS]),
                _norm(motion[:, ANKLES]).max(axis=0)[None],
                (np.abs(pose[2, 6] - pose[2, 12]) * seen[6] * seen[12] * 2)[None],
            ]
        )
        flags = np.broadcast_to(flat.astype(np.float32), (1, *size.shape))
        # The soft limit keeps a tremor visible beside a blow, and a tracking fault from swamping both.
        parts = [
            pose.reshape(-1, *size.shape).clip(-4, 4),
            3 * signed / (1.5 + np.abs(signed)),
            lengths.clip(0, 4),
            seen,
            flags,
            np.where(np.isnan(openness), 0, 3 * openness - 1.5).astype(np.float32),
        ]
        return np.asarray(np.concatenate(parts).transpose(1, 2, 0))

    def _body_size(self, known: Array, seen: Array) -> Array:
        """One for an adult."""
        upper, lower = BONE_ENDS
        both = seen[upper] * seen[lower]
        usual = (both * BONE_M[:, None, None]).sum(axis=0)
        measured = (_norm(known[:, upper] - known[:, lower]) * both).sum(axis=0)
        width = _norm(known[:, 1] - known[:, 7]) * seen[1] * seen[7]
        usual += 0.35 * 0.2 * seen[1] * seen[7]
        return np.asarray(np.maximum(self._size(((measured + 0.2 * width) / (usual + 1e-6))[None], usual)[0], 0.05))

    def _leftward(self, known: Array, seen: Array, flat: Array) -> Array:
        """The person's left, along the floor. A 2D skeleton is left as the camera saw it."""
        across = (known[:2, 1] - known[:2, 7]) * (seen[1] * seen[7])
        across += (known[:2, 4] - known[:2, 10]) * seen[HIPS].prod(axis=0)
        across = self._across(across, np.ones_like(seen[0])) * (flat == 0).astype(np.float32)
        across[1] -= 1e-6
        return np.asarray(across / _norm(across))


def _norm(vectors: Array) -> Array:
    norms: Array = np.sqrt((vectors * vectors).sum(axis=0))
    return norms
