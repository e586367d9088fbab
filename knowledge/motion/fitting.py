"""Fitting the input-output HMM by EM."""

import numpy as np

from knowledge.bodies.anatomy import Array
from knowledge.motion.iohmm import IoHmm, Sequences, softmax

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
    x, history = data.inputs, []
    rows, columns = np.triu_indices(x.shape[1])
    squares = (x[:, rows] * x[:, columns]).astype(np.float32)
    for _ in range(steps):
        posterior = model.posterior(data)
        history.append(posterior.log_likelihood - ridge / 2 * float((model.weights**2).sum()))
        moves = np.ascontiguousarray(posterior.moves.transpose(1, 2, 0))
        visits = moves.sum(0)
        chances = (visits @ data.outputs / (visits.sum(1) + 1e-300)).clip(1 - SUREST, SUREST)
        weights = [_newton(w, counts, x, squares, ridge) for w, counts in zip(model.weights[:-1], moves, strict=False)]
        first = data.starts
        weights.append(_newton(model.weights[-1], moves[-1][:, first], x[first], squares[first], ridge))
        model = IoHmm(np.array(weights), np.log(chances / (1 - chances)))
    return model, history


def _newton(weights: Array, counts: Array, x: Array, squares: Array, ridge: float) -> Array:
    """Better weights for a multinomial regression of (states, steps) expected counts on the inputs."""
    totals, seen = counts.sum(0), counts @ x

    def gain(w: Array) -> float:
        logits = w @ x.T
        top = logits.max(0)
        return float((w * seen).sum() - totals @ (top + np.log(np.exp(logits - top).sum(0))) - ridge / 2 * (w**2).sum())

    chances = softmax(weights @ x.T)
    gradient = seen - (chances * totals) @ x - ridge * weights
    step = np.linalg.solve(_curvature(chances, totals, squares, x.shape[1], ridge), gradient.ravel())
    floor = gain(weights)
    tries = (weights + step.reshape(weights.shape) / 4**n for n in range(8))
    return next((better for better in tries if gain(better) >= floor), weights)


def _curvature(chances: Array, totals: Array, squares: Array, inputs: int, ridge: float) -> Array:
    """The negated Hessian. It is symmetric in states and in inputs, and each row of blocks sums to zero."""
    states = len(chances)
    one, other = np.triu_indices(states, 1)
    rows, columns = np.triu_indices(inputs)
    between = np.zeros((len(one), inputs, inputs))
    shares = (chances[one] * chances[other] * totals).astype(np.float32)
    between[:, rows, columns] = between[:, columns, rows] = shares @ squares
    blocks = np.zeros((states, states, inputs, inputs))
    blocks[one, other] = blocks[other, one] = -between
    blocks[range(states), range(states)] = -blocks.sum(1)
    return np.asarray(blocks.swapaxes(1, 2).reshape(states * inputs, -1) + (ridge + 1e-3) * np.eye(states * inputs))
