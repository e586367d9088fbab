"""Figures that are not visitors: posters, screens, and whatever is in the regions that the site ignores."""

import math
from dataclasses import dataclass
from typing import Literal
from weakref import WeakKeyDictionary

import cv2
import numpy as np

from perception.arrays import Floats
from perception.people.body import lobby_point
from perception.people.borders import border_round, crosses, encloses
from perception.people.networks import Crop, length
from perception.people.settings import VisionSettings
from perception.people.track import Track
from perception.percepts.frames import Camera, Frame, Image

_CHECK_EVERY_S = 0.25
_PATCH_PX, _PATCH_M = 64, 0.5
_CHANGE, _CHANGED_SHARE = 12, 0.004
"""A sign of life: this share of the head's patch has changed by this many grey levels. Slight sway is enough."""
_LIVING_FACTOR = 6
"""Someone seen to move must freeze for this many times longer than a poster."""
_APPEARANCE_SHARE = 0.1
"""Each new figure that shows up in the same place, from nowhere, counts for this share of a screen's time."""
_STAYING_SHARE = 0.25
"""One figure that stays, with no border round it, is someone seated. Its time counts the other way by this share."""
_KEEP_S = 600.0
_LOOK_EVERY_S, _BORDER_AT_S = 0.06, (0.0, 0.25, 2.0, 10.0)
_SIGNS_OF_LIFE, _SIGN_LASTS_S = 1.5, 10.0
_COVERED_CHANGE, _COVERED_SHARE, _CLEARING_S = 30, 0.06, 0.2
_KEPT_SHARE = 0.25
_FACE = (slice(_PATCH_PX // 5, -_PATCH_PX // 5),) * 2
"""A patch less its rim, where other things come in."""
_JOINT_NOISE_PX, _TURNED_PX = 1.5, 15.0
"""After a turn of the camera by more than the second, two pictures of a head are not compared."""


@dataclass
class _Likeness:
    """A head's picture, and the place in the lobby that it was cut from."""

    head: Floats
    patch: Image
    camera: Camera
    t: float
    frozen_s: float = 0.0


@dataclass(eq=False)
class _Place:
    head: Floats
    t: float
    occupied_s: float = 0.0


@dataclass
class _Trial:
    """What is known of a figure that has yet to show that it is a person."""

    likeness: _Likeness
    border: Floats | None = None
    """Its corners, as points of the lobby."""
    borders_sought: int = 0
    signs: float = 0.0
    clear_at: float = -math.inf
    """Until then, a change may be the work of whoever has just passed in front."""


class Fixtures:
    def __init__(self, settings: VisionSettings) -> None:
        self._settings = settings
        self._watched: WeakKeyDictionary[Track, _Likeness] = WeakKeyDictionary()
        self._trials: WeakKeyDictionary[Track, _Trial] = WeakKeyDictionary()
        self._posters: list[_Likeness] = []
        self._places: list[_Place] = []

    def hides(self, frame: Frame, head: Floats) -> bool:
        """Whether a head found at this point of the lobby is known not to be a visitor's."""
        for poster in self._posters:
            if _is_near(frame, poster.head, head, depth_ratio=2.5) and _still_shows(frame, poster):
                poster.t = frame.t
                return True
        place = self._place(frame, head)
        if place and place.occupied_s >= self._settings.screen_after_s:
            place.t = frame.t
            return True
        return self._is_ignored(frame, head)

    def appeared(self, frame: Frame, track: Track) -> None:
        if place := self._place(frame, track.head):
            place.occupied_s += _APPEARANCE_SHARE * self._settings.screen_after_s

    def judge(self, frame: Frame, track: Track, present: list[Track]) -> None:
        """Set `track.figure`. A poster never moves, and a figure on a screen never leaves its border."""
        if track.figure == "person":
            return
        trial = self._trials.get(track) or self._trials.setdefault(track, _Trial(_likeness(frame, track)))
        shape, waits_s = frame.image.shape, _BORDER_AT_S[trial.borders_sought :]
        if trial.border is None and waits_s and frame.t - track.born >= waits_s[0]:
            trial.borders_sought += 1
            if (corners := border_round(frame.image, track.body)) is not None:
                trial.border = lobby_point(corners, track.depth, frame)
        if trial.border is not None:
            corners = frame.camera.project(trial.border, shape)
            walked_out = track.has_walked and not encloses(corners, track.body.trunk[:1])
            trial.signs = trial.signs + 0.5 if crosses(track.body, corners) else 0.0
            track.figure = "person" if walked_out or trial.signs >= _SIGNS_OF_LIFE else "framed"
            return
        if frame.t - trial.likeness.t >= _LOOK_EVERY_S:
            passer_by = any(other is not track and _may_cover(other, track) for other in present)
            self._look_for_life(frame, track, trial, passer_by=passer_by)
        if track.has_walked or trial.signs >= _SIGNS_OF_LIFE:
            track.figure = "person"

    def _look_for_life(self, frame: Frame, track: Track, trial: _Trial, *, passer_by: bool) -> None:
        before, shape = trial.likeness, frame.image.shape
        turn_px = length(frame.camera.project(before.head, shape) - before.camera.project(before.head, shape))
        change = "covered" if turn_px > _TURNED_PX or passer_by else _change(frame, before, turn_px)
        if change == "covered":
            # What goes on covering a face, with nobody passing, is their own hands.
            trial.signs += 0.0 if passer_by or turn_px > _TURNED_PX else min(frame.t - before.t, 0.25)
            trial.likeness, trial.clear_at = _likeness(frame, track), frame.t + _CLEARING_S
        elif change == "stirred":
            trial.likeness, trial.signs = _likeness(frame, track), trial.signs + (frame.t >= trial.clear_at)
        else:
            # Signs wear off, so that the odd flicker never adds up to a visitor.
            trial.signs, before.t = max(0.0, trial.signs - (frame.t - before.t) / _SIGN_LASTS_S), frame.t

    def claims(self, frame: Frame, track: Track) -> bool:
        """Whether this track has turned out to be no visitor, and should be given up."""
        likeness = self._watched.get(track)
        if likeness is None or frame.t - likeness.t >= _CHECK_EVERY_S:
            elapsed = min(frame.t - likeness.t, 1.0) if likeness else 0.0
            self._posters = [poster for poster in self._posters if frame.t - poster.t < _KEEP_S]
            self._places = [place for place in self._places if frame.t - place.t < _KEEP_S]
            if self._is_poster(frame, track, elapsed) or self._is_screen(frame, track, elapsed):
                return True
        return self._is_ignored(frame, track.head)

    def _is_poster(self, frame: Frame, track: Track, elapsed: float) -> bool:
        likeness = self._watched.get(track)
        if likeness and not _differs(likeness.patch, _patch(frame, likeness.head, likeness.camera)):
            likeness.t, likeness.frozen_s = frame.t, likeness.frozen_s + elapsed
            if likeness.frozen_s < self._settings.poster_after_s * (_LIVING_FACTOR if track.figure == "person" else 1):
                return False
            self._posters.append(likeness)
            return True
        # A turn of the robot's head is no evidence either way.
        frozen_s = likeness.frozen_s if likeness and likeness.camera != frame.camera else 0.0
        self._watched[track] = _Likeness(
            track.head, _patch(frame, track.head, frame.camera), frame.camera, frame.t, frozen_s
        )
        return False

    def _is_screen(self, frame: Frame, track: Track, elapsed: float) -> bool:
        if track.has_walked and track.figure == "person":
            # Where someone has walked is floor.
            floor = [self._place(frame, head) for head in (track.first_head, track.head)]
            self._places = [place for place in self._places if place not in floor]
            return False
        place = self._place(frame, track.head)
        if place is None:
            self._places.append(place := _Place(track.head, frame.t))
        # Time spent empty counts the other way, so that a desk's visitors never add up to a screen.
        empty_s = max(0.0, frame.t - place.t - elapsed)
        share = -_STAYING_SHARE if track.figure == "person" else 1.0
        place.t, place.occupied_s = frame.t, max(0.0, place.occupied_s + share * elapsed - empty_s)
        return place.occupied_s >= self._settings.screen_after_s

    def _place(self, frame: Frame, head: Floats) -> _Place | None:
        return next((place for place in self._places if _is_near(frame, place.head, head, 1.5)), None)

    def _is_ignored(self, frame: Frame, head: Floats) -> bool:
        x, y, z = head - frame.camera.position
        where = math.degrees(math.atan2(y, x)), math.degrees(math.atan2(z, math.hypot(x, y))), math.hypot(x, y)
        return any(region.holds(*where) for region in self._settings.ignore)


def _is_near(frame: Frame, known: Floats, head: Floats, depth_ratio: float) -> bool:
    a, b = known - frame.camera.position, head - frame.camera.position
    ratio = length(a) / length(b)
    return 1 / depth_ratio < ratio < depth_ratio and length(a - b * ratio) < 0.35


def _may_cover(other: Track, track: Track) -> bool:
    """Whether the other may be crossing this head. A poster's size says little of which is in front."""
    gap_px = abs(other.body.head[0] - track.body.head[0])
    return (other.is_walking or other.depth < 0.8 * track.depth) and gap_px < 0.6 * other.body.px_per_m


def _likeness(frame: Frame, track: Track) -> _Likeness:
    return _Likeness(track.head, _patch(frame, track.head, frame.camera), frame.camera, frame.t)


def _change(frame: Frame, before: _Likeness, turn_px: float) -> Literal["none", "stirred", "covered"]:
    """A face that stirs changes a little, or moves by more than the doubt about how far the camera has turned."""
    then, now = before.patch, _patch(frame, before.head, frame.camera)
    middle = np.array([[_PATCH_PX / 2] * 2], np.float32)
    (found,) = cv2.calcOpticalFlowPyrLK(then, now, middle, middle.copy(), winSize=(41, 41), maxLevel=1)[0]
    shifted = Crop.upright(found, _PATCH_PX).cut(now, _PATCH_PX)
    if min((cv2.absdiff(then, one) > _COVERED_CHANGE).mean() for one in (now, shifted)) > _COVERED_SHARE:
        # A lively face changes as much, but leaves none of its edges where they were.
        edges = cv2.Canny(then, 40, 100)[_FACE] > 0
        kept = (cv2.absdiff(then, now)[_FACE][edges] < _CHANGE / 2).sum()
        return "covered" if kept >= _KEPT_SHARE * edges.sum() or frame.camera != before.camera else "stirred"
    if frame.camera != before.camera:
        side_px = _PATCH_M * frame.camera.focal_px(frame.image.shape) / length(before.head - frame.camera.position)
        if length(found - middle[0]) * side_px / _PATCH_PX > _JOINT_NOISE_PX + turn_px / 4:
            return "stirred"
        # Blurred, since to shift a picture softens its edges.
        then, now = np.asarray(cv2.blur(then, (3, 3)), np.uint8), np.asarray(cv2.blur(shifted, (3, 3)), np.uint8)
    return "stirred" if _differs(then[_FACE], now[_FACE]) else "none"


def _patch(frame: Frame, head: Floats, camera: Camera, margin: float = 1.0) -> Image:
    shape = frame.image.shape
    side = margin * _PATCH_M * camera.focal_px(shape) / length(head - camera.position)
    crop, px = Crop.upright(camera.project(head, shape), side), round(_PATCH_PX * margin)
    # Cut large and shrunk, which averages the sensor's noise away.
    return np.asarray(cv2.pyrDown(cv2.cvtColor(crop.cut(frame.image, 2 * px), cv2.COLOR_RGB2GRAY)))


def _differs(before: Image, now: Image) -> bool:
    exposure = (before.mean() + 1) / (now.mean() + 1)
    return bool((np.abs(now * exposure - before) > _CHANGE).mean() > _CHANGED_SHARE)


def _still_shows(frame: Frame, poster: _Likeness) -> bool:
    around = _patch(frame, poster.head, frame.camera, margin=1.5)
    return bool(cv2.matchTemplate(around, poster.patch, cv2.TM_CCOEFF_NORMED).max() > 0.85)
