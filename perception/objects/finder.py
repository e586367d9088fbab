"""From a frame to the things and hands on the desk."""

import logging
import math
from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from typing import Protocol, cast

import cv2
import numpy as np

from perception.objects.colours import SKIN, Labels, Palette, balanced
from perception.objects.settings import Kind
from perception.objects.tracking import Detection, Sight, Tracker
from perception.percepts.base import Point
from perception.percepts.frames import Camera, Floats, Frame, Image
from perception.percepts.objects import Hand, Things

log = logging.getLogger(__name__)
WIDTH_PX = 320
MOVED = 50 / 640
"""The paper's 50 pixels, as a share of the picture's width."""
THING_M2, HAND_M2 = (1.2e-4, 0.04), 1e-3
LEAST_PX = (8, 60)
"""Of a thing and of a hand."""
HAND_HEIGHT_M = 0.04
"""One camera cannot tell how high a hand is."""
RIM_M = 0.03
"""Left out, so that the floor beyond it is never taken for skin."""
BLURRED_RAD_S = 0.7
"""While the camera turns faster, its pose is too uncertain to place anything."""
Blob = tuple[cv2.typing.MatLike, Floats, float]
"""Its outline, its middle and its area."""
_CELL = 8
_KERNEL = np.ones((3, 3), np.uint8)


class Surface(Protocol):
    @property
    def near(self) -> float: ...
    @property
    def far(self) -> float: ...
    @property
    def half_width(self) -> float: ...
    @property
    def height(self) -> float: ...


@dataclass(frozen=True)
class _View:
    camera: Camera
    shape: tuple[int, ...]

    def at_height(self, pixels: Floats, z: float) -> Floats:
        """Lobby points under these pixels; far away for those above the horizon."""
        rays = self.camera.rays(pixels + 0.5, self.shape)
        return np.asarray(
            self.camera.position + rays * (z - self.camera.position[2]) / np.minimum(rays[..., 2:], -1e-3)
        )

    def pixel(self, point: Point) -> tuple[int, int] | None:
        column, row = self.camera.project(np.array(point), self.shape).tolist()
        return (int(column), int(row)) if 0 <= column < self.shape[1] and 0 <= row < self.shape[0] else None

    def pixel_m(self, point: Point) -> float:
        return math.dist(point, self.camera.position) / self.camera.focal_px(self.shape)


class ThingFinder:
    """Give it one camera's frames in order. It does next to nothing while that camera faces away from the desk."""

    def __init__(self, kinds: Sequence[Kind], desk: Surface) -> None:
        self.palette, self._desk, self._tracker = Palette(kinds), desk, Tracker()
        self._last: tuple[float, Point] | None = None
        self._region: tuple[_View, Labels] | None = None
        self._warned = False

    def see(self, frame: Frame) -> list[Things]:
        desk, scale = self._desk, min(1.0, WIDTH_PX / max(frame.image.shape))
        size = round(frame.image.shape[1] * scale), round(frame.image.shape[0] * scale)
        view = _View(frame.camera, size[::-1])
        if self._is_blurred(frame):
            return []
        labels = self._labels(frame, view) if view.pixel(((desk.near + desk.far) / 2, 0.0, desk.height)) else None
        if labels is None:
            return self._tracker.update(frame.t, (), (), lambda _: "out of view", in_view=False)
        found, own_arms = labels

        def sight(point: Point) -> Sight:
            if (pixel := view.pixel(point)) is None:
                return "out of view"
            around = np.s_[max(pixel[1] - 3, 0) : pixel[1] + 4, max(pixel[0] - 3, 0) : pixel[0] + 4]
            return "covered" if (found[around] == SKIN).any() or own_arms[around].any() else "open"

        return self._tracker.update(frame.t, list(self._things(found, view)), list(self._hands(found, view)), sight)

    def _is_blurred(self, frame: Frame) -> bool:
        x, y, z = (row[0] for row in frame.camera.rotation)
        last, self._last = self._last, (frame.t, (x, y, z))
        return last is not None and math.dist(last[1], (x, y, z)) > BLURRED_RAD_S * (frame.t - last[0])

    def _labels(self, frame: Frame, view: _View) -> tuple[Labels, Labels] | None:
        """Of the pixels over the desk, and the robot's own arms. None if a hand could not be told from the desk."""
        size, region = view.shape[::-1], self._over_desk(view)
        image = cast(Image, cv2.resize(frame.image, size, interpolation=cv2.INTER_LINEAR))
        own_arms = np.zeros_like(region)
        if frame.own_arms is not None:
            own_arms = cast(Labels, cv2.resize(frame.own_arms.view(np.uint8), size, interpolation=cv2.INTER_NEAREST))
            region = region & (own_arms - np.uint8(1))
        samples = image[::_CELL, ::_CELL][region[::_CELL, ::_CELL] > 0]
        if not len(samples):
            return None
        ranked = np.sort(samples, axis=0)
        desk, white = ranked[len(ranked) // 2].astype(float), float(ranked[len(ranked) * 19 // 20].max())
        labels = self.palette.labels(balanced(image, desk), white) & region
        if np.count_nonzero(labels[::_CELL, ::_CELL] == SKIN) > 0.6 * len(samples):
            if not self._warned:
                log.warning("the desk is the colour of skin, so hands cannot be seen on it; lay a grey or black mat")
            self._warned = True
            return None
        return labels, own_arms

    def _over_desk(self, view: _View) -> Labels:
        if self._region is None or self._region[0] != view:
            desk, (rows, columns) = self._desk, view.shape
            grid = np.stack(np.meshgrid(np.arange(2, columns, 4.0), np.arange(2, rows, 4.0)), -1)
            x, y, _ = view.at_height(grid, desk.height).transpose(2, 0, 1)
            on_desk = (x > desk.near) & (x < desk.far - RIM_M) & (np.abs(y) < desk.half_width - RIM_M)
            inside = on_desk * np.uint8(255)
            self._region = view, cast(Labels, cv2.resize(inside, (columns, rows), interpolation=cv2.INTER_NEAREST))
        return self._region[1]

    def _things(self, labels: Labels, view: _View) -> Iterator[Detection]:
        for label, kind in enumerate(self.palette.kinds, 1):
            mask = cv2.morphologyEx((labels == label).view(np.uint8), cv2.MORPH_CLOSE, _KERNEL)
            parts = list(self._parted(list(_blobs(cast(Labels, mask), LEAST_PX[0])), kind.name, view))
            middles = np.reshape([middle for middle, _ in parts], (-1, 2))
            places = view.at_height(middles, self._desk.height + kind.height_m / 2).round(3).tolist()
            for (x, y, _), (_, pixels) in zip(places, parts, strict=True):
                top = x, y, round(self._desk.height + kind.height_m, 3)
                pixel_m = view.pixel_m(top)
                if THING_M2[0] < pixels * pixel_m**2 < THING_M2[1]:
                    yield Detection(kind.name, top, MOVED * max(view.shape) * pixel_m, pixels * pixel_m**2)

    def _parted(self, blobs: list[Blob], name: str, view: _View) -> Iterator[tuple[Floats, float]]:
        """The middle and area of each thing, where several of one colour may have run together into one blob."""
        known = [track for track in self._tracker.tracks if track.last.name == name]
        claims: list[list[tuple[tuple[int, int], float]]] = [[] for _ in blobs]
        for track in known if blobs and len(known) > 1 else ():
            if at := view.pixel(track.position):
                for (outline, _, _), claimed in zip(blobs, claims, strict=True):
                    if cv2.pointPolygonTest(outline, at, False) >= 0:
                        claimed.append((at, track.area_m2 / view.pixel_m(track.position) ** 2))
        for (outline, middle, pixels), claimed in zip(blobs, claims, strict=True):
            if len(claimed) > 1 and pixels > 1.15 * min(size for _, size in claimed):
                yield from _split(outline, np.array([at for at, _ in claimed], float))
            else:
                yield middle, pixels

    def _hands(self, labels: Labels, view: _View) -> Iterator[Hand]:
        mask = cv2.medianBlur((labels == SKIN).view(np.uint8), 3)
        for outline, middle, pixels in _blobs(cast(Labels, mask), LEAST_PX[1]):
            points = view.at_height(np.vstack([outline[:, 0], middle]), self._desk.height + HAND_HEIGHT_M)
            # The fingertips are whatever comes furthest across the desk.
            foremost = points[points[:, 0] < points[:, 0].min() + 0.015]
            tip, arm = (tuple(point.round(3).tolist()) for point in (foremost.mean(0), points[-1]))
            if pixels * view.pixel_m(tip) ** 2 > HAND_M2:
                yield Hand(tip, arm)


def _blobs(mask: Labels, least_px: int) -> Iterator[Blob]:
    for outline in cv2.findContours(mask, cv2.RETR_EXTERNAL, cv2.CHAIN_APPROX_SIMPLE)[0]:
        if cv2.contourArea(outline) >= least_px:
            moments = cv2.moments(outline)
            yield outline, np.array([moments["m10"], moments["m01"]]) / moments["m00"], moments["m00"]


def _split(outline: cv2.typing.MatLike, middles: Floats) -> list[tuple[Floats, float]]:
    """Share out the pixels of things that touch, by one round of k-means from where they last were."""
    left, top, width, height = cv2.boundingRect(outline)
    filled = cv2.drawContours(np.zeros((height, width), np.uint8), [outline], 0, (1,), -1, offset=(-left, -top))
    pixels = 2 * np.argwhere(filled[::2, ::2])[:, ::-1] + (left, top)
    nearest = ((pixels[:, None] - middles) ** 2).sum(2).argmin(1)
    shares = (pixels[nearest == number] for number in range(len(middles)))
    return [(share.mean(0), 4.0 * len(share)) for share in shares if len(share)]
