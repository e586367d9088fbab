"""The hands over the desk: those that the hand tracker reads, and whatever else reaches in, such as a glove."""

import math
from collections.abc import Iterator, Sequence

import cv2
import numpy as np

from perception.arrays import Floats
from perception.objects.blobs import Blob, DeskView, Labels, touches
from perception.people.detectors import detect_palms
from perception.people.hands import HandTracker
from perception.people.networks import Crop, inside, length
from perception.percepts.frames import Frame
from perception.percepts.objects import Hand

HAND_HEIGHT_M = 0.04
"""One camera cannot tell how high a hand is."""
STIRRED_EVERY_S, QUIET_EVERY_S = 0.19, 0.49
"""The time between searches for palms: while something unread is moving over the desk, and otherwise."""
DOUBTED_S = 0.6
"""A hand that the model has not been sure of for this long is dropped."""
MOST_HANDS = 4
FOREMOST_M, BEYOND_M = 0.015, 0.07
"""The fingertips are the foremost part. What reaches this far beyond every tracked hand is another hand."""


class DeskHands:
    """Follows hands without the bodies that they belong to, which a camera on the desk does not see."""

    def __init__(self) -> None:
        self._sure_at: dict[HandTracker, float] = {}
        self.searched_at, self._t = -math.inf, -math.inf

    def see(self, frame: Frame, *, stirred: bool) -> list[Floats]:
        """The 21 landmarks of each, in the frame's pixels."""
        t, image, kept = frame.t, frame.image, dict[HandTracker, float]()
        for hand, sure_at in self._sure_at.items():
            if hand.carry(t, image, raised=False):
                hand.read_again(t, image, hurried=True)
            sure_at = t if hand.is_sure and t - self._t < DOUBTED_S else sure_at
            if t - sure_at < DOUBTED_S and self._is_another(hand, frame, kept):
                kept[hand] = sure_at
        if t - self.searched_at >= (STIRRED_EVERY_S if stirred else QUIET_EVERY_S):
            self.searched_at, size = t, np.array(image.shape[1::-1])
            for _, crop in detect_palms(image, Crop.upright(size / 2, size.max())):
                hand = HandTracker(0)
                is_new = (
                    len(kept) < MOST_HANDS
                    and not _is_among(crop.centre, kept)
                    and not _is_own(crop.centre[None], frame)
                )
                if is_new and hand.read(t, image, crop) and hand.is_sure and self._is_another(hand, frame, kept):
                    kept[hand] = t
        self._sure_at, self._t = kept, t
        return [hand.pixels for hand in kept if hand.pixels is not None]

    @staticmethod
    def _is_another(hand: HandTracker, frame: Frame, others: dict[HandTracker, float]) -> bool:
        return hand.pixels is not None and not (_is_own(hand.pixels, frame) or _is_among(hand.pixels.mean(0), others))


def _is_among(pixel: Floats, hands: dict[HandTracker, float]) -> bool:
    marks = (hand.pixels for hand in hands if hand.pixels is not None)
    return any(length(pixel - one.mean(0)) < 0.35 * length(np.ptp(one, axis=0)) for one in marks)


def _is_own(pixels: Floats, frame: Frame) -> bool:
    """The model takes a robot's hand for a person's."""
    if frame.own_arms is None:
        return False
    columns, rows = pixels[inside(pixels, frame.image.shape)].astype(int).T
    return bool(2 * frame.own_arms[rows, columns].sum() > len(rows))


def covered(landmarks: Sequence[Floats], shape: tuple[int, ...]) -> Labels:
    """The pixels under these hands, to a finger's width."""
    mask = np.zeros(shape, np.uint8)
    for marks in landmarks:
        hull = cv2.convexHull(marks.round().astype(np.int32))
        cv2.fillConvexPoly(mask, hull, (255,))
        cv2.polylines(mask, [hull], True, (255,), max(round(0.14 * length(np.ptp(marks, axis=0))), 1))
    return mask


def placed(landmarks: Sequence[Floats], arms: Sequence[Blob], view: DeskView, desk_height: float) -> Iterator[Hand]:
    """One for each tracked hand, and one for each of the `arms` that no tracked hand is at the end of."""
    height = desk_height + HAND_HEIGHT_M
    loose = {number: _foremost(view.at_height(arm.outline[:, 0], height)) for number, arm in enumerate(arms)}
    for marks in landmarks:
        points, under = view.at_height(marks, height), covered([marks], view.shape)
        tips = [tip := _foremost(points)]
        for number in [
            number for number in loose if touches(arms[number], under) and loose[number][0] > tip[0] - BEYOND_M
        ]:
            # The outline counts too, since the landmarks fall short on a hand that is edge-on.
            tips += [end for end in [loose.pop(number)] if math.dist(end, tip) < BEYOND_M]
        yield _hand(min(tips, key=lambda end: end[0]), points[0])
    for number, tip in loose.items():
        yield _hand(tip, view.at_height(arms[number].middle, height))


def _foremost(points: Floats) -> Floats:
    return np.asarray(points[points[:, 0] < points[:, 0].min() + FOREMOST_M].mean(0))


def _hand(tip: Floats, arm: Floats) -> Hand:
    return Hand(tuple(tip.round(3).tolist()), tuple(arm.round(3).tolist()))
