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
    "target",
    "addressee",
    "frame rate",
)
"""The names that the ontology may use. docs/gestures.md says how each is measured."""
WORDED = ("limb", "target", "addressee")
"""Those whose values are words."""

_LIFTED_THIGHS = 0.6
"""Walking lifts a foot by about half as much."""
_LUNGE_THIGHS, _THRUST_M = 0.95, 0.4
"""Someone who lunges behind a raised arm, thrust that far out, lifts the other foot by up to this."""
_BENT_DEG, _DEEP_DEG, _DIPPED_M = 12.0, 45.0, 0.05
_HELD_OUT_M, _RAISED_M = 0.3, -0.12
_STROKE_M = 0.03
_HAND_STEPS = 6
"""Either side of the greatest reach. A fist blurs as it strikes, and reads as half open for some four steps."""


def measure(joints: Array, openness: Array, flat: bool = False, fingertips: Array | None = None) -> Qualities:
    """From (steps, 13, 3) joints, (steps, 2) hand openness and (steps, 2, 3) fingertips from their wrists, all at
    `RATE_HZ` and NaN where unseen."""
    left = unit(np.nansum(joints[:, 1] - joints[:, 7], axis=0) * [1, 1, 0])
    arms, spine = joints[:, WRISTS] - joints[:, SHOULDERS], middle(joints, SHOULDERS) - middle(joints, HIPS)
    reaches = length(arms[..., :2])
    # The acting hand is the one that got furthest out, and furthest from hanging down.
    hand = int(np.nan_to_num(_most(reaches) + _most(length(arms + np.array([0, 0, 0.5])))).argmax())
    bend = _spread(np.degrees(np.arctan2(spine @ np.array([left[1], -left[0], 0]), spine[:, 2])))
    thighs = length(joints[:, HIPS] - joints[:, KNEES])
    thigh = float(np.nanmedian(thighs)) if np.isfinite(thighs).any() else np.nan
    lifts = np.fmax(_lifts(joints, KNEES, thigh), _lifts(joints, ANKLES, 2 * thigh))

    thrust = bool(((reaches[:, hand] > _THRUST_M) & (arms[:, hand, 2] > _RAISED_M)).any())
    if (foot := _lifted_foot(lifts, thigh * (_LUNGE_THIGHS if thrust else _LIFTED_THIGHS))) is not None:
        limb, path, height = "leg", (joints[:, ANKLES] - joints[:, HIPS])[:, foot], _most(lifts[:, foot])
    elif _is_stooping(joints, bend, arms[:, hand]):
        limb, path, height = (
            "trunk",
            joints[:, HEAD] - joints[np.isfinite(joints[:, HEAD, 0]).argmax(), HEAD],
            np.array(np.nan),
        )
    else:
        limb, path, height = "arm", arms[:, hand], _most(arms[:, hand, 2])
    furthest = int(np.nan_to_num(reaches[:, hand]).argmax())
    glimpses = openness[max(0, furthest - _HAND_STEPS) : furthest + _HAND_STEPS + 1, hand]
    repetitions = _repetitions(path)
    if limb == "arm" and fingertips is not None:
        repetitions = np.fmax(repetitions, _repetitions(path + fingertips[:, hand]))
    measured = {
        "speed": _most(length(np.diff(path, axis=0))) * RATE_HZ,
        "reach": np.nan if flat else _most(length(path[:, :2])),
        "height": height,
        "sweep": np.nan if flat else _spread(path @ left),
        "repetitions": repetitions,
        "hand openness": np.nanmedian(glimpses) if np.isfinite(glimpses).sum() > 1 else np.nan,
        "gap between the hands": -_most(-length(joints[:, 3] - joints[:, 9])),
        "trunk bend": np.nan if flat else np.round(bend),
    }
    numbers = {name: round(float(value), 2) if np.isfinite(value) else None for name, value in measured.items()}
    return {"limb": limb if np.isfinite(path).any() else None, **numbers}


def _most(values: Array, steps: int = 1) -> Array:
    """The highest value that was reached in that many steps, ignoring the unseen; NaN if too few were seen."""
    if len(values) < steps:
        return np.full(values.shape[1:], np.nan)
    highest: Array = -np.sort(-values, axis=0)[steps - 1]
    return highest


def _spread(values: Array) -> float:
    return float(_most(values) + _most(-values))


def _lifts(joints: Array, pair: slice, below_hip_m: float) -> Array:
    """Each one's height above the other or, where a desk hides the other, above where it would hang."""
    heights = joints[:, pair, 2]
    return np.where(np.isnan(heights[:, ::-1]), heights - joints[:, HIPS, 2] + below_hip_m, heights - heights[:, ::-1])


def _lifted_foot(lifts: Array, least_m: float) -> int | None:
    """A tilted camera puts one foot above the other all the time, so only a lift that comes and goes counts."""
    lifted = np.nan_to_num(np.minimum(_most(lifts, steps=2), 1.5 * (_most(lifts) + _most(-np.nan_to_num(lifts)))))
    return int(lifted.argmax()) if lifted.max() > least_m else None


def _is_stooping(joints: Array, bend_deg: float, arm: Array) -> bool:
    """Whether the body went forward or down while the hand stayed low and near."""
    stooped = bend_deg > _BENT_DEG or _spread(joints[:, HEAD, 2]) > _DIPPED_M * (1 if np.isnan(bend_deg) else 2)
    reach = length(arm[:, :2])
    held_out = _most(reach, steps=3) > _HELD_OUT_M and _spread(reach) > _HELD_OUT_M / 2 and not bend_deg > _DEEP_DEG
    return stooped and not held_out and not _most(arm[:, 2]) > _RAISED_M


def _repetitions(path: Array) -> float:
    """To-and-fro movements, along whichever axis has the most."""
    seen = path[np.isfinite(path).all(axis=1)]
    if len(seen) < 2:
        return np.nan
    return max((len(turning_points(axis, _STROKE_M)) + 1) // 2 for axis in seen.T)


def turning_points(values: Array, stroke: float) -> list[float]:
    """The value from which each stroke of more than that size set out, ignoring the unseen."""
    seen, way = values[np.isfinite(values)].tolist(), 0
    turns: list[float] = []
    low = high = seen[0] if seen else 0.0
    for value in seen:
        low, high = min(low, value), max(high, value)
        if way <= 0 and value - low > stroke:
            turns.append(low)
            way, high = 1, value
        elif way >= 0 and high - value > stroke:
            turns.append(high)
            way, low = -1, value
    return turns
