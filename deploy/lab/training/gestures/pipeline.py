"""One whole training run: what is drawn, how often, and the calibration at its end."""

import math
import os
from collections.abc import Iterable, Iterator, Sequence
from dataclasses import replace

import numpy as np
import torch
from scipy.optimize import minimize
from torch.utils.data import DataLoader, IterableDataset, get_worker_info
from tqdm import tqdm

from deploy.lab.training.gestures.augmentation import Augmentation
from deploy.lab.training.gestures.clips import ANYTHING, Batch, Clip, FilmedClip, Pool
from deploy.lab.training.gestures.distortion import Distortion
from deploy.lab.training.gestures.generation import completed, generate
from deploy.lab.training.gestures.model import GestureLstm, Lesson, fit, lesson
from deploy.lab.training.gestures.sources import GestureSources
from perception.gestures.network import LABELS, Classifier, GestureNetwork, load
from perception.gestures.reader import SMOOTHING_STEPS

STEPS, TEACHING_STEPS, FILMS = 17_000, 1200, 100
RATE, TEACHING_RATE = 4e-3, 1.5e-3
WINDOWS = 256
"""Augmentation is quickest on about as many at once."""
TRACKS, TEACHING_TRACKS = 128, 64
"""Windows in one step of the optimiser."""
SHARES = {
    "generated": 80,
    "filmed": 3,
    "vicon": 6,
    "kard": 14,
    "precog": 4,
    "cmu": 1,
    "cmu_play": 3,
    "cmu_dance": 3,
    "reactidle": 1.5,
    "duet": 1.5,
    "own": 30,
}
EAGERNESS = {
    "bowing": 0.3,
    "clapping": 1.0,
    "handshaking": 0.5,
    "waving": 2.0,
    "punching": 0.3,
    "slapping": -1.3,
    "frontkicking": 1.3,
}
"""Each gesture's threshold, as a shift of its log-odds. Chosen on the odd-numbered strangers of the study."""
_DRAWS_OF_EACH_CLIP = 10
_MOST_GENERATED = 4000


class Lessons(IterableDataset[Lesson]):
    """Endless augmented batches, whose generated clips are replaced before they can be learned by heart."""

    def __init__(
        self, recorded: Sequence[Clip], windows: int, random: np.random.Generator, distortion: Distortion | None = None
    ) -> None:
        """`windows` is about how many will be drawn."""
        self._recorded, self._random, self._distortion = recorded, random, distortion
        self._generated = min(_MOST_GENERATED, windows // _DRAWS_OF_EACH_CLIP + 1)
        self._left = 0

    def draw(self, tracks: int) -> Batch:
        if self._left <= 0:
            recorded = (completed(clip, self._random) for clip in self._recorded)
            self._pool = Pool([*recorded, *generate(self._generated, self._random)], SHARES)
            self._left = self._generated * _DRAWS_OF_EACH_CLIP
        self._left -= tracks
        return Augmentation(self._pool.draw(tracks, self._random), self._random).apply(self._distortion)

    def __iter__(self) -> Iterator[Lesson]:
        if worker := get_worker_info():
            self._random = self._random.spawn(worker.num_workers)[worker.id]
        while True:
            features, answers = lesson(self.draw(WINDOWS))
            yield features.half(), answers


def in_parts(lessons: Iterable[Lesson], tracks: int) -> Iterator[Lesson]:
    for features, answers in lessons:
        yield from zip(features.split(tracks, 1), answers.split(tracks, 1), strict=True)


def learn(sources: GestureSources, steps: int | None, seed: int) -> GestureNetwork:
    """From nothing if the public recordings are given; otherwise the shipped model is taught a site's own."""
    clips = list(sources.clips())
    if not sources.public:
        return teach(load(), clips, steps or TEACHING_STEPS, seed, sources.labels)
    from deploy.lab.training.gestures.filming import films

    steps = steps or STEPS
    count = min(FILMS, math.ceil(FILMS * steps / STEPS))
    return train(clips, list(tqdm(films(count, seed), "filming", count, disable=None)), steps, seed, sources.labels)


def teach(start: GestureNetwork, own: Sequence[Clip], steps: int, seed: int, labels: Sequence[str]) -> GestureNetwork:
    """It keeps its calibration, which a site's few recordings could not better."""
    torch.manual_seed(seed)
    model = GestureLstm(labels)
    model.start_from(eager(start, -1))
    lessons = Lessons(own, steps * TEACHING_TRACKS, np.random.default_rng(seed))
    fit(model, in_parts(lessons, TEACHING_TRACKS), steps, TEACHING_RATE)
    return eager(model.network(start.calibration))


def train(
    recorded: Sequence[Clip], films: Sequence[FilmedClip], steps: int, seed: int, labels: Sequence[str] = LABELS
) -> GestureNetwork:
    """On a GPU if there is one. The spare cores generate and augment."""
    torch.manual_seed(seed)
    random = np.random.default_rng(seed)
    distortion = Distortion([film.truth for film in films], [film.clip.joints for film in films]) if films else None
    known, strangers = set_aside(recorded)
    lessons = Lessons([*known, *(film.clip for film in films)], steps * TRACKS, random, distortion)
    model = GestureLstm(labels).to("cuda" if torch.cuda.is_available() else "cpu")
    loader = DataLoader(lessons, None, num_workers=min(16, max(0, (os.cpu_count() or 1) - 2)))
    fit(model, in_parts(loader, TRACKS), steps, RATE)
    unseen = as_a_camera_sees(strangers, steps, random, distortion)
    return eager(model.network(calibrate(model.network(), unseen)))


def eager(network: GestureNetwork, times: int = 1) -> GestureNetwork:
    """Training would wear the thresholds away, so `times=-1` takes them off first."""
    shifts = times * np.array([EAGERNESS.get(label, 0) for label in network.labels], np.float32)
    return replace(network, weights=network.weights | {"output.bias": network.weights["output.bias"] + shifts})


def set_aside(recorded: Sequence[Clip]) -> tuple[list[Clip], list[Clip]]:
    """The clips to learn from, and those of each set's fourth and ninth person, to calibrate on."""
    return [clip for clip in recorded if clip.person not in (4, 9)], [c for c in recorded if c.person in (4, 9)]


def as_a_camera_sees(
    clips: Sequence[Clip], windows: int, random: np.random.Generator, distortion: Distortion | None = None
) -> Batch:
    """Windows of these clips, or of generated ones if there are none."""
    pool = Pool([completed(clip, random) for clip in clips or generate(50, random)], SHARES)
    return Augmentation(pool.draw(min(windows + 100, 4000), random), random).apply(distortion)


def calibrate(model: Classifier, unseen: Batch) -> tuple[float, float]:
    """Platt's scaling of each window's highest log-odds for each gesture, against whether that gesture was there."""
    state = model.at_rest(len(unseen.flat))
    probabilities = np.exp([model.step(features, state) for features in lesson(unseen)[0].numpy()])
    smooth = np.lib.stride_tricks.sliding_window_view(probabilities, SMOOTHING_STEPS, axis=0).mean(axis=-1)
    peaks = (
        (smooth * (unseen.answers[SMOOTHING_STEPS - 1 :, :, None] != ANYTHING)).max(axis=0)[:, 1:].clip(1e-4, 1 - 1e-4)
    )
    present = np.bitwise_or.reduce(np.where(unseen.answers == ANYTHING, 0, unseen.answers), axis=0)
    right = (present[:, None] >> np.arange(1, len(model.labels))) & 1
    log_odds, signs = np.log(peaks / (1 - peaks))[peaks > 0.3].astype(float), 2.0 * right[peaks > 0.3] - 1

    def cost(line: np.typing.NDArray[np.float64]) -> float:
        return float(np.logaddexp(0, -signs * (line[0] * log_odds + line[1])).sum() + ((line - [1, 0]) ** 2).sum())

    slope, intercept = minimize(cost, [1.0, 0.0]).x
    return round(float(slope), 3), round(float(intercept), 3)
