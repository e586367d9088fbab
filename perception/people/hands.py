"""A hand's 21 landmarks: read by MediaPipe's model when they are due, and carried by optical flow in between."""

import math

import cv2
import numpy as np

from perception.people.body import INDEX_KNUCKLES, LITTLE_KNUCKLES, WRISTS, Body
from perception.people.crops import Crop, length
from perception.people.networks import network
from perception.percepts.frames import Floats, Image

LANDMARKS = "hand_landmark/hand_landmark_full"
RECROP = "holistic_landmark/hand_recrop"

MOVING_EVERY_S, RESTING_EVERY_S, MISSING_EVERY_S = 0.06, 0.25, 0.19
"""How often the model reads a hand."""
_RESTING_DRIFT = 0.015
"""A hand rests while its landmarks have drifted less than this share of its crop since it was read."""
_PALM = [0, 1, 2, 3, 5, 6, 9, 10, 13, 14, 17, 18]
_FINGERS = np.arange(5, 21).reshape(4, 4)
_FLOW_SIDE = 80


class Hand:
    """One hand of one person. `side` is 0 for their left and 1 for their right."""

    def __init__(self, side: int) -> None:
        self._side = side
        self.pixels: Floats | None = None
        self.openness: float | None = None
        self._read_at = -math.inf
        self._drift = 0.0
        self._patch: tuple[Crop, Image] | None = None

    def forget(self) -> None:
        self.pixels = self.openness = self._patch = None

    def overdue(self, t: float) -> float:
        """The time since the model last looked, over the time allowed: 1 or more means that it is due."""
        if self.pixels is None:
            return min((t - self._read_at) / MISSING_EVERY_S, 2.0)
        return (t - self._read_at) / (RESTING_EVERY_S if self._drift < _RESTING_DRIFT else MOVING_EVERY_S)

    def carry(self, image: Image, body: Body) -> None:
        """Move the landmarks as their pixels have moved since the hand was read."""
        if self._patch is None or self.pixels is None:
            return
        crop, before = self._patch
        start = self._in_patch
        end, found, _ = cv2.calcOpticalFlowPyrLK(
            before, _grey(image, crop), start, start.copy(), winSize=(11, 11), maxLevel=2
        )
        moves = (end - start) / _FLOW_SIDE
        common = np.median(moves, axis=0)
        moves[(found[:, 0] == 0) | (np.abs(moves - common).max(axis=1) > 0.08)] = common
        self._drift = float(np.linalg.norm(moves, axis=1).mean())
        self.pixels = crop.to_picture(start / _FLOW_SIDE + moves)
        if not self._is_at_wrist(self.pixels, body):
            self.forget()
            self._read_at = -math.inf

    def read(self, t: float, image: Image, body: Body) -> None:
        self._read_at, self._drift = t, 0.0
        was_followed = self.pixels is not None
        crop = self._crop_from_body(image, body) if self.pixels is None else _crop(self.pixels)
        model = network(LANDMARKS)
        landmarks, score, _, shape = model(image, crop)
        pixels = crop.to_picture(landmarks.reshape(-1, 3)[:, :2] / model.side)
        if score.item() < 0.5 or not self._is_at_wrist(pixels, body):
            self.forget()
            if was_followed:
                self._read_at = -math.inf
            return
        self.pixels, self.openness = pixels, openness(shape.reshape(-1, 3))
        view = Crop.upright(*pixels.mean(axis=0), 1.3 * _crop(pixels).side)
        self._patch = view, _grey(image, view)
        self._in_patch = (((pixels - view.centre) / view.side + 0.5) * _FLOW_SIDE).astype(np.float32)

    def _is_at_wrist(self, pixels: Floats, body: Body) -> bool:
        ours, other = (length(pixels[0] - body.pixels[WRISTS[side]]) for side in (self._side, 1 - self._side))
        return ours < 0.15 * body.px_per_m and ours < other + 0.04 * body.px_per_m

    def _crop_from_body(self, image: Image, body: Body) -> Crop:
        wrist, little, index = (body.pixels[pair[self._side]] for pair in (WRISTS, LITTLE_KNUCKLES, INDEX_KNUCKLES))
        reach = (2 * index + little) / 3 - wrist
        rough = Crop(wrist + 1.2 * reach, reach * max(2.7, 0.12 * body.px_per_m / (length(reach) + 1e-6)))
        model = network(RECROP)
        centre, below = rough.to_picture(model(image, rough)[0].reshape(2, 2) / model.side)
        return Crop(centre + 0.2 * (centre - below), centre - below)


def openness(shape: Floats) -> float:
    """From 0 for a fist to 1 for a flat hand: how far the fingertips reach, as a share of the most they could."""
    chains = np.concatenate([np.broadcast_to(shape[0], (4, 1, 3)), shape[_FINGERS]], axis=1)
    reach = (
        np.linalg.norm(chains[:, -1] - shape[0], axis=1).sum() / np.linalg.norm(np.diff(chains, axis=1), axis=2).sum()
    )
    return float(np.clip((reach - 0.5) / 0.45, 0, 1))


def _crop(pixels: Floats) -> Crop:
    knuckles = (pixels[5] + pixels[13]) / 4 + pixels[9] / 2
    return Crop.around(pixels[_PALM], knuckles - pixels[0], 2.0, lift=0.1)


def _grey(image: Image, crop: Crop) -> Image:
    return np.asarray(cv2.cvtColor(crop.cut(image, _FLOW_SIDE), cv2.COLOR_RGB2GRAY))
