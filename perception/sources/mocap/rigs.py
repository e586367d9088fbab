"""From a motion-capture rig, with its own names, units and axes, to Usher's 13 joints."""

import re
from collections.abc import Sequence

import numpy as np

from perception.percepts.people import JOINTS, Joints

_ELBOW = "forearm|lowerarm|lowarm|elbow|radius"
_KNEE = "shin|calf|lowerleg|lowleg|knee|tibia|^leg$"
_HELPER = "twist|roll|share|end$|nub$|site$"
_ADULT_LIMBS_M = 1.38
"""Upper arm, forearm, thigh and shin together, for a stature of 1.7 m."""


def _side_and_part(name: str) -> tuple[str, str]:
    """`mixamorig:LeftForeArm`, `lForeArm`, `forearm.L` and `Bip01 L Forearm` all give left and forearm."""
    words = [word.lower() for word in re.findall(r"[A-Z]+(?![a-z])|[A-Z]?[a-z]+", name.rpartition(":")[2])]
    for side in ("left", "right"):
        if {side, side[0]} & set(words):
            return side, "".join(word for word in words if word not in (side, side[0]))
    whole = re.fullmatch(r"(left|right|l|r)?(.*)", "".join(words))
    assert whole
    return {"l": "left", "r": "right"}.get((whole[1] or " ")[0], ""), whole[2]


def find_joints(names: Sequence[str], parents: Sequence[int]) -> list[int | None]:
    """The rig's node for each of `JOINTS`; None where it has none.

    Rigs disagree on what a "shoulder" or a "leg" is, so only elbows and knees are found by name, and the joints on
    either side of them by the hierarchy.
    """
    parts = [_side_and_part(name) for name in names]
    real = [not re.search(_HELPER, part) for _, part in parts]

    def above(node: int) -> int:
        parent = parents[node]
        return parent if parent <= 0 or real[parent] else above(parent)

    found: dict[str, int | None] = {}
    for side in ("left", "right"):
        for pattern, limb in ((_ELBOW, ("shoulder", "elbow", "wrist")), (_KNEE, ("hip", "knee", "ankle"))):
            hinges = [i for i, part in enumerate(parts) if real[i] and part[0] == side and re.search(pattern, part[1])]
            if hinges and hinges[-1] > 0:
                hinge = hinges[-1]
                below = [i for i in range(hinge + 1, len(names)) if above(i) == hinge]
                tip = min(below, key=lambda i: not real[i], default=None)
                found |= zip((f"{side}_{joint}" for joint in limb), (above(hinge), hinge, tip), strict=True)
    heads = [i for i, name in enumerate(names) if real[i] and re.search("head|face|skull", name, re.IGNORECASE)]
    found["head"] = heads[0] if heads else None
    return [found.get(joint) for joint in JOINTS]


def stand_in_lobby(joints: Joints) -> Joints:
    """Turn (frames, 13, 3) positions of unknown unit, with y or z up, into metres with z up."""
    shoulders, elbows, wrists, hips, knees, ankles = (joints[:, [i, i + 6]] for i in range(1, 7))
    arms = _length(shoulders - elbows) + _length(elbows - wrists)
    legs = _length(hips - knees) + _length(knees - ankles)
    limbs = arms + legs if legs > 0 else arms * 2.5
    plausible = [unit for unit in (1.0, 0.01, 0.001) if 0.55 < limbs * unit / _ADULT_LIMBS_M < 1.3]
    metres = joints * (plausible[0] if plausible else _ADULT_LIMBS_M / limbs)
    upright = np.nansum(shoulders - hips if legs > 0 else joints[:, :1] - shoulders, axis=(0, 1))
    return metres if upright[2] > 2 * abs(upright[1]) else from_y_up(metres)


def from_y_up(points: Joints) -> Joints:
    """From x to the viewer's right, y up and z towards the viewer, to the lobby's axes."""
    return np.stack([-points[..., 2], -points[..., 0], points[..., 1]], axis=-1)


def _length(bones: Joints) -> float:
    return float(np.median(np.linalg.norm(bones, axis=-1)))
