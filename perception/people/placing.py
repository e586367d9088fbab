"""From a body in a picture to joints in the lobby."""

import math

import numpy as np

from perception.arrays import Floats
from perception.people.body import EARS, LIMBS, NOSE, SHOULDERS, Body
from perception.people.crops import inside
from perception.percepts.frames import Frame
from perception.percepts.people import Joints

_LEAST_VISIBILITY = np.array([0.5] * 11 + [0.3] * 12 + [0.85] * 2 + [0.5] * 8)
"""Head, arms, hips and legs. The model doubts a far arm that it follows well, and is sure of hips behind a desk."""


def seen_pixels(body: Body, frame: Frame) -> Floats:
    """The landmarks, with NaN for those that the model only guesses: hidden, out of the picture or behind the robot."""
    seen = np.logical_and(body.visibility > _LEAST_VISIBILITY, inside(body.pixels, frame.image.shape))
    if frame.own_arms is not None:
        columns, rows = body.pixels[seen].astype(int).T
        seen[seen] = ~frame.own_arms[rows, columns]
    return np.where(seen[:, None], body.pixels, np.nan)


def shows(body: Body, frame: Frame) -> bool:
    """Whether the head or the neck is in the picture, and is not the robot's own arm."""
    in_view = body.trunk[:2][inside(body.trunk[:2], frame.image.shape)]
    return any(frame.own_arms is None or not frame.own_arms[int(y), int(x)] for x, y in in_view)


def depth_m(body: Body, frame: Frame) -> float:
    """How far along the view the shoulders are, if the body is an adult's."""
    return frame.camera.focal_px(frame.image.shape) / body.px_per_m


def lobby_point(pixel: Floats, depth: float, frame: Frame) -> Floats:
    return frame.camera.position + depth * frame.camera.rays(pixel, frame.image.shape)


def place(body: Body, seen: Floats, frame: Frame, depth: float) -> Joints:
    """Each joint on the ray through its pixel, as far behind or before the shoulders as the model says."""
    pixels = np.vstack([seen[EARS].mean(axis=0), seen[LIMBS]])
    if np.isnan(pixels[0, 0]):
        pixels[0] = seen[NOSE]
    away = body.shape[:, 2]
    relief = np.append(away[EARS].mean(), away[LIMBS]) - away[SHOULDERS].mean()
    depths = np.maximum(depth + relief * depth / depth_m(body, frame), 0.1)
    joints: Joints = frame.camera.position + depths[:, None] * frame.camera.rays(pixels, frame.image.shape)
    return joints


def head_yaw(body: Body, facing: Floats | None, frame: Frame) -> float:
    """The lobby direction of the face. The models see a crop as if the camera pointed straight at it."""
    right, _, away = body.shape[NOSE] - body.shape[EARS].mean(axis=0) if facing is None else facing
    x, y, _ = frame.camera.rays(body.head, frame.image.shape)
    return math.remainder(math.atan2(y, x) + math.atan2(-right, away), math.tau)
