"""What the last few seconds say for or against a gesture that the network has named.

A greeting begins: the hands come up for it. Hands that have been up for a while are typing, writing or holding
something, and only a large and repeated movement makes that a greeting. A blow has an effect: whoever it goes at reels.
"""

import math
from itertools import pairwise

import numpy as np

from perception.gestures import company
from perception.gestures.qualities import turning_points
from perception.gestures.skeleton import (
    BODY,
    HANDS,
    NEIGHBOUR,
    RATE_HZ,
    SHOULDERS,
    WRISTS,
    Array,
    as_neighbour,
    length,
    unit,
)

STEPS, _BLOW_STEPS = round(2.7 * RATE_HZ), round(1.2 * RATE_HZ)
"""How far it looks back."""
_BUSY, _REELED, _UNMOVED, _LOW_BLOW, _RULED_OUT = -1.5, 1.8, -0.7, -2.5, -math.inf
"""In log-odds, chosen on the odd-numbered strangers of the study."""
_RISE_M, _GLITCH_STEPS, _AWAY_STEPS = 0.1, 3, 8
_SWING_M, _SWINGS = 0.07, 4
_TOUCHING_M, _TOUCHING_STEPS, _MET_M = 0.06, 4, 0.25
_TIPS_PART_M, _WRISTS_PART_M = 0.05, 0.1
_REEL_M, _CHEST_M = 0.12, -0.25


def support(label: str, rows: Array) -> float:
    """The log-odds to add to that gesture's, given up to `STEPS` steps of `skeleton` rows."""
    if label == "waving":
        return _for_a_wave(rows)
    if label == "clapping":
        return _for_applause(rows)
    if label == "frontkicking":
        return _effect(rows[-_BLOW_STEPS:], "leg")
    if label in ("punching", "slapping"):
        is_low = np.fmax.reduce(_arms(rows[-_BLOW_STEPS:])[..., 2], axis=None) < _CHEST_M
        return _effect(rows[-_BLOW_STEPS:], "arm") + _LOW_BLOW * bool(is_low)
    return 0.0


def _arms(rows: Array) -> Array:
    return np.asarray(rows[:, BODY][:, WRISTS] - rows[:, BODY][:, SHOULDERS])


def _leftward(rows: Array) -> Array:
    return unit(np.nansum(rows[:, 1] - rows[:, 7], axis=0) * [1, 1, 0])


def _for_a_wave(rows: Array) -> float:
    arms, fingers, left = _arms(rows), rows[:, HANDS][:, :2], _leftward(rows)
    heights = np.nan_to_num(np.fmax.reduce(arms[-_AWAY_STEPS:, :, 2]), nan=-np.inf)
    raised = heights >= heights.max() - _RISE_M
    # Fingers that flap, or open and shut, go up and down.
    paths = arms @ left, (arms + fingers) @ left, fingers[..., 2]
    return _for_a_greeting(arms[:, raised, 2], np.hstack([path[:, raised] for path in paths]))


def _for_applause(rows: Array) -> float:
    # Depth is the least sure, so the gap is taken across the body and upwards.
    plane, between, fingers = np.array([_leftward(rows), [0, 0, 1]]).T, rows[:, 3] - rows[:, 9], rows[:, HANDS]
    wrists, tips = length(between @ plane), length((between + fingers[:, 0] - fingers[:, 1]) @ plane)
    touch = (tips < _TOUCHING_M).sum() >= _TOUCHING_STEPS
    if touch and not _met_again(tips, _TIPS_PART_M) and not _met_again(wrists, _WRISTS_PART_M):
        return _RULED_OUT
    return _for_a_greeting(_arms(rows)[..., 2], np.column_stack([wrists, tips]))


def _for_a_greeting(heights: Array, paths: Array) -> float:
    """`heights` has a column for each hand that makes it, and `paths` one for each way of going to and fro."""
    if len(heights) < STEPS or any(map(_came_up, heights.T)):
        return 0.0
    return _BUSY if any(len(turning_points(path, _SWING_M)) >= _SWINGS for path in paths.T) else _RULED_OUT


def _came_up(heights: Array) -> bool:
    """Whether a hand rose to where it is, or came into view."""
    seen = heights[np.isfinite(heights)]
    if np.isnan(heights[: len(heights) // 2]).sum() >= _AWAY_STEPS or len(seen) <= _AWAY_STEPS:
        return True
    return bool(np.median(seen[-_AWAY_STEPS:]) - np.sort(seen)[_GLITCH_STEPS] >= _RISE_M)


def _met_again(gaps: Array, parted_m: float) -> bool:
    """Whether the hands were together, parted by that much and came back."""
    return any(near < min(far, _MET_M) for near, far in pairwise(turning_points(gaps, parted_m)))


def _effect(rows: Array, limb: str) -> float:
    """Someone who takes a hand or a parcel comes towards it or stays, and someone who is struck at gives way."""
    heads, necks = rows[:, NEIGHBOUR][:, 0], as_neighbour(rows[:, BODY])[:, 1]
    seen = np.isfinite(heads + necks).all(axis=1)
    if seen.sum() < 2 * _GLITCH_STEPS or not company.target(rows[:, BODY], rows[:, NEIGHBOUR], limb, None):
        return 0.0
    away = heads[seen] @ unit((heads - necks)[seen].mean(axis=0) * [1, 1, 0])
    retreat_m = np.median(away[-_GLITCH_STEPS:]) - np.median(away[:_GLITCH_STEPS])
    return _REELED if retreat_m >= _REEL_M else _UNMOVED if retreat_m <= 0 else 0.0
