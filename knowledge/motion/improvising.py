"""One side of one conversation: judge how it is going, and choose the next second of motion."""

from collections.abc import Callable
from dataclasses import dataclass, field

import numpy as np

from knowledge.motion.angles import RATE_HZ, RECENT, SPAN, actions, activity, lately
from knowledge.motion.iohmm import IoHmm
from knowledge.motion.model import WINDOW, MotionModel, Nodes, windows
from perception.arrays import Floats

HORIZON, COMMITTED = 8, 4
"""A motion of `HORIZON` frames is chosen anew after `COMMITTED` of them."""
CONTEXT = SPAN + WINDOW + HORIZON
"""The frames of each person that a choice looks back on."""
MEMORY, LATELY = 30 * RATE_HZ, 6 * RATE_HZ
"""Frames over which a person's mean activity is taken, and the robot's of late."""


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


@dataclass(frozen=True, eq=False)
class Choice:
    postures: Floats
    """(HORIZON + 1, 12) departures from rest, starting with the present one."""
    nodes: Nodes | None = None
    """The same on the roadmap, if they lie on it."""
    energies: Floats = field(default_factory=lambda: np.empty(0))
    """The chosen candidate's, and then the others' in order. None where the strategy weighs none."""


Strategy = Callable[["Improviser"], Choice]


class Improviser:
    """What a strategy chooses from. The same code runs at the desk and in the study."""

    def __init__(self, model: MotionModel, rng: np.random.Generator) -> None:
        self.model, self._rng = model, rng
        self._nodes = self._resting = np.full(HORIZON + 1, model.roadmap.rest)
        self._plan = model.roadmap.postures[self._nodes]
        self._own = self._plan[:1].repeat(CONTEXT, 0)
        self._means = np.stack([model.usual[0]] * 2)
        self._other_now, self._frames = np.zeros(2), 0
        self.of_late: Floats = model.usual[0]
        self.belief: Floats = model.dynamics.transitions(actions(np.zeros((1, 2)), np.zeros(2)))[-1, :, 0]

    @property
    def ahead(self) -> Nodes:
        """The frames that the next choice covers, counted from the start of the conversation."""
        return self._frames + np.arange(HORIZON + 1)

    def observe(self, other: Floats, frames: int) -> None:
        """That many frames of the last choice have been played. `other` is the partner's last `CONTEXT` of angles."""
        frames = min(max(frames, 1), HORIZON)
        self._own = np.concatenate([self._own[frames:], self._plan[1 : frames + 1]])
        self._nodes, self._frames = self._nodes[frames:], self._frames + frames
        levels = activity(np.stack([self._own, other], 1))
        self._means += (levels[-frames:].mean(0) - self._means) * frames / min(self._frames + WINDOW, MEMORY)
        self.of_late = self.of_late + (levels[-frames:, 0] - self.of_late).sum(0) / LATELY
        own, theirs = (levels - self._means).swapaxes(0, 1)
        judge = self.model.discriminator
        seen = judge.features(self._own, own), judge.features(other - np.median(other, 0), theirs)
        verdicts = judge.log_odds(*(windows(one)[-frames:] for one in seen)) > 0
        self.belief = self.model.dynamics.filtered(self.belief, actions(own, lately(theirs))[-frames:], verdicts)
        self._other_now = theirs[-RECENT:].mean(0)

    def choose(self, strategy: Strategy) -> Choice:
        choice = strategy(self)
        self._plan, self._nodes = choice.postures, self._resting if choice.nodes is None else choice.nodes
        return choice

    def walks(self, count: int) -> Nodes:
        """(HORIZON + 1, count) candidates from the present posture."""
        return self.model.roadmap.walks(self._nodes[0], count, HORIZON, self._rng)

    def activities(self, walks: Nodes) -> Floats:
        """(HORIZON, count, 2)"""
        candidates = self.model.roadmap.postures.take(walks, 0)
        before = np.broadcast_to(self._own[-SPAN:-1, None], (SPAN - 1, *candidates.shape[1:]))
        return activity(np.concatenate([before, candidates], dtype=np.float32))

    def free_energies(self, activities: Floats, preference: float) -> Floats:
        own = (activities - self._means[0].astype(np.float32)).reshape(-1, 2)
        inputs = actions(own, self._other_now).reshape(*activities.shape[:2], -1)
        return free_energy(self.model.dynamics, self.belief, inputs, preference)

    def least(self, walks: Nodes, energies: Floats, temperature: float = 0.0) -> Choice:
        """With a `temperature`, a draw from the softmax of the negative energies."""
        best = (energies - temperature * self._rng.gumbel(size=len(energies))).argmin()
        ranked = np.r_[energies[best], np.sort(np.delete(energies, best))]
        return Choice(self.model.roadmap.postures[walks[:, best]], walks[:, best], ranked)
