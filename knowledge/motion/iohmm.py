"""The input-output HMM of the free-energy paper (equations 1 to 4; its equation 3 is misprinted, and is a softmax)."""

import math
from dataclasses import dataclass

import numpy as np
from numpy.typing import NDArray

from knowledge.bodies.anatomy import Array


@dataclass(frozen=True, eq=False)
class Sequences:
    """Any number of sequences, end to end."""

    inputs: Array
    """(steps, inputs)"""
    outputs: NDArray[np.bool_]
    starts: NDArray[np.bool_]
    """True at the first step of each."""


@dataclass(frozen=True, eq=False)
class Posterior:
    log_likelihood: float
    moves: Array
    """(steps, states + 1, states): the chance that each step went from one state, or from the start, to another."""


@dataclass(frozen=True, eq=False)
class IoHmm:
    weights: Array
    """(states + 1, states, inputs). Row i is the transition model from state i (eq. 3), and the last row is the
    initial model (eq. 2), which has the same form."""
    emission: Array
    """The log-odds of an output of 1 in each state (eq. 4)."""

    @property
    def chances(self) -> Array:
        return np.asarray(1 / (1 + np.exp(-self.emission)))

    def transitions(self, inputs: Array) -> Array:
        """(states + 1, states, n) probabilities, for (n, inputs)."""
        return softmax(self.weights.astype(inputs.dtype) @ inputs.T)

    def filtered(self, belief: Array | None, inputs: Array, outputs: NDArray[np.bool_]) -> Array:
        """The belief after these steps, from the belief before them or from the start."""
        for moves, output in zip(self.transitions(inputs).transpose(2, 0, 1), outputs, strict=True):
            belief = (moves[-1] if belief is None else belief @ moves[:-1]) * np.abs(self.chances - (not output))
            belief /= belief.sum()
        assert belief is not None
        return belief

    def posterior(self, data: Sequences) -> Posterior:
        """Forward-backward, and the likelihood of equation 1."""
        every = self.transitions(data.inputs).transpose(2, 0, 1)
        steps = np.where(data.starts[:, None, None], every[:, -1:], every[:, :-1])
        steps *= np.where(data.outputs[:, None], self.chances, 1 - self.chances)[:, None]
        before = _sweep(steps)
        after = _sweep(steps[::-1].swapaxes(1, 2))[::-1]
        joint = before[:, :, None] * steps
        log_likelihood = float(np.log(np.einsum("tij->t", joint)).sum())
        joint *= after[:, None]
        moves = np.zeros(every.shape)
        moves[:, :-1] = joint / np.einsum("tij->t", joint)[:, None, None]
        moves[data.starts, -1] = moves[data.starts].sum(1)
        moves[data.starts, :-1] = 0
        return Posterior(log_likelihood, moves)


def softmax(logits: Array) -> Array:
    """Over the second axis from the end, in place."""
    logits -= logits.max(-2, keepdims=True)
    np.exp(logits, out=logits)
    logits /= logits.sum(-2, keepdims=True)
    return logits


def _sweep(steps: Array) -> Array:
    """For each of these matrices, a uniform row times all those before it, scaled to sum to one.

    Blocks of steps are multiplied out side by side, so Python loops over the root of their number.
    """
    count, states, _ = steps.shape
    size = math.isqrt(count) + 1
    blocks = np.broadcast_to(np.eye(states), (size * size, states, states)).copy()
    blocks[1 : count + 1] = steps
    blocks = np.ascontiguousarray(blocks.reshape(size, size, states, states).swapaxes(0, 1))
    for n in range(1, size):
        product = blocks[n - 1] @ blocks[n]
        blocks[n] = product / np.einsum("bij->b", product)[:, None, None]
    entering = np.ones((size, states))
    for n in range(1, size):
        row = entering[n - 1] @ blocks[-1, n - 1]
        entering[n] = row / row.sum()
    rows = np.einsum("bi,nbij->bnj", entering, blocks).reshape(-1, states)[:count]
    return np.asarray(rows / rows.sum(1, keepdims=True))
