"""A face's 468 landmarks, from MediaPipe's face mesh."""

import math

import numpy as np

from perception.arrays import Floats
from perception.people.body import EYES, NOSE, BodyLandmarks
from perception.people.networks import Crop, length, network
from perception.percepts.frames import Image

MESH = "face_landmark/face_landmark"
RIGHT_EYE, LEFT_EYE, NOSE_TIP, BROW, CHIN, RIGHT_CHEEK, LEFT_CHEEK = 33, 263, 1, 10, 152, 234, 454
"""Indices of landmarks. The eyes are their outer corners."""
_STILL, _REST_S = 0.03, 0.075
"""When no landmark has moved by this share of the eyes' span, the face is not read for this long."""
EYES_M = 0.092
UPPER_LIP, LOWER_LIP = 13, 14
MOUTH_EYES_PX = 22
"""The least distance between the eyes at which the mesh follows the lips."""
_MISSING_EVERY_S = 0.19
_PLAIN_LOGIT = 10.0


class Face:
    """One person's face."""

    def __init__(self) -> None:
        self.pixels: Floats | None = None
        """(468, 3), the third being depth; None while the face is not to be seen."""
        self._sought_at = self._rests_until = self._logit = -math.inf

    @property
    def is_plain(self) -> bool:
        """Whether the mesh is so sure of it that it proves a person, however unclear their clothes leave the body."""
        return self.pixels is not None and self._logit > _PLAIN_LOGIT

    @property
    def direction(self) -> Floats | None:
        """Where it points: right, down and away, as the picture shows it."""
        if (face := self.pixels) is None:
            return None
        return np.cross(face[CHIN] - face[BROW], face[LEFT_CHEEK] - face[RIGHT_CHEEK])

    @property
    def mouth(self) -> float | None:
        """The gap between the lips, as a share of the distance between the eyes."""
        if (face := self.pixels) is None or (eyes_px := length(face[LEFT_EYE] - face[RIGHT_EYE])) < MOUTH_EYES_PX:
            return None
        return length(face[UPPER_LIP] - face[LOWER_LIP]) / eyes_px

    def body_size(self, body: BodyLandmarks) -> float | None:
        """The size of this body beside an adult's, since faces differ far less than bodies do."""
        if self.pixels is None:
            return None
        eyes_px = length(self.pixels[LEFT_EYE] - self.pixels[RIGHT_EYE])
        return min(max(EYES_M * body.px_per_m / eyes_px, 0.65), 1.15)

    def shift(self, offset: Floats) -> None:
        if self.pixels is not None:
            self.pixels = self.pixels + np.append(offset, 0)

    def update(self, t: float, image: Image, body: BodyLandmarks | None) -> None:
        """Follow the face, or seek it on the body's head. Without a body it is given up."""
        if body is None:
            self.pixels = None
            return
        if self.pixels is None and t - self._sought_at >= _MISSING_EVERY_S:
            self._sought_at = t
            self._read(image, _crop_from_body(body))
        if (face := self.pixels) is not None and t >= self._rests_until:
            across = face[LEFT_EYE] - face[RIGHT_EYE]
            self._read(image, Crop.around(face[:, :2], np.array([across[1], -across[0]]), 1.5))
            if self.pixels is not None and np.abs(self.pixels - face)[:, :2].max() < _STILL * length(across):
                self._rests_until = t + _REST_S

    def stray(self, body: BodyLandmarks) -> float:
        """How far this body's nose is from the face's. Over 1, they are not the same person's."""
        if self.pixels is None:
            return 0.0
        return length(self.pixels[NOSE_TIP, :2] - body.pixels[NOSE]) / (0.09 * body.px_per_m)

    def keep_on(self, body: BodyLandmarks) -> None:
        if self.stray(body) > 1:
            self.pixels = None

    def _read(self, image: Image, crop: Crop) -> None:
        model = network(MESH)
        landmarks, logit = model(image, crop)
        self._logit = logit.item()
        self.pixels = crop.to_picture(landmarks.reshape(-1, 3) / model.side) if self._logit > 0 else None


def _crop_from_body(body: BodyLandmarks) -> Crop:
    across = body.pixels[EYES[0]] - body.pixels[EYES[1]]
    up = np.array([across[1], -across[0]]) if across[0] > 0.02 * body.px_per_m else np.array([0.0, -1.0])
    side = max(1.9 * np.ptp(body.pixels[:11], axis=0).max(), 0.28 * body.px_per_m)
    return Crop(body.pixels[:11].mean(axis=0), up / length(up) * side / 2)
