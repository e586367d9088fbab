"""What a puppet can perform, as timed poses of a right-handed adult, and its hand over the desk."""

import math
from typing import NamedTuple

import numpy as np

from perception.arrays import Floats

HAND_M = 0.18
"""From the wrist to the fingertips."""
SHOULDER_M, WAIST_M, SPINE_M, ARM_M = 0.185, 0.92, 0.5, 0.54
STEEPEST_LEAN = 1.15


class Pose(NamedTuple):
    """Metres ahead, outwards and up: of each wrist from its shoulder, and of the right ankle from its hip."""

    right: tuple[float, float, float] = (0.05, 0.04, -0.545)
    left: tuple[float, float, float] = (0.05, 0.04, -0.545)
    foot: tuple[float, float, float] = (0.0, 0.02, -0.845)
    lean: float = 0.0
    twist: float = 0.0
    """Radians that bring the right shoulder forwards."""
    nod: float = 0.0
    lunge: float = 0.0
    left_open: float = 0.7
    right_open: float = 0.7

    def flat(self) -> Floats:
        return np.array([*self.right, *self.left, *self.foot, *self[3:]])


REST = Pose()
Act = tuple[tuple[float, Pose], ...]
"""Poses, each with the seconds taken to reach it from the one before."""


def _open(right: tuple[float, float, float], **rest: float) -> Pose:
    return REST._replace(right=right, right_open=1.0, **rest)  # type: ignore[arg-type]


def _hands(outwards: float) -> Pose:
    return Pose((0.3, outwards, -0.14), (0.3, outwards, -0.14), left_open=1.0, right_open=1.0)


_WAVE = (_open((0.19, 0.27, 0.02)), _open((0.21, 0.04, 0.07)))
_SHAKE = tuple(Pose((0.42, -0.09, up), lean=0.1, twist=0.12, right_open=0.8) for up in (-0.2, -0.29))
_BOW = Pose((0.17, 0.0, -0.51), (0.17, 0.0, -0.51), lean=0.8, nod=0.25, lunge=-0.1)
_GUARD = Pose((0.17, -0.03, -0.04), (0.24, -0.06, -0.02), lean=0.06, twist=-0.2, left_open=0.0, right_open=0.0)
_PUNCH = _GUARD._replace(right=(0.52, 0.14, -0.06), left=(0.16, -0.05, -0.04), lean=0.18, twist=0.5, lunge=0.08)
_BALANCE = Pose((-0.08, 0.16, -0.44), (0.22, 0.08, -0.28), (0.3, 0.02, -0.42), lean=-0.1)
_KICK = _BALANCE._replace(foot=(0.81, 0.0, -0.08), lean=-0.25)
_POINT = REST._replace(right=(0.46, 0.3, 0.03), right_open=0.4)
_BEATS = (Pose((0.24, 0.1, -0.3), (0.15, 0.04, -0.42), nod=0.08), Pose((0.16, 0.03, -0.42), (0.22, 0.1, -0.33)))

ACTS: dict[str, Act] = {
    "wave": ((0.3, _open((0.3, 0.14, -0.15))), *((0.27, pose) for pose in _WAVE * 4), (0.35, _open((0.3, 0.1, -0.2)))),
    "bow": ((0.85, _BOW), (0.5, _BOW), (0.9, REST)),
    "clap": ((0.45, _hands(0.02)), *((0.17, _hands(outwards)) for outwards in (-0.16, 0.0) * 6)),
    "handshake": ((0.75, _SHAKE[0]), (0.3, _SHAKE[0]), *((0.19, pose) for pose in _SHAKE[::-1] * 4)),
    "punch": ((0.45, _GUARD), (0.15, _GUARD), (0.2, _PUNCH), (0.06, _PUNCH), (0.28, _GUARD), (0.25, _GUARD)),
    "slap": (
        (0.55, _open((0.06, 0.38, 0.16), twist=-0.4)),
        (0.28, _open((0.44, -0.12, 0.1), twist=0.55, lean=0.12)),
        (0.22, _open((0.28, -0.28, -0.08), twist=0.6, lean=0.12)),
    ),
    "kick": ((0.36, _BALANCE), (0.18, _KICK), (0.25, _BALANCE)),
    "talk": tuple((0.45, pose) for pose in _BEATS * 3),
    "point": ((0.75, _POINT), (1.4, _POINT)),
    "lean in": tuple((seconds, REST._replace(lean=0.3)) for seconds in (0.6, 1.5)),
    "lean away": tuple((seconds, REST._replace(lean=-0.22)) for seconds in (0.6, 1.5)),
    "nod": tuple((0.28, REST._replace(nod=nod)) for nod in (0.35, -0.04, 0.3)),
}
RETURN_S = 0.55
"""The time taken to go back to rest after an act's last pose."""


def reaching_pose(rest: Floats, tip: Floats) -> Floats:
    """A pose, as in `acts.Pose.flat`, whose right hand points to `tip`, in the frame of an adult who faces along x."""
    for lean in np.linspace(0.0, STEEPEST_LEAN, 116):
        ahead, up = tip[0] - SPINE_M * math.sin(lean), tip[2] - WAIST_M - SPINE_M * math.cos(lean)
        if math.hypot(ahead, tip[1] + SHOULDER_M, up) <= ARM_M + HAND_M:
            break
    cos, sin = math.cos(lean), math.sin(lean)
    towards = np.array([ahead * cos - up * sin, -tip[1] - SHOULDER_M, ahead * sin + up * cos])
    pose = rest.copy()
    pose[:3], pose[9], pose[14] = towards * (1 - HAND_M / np.linalg.norm(towards)), lean, 1.0
    return pose


def fingertips(joints: Floats, scale: float) -> Floats:
    elbow, wrist = joints[8:10]
    tip: Floats = wrist + (wrist - elbow) * HAND_M * scale / np.linalg.norm(wrist - elbow)
    return tip


def with_fingertips(joints: Floats, tip: Floats, scale: float, share: float) -> Floats:
    """The skeleton with its right forearm moved `share` of the way to lying low and ending exactly at `tip`."""
    level = (joints[7] - tip) * (1, 1, 0.45)
    along = level / np.linalg.norm(level) * scale
    moved = joints.copy()
    moved[8:10] += share * (np.array([tip + along * (HAND_M + 0.26), tip + along * HAND_M]) - joints[8:10])
    return moved
