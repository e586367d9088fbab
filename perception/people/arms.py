"""A person's two hands, and how they and the body's wrists correct each other.

The pose model loses a dark sleeve against a dark coat, and a forearm whose elbow is out of the picture. So a hand that
the hand model is sure of is kept wherever the pose model puts the wrist, and a lost one is sought by its palm.
"""

import math

import cv2
import numpy as np

from perception.arrays import Floats
from perception.people.body import ELBOWS, SHOULDERS, WRISTS, BodyLandmarks
from perception.people.detectors import detect_palms
from perception.people.hands import HandTracker
from perception.people.networks import Crop, inside, length
from perception.percepts.frames import Frame, Image

_ANY_HAND_PX_PER_M, _RAISED_HAND_PX_PER_M = 190, 115
"""Smaller than this, a hand is too seldom found to be worth seeking."""
_RAISED_M = 0.3
"""A wrist less than this far below the shoulders is raised."""
_AT_WRIST_M, _REACH_M = 0.15, 0.8
_SHARP = 0.6
"""A wrist whose peak in the heat map is lower may be a guess."""
_BRISK_M_S = 0.4
_SWEEP_EVERY_S, _SELDOM_S, _SWEEP_M = 0.2, 1.0, 1.5
_FACING_M = 0.2
"""Shoulders that look narrower are side-on."""
_CELLS, _CHANGE, _LEAST_CELLS = 32, 20, 4


class Arms:
    def __init__(self) -> None:
        self.hands = HandTracker(0), HandTracker(1)
        self._sweep_at, self._sweep_every_s = -math.inf, _SWEEP_EVERY_S
        self._last_sweep: tuple[Crop, Image] | None = None

    def give_up(self) -> None:
        for hand in self.hands:
            hand.give_up()

    def carry(self, frame: Frame, body: BodyLandmarks) -> list[HandTracker]:
        """Returns the hands that are to be read again. `body` may be the last frame's, so that this need not wait."""
        return [
            hand
            for hand in self.hands
            if hand.pixels is not None and hand.carry(frame.t, frame.image, raised=_is_raised(hand.pixels[0], body))
        ]

    def seek(self, frame: Frame, body: BodyLandmarks, speeds_m_s: Floats, others: list[Floats]) -> None:
        """Find the hands that are missing or astray, given the wrists' speeds and where other people's are."""
        for hand, speed in zip(self.hands, speeds_m_s.tolist(), strict=True):
            wrist = body.pixels[WRISTS[hand.side]]
            if (not hand.is_read or _is_astray(hand, body)) and _is_readable(wrist, body, frame):
                hand.seek(frame.t, frame.image, body, keenly=speed > _BRISK_M_S or _is_raised(wrist, body))
        lost = [hand for hand in self.hands if hand.pixels is None and body.sharpness[WRISTS[hand.side]] < _SHARP]
        if lost and frame.t >= self._sweep_at and _may_wave(body):
            self._sweep(frame, body, lost, others)
        for hand in self.hands:
            if hand.pixels is not None and not self._is_ours(hand, hand.pixels[0], body, others):
                hand.give_up()

    def corrected(self, seen: Floats, body: BodyLandmarks) -> Floats:
        """The body's seen pixels, with each wrist at its hand. The elbow of a forearm that was wrong is unknown."""
        seen = seen.copy()
        for hand in self.hands:
            if hand.pixels is not None and hand.is_read:
                seen[WRISTS[hand.side]] = hand.pixels[0]
                if _is_astray(hand, body) and body.sharpness[ELBOWS[hand.side]] < _SHARP:
                    seen[ELBOWS[hand.side]] = np.nan
        return seen

    def _is_ours(self, hand: HandTracker, pixel: Floats, body: BodyLandmarks, others: list[Floats]) -> bool:
        own, opposite = (length(pixel - body.pixels[WRISTS[i]]) / body.px_per_m for i in (hand.side, 1 - hand.side))
        if own <= _AT_WRIST_M:
            return own < opposite + 0.08
        reach = length(pixel - body.pixels[SHOULDERS[hand.side]]) / body.px_per_m
        return hand.is_sure and reach < _REACH_M and not self._is_claimed(hand, pixel, body, others)

    def _is_claimed(self, hand: HandTracker, pixel: Floats, body: BodyLandmarks, others: list[Floats]) -> bool:
        """Whether a hand here would be this person's other one, or someone else's."""
        twin = self.hands[1 - hand.side]
        wrists = [*others, body.pixels[WRISTS[twin.side]] if twin.pixels is None else twin.pixels[0]]
        return any(length(pixel - wrist) < _AT_WRIST_M * body.px_per_m for wrist in wrists)

    def _sweep(self, frame: Frame, body: BodyLandmarks, lost: list[HandTracker], others: list[Floats]) -> None:
        """Look for a raised palm all round the shoulders, if anything there has moved."""
        before, view = self._last_sweep, Crop.upright(body.trunk[1], _SWEEP_M * body.px_per_m)
        self._sweep_at, self._last_sweep = frame.t + self._sweep_every_s, (view, _cells(frame.image, view))
        if before and (cv2.absdiff(before[1], _cells(frame.image, before[0])) > _CHANGE).sum() < _LEAST_CELLS:
            self._sweep_every_s = _SWEEP_EVERY_S
            return
        # Whoever walks or fidgets is always moving, and is swept ever less often.
        self._sweep_every_s = min(1.3 * self._sweep_every_s, _SELDOM_S)
        for wrist, crop in detect_palms(frame.image, view):
            free = [hand for hand in lost if hand.pixels is None and not self._is_claimed(hand, wrist, body, others)]
            if free and _is_raised(wrist, body) and _is_readable(wrist, body, frame):
                nearest = min(free, key=lambda hand: length(wrist - body.pixels[ELBOWS[hand.side]]))
                nearest.read(frame.t, frame.image, crop)


def _is_raised(wrist: Floats, body: BodyLandmarks) -> bool:
    return bool(wrist[1] - body.trunk[1, 1] < _RAISED_M * body.px_per_m)


def _may_wave(body: BodyLandmarks) -> bool:
    """Whether they are turned enough towards the camera, and near enough, for a raised hand to be worth extra work."""
    left, right = body.pixels[SHOULDERS]
    return body.px_per_m >= _RAISED_HAND_PX_PER_M and length(left - right) > _FACING_M * body.px_per_m


def _is_astray(hand: HandTracker, body: BodyLandmarks) -> bool:
    wrist = body.pixels[WRISTS[hand.side]]
    return hand.pixels is not None and length(hand.pixels[0] - wrist) > _AT_WRIST_M * body.px_per_m


def _is_readable(wrist: Floats, body: BodyLandmarks, frame: Frame) -> bool:
    """Whether a hand at this wrist would be large enough, in the picture, and not the robot's own."""
    height, width = frame.image.shape[:2]
    # A raised hand shows above a wrist that is just under the picture's edge.
    column, row = pixel = wrist - (0, 0.05 * body.px_per_m * (wrist[1] >= height))
    large = body.px_per_m >= _ANY_HAND_PX_PER_M or (_is_raised(wrist, body) and _may_wave(body))
    if not large or not inside(pixel, (height, width)):
        return False
    return frame.own_arms is None or not frame.own_arms[int(row), int(column)]


def _cells(image: Image, view: Crop) -> Image:
    """The part of the view in which a hand counts as raised."""
    grey = cv2.pyrDown(cv2.cvtColor(view.cut(image, 2 * _CELLS), cv2.COLOR_RGB2GRAY))
    return np.asarray(grey[: round(_CELLS * (0.5 + _RAISED_M / _SWEEP_M))])
