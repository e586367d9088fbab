"""Gradient boosting on statistics of the same features over a window: the usual rival to an LSTM."""

from collections import deque
from collections.abc import Sequence
from dataclasses import dataclass, replace

import lightgbm
import numpy as np

from deploy.lab.training.gestures import pipeline
from deploy.lab.training.gestures.clips import NONE, STEPS, Clip
from deploy.lab.training.gestures.model import lesson
from perception.gestures.network import LABELS
from perception.gestures.skeleton import Array

_SHORT_STEPS, _LONG_STEPS = 6, 20
_SETTINGS = {
    "objective": "multiclass",
    "num_class": len(LABELS),
    "learning_rate": 0.1,
    "num_leaves": 48,
    "feature_fraction": 0.12,
    "max_bin": 63,
    "lambda_l2": 5,
    "max_delta_step": 2,
    "num_threads": 1,
    "verbosity": -1,
}


def _statistics(window: Array) -> Array:
    """From (steps, tracks, features) to a row for each track."""
    recent = window[-_SHORT_STEPS:]
    return np.hstack([recent.mean(axis=0), recent.std(axis=0), window.mean(axis=0), window.std(axis=0)])


@dataclass(frozen=True)
class BoostedTrees:
    booster: lightgbm.Booster
    calibration: tuple[float, float] = (1.0, 0.0)
    labels: tuple[str, ...] = LABELS

    def at_rest(self, tracks: int) -> deque[Array]:
        return deque(maxlen=_LONG_STEPS)

    def step(self, features: Array, state: deque[Array]) -> Array:
        state.append(features)
        return np.asarray(np.log(np.asarray(self.booster.predict(_statistics(np.array(state)), num_threads=1)) + 1e-9))


def train(recorded: Sequence[Clip], windows: int, rounds: int, seed: int) -> BoostedTrees:
    """On the network's mixture of clips, augmented and calibrated alike, at steps that have one right answer."""
    random = np.random.default_rng(seed)
    known, strangers = pipeline.set_aside(recorded)
    lessons, rows, labels = pipeline.Lessons(known, windows, random), [], []
    for _ in range(max(1, windows // pipeline.WINDOWS)):
        features, answers = (part.numpy() for part in lesson(lessons.draw(pipeline.WINDOWS)))
        for step in range(random.integers(6, 11), STEPS, 5):
            said = answers[step]
            # Most steps show nothing, and a third of those teach as much.
            kept = (said > 0) & (said & (said - 1) == 0) & ((said != NONE) | (random.random(len(said)) < 1 / 3))
            rows.append(_statistics(features[max(0, step + 1 - _LONG_STEPS) : step + 1, kept]))
            labels.append(np.log2(said[kept]))
    table = lightgbm.Dataset(np.concatenate(rows), np.concatenate(labels))
    trees = BoostedTrees(lightgbm.train(_SETTINGS | {"seed": seed}, table, rounds))
    unseen = pipeline.as_a_camera_sees(strangers, windows // 20, random)
    return replace(trees, calibration=pipeline.calibrate(trees, unseen))
