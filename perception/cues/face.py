"""Smiles, frowns and movements of the head, from the geometry of the face mesh."""

import math
from collections.abc import Iterator
from typing import NamedTuple

import numpy as np

from perception.arrays import Floats
from perception.cues.timing import EdgeTrigger, Neutral, Swings
from perception.percepts.people import Cue

_EYES, _UPRIGHT, _CORNERS, _LIPS = [33, 263], [10, 152], [61, 291], [0, 13, 14, 17]
_BROWS, _INNER_EYES, _UPPER_LIDS, _LOWER_LIDS = [55, 65, 107, 285, 295, 336], [133, 362], [159, 386], [145, 374]
LEAST_EYES_PX = 24
_SQUARE_ON_RAD = 0.6
_BEAMING = 0.03
"""Nobody's mouth curves up this far at rest, so someone who arrives smiling is not taken to look like that always."""
_NOD_RAD, _SHAKE_RAD, _AWAY_RAD = 0.12, 0.15, 0.4


class Expression(NamedTuple):
    """In the face's own frame, as shares of the distance between the eyes' outer corners."""

    width: float
    curve: float
    """How far the mouth's corners are above its middle."""
    opening: float
    brows: float
    eyes: float


def eyes_px(mesh: Floats) -> float:
    return math.dist(*mesh[_EYES])


def measure(mesh: Floats) -> tuple[Expression, float, float] | None:
    """With how far the face points down and to one side of the camera, in radians. None if it is too small to read.

    The mesh is read from a crop, so the angles are from the line of sight and do not change when the camera turns.
    """
    across, down = np.diff(mesh[_EYES], axis=0)[0], np.diff(mesh[_UPRIGHT], axis=0)[0]
    if (span := eyes_px(mesh)) < LEAST_EYES_PX:
        return None
    across = across / span
    down = down - across * (across @ down)
    down /= math.hypot(*down)
    depth, back = mesh @ down / span, np.cross(across, down)

    def height(upper: list[int], lower: list[int]) -> float:
        return float(depth[lower].sum() / len(lower) - depth[upper].sum() / len(upper))

    width = float((mesh[_CORNERS[1]] - mesh[_CORNERS[0]]) @ across / span)
    heights = (_CORNERS, _LIPS), ([13], [14]), (_BROWS, _INNER_EYES), (_UPPER_LIDS, _LOWER_LIDS)
    return Expression(width, *(height(*pair) for pair in heights)), -math.asin(back[1]), math.asin(back[0])


class FaceCues:
    """One person's."""

    def __init__(self) -> None:
        self._rest, self._bearing = Neutral(20.0), Neutral(20.0)
        self._smile, self._frown, self._away = EdgeTrigger(0.3), EdgeTrigger(0.4), EdgeTrigger(0.6)
        self._nod, self._shake = EdgeTrigger(0.0), EdgeTrigger(0.0)
        self._pitch, self._yaw = Swings(1.0), Swings(1.5)

    def read(self, t: float, mesh: Floats) -> Iterator[Cue]:
        if measured := measure(mesh):
            expression, pitch, yaw = measured
            yield from self._movement(t, pitch, yaw)
            if max(abs(pitch), abs(yaw)) < _SQUARE_ON_RAD:
                yield from self._expression(t, expression)

    def _expression(self, t: float, now: Expression) -> Iterator[Cue]:
        if self._rest.values:
            rest = Expression(*self._rest.values)
            if self._smile.fires(t, now.width - rest.width > 0.07 and now.curve - rest.curve > 0.018):
                yield "smile"
            turned_down = now.curve < min(rest.curve, 0.0) - 0.012 and now.opening - rest.opening < 0.02
            knitted = now.brows < rest.brows - 0.018 and now.eyes < rest.eyes - 0.008 and now.curve < rest.curve + 0.01
            if self._frown.fires(t, turned_down or knitted):
                yield "frown"
        if now.curve < _BEAMING:
            self._rest.note(t, now, (self._smile, self._frown))

    def _movement(self, t: float, pitch: float, yaw: float) -> Iterator[Cue]:
        self._pitch.note(t, pitch)
        self._yaw.note(t, yaw)
        upright = self._pitch.span > 1.5 * self._yaw.span
        if self._nod.fires(t, upright and "+-" in self._pitch.legs(_NOD_RAD)):
            yield "nod"
        if self._shake.fires(t, not upright and len(self._yaw.legs(_SHAKE_RAD)) >= 3):
            yield "head shake"
        if self._bearing.values:
            usual = self._bearing.values[0]
            if self._away.fires(t, abs(yaw - usual) > _AWAY_RAD and abs(yaw) > abs(usual)):
                yield "look away"
        self._bearing.note(t, (yaw,), (self._away,))
