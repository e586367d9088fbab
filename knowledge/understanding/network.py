"""The word tagger: one hidden layer over the sentence model's numbers, beside a linear part over hashed cues."""

from collections.abc import Iterable, Sequence
from dataclasses import dataclass, fields
from pathlib import Path
from typing import Self
from zlib import crc32

import numpy as np
from numpy.typing import NDArray

from knowledge.understanding.encoder import Floats

BUCKETS = 1 << 17
_HIDDEN, _EPOCHS, _BATCH, _DROPOUT, _CUE_RATE = 128, 4, 128, 0.25, 0.5
Cues = NDArray[np.int32]


def hashed(cues: Iterable[str]) -> Cues:
    return np.array(sorted({crc32(cue.encode()) % BUCKETS for cue in cues}), np.int32)


def softmax(scores: Floats) -> Floats:
    odds = np.exp(scores - scores.max(axis=-1, keepdims=True))
    chances: Floats = odds / odds.sum(axis=-1, keepdims=True)
    return chances


@dataclass(frozen=True)
class Arrays:
    """A dataclass of arrays, which are mapped from disk when it is loaded."""

    def save(self, folder: Path, name: str) -> None:
        for field in fields(self):
            np.save(folder / f"{name}.{field.name}.npy", getattr(self, field.name))

    @classmethod
    def load(cls, folder: Path, name: str) -> Self:
        return cls(*(np.asarray(np.load(folder / f"{name}.{field.name}.npy", mmap_mode="r")) for field in fields(cls)))


@dataclass(frozen=True)
class Tagger(Arrays):
    classes: NDArray[np.str_]
    inner: Floats
    inner_bias: Floats
    outer: Floats
    outer_bias: Floats
    cues: Floats

    def scores(self, numbers: Floats, cues: Sequence[Cues]) -> Floats:
        """Log odds, with a row for each row of `numbers` and a column for each class."""
        hidden = np.maximum(numbers @ self.inner + self.inner_bias, 0)
        linear = np.array([self.cues[row].sum(axis=0, dtype=np.float32) / np.sqrt(len(row)) for row in cues])
        scores: Floats = hidden @ self.outer + self.outer_bias + linear
        return scores


def fit_network(numbers: NDArray[np.float16], cues: Sequence[Cues], labels: Sequence[str]) -> Tagger:
    """Seeded. Each part is also made to answer alone, so that neither leans on what the other has memorised."""
    from scipy.sparse import csr_array  # Slow to import, and only learning needs it.

    chance, (classes, targets) = np.random.default_rng(0), np.unique(labels, return_inverse=True)
    sample = numbers[:: len(numbers) // 5000 + 1].astype(np.float32)
    centre, spread = sample.mean(axis=0), sample.std(axis=0) + 1e-3
    sizes = np.array([len(row) for row in cues])
    present = csr_array(
        (np.repeat(sizes**-0.5, sizes).astype(np.float32), np.concatenate(cues), np.r_[0, sizes.cumsum()]),
        shape=(len(cues), BUCKETS),
    )
    inner, outer = (
        chance.standard_normal(shape, np.float32) * shape[0] ** -0.5
        for shape in ((numbers.shape[1], _HIDDEN), (_HIDDEN, len(classes)))
    )
    inner_bias, outer_bias = np.zeros(_HIDDEN, np.float32), np.zeros(len(classes), np.float32)
    linear, linear_squares = np.zeros((BUCKETS, len(classes)), np.float32), np.full(BUCKETS, 1e-6, np.float32)
    adam = _Adam([inner, inner_bias, outer, outer_bias])
    steps = -(-len(targets) // _BATCH)
    steps *= (epochs := max(_EPOCHS, 300 // steps))
    for _ in range(epochs):
        for rows in np.array_split(chance.permutation(len(targets)), steps // epochs):
            x = (numbers[rows].astype(np.float32) - centre) / spread
            x *= _kept(chance, x.shape)
            gate = _kept(chance, (len(rows), _HIDDEN))
            h = np.maximum(x @ inner + inner_bias, 0) * gate
            batch = present[rows]
            used, columns = np.unique(batch.indices, return_inverse=True)
            values = batch.data * _kept(chance, batch.data.shape)
            batch = csr_array((values, columns, batch.indptr), shape=(len(rows), len(used)))
            deep, wide = h @ outer + outer_bias, batch @ linear[used]
            truth = np.eye(len(classes), dtype=np.float32)[targets[rows]] * 0.98 + 0.02 / len(classes)
            joint = 0.5 * (softmax(deep + wide) - truth)
            error = (joint + 0.5 * (softmax(deep) - truth)) / len(rows)
            back = error @ outer.T * gate * (h > 0)
            adam.step([x.T @ back, back.sum(axis=0), h.T @ error, error.sum(axis=0)], 2e-3 * (1 - adam.steps / steps))
            slope = batch.T @ (joint + 0.5 * (softmax(wide) - truth))
            linear_squares[used] += (slope**2).sum(axis=1)
            linear[used] -= _CUE_RATE * slope / np.sqrt(linear_squares[used])[:, None]
    inner /= spread[:, None]
    return Tagger(classes, inner, inner_bias - centre @ inner, outer, outer_bias, linear.astype(np.float16))


def _kept(chance: np.random.Generator, shape: tuple[int, ...]) -> Floats:
    return (chance.random(shape, np.float32) >= _DROPOUT) * np.float32(1 / (1 - _DROPOUT))


class _Adam:
    """Kingma and Ba's optimiser, which changes the weights in place."""

    def __init__(self, weights: list[Floats]) -> None:
        self._parts = [(weight, np.zeros_like(weight), np.zeros_like(weight)) for weight in weights]
        self.steps = 0

    def step(self, slopes: list[Floats], rate: float) -> None:
        self.steps += 1
        rate *= (1 - 0.99**self.steps) ** 0.5 / (1 - 0.9**self.steps)
        for (weight, mean, square), slope in zip(self._parts, slopes, strict=True):
            mean *= 0.9
            mean += 0.1 * slope
            square *= 0.99
            square += 0.01 * slope * slope
            weight -= rate * mean / (np.sqrt(square) + 1e-8)
