"""Where people might be: MediaPipe's person detector, and its face detector for those shoulder to shoulder."""

from collections.abc import Iterator
from dataclasses import dataclass
from functools import cache

import numpy as np

from perception.arrays import Floats
from perception.people.body import CROP_M, body_crop, crop_under
from perception.people.crops import Crop
from perception.people.networks import network, sigmoid
from perception.percepts.frames import Image

PEOPLE = "pose_detection/pose_detection"
FACES = "face_detection/face_detection_full_range_sparse"
_GRIDS = {PEOPLE: ((28, 2), (14, 2), (7, 6)), FACES: ((48, 1),)}
"""Cells across each layer of anchors, and anchors in a cell."""


_FACE_M = 0.16
"""The usual side of a face's box."""


@dataclass(frozen=True, eq=False)
class Candidate:
    head: Floats
    px_per_m: float
    crop: Crop
    """Where the body should be."""
    face_score: float = 0.0
    """0 if it was the person detector that saw them."""


def detect_people(image: Image, view: Crop) -> list[Candidate]:
    crops = [body_crop(points[1], points[2]) for _, _, points in _detect(PEOPLE, image, view)]
    return [Candidate(crop.centre + 0.65 * crop.up, crop.side / CROP_M, crop) for crop in crops if crop.side > 20]


def detect_faces(image: Image, view: Crop) -> list[Candidate]:
    return [
        Candidate(points[0], size / _FACE_M, crop_under(points[0], size / _FACE_M), score)
        for score, size, points in _detect(FACES, image, view)
    ]


@cache
def _anchors(name: str) -> Floats:
    layers = [(np.mgrid[:n, :n][::-1].reshape(2, -1).T.repeat(each, axis=0) + 0.5) / n for n, each in _GRIDS[name]]
    return np.concatenate(layers)


def _detect(name: str, image: Image, view: Crop) -> Iterator[tuple[float, float, Floats]]:
    """Each head's score, its size, and its centre followed by the model's key points. Overlapping boxes are blended."""
    model = network(name)
    boxes, logits = model(image, view, detector=True)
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
