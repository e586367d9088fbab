"""Where people might be: MediaPipe's person detector, and its face detector for those shoulder to shoulder."""

from collections.abc import Iterator
from dataclasses import dataclass
from functools import cache

import numpy as np

from perception.people.body import body_crop
from perception.people.crops import Crop
from perception.people.networks import network, sigmoid
from perception.percepts.frames import Floats, Image

PEOPLE = "pose_detection/pose_detection"
FACES = "face_detection/face_detection_full_range_sparse"
_GRIDS = {PEOPLE: ((28, 2), (14, 2), (7, 6)), FACES: ((48, 1),)}
"""Cells across each layer of anchors, and anchors in a cell."""


@dataclass(frozen=True, eq=False)
class Candidate:
    score: float
    head: Floats
    head_px: float
    crop: Crop
    """Where the body should be."""
    is_face: bool = False


def detect_people(image: Image, view: Crop) -> list[Candidate]:
    return [
        Candidate(score, points[0], size, body_crop(points[1], points[2]))
        for score, size, points in _detect(PEOPLE, image, view, 0.2)
    ]


def detect_faces(image: Image, view: Crop) -> list[Candidate]:
    return [
        Candidate(score, points[0], size, body_crop(points[0] + (0, 3.6 * size), points[0] - (0, size)), is_face=True)
        for score, size, points in _detect(FACES, image, view, 0.5)
    ]


@cache
def _anchors(name: str) -> Floats:
    layers = [(np.mgrid[:n, :n][::-1].reshape(2, -1).T.repeat(each, axis=0) + 0.5) / n for n, each in _GRIDS[name]]
    return np.concatenate(layers)


def _detect(name: str, image: Image, view: Crop, least_score: float) -> Iterator[tuple[float, float, Floats]]:
    """Each head's score, its size, and its centre followed by the model's key points. Overlapping boxes are blended."""
    model = network(name)
    boxes, logits = model(image, view, detector=True)
    scores = sigmoid(logits[:, 0])
    chosen = np.flatnonzero(scores > least_score)
    boxes, scores = boxes[chosen].reshape(len(chosen), boxes.shape[1] // 2, 2) / model.side, scores[chosen]
    sizes = boxes[:, 1].mean(axis=1) * view.side
    points = view.to_picture(np.delete(boxes, 1, axis=1) + _anchors(name)[chosen, None])
    while scores.any():
        best = scores.argmax()
        same = np.linalg.norm(points[:, 0] - points[best, 0], axis=1) <= 0.6 * abs(sizes[best])
        weights = scores * same / (scores @ same)
        yield float(scores[best]), float(weights @ sizes), np.tensordot(weights, points, 1)
        scores = scores * ~same
