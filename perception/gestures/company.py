"""Whom a gesture is addressed to: who is next to its maker, whom they face, and what a blow could land on."""

import math
from collections.abc import Iterable

import numpy as np

from perception.gestures.skeleton import ANKLES, NEIGHBOUR_WITHIN_M, WRISTS, Array, as_neighbour, length
from perception.percepts.frames import Camera

WITHIN_REACH, OUT_OF_REACH = "within reach", "out of reach"
THE_DESK, SOMEONE_ELSE, NOBODY = "the desk", "someone else", "nobody"

_ALONE = np.full((4, 3), np.nan)
_SAME_PERSON_M = 0.15
_DEPTH_DOUBT = 0.15
"""The share of a distance by which one camera may misjudge it."""
_PERSON_M, _DESK_M = 0.8, 2.0
"""From the hand or foot: to someone's neck, who may have dodged; and to the robot, over the desk and one step more."""
_TOWARDS_M = 0.2
"""How much nearer than its owner the limb must get, which a wind-up does not."""
_BEYOND_M = 0.45
"""From a hand to the neck of someone whom it would strike."""
_FACING_RAD, _BETTER_RAD = math.radians(60), math.radians(20)


def nearest(own: Array, others: Iterable[Array], camera: Camera | None) -> Array:
    """Given each person's `NEIGHBOUR` rows, those of whoever is nearest to this one's hands; NaN if nobody is near."""
    neck, best, least_m = own[1], _ALONE, math.inf
    for other in others:
        if camera:
            other = other + _depth_forgiven(neck - camera.position, other[1] - camera.position)
        _, apart_m, *from_hands_m = length(own[:, :2] - other[1, :2]).tolist()
        if _SAME_PERSON_M < apart_m < NEIGHBOUR_WITHIN_M and (near_m := min(apart_m, *from_hands_m)) < least_m:
            best, least_m = other, near_m
    return best


def _depth_forgiven(ours: Array, theirs: Array) -> Array:
    """The move along their line of sight that brings them as near to our depth as one camera's error allows."""
    distance = math.hypot(*theirs) + 1e-6
    return np.asarray(theirs * min(max(math.hypot(*ours) / distance - 1, -_DEPTH_DOUBT), _DEPTH_DOUBT))


def target(joints: Array, neighbour: Array, limb: object, camera: Camera | None) -> str | None:
    """Whether a hand, or for the leg a foot, went towards a person or the desk that it could reach.

    None where that cannot be told: a recording of skeletons does not say where the desk is, and a blow may go out of
    the picture. Arrays are over steps.
    """
    neck, tips = as_neighbour(joints)[:, 1:2], joints[:, ANKLES if limb == "leg" else WRISTS]
    places = [(neighbour[:, 1:2], _PERSON_M), *([(np.zeros(3), _DESK_M)] if camera else [])]
    for place, within_m in places:
        gaps = length((tips - place)[..., :2])
        if ((gaps < within_m) & (gaps < length((neck - place)[..., :2]) - _TOWARDS_M)).any():
            return WITHIN_REACH
    reaches = np.nan_to_num(length((tips - neck)[..., :2]))
    if camera is None or not reaches.any():
        return None
    out = reaches >= 0.8 * reaches.max()
    struck = tips[out] + (tips - neck)[out] * (_BEYOND_M / reaches.max())
    ahead, left, _ = ((struck - camera.position) @ np.asarray(camera.rotation)).T
    in_view = np.abs(np.arctan2(left, ahead)) < math.radians(camera.field_of_view_deg) / 2
    return OUT_OF_REACH if in_view.all() else None


def addressee(joints: Array, neighbour: Array, head_yaw: float | None, camera: Camera | None) -> str | None:
    """Whom they face at one step, by their head or their shoulders. None where the desk's place is not known."""
    (left_x, left_y, _), (right_x, right_y, _) = joints[1:8:6].tolist()
    x, y = (left_x + right_x) / 2, (left_y + right_y) / 2
    if math.isnan(x):
        return None
    yaws = [math.atan2(right_x - left_x, left_y - right_y), *([] if head_yaw is None else [head_yaw])]

    def turn_to(place: Array) -> float:
        return min(abs(math.remainder(math.atan2(place[1] - y, place[0] - x) - yaw, math.tau)) for yaw in yaws)

    to_desk = turn_to(np.zeros(2)) if camera else math.inf
    if np.isfinite(neighbour[1, 0]) and turn_to(neighbour[1]) < min(_FACING_RAD, to_desk - _BETTER_RAD):
        return SOMEONE_ELSE
    return None if camera is None else THE_DESK if to_desk < _FACING_RAD else NOBODY
