"""From a frame to the things and hands on the desk."""

import logging
import math
from collections.abc import Iterator, Sequence
from typing import Protocol, cast

import cv2
import numpy as np

from perception.objects.blobs import SKIN, Blob, DeskView, Labels, Palette, Pixel, balanced, blobs_in, parted
from perception.objects.settings import Kind
from perception.objects.tracking import Detection, Sight, Tracker
from perception.percepts.base import Point
from perception.percepts.frames import Frame, Image
from perception.percepts.objects import Hand, Things

log = logging.getLogger(__name__)
WIDTH_PX = 320
MOVED = 50 / 640
"""The paper's 50 pixels, as a share of the picture's width."""
THING_M2, HAND_M2 = (1.2e-4, 0.04), 1e-3
THING_PX, FINGER_PX, HAND_PX = 8, 15, 60
HAND_HEIGHT_M = 0.04
"""One camera cannot tell how high a hand is."""
RIM_M = 0.03
"""Left out, so that the floor beyond it is never taken for skin."""
BLURRED_RAD_S = 0.7
"""While the camera turns faster, its pose is too uncertain to place anything."""
_CELL = 8
_KERNEL = np.ones((3, 3), np.uint8)


class DeskSurface(Protocol):
    @property
    def near(self) -> float: ...
    @property
    def far(self) -> float: ...
    @property
    def half_width(self) -> float: ...
    @property
    def height(self) -> float: ...


class ThingFinder:
    """Give it one camera's frames in order. It does next to nothing while that camera faces away from the desk."""

    def __init__(self, kinds: Sequence[Kind], desk: DeskSurface) -> None:
        self.palette, self._desk, self._tracker = Palette(kinds), desk, Tracker()
        self._last: tuple[float, Point] | None = None
        self._region: tuple[DeskView, Labels] | None = None
        self._warned = False

    def see(self, frame: Frame) -> list[Things]:
        desk, scale = self._desk, min(1.0, WIDTH_PX / max(frame.image.shape))
        size = round(frame.image.shape[1] * scale), round(frame.image.shape[0] * scale)
        if self._is_blurred(frame):
            return []
        view, places = DeskView(frame.camera, size[::-1]), [track.position for track in self._tracker.tracks]
        middle, *pixels = view.pixels([((desk.near + desk.far) / 2, 0.0, desk.height), *places])
        if not (labels := middle and self._labels(frame, view)):
            return self._tracker.update(frame.t, (), (), lambda _: "out of view", in_view=False)
        (found, own_arms), pixel_of = labels, dict(zip(places, pixels, strict=True))

        def sight(point: Point) -> Sight:
            if (pixel := pixel_of[point]) is None:
                return "out of view"
            around = np.s_[max(pixel[1] - 3, 0) : pixel[1] + 4, max(pixel[0] - 3, 0) : pixel[0] + 4]
            return "covered" if SKIN in found[around] or own_arms[around].any() else "open"

        things = list(self._things(list(self._coloured(found, view, pixel_of)), view))
        return self._tracker.update(frame.t, things, self._hands(found, view), sight)

    def _is_blurred(self, frame: Frame) -> bool:
        x, y, z = (row[0] for row in frame.camera.rotation)
        last, self._last = self._last, (frame.t, (x, y, z))
        return last is not None and math.dist(last[1], (x, y, z)) > BLURRED_RAD_S * (frame.t - last[0])

    def _labels(self, frame: Frame, view: DeskView) -> tuple[Labels, Labels] | None:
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
        ranked = np.sort(samples, axis=0, kind="stable")
        desk, white = ranked[len(ranked) // 2].astype(float), float(ranked[len(ranked) * 19 // 20].max())
        labels = self.palette.labels(balanced(image, desk), white) & region
        if np.count_nonzero(labels[::_CELL, ::_CELL] == SKIN) > 0.6 * len(samples):
            if not self._warned:
                log.warning("the desk is the colour of skin, so hands cannot be seen on it; lay a grey or black mat")
            self._warned = True
            return None
        return labels, own_arms

    def _over_desk(self, view: DeskView) -> Labels:
        if self._region is None or self._region[0] != view:
            desk, (rows, columns) = self._desk, view.shape
            grid = np.stack(np.meshgrid(np.arange(2, columns, 4.0), np.arange(2, rows, 4.0)), -1)
            x, y, _ = view.at_height(grid, desk.height).transpose(2, 0, 1)
            on_desk = (x > desk.near) & (x < desk.far - RIM_M) & (np.abs(y) < desk.half_width - RIM_M)
            inside = on_desk * np.uint8(255)
            self._region = view, cast(Labels, cv2.resize(inside, (columns, rows), interpolation=cv2.INTER_NEAREST))
        return self._region[1]

    def _coloured(
        self, labels: Labels, view: DeskView, pixel_of: dict[Point, Pixel | None]
    ) -> Iterator[tuple[Kind, Blob]]:
        focal = view.camera.focal_px(view.shape)
        for label, kind in enumerate(self.palette.kinds, 1):
            if not cv2.hasNonZero(mask := (labels == label).view(np.uint8)):
                continue
            blobs = blobs_in(cv2.morphologyEx(mask, cv2.MORPH_CLOSE, _KERNEL), THING_PX)
            known = [
                (at, track.area_m2 * (focal / math.dist(track.position, view.camera.position)) ** 2)
                for track in self._tracker.tracks
                if track.last.name == kind.name and (at := pixel_of[track.position])
            ]
            yield from ((kind, blob) for blob in parted(blobs, known))

    def _things(self, coloured: list[tuple[Kind, Blob]], view: DeskView) -> Iterator[Detection]:
        if not coloured:
            return
        kinds, blobs = zip(*coloured, strict=True)
        heights, eye = np.array([kind.height_m for kind in kinds]), view.camera.position
        tops = view.at_height([blob.middle for blob in blobs], self._desk.height + heights / 2)
        edges, counts = view.outlines(blobs, self._desk.height + heights / 2)
        starts = counts.cumsum() - counts
        # Seen at a slant, a thing's sides add to its outline.
        sides = np.abs(tops - eye) * (heights / (eye[2] - tops[:, 2]))[:, None]
        sizes = np.maximum(np.maximum.reduceat(edges, starts) - np.minimum.reduceat(edges, starts) - sides, 0.01)
        tops[:, 2] += heights / 2
        measures = np.column_stack([tops.round(3), sizes[:, :2].round(3), view.pixel_m(tops)]).tolist()
        for (kind, blob), (x, y, z, along, across, pixel_m) in zip(coloured, measures, strict=True):
            if THING_M2[0] < (area_m2 := blob.pixels * pixel_m**2) < THING_M2[1]:
                yield Detection(kind.name, (x, y, z), MOVED * max(view.shape) * pixel_m, area_m2, (along, across))

    def _hands(self, labels: Labels, view: DeskView) -> list[Hand]:
        # On a mask of ones, the rounded mean is the median.
        skin, desk = blobs_in(cv2.blur((labels == SKIN).view(np.uint8), (3, 3)), FINGER_PX), self._over_desk(view)

        def is_cut(blob: Blob) -> bool:
            """By the desk's far edge: from the robot's head, only the fingertips may lie against the desk."""
            column, row = blob.outline[0, 0].tolist()
            return not desk[max(row - 2, 0), column]

        if not (blobs := [blob for blob in skin if blob.pixels >= HAND_PX or is_cut(blob)]):
            return []
        heights = np.full(len(blobs), self._desk.height + HAND_HEIGHT_M)
        edges, counts = view.outlines(blobs, heights)
        starts = counts.cumsum() - counts
        # The fingertips are whatever comes furthest across the desk.
        foremost = edges[:, :1] < np.minimum.reduceat(edges[:, :1], starts).repeat(counts, 0) + 0.015
        tips = np.add.reduceat(edges * foremost, starts) / np.add.reduceat(foremost, starts)
        arms = view.at_height([blob.middle for blob in blobs], heights)
        measures = zip(blobs, tips.round(3).tolist(), arms.round(3).tolist(), view.pixel_m(tips).tolist(), strict=True)
        return [
            Hand(tuple(tip), tuple(arm))
            for blob, tip, arm, m in measures
            if blob.pixels * m**2 > HAND_M2 or is_cut(blob)
        ]
