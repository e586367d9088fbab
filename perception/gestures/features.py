"""What the network is shown of a person: everything in their own frame and size, wherever they stand."""

import numpy as np

from perception.gestures.skeleton import (
    ANKLES,
    BODY,
    BONE_ENDS,
    BONE_M,
    HIPS,
    RATE_HZ,
    SHOULDERS,
    Array,
    singles,
)

WIDTH = 166
"""New features go last, since a model reads only as many as it was trained on. Format 1 read 110."""

_ORIGIN, _DRIFT = 21, 22
_IS_PLACE = singles([1.0] * 13 + [0.0] * 4 + [1.0] * 4)[:, None, None]
_IS_SIZED = singles([1.0] * 15 + [0.0] * 2 + [1.0] * 4)[:, None, None]
_SPANS = np.array(
    [[3, 9, 3, 3, 9, 3, 9, 3, 9, 3, 9, 3, 9, 19, 20], [1, 7, 9, 0, 0, 17, 17, 18, 18, 19, 19, 20, 20, 0, 0]]
)
"""Each arm, and the gap between the wrists; each wrist from the head, and from the neighbour's head, neck and wrists;
the neighbour's wrists from the head."""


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


class _Rate:
    """The change in a second along the axis before last; zero where this step or the last was not seen."""

    def __init__(self) -> None:
        self._before: Array | None = None

    def __call__(self, values: Array) -> Array:
        first = values[..., :1, :] if self._before is None else self._before
        rates: Array = (values - np.concatenate([first, values[..., :-1, :]], axis=-2)) * RATE_HZ
        self._before = values[..., -1:, :]
        rates[np.isnan(rates)] = 0
        return rates


class Features:
    """Causal, and the same whether steps are given one at a time or many at once.

    Arrays are laid out (axis, row, step, track), which is several times faster in training than xyz last.
    """

    def __init__(self) -> None:
        self._across, self._size, self._place = _Average(0.4), _Average(4.0), _Average(1.5)
        self._motion, self._opening = _Rate(), _Rate()

    def __call__(self, rows: Array, openness: Array, flat: Array) -> Array:
        """From the (3, 21, steps, tracks) rows of `skeleton`, the (2, steps, tracks) openness of the hands and a flag
        for each 2D track, to (steps, tracks, WIDTH)."""
        seen = np.isfinite(rows[0]).astype(np.float32)
        known = np.where(seen > 0, rows, 0).astype(np.float32)
        size = self._body_size(known, seen)
        left = self._leftward(known, seen, flat)
        shoulders = seen[1] + seen[7]
        origin = (known[:, 1] + known[:, 7]) / np.maximum(shoulders, 1)
        origin[:2] -= left * (0.17 * size * (seen[1] - seen[7]))
        present = np.minimum(shoulders, 1)
        seen *= present
        pose = (known - origin[:, None] * _IS_PLACE) * (1 + _IS_SIZED * (1 / size - 1))

        points = np.concatenate([pose, origin[:, None]], axis=1)
        motion = self._motion(np.where(np.concatenate([seen, present[None]]) > 0, points, np.nan))
        motion[:, _ORIGIN] /= size
        drift = (origin - self._place(origin, present)) * (3 * present / size)

        vectors = np.concatenate([motion, drift[:, None], pose * (seen * 2.5)], axis=1)
        vectors[0], vectors[1] = (
            left[1] * vectors[0] - left[0] * vectors[1],
            left[0] * vectors[0] + left[1] * vectors[1],
        )
        pose, motion = vectors[:, _DRIFT + 1 :], vectors[:, : _DRIFT + 1]
        spanned = seen[_SPANS[0]] * seen[_SPANS[1]]
        spanned[:2] = seen[3:10:6]
        spans = (pose[:, _SPANS[0]] - pose[:, _SPANS[1]]) * spanned
        lengths, openness = _norm(spans), openness.astype(np.float32)
        body = _of_the_body(pose, motion, seen, spans[:, :3], lengths[:3])
        body += [np.zeros_like(seen[:1]) + flat, np.where(np.isnan(openness), 0, 3 * openness - 1.5)]
        hands = _of_the_hands(pose, motion, seen, spans[:, 2], self._opening(openness))
        nearness = 3 * np.exp(-lengths[3:]) * spanned[3:]
        theirs = _flattened(motion[:, 17:19] + motion[:, _ORIGIN, None] * seen[17:19])
        around = [nearness, _flattened(pose[:, 17:19]).clip(-6, 6) / 2, _softened(theirs), seen[18:19]]
        return np.asarray(np.concatenate([*body, *hands, *around], dtype=np.float32).transpose(1, 2, 0))

    def _body_size(self, known: Array, seen: Array) -> Array:
        """One for an adult."""
        upper, lower = BONE_ENDS
        both, shoulders = seen[upper] * seen[lower], seen[1] * seen[7]
        usual = (both * BONE_M[:, None, None]).sum(axis=0) + 0.35 * 0.2 * shoulders
        measured = (_norm(known[:, upper] - known[:, lower]) * both).sum(axis=0)
        width = _norm(known[:, 1] - known[:, 7]) * shoulders
        return np.asarray(np.maximum(self._size(((measured + 0.2 * width) / (usual + 1e-6))[None], usual)[0], 0.05))

    def _leftward(self, known: Array, seen: Array, flat: Array) -> Array:
        """The person's left, along the floor. A 2D skeleton is left as the camera saw it."""
        across = sum(
            (known[:2, pair.start] - known[:2, pair.start + 6]) * (seen[pair.start] * seen[pair.start + 6])
            for pair in (SHOULDERS, HIPS)
        )
        smooth = self._across(np.asarray(across), np.ones_like(seen[0])) * (flat == 0)
        smooth[1] -= 1e-6
        return np.asarray(smooth / _norm(smooth))


def _of_the_body(pose: Array, motion: Array, seen: Array, spans: Array, lengths: Array) -> list[Array]:
    """`spans` are the arms and the gap between the wrists."""
    wrists = motion[:, 3:10:6]
    rates = np.concatenate([wrists, wrists[:, :1] - wrists[:, 1:]], axis=1)
    speeds = _norm(motion[:, BODY])
    signed = [
        _flattened(np.concatenate([motion[:, BODY], motion[:, _ORIGIN:]], axis=1)),
        (spans * rates).sum(axis=0) / (lengths + 0.1),
        speeds[3:10:6],
        speeds[ANKLES].max(axis=0)[None],
        (np.abs(pose[2, 6] - pose[2, 12]) * (seen[6] * seen[12] * 2))[None],
    ]
    return [
        _flattened(pose[:, BODY]).clip(-4, 4),
        _softened(np.concatenate(signed)),
        np.minimum(lengths, 4),
        seen[BODY],
    ]


def _of_the_hands(pose: Array, motion: Array, seen: Array, wrists: Array, opening: Array) -> list[Array]:
    """`wrists` is the left wrist from the right."""
    tips, palms, both = pose[:, 13:15], pose[:, 15:17], seen[13] * seen[14]
    gap = wrists + tips[:, 0] - tips[:, 1]
    apart = _norm(gap)
    parting = (gap * (motion[:, 3] + motion[:, 13] - motion[:, 9] - motion[:, 14])).sum(axis=0) / (apart + 0.1)
    rates = [_flattened(motion[:, 13:15]) * 2, _flattened(motion[:, 15:17]) / 4, opening / 2, (parting * both)[None]]
    together = np.array([3 * np.exp(-2 * apart) * both, (palms[:, 0] * palms[:, 1]).sum(axis=0) / 4])
    bearing = np.concatenate([tips.clip(-0.8, 0.8) * 4, palms * 0.6], axis=1)
    return [_flattened(bearing), _softened(np.concatenate(rates)), together, seen[13:15]]


def _softened(rates: Array) -> Array:
    """A soft limit keeps a tremor visible beside a blow, and a tracking fault from swamping both."""
    return np.asarray(3 * rates / (1.5 + np.abs(rates)))


def _flattened(vectors: Array) -> Array:
    return vectors.reshape(-1, *vectors.shape[2:])


def _norm(vectors: Array) -> Array:
    norms: Array = np.sqrt((vectors * vectors).sum(axis=0))
    return norms
