"""From the robot's own distorted picture to the pinhole camera that the body describes."""

import functools
import math

import cv2
import numpy as np

from deploy.robots.icub.messages import Picture
from deploy.robots.icub.settings import TYPICAL_LENS, Lens
from knowledge.bodies.icub import ICUB
from perception.percepts.frames import Image

REAL = Lens.model_validate(TYPICAL_LENS)
GAZEBO = Lens(fx=343.12, fy=343.12, cx=160, cy=120)
_FOCAL = 160 / math.tan(math.radians(ICUB.camera(ICUB.neutral).field_of_view_deg / 2))
PINHOLE = Lens(fx=_FOCAL, fy=_FOCAL, cx=160, cy=120)


def develop(picture: Picture, lens: Lens) -> Image:
    rows = np.frombuffer(picture.data, np.uint8).reshape(picture.height, -1)
    image = rows[:, : 3 * picture.width].reshape(picture.height, picture.width, 3)
    if lens == PINHOLE:
        return image.copy()
    coarse, fine = _maps(lens, picture.width, picture.height)
    return np.asarray(cv2.remap(image, coarse, fine, cv2.INTER_LINEAR), np.uint8)


@functools.lru_cache(2)
def _maps(lens: Lens, width: int, height: int) -> tuple[cv2.typing.MatLike, cv2.typing.MatLike]:
    across, down, focal = width / lens.w, height / lens.h, _FOCAL * width / PINHOLE.w
    real = np.array([[lens.fx * across, 0, lens.cx * across], [0, lens.fy * down, lens.cy * down], [0, 0, 1]])
    ideal = np.array([[focal, 0, width / 2], [0, focal, height / 2], [0, 0, 1]])
    distortion = np.array([lens.k1, lens.k2, lens.p1, lens.p2])
    return cv2.initUndistortRectifyMap(real, distortion, np.eye(3), ideal, (width, height), cv2.CV_16SC2)
