"""From a frame to the things, hands and obstacles on the desk."""

import math
from collections.abc import Iterator, Sequence
from typing import NamedTuple, cast

import cv2
import numpy as np

from perception.arrays import Floats
from perception.objects.blobs import (
    Blob,
    DeskSurface,
    DeskView,
    Labels,
    Palette,
    Pixel,
    balanced,
    blobs_in,
    filled,
    grown,
    parted,
    touches,
)
from perception.objects.hands import DeskHands, covered, placed
from perception.objects.settings import Kind
from perception.objects.surface import LEANING_IN_S, Clutter, Region, foreign, region_of
from perception.objects.tracking import SIGHTINGS_TO_COUNT, Detection, Sight, Tracker
from perception.people.networks import inside
from perception.percepts.base import Point
from perception.percepts.frames import Frame, Image
from perception.percepts.objects import Things

WIDTH_PX = 320
MOVED = 50 / 640
"""The paper's 50 pixels, as a share of the picture's width."""
THING_M2, HAND_M2 = (1.2e-4, 0.04), 2e-3
THING_PX, FINGER_PX, SLEEVE_PX = 8, 15, 60
BLURRED_RAD_S = 0.7
"""While the camera turns faster, its pose is too uncertain to place anything."""
FINGERTIPS_PX = 16
"""A longer sliver along the border is the floor, seen because the desk is not quite where it was measured."""
PUT_DOWN_S, PUT_DOWN_M = 0.5, 0.01
"""What appears at the visitors' edge is a thing once it has stayed for this long, this near to one place.
What could be a gloved hand has to stay for `LEANING_IN_S`."""
GLOVED = 16
"""A patch of colour that holds this many of a hand's landmarks is its glove."""
UNCHANGED, REFRESH_S = 6, 2.0
"""An empty desk is not read again until a patch of its picture differs by more than this of 255, or for so long."""
_CELL = 8
_FRINGE, _MARGIN, _BRIDGE = 3, 7, 11
"""Sides of the squares by which masks are grown."""
Patch = tuple[Blob, Detection]


class Reading(NamedTuple):
    """The costly part of looking at a picture."""

    t: float
    visible: Labels
    thumbnail: Image
    landmarks: list[Floats]
    coloured: Labels
    shapes: Labels
    labels: Labels


class ThingFinder:
    """Give it one camera's frames in order. It does next to nothing while that camera faces away from the desk."""

    def __init__(self, kinds: Sequence[Kind], desk: DeskSurface) -> None:
        self.palette, self._desk, self._tracker = Palette(kinds), desk, Tracker()
        self._hands, self._clutter = DeskHands(), Clutter(desk)
        self._last: tuple[float, Point] | None = None
        self._region: Region | None = None
        self._reading: Reading | None = None
        self._looks, self._stirred = 0, False
        self._doubted: list[tuple[Detection, float]] = []

    def see(self, frame: Frame) -> list[Things]:
        desk, scale = self._desk, min(1.0, WIDTH_PX / max(frame.image.shape))
        size = round(frame.image.shape[1] * scale), round(frame.image.shape[0] * scale)
        if self._is_blurred(frame):
            return []
        view, places = DeskView(frame.camera, size[::-1]), [track.position for track in self._tracker.tracks]
        middle, *pixels = view.pixels([((desk.near + desk.far) / 2, 0.0, desk.height), *places])
        own_arms = np.zeros(view.shape, np.uint8)
        if middle and frame.own_arms is not None:
            own_arms = cast(Labels, cv2.resize(frame.own_arms * np.uint8(255), size, interpolation=cv2.INTER_NEAREST))
        if not (middle and (visible := (region := self._over_desk(view)).desk & ~own_arms)[::_CELL, ::_CELL].any()):
            return self._tracker.update(frame.t, (), (), lambda _: "out of view", in_view=False)
        image, pixel_of = cast(Image, cv2.resize(frame.image, size)), dict(zip(places, pixels, strict=True))
        *_, landmarks, coloured, shapes, labels = self._reading = self._read(frame, image, visible, scale)
        landmarks = [marks for marks in landmarks if _count_on(region.desk, marks)]
        tracked = covered(landmarks, view.shape)
        found = list(self._things(list(self._coloured(labels & coloured, view, pixel_of)), view))
        found = self._not_worn(frame.t, found, labels, shapes & ~tracked, region, landmarks)
        known = grown(filled([cv2.convexHull(blob.outline) for blob, _ in found], view.shape) | own_arms, _MARGIN)
        known |= self._beside_own_arms(shapes & ~known, own_arms, region.front | tracked, view)
        arms = self._arms(frame.t, shapes & ~known, visible & ~known, tracked, region)
        hands = list(placed(landmarks, arms, view, desk.height))
        self._looks, self._stirred = self._looks + 1, len(hands) > len(landmarks)
        cover = own_arms | tracked | filled([arm.outline for arm in arms], view.shape)

        def sight(point: Point) -> Sight:
            if (pixel := pixel_of[point]) is None:
                return "out of view"
            around = np.s_[max(pixel[1] - 3, 0) : pixel[1] + 4, max(pixel[0] - 3, 0) : pixel[0] + 4]
            return "covered" if cover[around].any() else "open"

        things = [seen for _, seen in found]
        return self._tracker.update(frame.t, things, hands, sight, obstacles=self._clutter.obstacles())

    def _read(self, frame: Frame, image: Image, visible: Labels, scale: float) -> Reading:
        last, thumbnail = self._reading, cast(Image, cv2.pyrDown(cv2.pyrDown(image)))
        if (
            last
            and not (last.landmarks or self._stirred)
            and self._hands.searched_at >= last.t > frame.t - REFRESH_S
            and np.array_equal(visible, last.visible)
            and cv2.norm(thumbnail, last.thumbnail, cv2.NORM_INF) <= UNCHANGED
        ):
            return last
        landmarks = [marks * scale for marks in self._hands.see(frame, stirred=self._stirred)]
        return Reading(frame.t, visible, thumbnail, landmarks, *foreign(image, visible), self._labels(image, visible))

    def _is_blurred(self, frame: Frame) -> bool:
        x, y, z = (row[0] for row in frame.camera.rotation)
        last, self._last = self._last, (frame.t, (x, y, z))
        return last is not None and math.dist(last[1], (x, y, z)) > BLURRED_RAD_S * (frame.t - last[0])

    def _labels(self, image: Image, visible: Labels) -> Labels:
        ranked = np.sort(image[::_CELL, ::_CELL][visible[::_CELL, ::_CELL] > 0], axis=0, kind="stable")
        desk, white = ranked[len(ranked) // 2].astype(float), float(ranked[len(ranked) * 19 // 20].max())
        return self.palette.labels(balanced(image, desk), white)

    def _over_desk(self, view: DeskView) -> Region:
        if self._region is None or self._region.view != view:
            self._region = region_of(self._desk, view)
        return self._region

    def _not_worn(
        self, t: float, found: list[Patch], labels: Labels, shapes: Labels, region: Region, landmarks: Sequence[Floats]
    ) -> list[Patch]:
        """Without sleeves and gloves in the colour of a thing. `shapes` is neither desk nor tracked hand."""
        unexpected, before, self._doubted = self._tracker.unexpected([seen for _, seen in found]), self._doubted, []
        if not any(unexpected):
            return found
        border, size = region.front | region.sides, labels.shape
        patches = grown(filled([cv2.convexHull(blob.outline) for blob, _ in found], size), _FRINGE)
        others = blobs_in(shapes & ~patches & ~self._clutter.standing(region.view), SLEEVE_PX)
        # The colour at the end of an arm whose hand is tracked is something held.
        tracked = grown(covered(landmarks, size), _FRINGE)
        unread = [one.outline for one in others if touches(one, border) and not touches(one, tracked)]
        sleeves = grown(filled(unread, size), _MARGIN)

        def is_worn(blob: Blob, seen: Detection) -> bool:
            if any(_count_on(filled([blob.outline], size), marks) >= GLOVED for marks in landmarks):
                return True
            if touches(blob, region.front) and _leaves_the_picture(blob, labels):
                return True
            # What is on the desk at the very first look is a thing, though a hand may be holding it.
            if self._looks < SIGHTINGS_TO_COUNT:
                return False
            if touches(blob, border):
                since = next((at for old, at in before if math.dist(old.position, seen.position) < PUT_DOWN_M), t)
                self._doubted.append((seen, since))
                alike = (track.area_m2 for track in self._tracker.tracks if track.last.name == seen.name)
                may_be_glove = seen.area_m2 > max(HAND_M2, 2 * max(alike, default=0.0)) and not touches(blob, tracked)
                if t - since < (LEANING_IN_S if may_be_glove else PUT_DOWN_S):
                    return True
            return touches(blob, sleeves)

        return [one for one, is_new in zip(found, unexpected, strict=True) if not (is_new and is_worn(*one))]

    def _beside_own_arms(self, unknown: Labels, own_arms: Labels, theirs: Labels, view: DeskView) -> Labels:
        """What shows of the robot's arms beyond where its encoders put them, and their shadows."""
        beside = grown(own_arms, _BRIDGE)
        blobs = blobs_in(unknown & ~self._clutter.standing(view), 1) if cv2.hasNonZero(unknown & beside) else []
        return filled([one.outline for one in blobs if touches(one, beside) and not touches(one, theirs)], view.shape)

    def _arms(self, t: float, unknown: Labels, visible: Labels, tracked: Labels, region: Region) -> list[Blob]:
        """Of all that is unrecognised, what may be a hand. The rest goes on the map of obstacles."""
        view, hidden = region.view, grown(tracked, _MARGIN)
        # An arm still comes in over the edge where it touches something that stands on the desk.
        blobs = blobs_in(untracked := unknown & ~hidden, FINGER_PX)
        at_side, at_front = (
            filled([blob.outline for blob in blobs if touches(blob, edge)], view.shape) & untracked
            for edge in (region.sides, region.front)
        )
        self._clutter.note(t, view, visible & ~unknown & ~hidden, untracked, at_side, at_front)
        # Skin on wood of its own colour shows only in pieces.
        pieces = unknown & (~self._clutter.standing(view) | tracked)
        arms = blobs_in(cv2.morphologyEx(pieces, cv2.MORPH_CLOSE, np.ones((_BRIDGE, _BRIDGE))), FINGER_PX)
        if not arms:
            return []
        sizes = view.pixel_m(view.at_height([arm.middle for arm in arms], self._desk.height)).tolist()
        # From the robot's head, only the fingertips may lie against the desk.
        return [
            arm
            for arm, pixel_m in zip(arms, sizes, strict=True)
            if arm.pixels * pixel_m**2 > HAND_M2 or touches(arm, region.front | tracked)
            if touches(arm, ~(region.front | region.sides)) or max(cv2.boundingRect(arm.outline)[2:]) < FINGERTIPS_PX
        ]

    def _coloured(
        self, labels: Labels, view: DeskView, pixel_of: dict[Point, Pixel | None]
    ) -> Iterator[tuple[Kind, Blob]]:
        focal = view.camera.focal_px(view.shape)
        for label, kind in enumerate(self.palette.kinds, 1):
            if not cv2.hasNonZero(mask := (labels == label).view(np.uint8)):
                continue
            blobs = blobs_in(cv2.morphologyEx(mask, cv2.MORPH_CLOSE, np.ones((_FRINGE, _FRINGE))), THING_PX)
            known = [
                (at, track.area_m2 * (focal / math.dist(track.position, view.camera.position)) ** 2)
                for track in self._tracker.tracks
                if track.last.name == kind.name and (at := pixel_of[track.position])
            ]
            yield from ((kind, blob) for blob in parted(blobs, known))

    def _things(self, coloured: list[tuple[Kind, Blob]], view: DeskView) -> Iterator[Patch]:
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
                moved_m = MOVED * max(view.shape) * pixel_m
                yield blob, Detection(kind.name, (x, y, z), moved_m, area_m2, (along, across))


def _leaves_the_picture(blob: Blob, labels: Labels) -> bool:
    """Whether its colour goes on to the picture's border, as a sleeve's does and a tall cup's does not."""
    coloured = (labels > 0).astype(np.uint8)
    left, top, width, height = cv2.floodFill(coloured, None, tuple(blob.outline[0, 0].tolist()), (2,), flags=8)[3]
    return min(left, top, labels.shape[1] - left - width, labels.shape[0] - top - height) == 0


def _count_on(mask: Labels, pixels: Floats) -> int:
    columns, rows = pixels[inside(pixels, mask.shape)].astype(int).T
    return int(np.count_nonzero(mask[rows, columns]))
