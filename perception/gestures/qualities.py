"""How a gesture was made, measured on the skeleton alone and without regard to what the network called it."""

import numpy as np

from perception.gestures.skeleton import (
    ANKLES,
    HEAD,
    HIPS,
    KNEES,
    RATE_HZ,
    SHOULDERS,
    WRISTS,
    Array,
    length,
    middle,
    unit,
)

Qualities = dict[str, float | str | None]

NAMES = (
    "limb",
    "speed",
    "reach",
    "height",
    "sweep",
    "repetitions",
    "hand openness",
    "gap between the hands",
    "trunk bend",
    "frame rate",
)
"""The names that the ontology may use. docs/gestures.md says how each is measured."""

_LIFTED_FOOT = 0.6
"""In shin lengths. Walking lifts a foot by about half of this."""
_BENT_DEG, _DIPPED_M = 12.0, 0.05
_STROKE_M = 0.03


def measure(joints: Array, openness: Array, flat: bool = False) -> Qualities:
    """From (steps, 13, 3) joints and (steps, 2) hand openness at `RATE_HZ`, both NaN where unseen."""
    arms = joints[:, WRISTS] - joints[:, SHOULDERS]
    lifts = joints[:, ANKLES, 2] - joints[:, ANKLES, 2][:, ::-1]
    bend = _trunk_bend(joints)
    # The acting hand is the one that got furthest from hanging down.
    raised = length(arms + np.array([0, 0, 0.5]))
    hand = int(np.nan_to_num(_most(raised) + np.fmax.reduce(length(arms[..., :2]))).argmax())
    shin = _most(length(joints[:, KNEES] - joints[:, ANKLES]).ravel(), sustained=len(joints))
    dipped = _spread(joints[:, HEAD, 2]) > _DIPPED_M if np.isnan(bend) else bend > _BENT_DEG
    if np.fmax.reduce(_most(lifts, sustained=2)) > _LIFTED_FOOT * shin:
        foot = int(np.nanargmax(_most(lifts, sustained=2)))
        limb, path, height = "leg", (joints[:, ANKLES] - joints[:, HIPS])[:, foot], _most(lifts[:, foot])
    elif (
        dipped
        and not _most(length(arms[:, hand, :2]) + arms[:, hand, 2]) > 0.2
        and not _is_held_out(joints, arms[:, hand])
    ):
        limb, path, height = "trunk", joints[:, HEAD] - np.nan_to_num(middle(joints, HIPS)), np.nan
    else:
        limb, path, height = "arm", arms[:, hand], _most(arms[:, hand, 2])
    reaches = length(path[:, :2])
    left = unit(np.nansum(joints[:, 1] - joints[:, 7], axis=0) * [1, 1, 0])
    furthest = int(np.nan_to_num(length(arms[:, hand, :2])).argmax())
    glimpses = openness[max(0, furthest - 3) : furthest + 4, hand]
    measured = {
        "speed": _most(length(np.diff(path, axis=0))) * RATE_HZ,
        "reach": np.nan if flat else _most(reaches),
        "height": height,
        "sweep": np.nan if flat else _spread(path @ left),
        "repetitions": _repetitions(path),
        "hand openness": np.nanmedian(glimpses) if np.isfinite(glimpses).sum() > 1 else np.nan,
        "gap between the hands": -_most(-length(joints[:, 3] - joints[:, 9])),
        "trunk bend": np.nan if flat else np.round(bend),
    }
    return {"limb": limb if np.isfinite(path).any() else None} | {
        name: round(float(value), 2) if np.isfinite(value) else None for name, value in measured.items()
    }


def _most(values: Array, sustained: int = 1) -> Array:
    """The highest value reached in that many steps, ignoring the unseen; NaN if too few were seen."""
    if len(values) < sustained:
        return np.full(values.shape[1:], np.nan)
    highest: Array = -np.sort(-values, axis=0)[sustained - 1]
    return highest


def _spread(values: Array) -> float:
    return float(_most(values) + _most(-values))


def _trunk_bend(joints: Array) -> float:
    """Degrees between the most upright and the most forward lean."""
    spine = middle(joints, SHOULDERS) - middle(joints, HIPS)
    left = unit(np.nansum(joints[:, 1] - joints[:, 7], axis=0) * [1, 1, 0])
    return _spread(np.degrees(np.arctan2(spine @ np.array([left[1], -left[0], 0]), spine[:, 2])))


def _is_held_out(joints: Array, arm: Array) -> bool:
    """Whether the hand is well ahead of the shoulder and the head, as it is not in a bow."""
    left = unit(np.nansum(joints[:, 1] - joints[:, 7], axis=0) * [1, 1, 0])
    return bool(_most(arm @ np.array([left[1], -left[0], 0]), sustained=3) > 0.28)


def _repetitions(path: Array) -> float:
    """To-and-fro movements, along whichever axis has the most."""
    seen = path[np.isfinite(path).all(axis=1)]
    if len(seen) < 2:
        return np.nan
    counts = []
    for axis in seen.T.tolist():
        strokes, way, extreme = 0, 0, axis[0]
        for value in axis:
            if (value - extreme) * way > 0:
                extreme = value
            elif abs(value - extreme) > _STROKE_M:
                strokes, way, extreme = strokes + 1, 1 if value > extreme else -1, value
        counts.append((strokes + 1) // 2)
    return max(counts)
