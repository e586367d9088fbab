"""Where people might be: MediaPipe's person and face detectors, and when and where to run them.

The face detector is for those who stand shoulder to shoulder. Both cost more than following a person does, so they
mostly rest.
"""

import itertools
import math
from collections.abc import Iterator
from dataclasses import dataclass
from functools import cache

import cv2
import numpy as np

from perception.arrays import Floats
from perception.people.body import CROP_M, BodyLandmarks, body_crop, crop_under
from perception.people.networks import Crop, length, network, sigmoid
from perception.percepts.frames import Frame, Image

PEOPLE = "pose_detection/pose_detection"
FACES = "face_detection/face_detection_full_range_sparse"
PALMS = "palm_detection/palm_detection_lite"
_GRIDS = {PEOPLE: ((28, 2), (14, 2), (7, 6)), FACES: ((48, 1),), PALMS: ((24, 2), (12, 6))}
"""Cells across each layer of anchors, and anchors in a cell."""


_FACE_M = 0.16
"""The usual side of a face's box."""
STIRRED_EVERY_S, QUIET_EVERY_S, DESERTED_EVERY_S = 0.19, 1.0, 4.0
"""The time between searches when something untracked has moved, when nothing has, and in a deserted lobby."""
DESERTED_AFTER_S = 10.0
"""With nobody and no movement. It is long enough for a closer look at every part of the picture."""
_KEEN_S = 0.1
"""At the start, and while someone is missing, every frame is searched for this long."""
_CELLS = 64
_CHANGE, _LEAST_CELLS = 14, 6
"""Movement is a change of this many grey levels in this many cells."""
_PARTS = ((0.5, 0.5), (0, 0), (1, 1), (1, 0), (0, 1))
_CLOSER = 0.6
"""The side of a closer look, as a share of the picture's."""


@dataclass(frozen=True, eq=False)
class PersonDetection:
    head: Floats
    px_per_m: float
    crop: Crop
    """Where the body should be."""
    face_score: float = 0.0
    """0 if it was the person detector that saw them."""


def detect_people(image: Image, view: Crop) -> list[PersonDetection]:
    crops = [body_crop(points[1], points[2]) for _, _, points in _detect(PEOPLE, image, view)]
    return [PersonDetection(crop.centre + 0.65 * crop.up, crop.side / CROP_M, crop) for crop in crops if crop.side > 20]


def detect_faces(image: Image, view: Crop) -> list[PersonDetection]:
    return [
        PersonDetection(points[0], size / _FACE_M, crop_under(points[0], size / _FACE_M), score)
        for score, size, points in _detect(FACES, image, view)
    ]


def detect_palms(image: Image, view: Crop) -> Iterator[tuple[Floats, Crop]]:
    """Each hand's wrist, and the crop in which to read it."""
    for _, size, (centre, wrist, _, knuckle, *_) in _detect(PALMS, image, view):
        up = (knuckle - wrist) * size / max(length(knuckle - wrist), 1e-6)
        yield wrist, Crop(centre + 0.5 * up, 1.3 * up)


@cache
def _anchors(name: str) -> Floats:
    layers = [(np.mgrid[:n, :n][::-1].reshape(2, -1).T.repeat(each, axis=0) + 0.5) / n for n, each in _GRIDS[name]]
    return np.concatenate(layers)


def _detect(name: str, image: Image, view: Crop) -> Iterator[tuple[float, float, Floats]]:
    """Each find's score, its size, and its centre followed by the model's key points. Overlapping boxes are blended."""
    model = network(name)
    boxes, logits = model(image, view, detector=True, signed=name != PALMS)
    scores = sigmoid(logits[:, 0])
    chosen = np.flatnonzero(scores > 0.4)
    boxes, scores = boxes[chosen].reshape(len(chosen), boxes.shape[1] // 2, 2) / model.side, scores[chosen]
    sizes = boxes[:, 1].mean(axis=1) * view.side
    points = view.to_picture(np.delete(boxes, 1, axis=1) + _anchors(name)[chosen, None])
    while scores.any():
        best = scores.argmax()
        same = np.linalg.norm(points[:, 0] - points[best, 0], axis=1) <= 0.6 * abs(sizes[best])
        weights = scores * same / (scores @ same)
        yield float(scores[best]), float(weights @ sizes), np.tensordot(weights, points, 1)
        scores = scores * ~same


class Search:
    def __init__(self) -> None:
        self._searched_at = self._compared_at = -math.inf
        self._keen_until: float | None = None
        self._before: Image | None = None
        self._turn = itertools.count()
        self._alive_at = -math.inf
        self.deserted = False

    def hurry(self, t: float) -> None:
        self._keen_until = t + _KEEN_S

    def candidates(self, frame: Frame, known: list[BodyLandmarks]) -> list[PersonDetection] | None:
        """Those whom the detectors see, or None if no search is due."""
        if self._keen_until is None:
            self._keen_until, self._alive_at = frame.t + _KEEN_S / 2, frame.t
        waited = math.inf if frame.t < self._keen_until else frame.t - self._searched_at
        if waited < STIRRED_EVERY_S:
            return None
        quiet_s = DESERTED_EVERY_S if self.deserted else QUIET_EVERY_S
        if waited < quiet_s and frame.t - self._compared_at < STIRRED_EVERY_S / 2:
            return None
        cells, self._compared_at = _cells(frame.image), frame.t
        stirred = self._stirred(cells, frame.image.shape, known)
        if known or stirred is not None:
            self._alive_at = frame.t
        self.deserted = frame.t - self._alive_at > DESERTED_AFTER_S
        if stirred is None and waited < quiet_s:
            return None
        self._searched_at, self._before = frame.t, cells
        view = self._view(frame.image.shape, stirred)
        return detect_people(frame.image, view) + detect_faces(frame.image, view)

    def _stirred(self, cells: Image, shape: tuple[int, ...], known: list[BodyLandmarks]) -> Floats | None:
        """The middle of what has moved since the last search, other than the people already known."""
        if self._before is None:
            return None
        changed = cv2.absdiff(cells, self._before) > _CHANGE
        cells_per_px = np.array([_CELLS / shape[1], _CELLS / shape[0]])
        for body in known:
            margin = np.array([0.15, 0.25]) * body.px_per_m
            corners = np.array([body.pixels.min(axis=0) - margin, body.pixels.max(axis=0) + margin])
            (left, top), (right, bottom) = np.clip(corners * cells_per_px, 0, _CELLS).astype(int)
            changed[top : bottom + 1, left : right + 1] = False
        places = np.argwhere(changed)[:, ::-1]
        return np.median(places, axis=0) / cells_per_px if len(places) >= _LEAST_CELLS else None

    def _view(self, shape: tuple[int, ...], stirred: Floats | None) -> Crop:
        """The whole picture, in turn with a closer look, in which small and outshone people show."""
        size, turn = np.array([shape[1], shape[0]]), next(self._turn)
        if turn % 2 == 0:
            return Crop.upright(size / 2, size.max())
        side = _CLOSER * size.max()
        if stirred is None:
            stirred = size * _PARTS[turn // 2 % len(_PARTS)]
        reach = np.minimum(side, size) / 2
        return Crop.upright(np.clip(stirred, reach, size - reach), side)


def _cells(image: Image) -> Image:
    sampled = cv2.resize(image, (4 * _CELLS, 4 * _CELLS), interpolation=cv2.INTER_NEAREST)
    grey = cv2.cvtColor(sampled, cv2.COLOR_RGB2GRAY)
    return np.asarray(cv2.resize(grey, (_CELLS, _CELLS), interpolation=cv2.INTER_AREA))
