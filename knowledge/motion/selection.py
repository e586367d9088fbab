"""The free energy of candidate motions."""

import numpy as np

from knowledge.motion.iohmm import IoHmm
from perception.arrays import Floats

PREFERENCE = 24.0
"""Nats by which being in interaction is preferred to not being."""


def free_energy(model: IoHmm, belief: Floats, inputs: Floats, preference: float) -> Floats:
    """For each candidate of (steps, candidates, inputs), in nats a step.

    With no `preference` it is the paper's: the entropy of the predicted state. That is as low for a robot that is
    surely ignored as for one that is surely attended to, so the default adds the expected cost of an output of 0.
    """
    steps, count, _ = inputs.shape
    moves = model.transitions(inputs.reshape(steps * count, -1))[:-1].reshape(len(belief), -1, steps, count)
    predicted = np.empty((steps, len(belief), count), inputs.dtype)
    state = belief.astype(inputs.dtype)[:, None]
    for step in range(steps):
        state = predicted[step] = (state[:, None] * moves[:, :, step]).sum(0)
    cost = preference * (1 - model.chances)[:, None] - np.log(predicted + 1e-20)
    return np.asarray((predicted * cost).sum(1).mean(0))
