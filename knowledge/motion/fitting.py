"""Fitting the input-output HMM by EM."""

import numpy as np

from knowledge.motion.iohmm import IoHmm, Sequences, softmax
from perception.arrays import Floats

SUREST = 1 - 1e-4
"""No state is ever certain of its output, so no observation is impossible."""


def first_guess(states: int, inputs: int, rng: np.random.Generator) -> IoHmm:
    """Lasting states, spread from unlikely to likely. The first input must be a constant 1."""
    weights = rng.normal(0, 0.05, (states + 1, states, inputs))
    weights[:-1, :, 0] += 2 * np.eye(states)
    return IoHmm(weights, np.linspace(-2, 2, states))


def fit(model: IoHmm, data: Sequences, steps: int, ridge: float = 0.0) -> tuple[IoHmm, list[float]]:
    """The fitted model, and before each step the log-likelihood less `ridge`/2 times the squared weights.

    That never falls: an M step solves for the emissions, and takes one Newton step on each softmax, shortened
    until it gains.
    """
    every = _Regression(data.inputs, ridge)
    first = _Regression(data.inputs[data.starts], ridge)
    transitions, scales = softmax(model.weights @ data.inputs.T)
    history = []
    for _ in range(steps):
        posterior, weights = model.posterior(data, transitions), model.weights.copy()
        history.append(posterior.log_likelihood - ridge / 2 * float((weights**2).sum()))
        visits = posterior.moves.sum(0)
        chances = (visits @ data.outputs / (visits.sum(1) + 1e-300)).clip(1 - SUREST, SUREST)
        for row, counts in enumerate(posterior.moves):
            regression, at = (every, slice(None)) if row < len(chances) else (first, data.starts)
            better = regression.improve(weights[row], transitions[row][:, at], scales[row][at], counts[:, at])
            weights[row], transitions[row][:, at], scales[row][at] = better
        model = IoHmm(weights, np.log(chances / (1 - chances)))
    return model, history


class _Regression:
    """A multinomial regression of (states, steps) expected counts on these inputs."""

    def __init__(self, inputs: Floats, ridge: float) -> None:
        self._inputs, self._ridge, self._pairs = inputs, ridge, np.triu_indices(inputs.shape[1])
        self._columns = np.ascontiguousarray(inputs.T)
        self._squares = (inputs[:, self._pairs[0]] * inputs[:, self._pairs[1]]).astype(np.float32)

    def improve(
        self, weights: Floats, chances: Floats, scales: Floats, counts: Floats
    ) -> tuple[Floats, Floats, Floats]:
        """Weights that are no worse than these. Both come with their `softmax`, which is most of the cost."""
        totals, seen = counts.sum(0), counts @ self._inputs

        def gain(w: Floats, log_totals: Floats) -> float:
            return float((w * (seen - self._ridge / 2 * w)).sum() - totals @ log_totals)

        expected = chances * totals
        gradient = seen - expected @ self._inputs - self._ridge * weights
        step = np.linalg.solve(self._curvature(chances, expected), gradient.ravel()).reshape(weights.shape)
        for tried in (weights + step / 4**n for n in range(8)):
            new_chances, new_scales = softmax(tried @ self._columns)
            if gain(tried, new_scales) >= gain(weights, scales):
                return tried, new_chances, new_scales
        return weights, chances, scales

    def _curvature(self, chances: Floats, expected: Floats) -> Floats:
        """The negated Hessian. It is symmetric in states and in inputs, and each row of blocks sums to zero."""
        states, inputs, (rows, columns) = len(chances), len(self._columns), self._pairs
        one, other = np.nonzero(np.tri(states, k=-1))
        between = np.zeros((len(one), inputs, inputs))
        shares = chances.astype(np.float32)[one] * expected.astype(np.float32)[other]
        between[:, rows, columns] = between[:, columns, rows] = shares @ self._squares
        blocks = np.zeros((states, states, inputs, inputs))
        blocks[one, other] = blocks[other, one] = -between
        blocks[range(states), range(states)] = -blocks.sum(1)
        size = states * inputs
        return np.asarray(blocks.swapaxes(1, 2).reshape(size, size) + (self._ridge + 1e-3) * np.eye(size))
