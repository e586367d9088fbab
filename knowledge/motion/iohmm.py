"""The input-output HMM of the free-energy paper (equations 1 to 4), and fitting it by EM.

The paper's equation 3 is misprinted, and is a softmax.
"""

import math
from dataclasses import dataclass

import numpy as np
from numpy.typing import NDArray

from perception.arrays import Floats

SUREST = 1 - 1e-4
"""No state is ever certain of its output, so no observation is impossible."""


@dataclass(frozen=True, eq=False)
class Sequences:
    """Any number of sequences, end to end."""

    inputs: Floats
    """(steps, inputs)"""
    outputs: NDArray[np.bool_]
    starts: NDArray[np.bool_]
    """True at the first step of each."""


@dataclass(frozen=True, eq=False)
class Posterior:
    log_likelihood: float
    moves: Floats
    """(states + 1, states, steps): the chance that each step went from one state, or from the start, to another."""


@dataclass(frozen=True, eq=False)
class IoHmm:
    weights: Floats
    """(states + 1, states, inputs). Row i is the transition model from state i (eq. 3), and the last row is the
    initial model (eq. 2), which has the same form."""
    emission: Floats
    """The log-odds of an output of 1 in each state (eq. 4)."""

    @property
    def chances(self) -> Floats:
        return np.asarray(1 / (1 + np.exp(-self.emission)))

    def transitions(self, inputs: Floats) -> Floats:
        """(states + 1, states, n) probabilities, for (n, inputs)."""
        return softmax(self.weights.astype(inputs.dtype) @ inputs.T)[0]

    def filtered(self, belief: Floats | None, inputs: Floats, outputs: NDArray[np.bool_]) -> Floats:
        """The belief after these steps, from the belief before them or from the start."""
        for moves, output in zip(self.transitions(inputs).transpose(2, 0, 1), outputs, strict=True):
            belief = (moves[-1] if belief is None else belief @ moves[:-1]) * np.abs(self.chances - (not output))
            belief /= belief.sum()
        assert belief is not None
        return belief

    def posterior(self, data: Sequences, transitions: Floats | None = None) -> Posterior:
        """Forward-backward, and the likelihood of equation 1. Pass the `transitions` if they are at hand."""
        every = self.transitions(data.inputs) if transitions is None else transitions
        moves = every * np.where(data.outputs, self.chances[:, None], 1 - self.chances[:, None])
        joint, starts = moves[:-1], np.flatnonzero(data.starts)
        joint[:, :, starts] = moves[-1][:, starts]
        before, after = _sweep(joint.transpose(2, 0, 1)), _sweep(joint.T[::-1])[::-1]
        joint *= before.T.copy()[:, None]
        log_likelihood = float(np.log(joint.sum((0, 1))).sum())
        joint *= after.T.copy()
        joint /= joint.sum((0, 1))
        moves[-1] = joint.sum(0) * data.starts
        joint[:, :, starts] = 0
        return Posterior(log_likelihood, moves)


def softmax(logits: Floats) -> tuple[Floats, Floats]:
    """Over the second axis from the end, in place; and the log of what it was divided by."""
    top = logits.max(-2, keepdims=True)
    logits -= top
    total = np.exp(logits, out=logits).sum(-2, keepdims=True)
    logits /= total
    return logits, (top + np.log(total))[..., 0, :]


def _sweep(steps: Floats) -> Floats:
    """For each of these matrices, a uniform row times all those before it, scaled to sum to one.

    Blocks of steps are multiplied out side by side, so Python loops over the root of their number.
    """
    count, states, _ = steps.shape
    size = math.isqrt(count) + 1
    blocks = np.empty((size * size, states, states))
    blocks[1 : count + 1], blocks[0], blocks[count + 1 :] = steps, np.eye(states), np.eye(states)
    blocks = blocks.reshape(size, size, states, states).swapaxes(0, 1)
    for n in range(1, size):
        blocks[n] = blocks[n - 1] @ blocks[n]
        if n % 4 == 0:
            blocks[n] /= blocks[n].sum((1, 2), keepdims=True)
    entering = np.ones((size, states))
    for n in range(1, size):
        row = entering[n - 1] @ blocks[-1, n - 1]
        entering[n] = row / row.sum()
    rows = (entering[:, None, None] @ blocks.swapaxes(0, 1)).reshape(-1, states)[:count]
    return np.asarray(rows / (rows @ np.ones((states, 1))))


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
