"""The input-output HMM of the free-energy paper (equations 1 to 4; its equation 3 is misprinted, and is a softmax)."""

import math
from dataclasses import dataclass

import numpy as np
from numpy.typing import NDArray

from perception.arrays import Floats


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
