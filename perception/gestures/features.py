"""What the network is shown: a skeleton in its own frame and at its own size, wherever it stands."""

import numpy as np

from perception.gestures.skeleton import ANKLES, BONE_ENDS, BONE_M, HIPS, RATE_HZ, SHOULDERS, WRISTS, Array

WIDTH = 110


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
