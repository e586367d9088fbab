"""Gestures from a stream of skeletons, for each tracked person, as soon as they are recognised."""

from collections import deque
from collections.abc import Iterable, Iterator
from itertools import pairwise
from pathlib import Path

import numpy as np

from perception.gestures import network
from perception.gestures.events import Events, Step
from perception.gestures.features import Features
from perception.gestures.skeleton import RATE_HZ, Array, mirror_image
from perception.percepts.gestures import Gesture
from perception.percepts.people import Sighting

FORGET_AFTER_S = 1.0
"""Someone unseen for longer starts afresh."""


class GestureReader:
    def __init__(self, model: Path | None = None) -> None:
        self._network = network.load(model)
        self._tracks: dict[int, _Track] = {}

    def update(self, t: float, sightings: Iterable[Sighting]) -> list[Gesture]:
        """Take one frame, and return the gestures that began, changed or ended with it."""
        lost = [person for person, track in self._tracks.items() if not 0 <= t - track.times[-1] <= FORGET_AFTER_S]
        reports = [gesture for person in lost for gesture in self._tracks.pop(person).events.finish()]
        for sighting in sightings:
            if sighting.id not in self._tracks:
                self._tracks[sighting.id] = _Track(t, sighting, self._network)
            reports += self._tracks[sighting.id].see(t, sighting)
        return reports

    def finish(self) -> list[Gesture]:
        """End every gesture that is still under way, and forget everyone."""
        tracks, self._tracks = self._tracks, {}
        return [gesture for track in tracks.values() for gesture in track.events.finish()]


class _Track:
    def __init__(self, t: float, sighting: Sighting, model: network.Network) -> None:
        self.events = Events(sighting.id, model)
        self.times = deque([t], 20)
        self._last, self._next_step = sighting, t
        self._network, self._features, self._state = model, Features(), model.at_rest(2)

    def see(self, t: float, sighting: Sighting) -> Iterator[Gesture]:
        before = self.times[-1]
        if t > before:
            self.times.append(t)
        while self._next_step <= t + 0.002:
            share = min(1.0, (self._next_step - before) / (t - before)) if t > before else 1.0
            nearest = sighting if share >= 0.5 else self._last
            joints = self._last.joints + share * (sighting.joints - self._last.joints)
            joints = np.where(np.isnan(joints), nearest.joints, joints)
            step = Step(
                min(self._next_step, t),
                joints,
                np.array(nearest.hand_openness, float),
                sighting.flat,
                self._frame_rate(),
            )
            yield from self.events.advance(step, self._probabilities(step))
            self._next_step += 1 / RATE_HZ
        self._last = sighting

    def _probabilities(self, step: Step) -> Array:
        """The person and their mirror image get one verdict, so that neither hand is favoured."""
        both = np.empty((3, 13, 1, 2))
        both[:, :, 0, 0], both[:, :, 0, 1] = step.joints.T, mirror_image(step.joints).T
        openness = np.array([step.openness, step.openness[::-1]])[:, None]
        features = self._features(both, openness, np.array([step.flat] * 2))[0]
        probabilities: Array = np.exp(self._network.step(features, self._state)).sum(axis=0) / 2
        return probabilities

    def _frame_rate(self) -> float:
        """Of late, and forgiving a few frames in which the person was missed."""
        gaps = sorted(later - earlier for earlier, later in pairwise(self.times))
        usual = gaps[: len(gaps) - len(gaps) // 4]
        return round(len(usual) / sum(usual), 0) if usual else 0.0
