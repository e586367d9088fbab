"""One side of one conversation: judge how it is going, and choose the next second of motion."""

from dataclasses import dataclass

import numpy as np

from knowledge.motion.angles import RATE_HZ, RECENT, SPAN, actions, activity, lately
from knowledge.motion.iohmm import IoHmm
from knowledge.motion.methods import Method
from knowledge.motion.model import WINDOW, MotionModel, keypoints, windows
from perception.arrays import Floats

PREFERENCE = 24.0
"""Nats by which being in interaction is preferred to not being."""
WAVELENGTH_S = 1.5
CANDIDATES, HORIZON, COMMITTED = 256, 8, 4
"""A motion of `HORIZON` frames is chosen anew after `COMMITTED` of them."""
CONTEXT = SPAN + WINDOW + HORIZON
"""The frames of each person that a choice looks back on."""
MEMORY = 30 * RATE_HZ
"""Frames over which a person's mean activity is taken."""
LIVELINESS = 0.25
"""Nats for each squared unit by which activity differs from people's, so that two still partners do not stay so."""
RESTLESSNESS, RESTLESS_FRAMES = 20.0, 6 * RATE_HZ
"""What activity has lacked of half of people's, over about that many frames, is made up this many times over."""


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


class Perlin:
    """Gradient noise in time, with this standard deviation for each angle: the paper's control condition."""

    def __init__(self, spread: Floats, rng: np.random.Generator) -> None:
        self._slopes = rng.standard_normal((512, len(spread))) * spread / 0.26
        self._phases = rng.random(len(spread))

    def at(self, seconds: Floats) -> Floats:
        cell, along = np.divmod(seconds[:, None] / WAVELENGTH_S + self._phases, 1)
        before, after = (np.take_along_axis(self._slopes, (cell.astype(int) + n) % 512, 0) for n in (0, 1))
        fade = along**3 * (along * (6 * along - 15) + 10)
        return np.asarray(before * along * (1 - fade) + after * (along - 1) * fade)


@dataclass(frozen=True, eq=False)
class Choice:
    postures: Floats
    """(HORIZON + 1, 12) departures from rest, starting with the present one."""
    energies: Floats
    """Of every candidate; none where the method weighs none."""


class Improviser:
    """The same code runs at the desk and in the study."""

    def __init__(self, model: MotionModel, rng: np.random.Generator) -> None:
        self._model, self._rng, self._noise = model, rng, Perlin(model.spread, rng)
        self._nodes = np.full(HORIZON + 1, model.roadmap.rest)
        self._plan = model.roadmap.postures[self._nodes]
        self._own = self._plan[:1].repeat(CONTEXT, 0)
        self._means = np.stack([model.usual[0]] * 2)
        self._other_now, self._frames = np.zeros(2), 0
        self._of_late = model.usual[0]
        self.belief: Floats = model.dynamics.transitions(actions(np.zeros((1, 2)), np.zeros(2)))[-1, :, 0]

    @property
    def in_step(self) -> float:
        """The chance, on the present belief, that the discriminator takes the two for a real pair."""
        return float(self.belief @ self._model.dynamics.chances)

    def observe(self, other: Floats, frames: int) -> None:
        """That many frames of the last choice have been played. `other` is the partner's last `CONTEXT` of angles."""
        frames = min(max(frames, 1), HORIZON)
        self._own = np.concatenate([self._own[frames:], self._plan[1 : frames + 1]])
        self._nodes, self._frames = self._nodes[frames:], self._frames + frames
        levels = activity(np.stack([self._own, other], 1))
        self._means += (levels[-frames:].mean(0) - self._means) * frames / min(self._frames + WINDOW, MEMORY)
        self._of_late = self._of_late + (levels[-frames:, 0] - self._of_late).sum(0) / RESTLESS_FRAMES
        own, theirs = (levels - self._means).swapaxes(0, 1)
        discriminator = self._model.discriminator
        seen = (
            (keypoints(self._own), keypoints(other - np.median(other, 0))) if discriminator.is_papers else (own, theirs)
        )
        verdicts = discriminator.log_odds(*(windows(one)[-frames:] for one in seen)) > 0
        self.belief = self._model.dynamics.filtered(self.belief, actions(own, lately(theirs))[-frames:], verdicts)
        self._other_now = theirs[-RECENT:].mean(0)

    def choose(self, method: Method, speaking: bool = False) -> Choice:
        roadmap, energies = self._model.roadmap, np.empty(0)
        weighs = method in ("free energy", "entropy alone")
        walks = roadmap.walks(self._nodes[0], CANDIDATES if weighs else 1, HORIZON, self._rng)
        candidates = roadmap.postures.take(walks, 0)
        if weighs:
            energies = self._energies(candidates, method == "free energy", speaking)
        best = int(energies.argmin()) if weighs else 0
        self._nodes, self._plan = walks[:, best], candidates[:, best]
        if method == "Perlin noise":
            self._plan = self._noise.at((self._frames + np.arange(HORIZON + 1)) / RATE_HZ)
        return Choice(self._plan, energies)

    def _energies(self, candidates: Floats, prefers: bool, speaking: bool) -> Floats:
        before = np.broadcast_to(self._own[-SPAN:-1, None], (SPAN - 1, *candidates.shape[1:]))
        levels = activity(np.concatenate([before, candidates], dtype=np.float32))
        own = (levels - self._means[0].astype(np.float32)).reshape(-1, 2)
        inputs = actions(own, self._other_now).reshape(HORIZON, CANDIDATES, -1)
        energies = free_energy(self._model.dynamics, self.belief, inputs, PREFERENCE * prefers)
        mean, deviation = self._model.usual
        wanted = mean + speaking * deviation
        wanted += RESTLESSNESS * np.maximum(wanted / 2 - self._of_late, 0)
        unusual = ((levels.mean(0) - wanted) ** 2).sum(1)
        return np.asarray(energies + prefers * LIVELINESS * unusual)
