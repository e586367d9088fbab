"""One whole training run: what is drawn, how often, and the calibration at its end."""

import math
from collections.abc import Sequence

import numpy as np
import torch
from scipy.optimize import minimize
from tqdm import tqdm

from deploy.lab.training.gestures import filming
from deploy.lab.training.gestures.augmentation import Augmentation
from deploy.lab.training.gestures.clips import ANYTHING, Batch, Clip, Pool
from deploy.lab.training.gestures.filming import Distortion, FilmedClip
from deploy.lab.training.gestures.generation import generate
from deploy.lab.training.gestures.model import TRACKS, GestureLstm, features_of, fit
from deploy.lab.training.gestures.sources import GestureSources
from perception.gestures.network import LABELS, GestureNetwork, load
from perception.gestures.reader import SMOOTHING_STEPS

STEPS, TEACHING_STEPS, FILMS = 9000, 1200, 500
RATE, TEACHING_RATE = 8e-3, 1.5e-3
SHARES = {
    "generated": 66,
    "filmed": 8,
    "vicon": 9,
    "kard": 10,
    "precog": 6,
    "cmu": 1.5,
    "reactidle": 2,
    "duet": 1.5,
    "own": 30,
}
_DRAWS_OF_EACH_CLIP = 10
_MOST_GENERATED = 6000


class Lessons:
    """Endless augmented batches, whose generated clips are replaced before they can be learned by heart."""

    def __init__(
        self, recorded: Sequence[Clip], steps: int, random: np.random.Generator, distortion: Distortion | None = None
    ) -> None:
        self._recorded, self._random, self._distortion = recorded, random, distortion
        self._generated = min(_MOST_GENERATED, steps * TRACKS // _DRAWS_OF_EACH_CLIP + 1)
        self._left = 0

    def __call__(self, tracks: int) -> Batch:
        if self._left <= 0:
            self._pool = Pool([*self._recorded, *generate(self._generated, self._random)], SHARES)
            self._left = self._generated * _DRAWS_OF_EACH_CLIP
        self._left -= tracks
        return Augmentation(self._pool.draw(tracks, self._random), self._random).apply(self._distortion)


def learn(sources: GestureSources, steps: int | None, seed: int) -> GestureNetwork:
    """From nothing if the public recordings are given; otherwise the shipped model is taught a site's own."""
    clips = list(sources.clips())
    if not sources.public:
        return train(clips, [], steps or TEACHING_STEPS, seed, sources.labels, start=load())
    steps = steps or STEPS
    count = min(FILMS, math.ceil(FILMS * steps / STEPS))
    return train(
        clips, list(tqdm(filming.films(count, seed), "filming", count, disable=None)), steps, seed, sources.labels
    )


def train(
    recorded: Sequence[Clip],
    films: Sequence[FilmedClip],
    steps: int,
    seed: int,
    labels: Sequence[str] = LABELS,
    start: GestureNetwork | None = None,
) -> GestureNetwork:
    torch.manual_seed(seed)
    random = np.random.default_rng(seed)
    model = GestureLstm(labels)
    if start:
        model.start_from(start)
    distortion = Distortion([film.truth for film in films], [film.clip.joints for film in films]) if films else None
    clips = [*recorded, *(film.clip for film in films)]
    fit(model, Lessons(clips, steps, random, distortion), steps, TEACHING_RATE if start else RATE)
    windows = min(4000, 4 * steps + 100)
    return model.network(calibrate(model, Lessons([], windows // 10, random, distortion)(windows)))


def calibrate(model: GestureLstm, unseen: Batch) -> tuple[float, float]:
    """Platt's scaling of each window's highest log-odds for each gesture, against whether that gesture was there."""
    with torch.no_grad():
        probabilities = model(features_of(unseen))[0].exp().numpy()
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
