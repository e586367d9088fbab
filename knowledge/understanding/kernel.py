"""Kernel ridge regression: a sentence is scored by how like each example it is, in meaning and in wording.

It gets three more sentences in a hundred right than a small neural network on the same features, and one that is like
no example scores low everywhere.
"""

from collections.abc import Sequence
from dataclasses import dataclass

import numpy as np
from numpy.typing import NDArray

from knowledge.understanding.encoder import WIDTH, Floats
from knowledge.understanding.network import BUCKETS, Arrays, Cues

_DIMENSIONS, _NARROWNESS, _WORDING, _RIDGE = 768, 1.75, 0.35, 0.1
_MOST_AT_ONCE = 16_000
"""Examples, which take a gigabyte. More are solved in shares and averaged (Zhang, Duchi and Wainwright 2013)."""


@dataclass(frozen=True)
class KernelClassifier(Arrays):
    classes: NDArray[np.str_]
    centre: Floats
    projection: Floats
    examples: Floats
    rarity: Floats
    """Of each cue."""
    starts: Cues
    holders: Cues
    shares: Floats
    """With `starts` and `holders`: the examples that hold each cue, and how much of each it is."""
    weights: Floats

    def scores(self, numbers: Floats, cues: Cues) -> dict[str, float]:
        """Near 1 for a class that fits, and near 0 for one that does not."""
        alike = np.exp(_NARROWNESS * (self.examples @ _unit((numbers - self.centre) @ self.projection) - 1))
        for cue, share in zip(cues, _WORDING * _unit(self.rarity[cues]), strict=True):
            held = slice(self.starts[cue], self.starts[cue + 1])
            alike[self.holders[held]] += share * self.shares[held]
        return dict(zip(self.classes.tolist(), (alike @ self.weights).tolist(), strict=True))


def fit_kernel(numbers: NDArray[np.float16], cues: Sequence[Cues], labels: Sequence[str]) -> KernelClassifier:
    """The first `WIDTH` numbers count threefold."""
    # Slow to import, and only learning needs them.
    from scipy.linalg import cho_factor, cho_solve
    from scipy.sparse import csr_array

    centre, projection = _principal_axes(numbers.astype(np.float32))
    examples = _unit((numbers - centre) @ projection)
    every = np.concatenate(cues)
    rarity = np.log((len(cues) + 2) / (1 + np.bincount(every, minlength=BUCKETS))).astype(np.float32)
    shares = np.concatenate([_unit(rarity[row]) for row in cues])
    wording = csr_array((shares, every, np.cumsum([0, *map(len, cues)])), shape=(len(cues), BUCKETS))
    classes, targets = np.unique(labels, return_inverse=True)
    weights, parts = np.eye(len(classes), dtype=np.float32)[targets], -(-len(labels) // _MOST_AT_ONCE)
    for part in range(parts):
        meanings, wordings = examples[part::parts], wording[part::parts]
        alike = np.zeros((len(meanings), len(meanings)), np.float32)
        for start in range(0, len(meanings), 500):
            rows, earlier = slice(start, start + 500), slice(start + 500)
            alike[rows, earlier] = np.exp(_NARROWNESS * (meanings[rows] @ meanings[earlier].T - 1))
            alike[rows, earlier] += _WORDING * (wordings[rows] @ wordings[earlier].T).toarray()
        alike[np.diag_indices_from(alike)] += _RIDGE
        factor = cho_factor(alike.T, overwrite_a=True, check_finite=False)
        weights[part::parts] = cho_solve(factor, weights[part::parts], check_finite=False) / parts
    by_cue = wording.tocsc()
    return KernelClassifier(
        classes, centre, projection, examples, rarity, by_cue.indptr, by_cue.indices, by_cue.data, weights
    )


def _principal_axes(numbers: Floats) -> tuple[Floats, Floats]:
    """Partly whitened, so that the few strongest directions do not drown the rest."""
    centre, scale = numbers.mean(axis=0), 1 / (numbers.std(axis=0) + 1e-3)
    scale[:WIDTH] *= 3**0.5
    standard = (numbers - centre) * scale
    most = min(_DIMENSIONS, len(numbers) - 1)
    variances, axes = np.linalg.eigh(standard.T @ standard)
    return centre, scale[:, None] * axes[:, -most:] * variances[-most:].clip(1) ** -0.15


def _unit(vectors: Floats) -> Floats:
    unit: Floats = vectors / np.linalg.norm(vectors, axis=-1, keepdims=True)
    return unit
