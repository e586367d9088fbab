"""Chooses body motion, off the tick's thread."""

from collections import deque
from collections.abc import Iterator
from pathlib import Path
from statistics import mode

import numpy as np

from behaviours.commands.base import Cancel, Order, Outcome, Start
from behaviours.commands.robot import Say
from behaviours.motion.moving import Improvise, Improvised
from deploy.robots.robot import robot_of
from deploy.runtime.service import Computing, Service, Setup
from knowledge.motion import model
from knowledge.motion.angles import NAMES, RATE_HZ, angles_of, clean, completed, lifted
from knowledge.motion.beats import LETTERS_A_SECOND, Sentence
from knowledge.motion.improvising import CONTEXT, HORIZON, Improviser, Strategy
from knowledge.motion.methods import DEFAULT, WITH_SPEECH, Method
from knowledge.motion.retargeting import Retargeter
from knowledge.motion.strategies import RULES, TAKE, Replay, strategies
from perception.arrays import Floats
from perception.errors import InputError
from perception.gestures.skeleton import SHOULDERS
from perception.percepts.base import Input
from perception.percepts.people import People
from perception.sources import mocap
from trees.engine.moment import Moment

QUANTILES = 32
UNSEEN = (np.nan,) * 3


class OwnSpeech:
    """What the robot is saying, and how fast its voice has proved to be."""

    def __init__(self) -> None:
        self.sentence: Sentence | None = None
        self._handle, self._pace = 0, LETTERS_A_SECOND

    def follow(self, moment: Moment) -> None:
        for outcome in (one for one in moment.inputs if isinstance(one, Outcome) and one.handle == self._handle):
            if self.sentence and outcome.ok:
                self._pace = self.sentence.pace_after(moment.t)
            self.sentence = None
        for order in moment.orders:
            if isinstance(order, Start) and isinstance(order.command, Say):
                self._handle, self.sentence = order.handle, Sentence(order.command.text, moment.t, self._pace)
            elif isinstance(order, Cancel) and order.handle == self._handle:
                self.sentence = None


class Improvising(Computing):
    ports = (Improvise.port,)

    def __init__(self, setup: Setup) -> None:
        super().__init__(at_once=setup.virtual)
        settings, folder = setup.site.settings.motion, setup.site.folder
        self._model = model.load(folder / settings.model if settings.model else None)
        earlier = angles_recorded(folder / settings.replay, self._model) if settings.replay else None
        self._replay = Replay(self._model, RULES.get(settings.method, RULES[DEFAULT]), earlier)
        self._strategies: dict[Method, Strategy] = {}
        self._speech = OwnSpeech()
        self._retargeter = Retargeter(robot_of(setup.site).body)
        self._seen: deque[tuple[float, People]] = deque()
        self._improviser: Improviser | None = None
        self._t = self._chosen_at = 0.0

    def follow(self, moment: Moment) -> None:
        """Frames are timed by their arrival, since a video file's own clock is not the desk's."""
        self._speech.follow(moment)
        self._seen += [(moment.t, seen) for seen in moment.inputs if isinstance(seen, People)][-1:]
        while self._seen and self._seen[0][0] < moment.t - CONTEXT / RATE_HZ:
            self._seen.popleft()

    def send(self, order: Order) -> None:
        if isinstance(order, Start) and isinstance(command := order.command, Improvise):
            t, seen = self._t, list(self._seen)
            sentence = self._speech.sentence if command.method in WITH_SPEECH else None
            self.answer(order.handle, lambda: self._improvise(command, t, seen, sentence))

    def poll(self, t: float) -> Iterator[Input]:
        self._t = t
        return super().poll(t)

    def _improvise(
        self, command: Improvise, t: float, seen: list[tuple[float, People]], sentence: Sentence | None
    ) -> Improvised:
        # Put back only on success, so that a belief which a fault has spoilt is not used again.
        improviser, self._improviser = self._improviser, None
        if command.seed is not None or improviser is None:
            rng = np.random.default_rng(command.seed)
            improviser, self._strategies = Improviser(self._model, rng), strategies(self._model, self._replay, rng)
        else:
            improviser.observe(angles_seen(seen, command.person), round((t - self._chosen_at) * RATE_HZ))
        choice = improviser.choose(self._strategies[command.method])
        self._improviser, self._chosen_at = improviser, t
        beats = sentence.gestures(t + np.arange(HORIZON + 1) / RATE_HZ) if sentence else 0.0
        postures = self._retargeter.postures(choice.postures + beats, command.size)
        belief = np.column_stack([improviser.belief, self._model.dynamics.chances])
        energies = choice.energies[:: len(choice.energies) // QUANTILES or 1]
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


def angles_recorded(path: Path, motion: model.MotionModel) -> Floats:
    """Of whoever is seen for longest in a motion file, such as a trial's skeletons."""
    seen = [(t, one) for t, people in mocap.read(path) for one in people if np.isfinite(one.joints[SHOULDERS]).all()]
    person = mode([one.id for _, one in seen] or [0])
    times, track = [t for t, one in seen if one.id == person], [one for _, one in seen if one.id == person]
    if track and (frames := min(int((times[-1] - times[0]) * RATE_HZ), TAKE)) >= CONTEXT:
        whole = completed(clean(np.array(times), np.array([one.joints for one in track]), times[0], frames))
        if np.isfinite(angles := angles_of(lifted(whole, motion.lifter) if track[0].flat else whole)).all():
            return angles
    raise InputError(f"{path}: motion.replay needs someone whose shoulders are in view for 4 s or more.")


def start(setup: Setup) -> Service | None:
    return Improvising(setup) if robot_of(setup.site).body.room else None
