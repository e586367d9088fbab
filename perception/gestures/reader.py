"""Gestures with a start and an end, from a stream of skeletons, as soon as they are recognised."""

import math
from collections import deque
from collections.abc import Iterable, Iterator
from dataclasses import dataclass, replace
from itertools import pairwise
from pathlib import Path

import numpy as np

from perception.gestures import company, context, network
from perception.gestures.features import Features
from perception.gestures.network import Classifier
from perception.gestures.qualities import measure
from perception.gestures.skeleton import (
    BODY,
    HANDS,
    NEIGHBOUR,
    RATE_HZ,
    ROWS_MIRRORED,
    Array,
    as_neighbour,
    hands_of,
    length,
)
from perception.percepts.frames import Camera
from perception.percepts.people import Gesture, Sighting

SMOOTHING_STEPS, _LASTING_STEPS = 3, 6
"""A blow is over in a moment. A greeting lasts, so it must be seen for longer."""
_GREETINGS = ("bowing", "clapping", "handshaking", "waving")
LEAST_CONFIDENCE = 0.5
"""Anything less sure is not reported."""
_SUREST, _FADED = 0.99, 0.25
_LONGEST_STEPS = 8 * RATE_HZ
_LOOK_BACK_STEPS = 18
_REPORT_EVERY_STEPS = 5
FORGET_AFTER_S = 1.0
"""Someone unseen for longer starts afresh, and is nobody's neighbour."""
_IN_THE_MIRROR = np.array([[1, 1], [1, -1], [1, 1]])[:, None, None]
_BOTH_WAYS = np.array([np.arange(len(ROWS_MIRRORED)), ROWS_MIRRORED]).T[:, None]


@dataclass(frozen=True, eq=False)
class GestureFrame:
    t: float
    rows: Array
    """As in `skeleton`."""
    sighting: Sighting
    """The nearest in time."""
    camera: Camera | None
    frame_rate: float


class Events:
    def __init__(self, person: int, network: Classifier) -> None:
        self._person, self._network = person, network
        self._recent = np.zeros((_LASTING_STEPS, len(network.labels)))
        spans = np.array([_LASTING_STEPS if label in _GREETINGS else SMOOTHING_STEPS for label in network.labels])
        self._weights = (np.arange(_LASTING_STEPS)[:, None] < spans) / spans
        self._rows: deque[Array] = deque(maxlen=context.STEPS)
        self._steps: list[GestureFrame] = []
        """Those of the gesture under way, or the last few."""
        self._gesture: Gesture | None = None

    def advance(self, step: GestureFrame, probabilities: Array) -> list[Gesture]:
        self._rows.append(step.rows)
        self._recent[1:], self._recent[0] = self._recent[:-1], probabilities
        smooth = (self._recent * self._weights).sum(axis=0)
        reports = []
        if self._gesture and (smooth[self._index(self._gesture)] < _FADED or len(self._steps) >= _LONGEST_STEPS):
            reports = self.finish()
        self._steps.append(step)
        if self._gesture:
            confidence = self._confidence(smooth, self._index(self._gesture), self._gesture.confidence)
            if confidence > self._gesture.confidence or len(self._steps) % _REPORT_EVERY_STEPS == 0:
                self._gesture = self._described(self._gesture.label, confidence)
                reports.append(self._gesture)
            return reports
        del self._steps[:-_LOOK_BACK_STEPS]
        likeliest = 1 + int(smooth[1:].argmax())
        if smooth[likeliest] > 2 * _FADED and (confidence := self._confidence(smooth, likeliest)) >= LEAST_CONFIDENCE:
            del self._steps[: self._onset()]
            self._gesture = self._described(self._network.labels[likeliest], confidence)
            reports.append(self._gesture)
        return reports

    def finish(self) -> list[Gesture]:
        if self._gesture is None:
            return []
        last = replace(self._described(self._gesture.label, self._gesture.confidence), finished=True)
        self._gesture = None
        # One blow may be the wind-up of the next, so a little is kept, but never the step at which this one began.
        del self._steps[: max(1, len(self._steps) - _LOOK_BACK_STEPS // 2)]
        return [last]

    def _index(self, gesture: Gesture) -> int:
        return self._network.labels.index(gesture.label)

    def _confidence(self, smooth: Array, index: int, so_far: float = 0.0) -> float:
        """It never falls."""
        if so_far == _SUREST:
            return so_far
        (slope, intercept), probability = self._network.calibration, float(smooth[index])
        log_odds = intercept + slope * math.log(min(probability, 0.9999) / max(1 - probability, 0.0001))
        log_odds += context.support(self._network.labels[index], np.array(self._rows))
        return max(so_far, min(_SUREST, round(1 / (1 + math.exp(-log_odds)), 2)))

    def _onset(self) -> int:
        """The step at which the recent movement began."""
        if len(self._steps) < 2:
            return 0
        joints = np.array([step.rows[BODY] for step in self._steps])
        speeds = np.nan_to_num(length(np.diff(joints, axis=0))).max(axis=1)
        return int((speeds >= 0.2 * speeds.max()).argmax())

    def _described(self, label: str, confidence: float) -> Gesture:
        first, last = self._steps[0], self._steps[-1]
        rows = np.array([step.rows for step in self._steps])
        openness = np.array([step.sighting.hand_openness for step in self._steps], float)
        qualities = measure(rows[:, BODY], openness, last.sighting.flat, rows[:, HANDS][:, :2])
        qualities |= {
            "target": company.target(rows[:, BODY], rows[:, NEIGHBOUR], qualities["limb"], last.camera),
            "addressee": company.addressee(last.rows[BODY], last.rows[NEIGHBOUR], last.sighting.head_yaw, last.camera),
            "frame rate": last.frame_rate,
        }
        return Gesture(self._person, label, round(first.t, 3), round(last.t, 3), confidence, qualities=qualities)


class GestureReader:
    def __init__(self, model: Path | Classifier | None = None) -> None:
        self._network = network.load(model) if model is None or isinstance(model, Path) else model
        self._tracks: dict[int, _Track] = {}

    def update(self, t: float, sightings: Iterable[Sighting], camera: Camera | None = None) -> list[Gesture]:
        """Take one frame, and return the gestures that began, changed or ended with it.

        `camera` is the desk's, where it saw these people. Without one, the desk's place among them is not known.
        """
        lost = [person for person, track in self._tracks.items() if not 0 <= t - track.times[-1] <= FORGET_AFTER_S]
        reports = [gesture for person in lost for gesture in self._tracks.pop(person).events.finish()]
        seen = list(sightings)
        for sighting in seen:
            if sighting.id not in self._tracks:
                self._tracks[sighting.id] = _Track(t, sighting.id, self._network)
            self._tracks[sighting.id].outline = as_neighbour(sighting.joints)
        for sighting in seen:
            track = self._tracks[sighting.id]
            others = (other.outline for other in self._tracks.values() if other is not track)
            rows = np.concatenate([sighting.joints, hands_of(sighting), company.nearest(track.outline, others, camera)])
            reports += track.see(t, rows, sighting, camera)
        return reports

    def finish(self) -> list[Gesture]:
        """End every gesture that is still under way, and forget everyone."""
        tracks, self._tracks = self._tracks, {}
        return [gesture for track in tracks.values() for gesture in track.events.finish()]


class _Track:
    outline: Array
    """The person as others' neighbour, when last seen."""

    def __init__(self, t: float, person: int, model: Classifier) -> None:
        self.events = Events(person, model)
        self.times = deque([t], 20)
        self._last: tuple[Array, Sighting] | None = None
        self._next_step = t
        self._network, self._features, self._state = model, Features(), model.at_rest(2)

    def see(self, t: float, rows: Array, sighting: Sighting, camera: Camera | None) -> Iterator[Gesture]:
        before, last = self.times[-1], self._last or (rows, sighting)
        if t > before:
            self.times.append(t)
        while self._next_step <= t + 0.002:
            share = min(1.0, (self._next_step - before) / (t - before)) if t > before else 1.0
            nearest_rows, nearest = (rows, sighting) if share >= 0.5 else last
            between = last[0] + share * (rows - last[0])
            between = np.where(np.isnan(between), nearest_rows, between)
            step = GestureFrame(min(self._next_step, t), between, nearest, camera, self._frame_rate())
            yield from self.events.advance(step, self._probabilities(step))
            self._next_step += 1 / RATE_HZ
        self._last = rows, sighting

    def _probabilities(self, step: GestureFrame) -> Array:
        """The person and their mirror image get one verdict, so that neither hand is favoured."""
        hands = step.sighting.hand_openness
        openness = np.array([[hands], [hands[::-1]]], float)
        features = self._features(step.rows.T[:, _BOTH_WAYS] * _IN_THE_MIRROR, openness, np.array(step.sighting.flat))
        probabilities: Array = np.exp(self._network.step(features[0], self._state)).sum(axis=0) / 2
        return probabilities

    def _frame_rate(self) -> float:
        """Of late, and forgiving a few frames in which the person was missed."""
        gaps = sorted(later - earlier for earlier, later in pairwise(self.times))
        usual = gaps[: len(gaps) - len(gaps) // 4]
        return round(len(usual) / sum(usual), 0) if usual else 0.0
