"""One body's landmarks in one picture, from MediaPipe's pose model, and its joints in the lobby.

A neighbour is kept out of the model's sight, since it otherwise blends people who stand shoulder to shoulder.
"""

import math
import threading
from dataclasses import dataclass
from functools import cached_property
from typing import NamedTuple, cast

import numpy as np

from perception.arrays import Floats
from perception.people.networks import Crop, Network, inside, sigmoid
from perception.percepts.frames import Frame, Image
from perception.percepts.people import Joints

NOSE, EYES, EARS, SHOULDERS, ELBOWS, HIPS = 0, [2, 5], [7, 8], [11, 12], [13, 14], [23, 24]
"""Indices of landmarks; pairs are left, then right."""
WRISTS, LITTLE_KNUCKLES, INDEX_KNUCKLES = (15, 16), (17, 18), (19, 20)
LIMBS = [11, 13, 15, 23, 25, 27, 12, 14, 16, 24, 26, 28]
"""The landmarks of `JOINTS` after the head."""

CROP_M = 1.95
"""The usual side of a body's crop."""

_TELLING = [NOSE, *EARS, *LIMBS]
_WINDOW = np.arange(-3, 4)
_copies = threading.local()
_SAME_M, _SAME_PART_M = 0.16, 0.09
_SHOULDER_M, _BESIDE_M, _ARM_M = 0.33, 0.85, 0.15
_LEAST_VISIBILITY = np.array([0.5] * 11 + [0.3] * 12 + [0.85] * 2 + [0.5] * 8)
"""Head, arms, hips and legs. The model doubts a far arm that it follows well, and is sure of hips behind a desk."""


@dataclass(frozen=True, eq=False)
class BodyLandmarks:
    score: float
    clarity: float
    """How sharply the clearest joints stand out in the heat map. Unlike `score`, it is low for a hand or a coat."""
    pixels: Floats
    """(33, 2)."""
    visibility: Floats
    shape: Floats
    """(33, 3) metres from the middle of the hips, for an adult: right, down and away, as the picture shows them."""
    frame_points: Floats
    """The middle of the hips and a point above the head, which frame the next crop."""
    sharpness: Floats
    """Each landmark's peak in the heat map, from 0 to 1."""

    @cached_property
    def head(self) -> Floats:
        middle: Floats = (self.pixels[7] + self.pixels[8] + self.pixels[NOSE]) / 3
        return middle

    @cached_property
    def px_per_m(self) -> float:
        """The scale that best lays the shape over the pixels, judged by the head and trunk."""
        rigid = [NOSE, *EARS, *SHOULDERS, *HIPS]
        weights = self.visibility[rigid] * (1, 1, 1, 3, 3, 2, 2) + 1e-3
        pixels, metres = (p - weights @ p / weights.sum() for p in (self.pixels[rigid], self.shape[rigid, :2]))
        return float(np.sqrt((weights @ pixels**2).sum() / (weights @ metres**2).sum()))

    @cached_property
    def trunk(self) -> Floats:
        """The head, the middle of the shoulders and the middle of the hips."""
        return np.array([self.head, (self.pixels[11] + self.pixels[12]) / 2, (self.pixels[23] + self.pixels[24]) / 2])

    def apart_m(self, other: "BodyLandmarks") -> float:
        """The gap in the picture between two trunks. Hips count for less, being so often guessed."""
        gaps = np.hypot(*(self.trunk - other.trunk).T)
        return float(gaps @ (0.4, 0.4, 0.2)) / max(self.px_per_m, other.px_per_m)

    def is_same(self, other: "BodyLandmarks") -> bool:
        """Two readings of one person may agree only on the head, the shoulders or the elbows, and confuse the sides."""
        parts = [(self.head[None], other.head[None])]
        parts += [(self.pixels[pair], other.pixels[pair][::way]) for pair in (SHOULDERS, ELBOWS) for way in (1, -1)]
        closest = min(np.hypot(*(ours - theirs).T).max() for ours, theirs in parts)
        return self.apart_m(other) < _SAME_M or closest < _SAME_PART_M * max(self.px_per_m, other.px_per_m)


def pose_network() -> Network:
    """This thread's copy. The second thread loads one only when it is first given a body."""
    if not hasattr(_copies, "pose"):
        _copies.pose = Network("pose_landmark/pose_landmark_full")
    return cast(Network, _copies.pose)


def body_crop(hips: Floats, top: Floats) -> Crop:
    return Crop(hips, 1.25 * (top - hips))


def crop_under(head: Floats, px_per_m: float) -> Crop:
    """Where an upright body with this head would be."""
    return Crop.upright(head + np.array([0, 0.6 * px_per_m]), CROP_M * px_per_m)


def read_body(image: Image, crop: Crop, columns: slice = slice(0, None)) -> BodyLandmarks:
    """The body in the crop. The model is shown only those columns of the picture."""
    model = pose_network()
    landmarks, score, heat, shape = model(image[:, columns], Crop(crop.centre - (columns.start, 0), crop.up))
    landmarks = landmarks.reshape(-1, 5)[:35]
    points, peaks = _refined(landmarks[:, :2] / model.side, heat)
    pixels, clarity = crop.to_picture(points), float(np.sort(peaks[_TELLING])[-6:].mean())
    shape = shape.reshape(-1, 3)[:33].astype(float)
    shape[:, :2] = shape[:, :2] @ crop.axes / crop.side
    visibility = sigmoid(landmarks[:33, 3])
    return BodyLandmarks(float(score[0]), clarity, pixels[:33], visibility, shape, pixels[33:], peaks[:33])


def _refined(points: Floats, heat: Floats) -> tuple[Floats, Floats]:
    """Each point moved to the centre of the heat around it, where there is any; and the peak of that heat."""
    cells = len(heat)
    columns, rows = ((points[:, axis, None] * cells).astype(int) + _WINDOW for axis in (0, 1))
    layers = np.arange(len(points))[:, None, None]
    weights = sigmoid(heat[rows[:, :, None] % cells, columns[:, None] % cells, layers])
    weights *= (rows // cells == 0)[:, :, None] & (columns // cells == 0)[:, None]
    sums = np.column_stack([(weights.sum(axis=1) * columns).sum(axis=1), (weights.sum(axis=2) * rows).sum(axis=1)])
    centres = sums / (cells * weights.sum(axis=(1, 2))[:, None] + 1e-9)
    peaks = weights.max(axis=(1, 2))
    return np.where(peaks[:, None] >= 0.5, centres, points), peaks


class Head(NamedTuple):
    pixel: Floats
    px_per_m: float


def own_columns(head: Head, others: list[Head], width: int, arms: Floats | None = None) -> slice:
    """The picture's columns, less those beyond the shoulder on a side where someone stands close.

    `arms` are the pixels of the person's elbows and wrists, which push the edge out as they reach.
    """
    x, scale = head.pixel[0], head.px_per_m
    gaps = [(other.pixel[0] - x) / scale for other in others if other.px_per_m > 0.5 * scale]
    left, right = x - _SHOULDER_M * scale, x + _SHOULDER_M * scale
    if arms is not None:
        left, right = min(left, arms[:, 0].min() - _ARM_M * scale), max(right, arms[:, 0].max() + _ARM_M * scale)
    start = int(left) if any(-_BESIDE_M < gap < -0.2 for gap in gaps) else 0
    stop = int(right) if any(0.2 < gap < _BESIDE_M for gap in gaps) else width
    start = min(max(start, 0), width - 1)
    return slice(start, max(stop, start + 1))


def seen_pixels(body: BodyLandmarks, frame: Frame) -> Floats:
    """The landmarks, with NaN for those that the model only guesses: hidden, out of the picture or behind the robot."""
    seen = np.logical_and(body.visibility > _LEAST_VISIBILITY, inside(body.pixels, frame.image.shape))
    if frame.own_arms is not None:
        columns, rows = body.pixels[seen].astype(int).T
        seen[seen] = ~frame.own_arms[rows, columns]
    return np.where(seen[:, None], body.pixels, np.nan)


def shows(body: BodyLandmarks, frame: Frame) -> bool:
    """Whether the head or the neck is in the picture, and is not the robot's own arm."""
    in_view = body.trunk[:2][inside(body.trunk[:2], frame.image.shape)]
    return any(frame.own_arms is None or not frame.own_arms[int(y), int(x)] for x, y in in_view)


def depth_m(body: BodyLandmarks, frame: Frame) -> float:
    """How far along the view the shoulders are, if the body is an adult's."""
    return frame.camera.focal_px(frame.image.shape) / body.px_per_m


def lobby_point(pixel: Floats, depth: float, frame: Frame) -> Floats:
    return frame.camera.position + depth * frame.camera.rays(pixel, frame.image.shape)


def place(body: BodyLandmarks, seen: Floats, frame: Frame, depth: float) -> Joints:
    """Each joint on the ray through its pixel, as far behind or before the shoulders as the model says."""
    pixels = np.vstack([seen[EARS].mean(axis=0), seen[LIMBS]])
    if np.isnan(pixels[0, 0]):
        pixels[0] = seen[NOSE]
    away = body.shape[:, 2]
    relief = np.append(away[EARS].mean(), away[LIMBS]) - away[SHOULDERS].mean()
    depths = np.maximum(depth + relief * depth / depth_m(body, frame), 0.1)
    joints: Joints = frame.camera.position + depths[:, None] * frame.camera.rays(pixels, frame.image.shape)
    return joints


def place_hand(pixels: Floats, relief_px: Floats, wrist: Floats, frame: Frame) -> Joints:
    """Each landmark on the ray through its pixel, about as far away as the wrist's place in the lobby."""
    camera, shape = frame.camera, frame.image.shape
    depth = (wrist - camera.position) @ np.asarray(camera.rotation)[:, 0]
    depths = depth * (1 + relief_px / camera.focal_px(shape))
    joints: Joints = camera.position + depths[:, None] * camera.rays(pixels, shape)
    return joints


def head_yaw(body: BodyLandmarks, facing: Floats | None, frame: Frame) -> float:
    """The lobby direction of the face. The models see a crop as if the camera pointed straight at it."""
    right, _, away = body.shape[NOSE] - body.shape[EARS].mean(axis=0) if facing is None else facing
    x, y, _ = frame.camera.rays(body.head, frame.image.shape)
    return math.remainder(math.atan2(y, x) + math.atan2(-right, away), math.tau)
