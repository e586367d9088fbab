"""A visitor's right hand over the desk."""

import math

import numpy as np

from perception.arrays import Floats

HAND_M = 0.18
"""From the wrist to the fingertips."""
SHOULDER_M, WAIST_M, SPINE_M, ARM_M = 0.185, 0.92, 0.5, 0.54
STEEPEST_LEAN = 1.15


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
