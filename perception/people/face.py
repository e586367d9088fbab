"""A face's 468 landmarks, from MediaPipe's face mesh."""

import numpy as np

from perception.people.body import EYES, Body
from perception.people.crops import Crop, length
from perception.people.networks import network
from perception.percepts.frames import Floats, Image

MESH = "face_landmark/face_landmark"
RIGHT_EYE, LEFT_EYE, NOSE_TIP, BROW, CHIN, RIGHT_CHEEK, LEFT_CHEEK = 33, 263, 1, 10, 152, 234, 454
"""Indices of landmarks. The eyes are their outer corners."""


def read_face(image: Image, body: Body, before: Floats | None) -> Floats | None:
    """(468, 3) pixels, the third being depth; None if the face is not to be seen. `before` is the last frame's."""
    if before is not None and (face := _mesh(image, _crop(before), body)) is not None:
        return face
    across = body.pixels[EYES[0]] - body.pixels[EYES[1]]
    up = np.array([across[1], -across[0]]) if across[0] > 0.02 * body.px_per_m else np.array([0.0, -1.0])
    side = max(1.9 * np.ptp(body.pixels[:11], axis=0).max(), 0.28 * body.px_per_m)
    rough = _mesh(image, Crop(body.pixels[:11].mean(axis=0), up / length(up) * side / 2), body)
    return None if rough is None else _mesh(image, _crop(rough), body)


def face_direction(face: Floats) -> Floats:
    """Where the face points: right, down and away, as the picture shows it."""
    return np.cross(face[CHIN] - face[BROW], face[LEFT_CHEEK] - face[RIGHT_CHEEK])


def _crop(face: Floats) -> Crop:
    across = face[LEFT_EYE] - face[RIGHT_EYE]
    return Crop.around(face[:, :2], np.array([across[1], -across[0]]), 1.5)


def _mesh(image: Image, crop: Crop, body: Body) -> Floats | None:
    model = network(MESH)
    landmarks, logit = model(image, crop)
    face = crop.to_picture(landmarks.reshape(-1, 3) / model.side)
    is_theirs = length(face[NOSE_TIP, :2] - body.pixels[0]) < 0.3 * crop.side
    return face if logit.item() > 0 and is_theirs else None
