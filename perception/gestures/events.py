"""From one person's probabilities at each step to gestures with a start and an end."""

import math
from collections import deque
from dataclasses import dataclass, replace

import numpy as np

from perception.gestures.network import Network
from perception.gestures.qualities import measure
from perception.gestures.skeleton import RATE_HZ, Array, length
from perception.percepts.gestures import Gesture

SMOOTHING_STEPS = 3
LEAST_CONFIDENCE = 0.5
"""Anything less sure is not reported."""
_FADED = 0.25
_LONGEST_STEPS = 8 * RATE_HZ
_LOOK_BACK_STEPS = 18
_REPORT_EVERY_STEPS = 5


@dataclass(frozen=True, eq=False)
class Step:
    t: float
    joints: Array
    openness: Array
    flat: bool
    frame_rate: float


class Events:
    def __init__(self, person: int, network: Network) -> None:
        self._person, self._network = person, network
        self._recent: deque[Array] = deque([np.zeros(len(network.labels))] * SMOOTHING_STEPS, SMOOTHING_STEPS)
        self._steps: list[Step] = []
        """Those of the gesture under way, or the last few."""
        self._gesture: Gesture | None = None

    def advance(self, step: Step, probabilities: Array) -> list[Gesture]:
        self._recent.append(probabilities)
        smooth = np.add.reduce(self._recent) / SMOOTHING_STEPS
        reports = []
        if self._gesture and (smooth[self._index(self._gesture)] < _FADED or len(self._steps) >= _LONGEST_STEPS):
            reports = self.finish()
        self._steps.append(step)
        if self._gesture:
            confidence = max(self._gesture.confidence, self._confidence(smooth[self._index(self._gesture)]))
            if confidence > self._gesture.confidence or len(self._steps) % _REPORT_EVERY_STEPS == 0:
                self._gesture = self._described(self._gesture.label, confidence)
                reports.append(self._gesture)
            return reports
        del self._steps[:-_LOOK_BACK_STEPS]
        likeliest = 1 + int(smooth[1:].argmax())
        if smooth[likeliest] > 2 * _FADED and (confidence := self._confidence(smooth[likeliest])) >= LEAST_CONFIDENCE:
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

    def _confidence(self, probability: float) -> float:
        slope, intercept = self._network.calibration
        odds = min(float(probability), 0.9999) / max(1 - float(probability), 0.0001)
        return min(0.99, round(1 / (1 + math.exp(-intercept) * odds**-slope), 2))

    def _onset(self) -> int:
        """The step at which the recent movement began."""
        if len(self._steps) < 2:
            return 0
        joints = np.array([step.joints for step in self._steps])
        speeds = np.nan_to_num(length(np.diff(joints, axis=0))).max(axis=1)
        return int((speeds >= 0.2 * speeds.max()).argmax())

    def _described(self, label: str, confidence: float) -> Gesture:
        first, last = self._steps[0], self._steps[-1]
        joints, openness = (
            np.array([step.joints for step in self._steps]),
            np.array([step.openness for step in self._steps]),
        )
        qualities = measure(joints, openness, last.flat) | {"frame rate": last.frame_rate}
        return Gesture(self._person, label, round(first.t, 3), round(last.t, 3), confidence, qualities=qualities)
