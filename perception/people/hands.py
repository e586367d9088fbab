"""A hand's 21 landmarks: read by MediaPipe's model when they are due, and carried by optical flow in between."""

import math
from dataclasses import dataclass, replace

import cv2
import numpy as np
from numpy.typing import NDArray

from perception.arrays import Floats
from perception.people.body import INDEX_KNUCKLES, LITTLE_KNUCKLES, WRISTS, BodyLandmarks, body_crop
from perception.people.networks import Crop, inside, length, network
from perception.percepts.frames import Image

LANDMARKS = "hand_landmark/hand_landmark_full"
RECROP = "holistic_landmark/hand_recrop"

_WILD_DRIFT = 0.08
_READ_EVERY_S = ((0.015, 0.25), (0.035, 0.09), (_WILD_DRIFT, 0.06), (math.inf, 0.0))
"""The further the landmarks have drifted, as a share of their patch, the sooner the model reads them again."""
_RETRY_S = (0.06,) * 4 + (0.12,) * 6 + (0.25,)
"""The wait after each failure in a row to find a hand."""
_DEFER_S = 0.03
_PALM = [0, 1, 2, 3, 5, 6, 9, 10, 13, 14, 17, 18]
_FINGERS = np.array([[0, *range(first, first + 4)] for first in (5, 9, 13, 17)])
_FLOW_SIDE = 80


@dataclass(frozen=True, eq=False)
class _HandReading:
    """What the model last saw, which flow starts from."""

    t: float
    view: Crop
    patch: Image
    points: NDArray[np.float32]
    openness: float


class HandTracker:
    """One hand of one person. `side` is 0 for their left and 1 for their right."""

    def __init__(self, side: int) -> None:
        self._side = side
        self.pixels: Floats | None = None
        self._reading: _HandReading | None = None
        self._tries, self._retry_at = 0, -math.inf

    @property
    def openness(self) -> float | None:
        return self._reading.openness if self._reading else None

    def shift(self, offset: Floats) -> None:
        if reading := self._reading:
            self._reading = replace(reading, view=Crop(reading.view.centre + offset, reading.view.up))

    def update(self, t: float, image: Image, body: BodyLandmarks | None, *, defer: bool) -> bool:
        """Follow the hand, or seek it at the body's wrist; without a body it is given up. True if the model ran.

        With `defer` the model waits a frame if it can, so that two hands take turns.
        """
        crop, late_s = None, _DEFER_S * defer
        if body is None:
            self.pixels = self._reading = None
        elif self._reading:
            self._tries = 0
            self.pixels, drift = _flow(self._reading, image)
            if t - self._reading.t >= next(s + late_s for most, s in _READ_EVERY_S if drift <= most):
                crop = _crop(self.pixels)
        elif t >= self._retry_at + late_s and inside(body.pixels[INDEX_KNUCKLES[self._side]], image.shape):
            self._retry_at = t + _RETRY_S[min(self._tries, len(_RETRY_S) - 1)]
            self._tries += 1
            crop = self._crop_from_body(image, body)
        if crop:
            self._read(t, image, crop)
        return crop is not None

    def keep_on(self, body: BodyLandmarks) -> None:
        """Give the hand up if it has strayed from this body's wrist."""
        if self.pixels is not None:
            ours, other = (length(self.pixels[0] - body.pixels[WRISTS[i]]) for i in (self._side, 1 - self._side))
            if ours > min(0.15 * body.px_per_m, other + 0.08 * body.px_per_m):
                self.pixels = self._reading = None

    def _read(self, t: float, image: Image, crop: Crop) -> None:
        model = network(LANDMARKS)
        landmarks, score, _, shape = model(image, crop)
        if score.item() < 0.5:
            self.pixels = self._reading = None
            return
        self.pixels = crop.to_picture(landmarks.reshape(-1, 3)[:, :2] / model.side)
        view = Crop.upright(self.pixels.mean(axis=0), 1.3 * _crop(self.pixels).side)
        points = (((self.pixels - view.centre) / view.side + 0.5) * _FLOW_SIDE).astype(np.float32)
        self._reading = _HandReading(t, view, _grey(image, view), points, openness(shape.reshape(-1, 3)))

    def _crop_from_body(self, image: Image, body: BodyLandmarks) -> Crop:
        wrist, little, index = (body.pixels[pair[self._side]] for pair in (WRISTS, LITTLE_KNUCKLES, INDEX_KNUCKLES))
        reach = (2 * index + little) / 3 - wrist
        rough = Crop(wrist + 1.2 * reach, reach * max(2.7, 0.12 * body.px_per_m / (length(reach) + 1e-6)))
        model = network(RECROP)
        centre, below = rough.to_picture(model(image, rough)[0].reshape(2, 2) / model.side)
        return Crop(centre + 0.2 * (centre - below), centre - below)


def is_lone_hand(image: Image, body: BodyLandmarks) -> bool:
    """Whether this body is really a hand, which the pose model readily takes for one."""
    crop = Crop(body.trunk[:2].mean(axis=0), 0.6 * body_crop(*body.frame_points).up)
    return bool(network(LANDMARKS)(image, crop)[1].item() > 0.7)


def openness(shape: Floats) -> float:
    """From 0 for a fist to 1 for a flat hand: how far the fingertips reach, as a share of the most they could."""
    chains = shape[_FINGERS]
    reach = (
        np.linalg.norm(chains[:, -1] - shape[0], axis=1).sum() / np.linalg.norm(np.diff(chains, axis=1), axis=2).sum()
    )
    return float(np.clip((reach - 0.5) / 0.45, 0, 1))


def _flow(reading: _HandReading, image: Image) -> tuple[Floats, float]:
    """Where the landmarks have gone since they were read, and their mean drift: infinite if many were lost."""
    start, patch = reading.points, _grey(image, reading.view)
    end, found, _ = cv2.calcOpticalFlowPyrLK(reading.patch, patch, start, start.copy(), winSize=(11, 11), maxLevel=2)
    moves = (end - start) / _FLOW_SIDE
    usual = np.sort(moves, axis=0)[len(moves) // 2]
    strays = (found[:, 0] == 0) | (np.abs(moves - usual).max(axis=1) > _WILD_DRIFT)
    moves[strays] = usual
    drift = math.inf if strays.sum() > 5 else float(np.hypot(*moves.T).mean())
    return reading.view.to_picture(start / _FLOW_SIDE + moves), drift


def _crop(pixels: Floats) -> Crop:
    knuckles = (pixels[5] + pixels[13]) / 4 + pixels[9] / 2
    return Crop.around(pixels[_PALM], knuckles - pixels[0], 2.0, lift=0.1)


def _grey(image: Image, crop: Crop) -> Image:
    return np.asarray(cv2.cvtColor(crop.cut(image, _FLOW_SIDE), cv2.COLOR_RGB2GRAY))
