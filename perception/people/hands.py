"""A hand's 21 landmarks: read by MediaPipe's models when they are due, and carried by optical flow in between."""

import math
from dataclasses import dataclass, replace

import cv2
import numpy as np
from numpy.typing import NDArray

from perception.arrays import Floats
from perception.people.body import INDEX_KNUCKLES, LITTLE_KNUCKLES, WRISTS, BodyLandmarks, body_crop
from perception.people.networks import Crop, length, network
from perception.percepts.frames import Image

LANDMARKS = "hand_landmark/hand_landmark_full"
QUICK_LANDMARKS = "hand_landmark/hand_landmark_lite"
"""Half the work, and a pixel or two less exact, which a moving hand's blur hides."""
RECROP = "holistic_landmark/hand_recrop"

_WILD_DRIFT, _MOVED = 0.08, 0.035
_READ_EVERY_S = ((0.015, 0.3), (0.035, 0.12), (_WILD_DRIFT, 0.06), (math.inf, 0.0))
"""The further the landmarks have drifted, as a share of their patch, the sooner the model reads them again."""
_RETRY_S = (0.0,) * 3 + (0.06,) * 3 + (0.12,) * 9 + (0.3,)
"""The wait after each failure in a row to find a hand."""
_FOUND, _SURE = 0.2, 0.8
"""Scores. The model's own threshold of 0.5 is for a hand that could be anywhere, and these are on an arm."""
_CARRY_S, _BLUR_S = 0.3, 0.08
"""How long flow alone may follow a hand that the model has lost, as it does one that is edge-on or half covered.
The second is for one so blurred that flow has lost it too."""
_PALM = [0, 1, 2, 3, 5, 6, 9, 10, 13, 14, 17, 18]
_FINGERS = np.array([[0, *range(first, first + 4)] for first in (5, 9, 13, 17)])
_FLOW_SIDE, _SMALL_PX = 80, 64
_DEPTH_SCALE = 0.4
"""The model gives depth at this share of its scale across the picture."""


@dataclass(frozen=True, eq=False)
class _HandReading:
    """What the model last saw, which flow starts from."""

    t: float
    score: float
    view: Crop
    patch: Image
    points: NDArray[np.float32]
    relief: Floats
    openness: float


class HandTracker:
    """One hand of one person. `side` is 0 for their left and 1 for their right."""

    def __init__(self, side: int) -> None:
        self.side = side
        self.pixels: Floats | None = None
        self._reading: _HandReading | None = None
        self._missed_at: float | None = None
        """Since when the model has not seen the hand that flow still follows."""
        self._tries, self._sought_at, self._drift = 0, -math.inf, 0.0

    @property
    def openness(self) -> float | None:
        return self._reading.openness if self._reading else None

    @property
    def relief(self) -> Floats | None:
        """How far each landmark is behind the wrist, in pixels."""
        return self._reading.relief if self._reading else None

    @property
    def is_read(self) -> bool:
        return self._reading is not None and self._missed_at is None

    @property
    def is_sure(self) -> bool:
        return self._reading is not None and self._missed_at is None and self._reading.score > _SURE

    def shift(self, offset: Floats) -> None:
        if reading := self._reading:
            self._reading = replace(reading, view=Crop(reading.view.centre + offset, reading.view.up))

    def give_up(self) -> None:
        self.pixels = self._reading = self._missed_at = None

    def carry(self, t: float, image: Image, *, raised: bool) -> bool:
        """Follow the hand by flow. True if it is to be read again, as a raised one is whenever it has moved."""
        if self._reading is None:
            return False
        self.pixels, self._drift = _flow(self._reading, image)
        if self._missed_at is not None:
            if t - self._missed_at > (_BLUR_S if math.isinf(self._drift) else _CARRY_S):
                self.give_up()
            return False
        wait_s = next(s for most, s in _READ_EVERY_S if self._drift <= most)
        return (raised and self._drift > _MOVED) or t - self._reading.t >= wait_s

    def read_again(self, t: float, image: Image, *, hurried: bool) -> None:
        """A moving hand gets the quick model in a hurry, or if it has too few pixels for the other to do better."""
        assert self.pixels is not None
        crop = _crop(self.pixels)
        quick = self._drift > _MOVED and (hurried or crop.side < _SMALL_PX)
        if not self.read(t, image, crop, QUICK_LANDMARKS if quick else LANDMARKS):
            self._missed_at, self._tries = t, 0

    def seek(self, t: float, image: Image, body: BodyLandmarks, *, keenly: bool) -> None:
        """Look at the body's wrist, less often with each failure."""
        wait_s = _RETRY_S[min(self._tries, len(_RETRY_S) - 1)]
        if t - self._sought_at < (wait_s / 2 if keenly else max(wait_s, 0.06)):
            return
        self._sought_at, self._tries = t, self._tries + 1
        # The two models fail on different hands.
        self.read(t, image, self._crop_from_body(image, body), (QUICK_LANDMARKS, LANDMARKS)[self._tries % 2])

    def read(self, t: float, image: Image, crop: Crop, name: str = LANDMARKS) -> bool:
        """Take the hand in this crop for ours, if there is one."""
        model = network(name)
        landmarks, score, _, shape = model(image, crop)
        if score.item() < _FOUND:
            return False
        found = crop.to_picture(landmarks.reshape(-1, 3) / model.side)
        self.pixels, self._missed_at = found[:, :2], None
        view = Crop.upright(self.pixels.mean(axis=0), 1.3 * _crop(self.pixels).side)
        points = (((self.pixels - view.centre) / view.side + 0.5) * _FLOW_SIDE).astype(np.float32)
        relief, spread = (found[:, 2] - found[0, 2]) / _DEPTH_SCALE, openness(shape.reshape(-1, 3))
        self._reading = _HandReading(t, score.item(), view, _grey(image, view), points, relief, spread)
        return True

    def _crop_from_body(self, image: Image, body: BodyLandmarks) -> Crop:
        wrist, little, index = (body.pixels[pair[self.side]] for pair in (WRISTS, LITTLE_KNUCKLES, INDEX_KNUCKLES))
        reach = (2 * index + little) / 3 - wrist
        rough = Crop(wrist + 1.2 * reach, reach * max(2.7, 0.12 * body.px_per_m / (length(reach) + 1e-6)))
        model = network(RECROP)
        centre, below = rough.to_picture(model(image, rough)[0].reshape(2, 2) / model.side)
        return Crop(centre + 0.2 * (centre - below), centre - below)


def lone_hand_score(image: Image, body: BodyLandmarks) -> float:
    """How likely it is that this body is really a hand, which the pose model readily takes for one."""
    crop = Crop(body.trunk[:2].mean(axis=0), 0.6 * body_crop(*body.frame_points).up)
    return float(network(LANDMARKS)(image, crop)[1].item())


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
