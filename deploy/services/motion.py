"""Chooses body motion, off the tick's thread."""

from collections import deque
from collections.abc import Iterator

import numpy as np

from behaviours.commands.base import Order, Start
from behaviours.motion.moving import Improvise, Improvised
from deploy.robots.robot import robot_of
from deploy.runtime.service import Computing, Service, Setup
from knowledge.motion import model
from knowledge.motion.angles import NAMES, RATE_HZ, angles_of, clean, completed
from knowledge.motion.improvising import CONTEXT, Improviser
from knowledge.motion.retargeting import Retargeter
from perception.arrays import Floats
from perception.gestures.skeleton import SHOULDERS
from perception.percepts.base import Input
from perception.percepts.people import People
from trees.engine.moment import Moment

QUANTILES = 32
UNSEEN = (np.nan,) * 3


class Improvising(Computing):
    ports = (Improvise.port,)

    def __init__(self, setup: Setup) -> None:
        super().__init__(at_once=setup.virtual)
        settings = setup.site.settings
        self._model = model.load(setup.site.folder / settings.motion.model if settings.motion.model else None)
        self._retargeter = Retargeter(robot_of(setup.site).body)
        self._seen: deque[tuple[float, People]] = deque()
        self._improviser: Improviser | None = None
        self._t = self._chosen_at = 0.0

    def follow(self, moment: Moment) -> None:
        """Frames are timed by their arrival, since a video file's own clock is not the desk's."""
        self._seen += [(moment.t, seen) for seen in moment.inputs if isinstance(seen, People)][-1:]
        while self._seen and self._seen[0][0] < moment.t - CONTEXT / RATE_HZ:
            self._seen.popleft()

    def send(self, order: Order) -> None:
        if isinstance(order, Start) and isinstance(command := order.command, Improvise):
            t, seen = self._t, list(self._seen)
            self.answer(order.handle, lambda: self._improvise(command, t, seen))

    def poll(self, t: float) -> Iterator[Input]:
        self._t = t
        return super().poll(t)

    def _improvise(self, command: Improvise, t: float, seen: list[tuple[float, People]]) -> Improvised:
        # Put back only on success, so that a belief which a fault has spoilt is not used again.
        improviser, self._improviser = self._improviser, None
        if command.seed is not None or improviser is None:
            improviser = Improviser(self._model, np.random.default_rng(command.seed))
        else:
            improviser.observe(angles_seen(seen, command.person), round((t - self._chosen_at) * RATE_HZ))
        choice = improviser.choose(command.method, command.speaking)
        self._improviser, self._chosen_at = improviser, t
        postures = self._retargeter.postures(choice.postures, command.size)
        belief = np.column_stack([improviser.belief, self._model.dynamics.chances])
        energies = np.sort(choice.energies)[:: len(choice.energies) // QUANTILES or 1]
        return Improvised(
            command.method,
            self._retargeter.joints,
            tuple(map(tuple, postures.round(3).tolist())),
            1 / RATE_HZ,
            tuple(map(tuple, belief.round(3).tolist())),
            tuple(energies.round(3).tolist()),
        )


def angles_seen(seen: list[tuple[float, People]], person: int) -> Floats:
    """Their last `CONTEXT` frames. Someone whose shoulders were not seen is taken to have kept still."""
    track = [(t, one.skeleton) for t, frame in seen for one in frame.people if one.id == person and one.skeleton]
    if track:
        joints = np.array([[joint or UNSEEN for joint in skeleton] for _, skeleton in track])
        even = clean(np.array([t for t, _ in track]), joints, seen[-1][0] - (CONTEXT - 1) / RATE_HZ, CONTEXT)
        if np.isfinite(even[:, SHOULDERS]).all():
            return angles_of(completed(even))
    return np.zeros((CONTEXT, len(NAMES)))


def start(setup: Setup) -> Service | None:
    return Improvising(setup) if robot_of(setup.site).body.room else None
