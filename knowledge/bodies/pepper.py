"""Pepper 1.0, rooted at its base. Figures are from ros-naoqi's pepper_description and the NAOqi manual."""

import numpy as np

from knowledge.bodies.anatomy import (
    BASE,
    Arm,
    Ball,
    Coupling,
    DeskBlock,
    Eye,
    Geom,
    Joint,
    Keyframe,
    Room,
    limb,
    point,
    turn,
)
from knowledge.bodies.kinematics import Body
from perception.percepts.base import Point

WHITE, GREY, BLACK, BLUE = "#f4f4f2", "#9aa0a6", "#1c1e22", "#6ec6ff"
TORSO, HEAD = "HipRoll", "HeadPitch"
NECK = (-0.038, 0.0, 0.9899)
TILT = turn((0, 1, 0), -0.157079)
"""The forearm is not in line with the upper arm."""


def _shoulder(sign: int) -> Point:
    return -0.057, sign * 0.14974, 0.90682


def _forearm(sign: int, along: float, left: float = 0.0, up: float = 0.0) -> Point:
    """A point measured from the elbow."""
    return point(np.add(_shoulder(sign), (0.1812, sign * 0.015, 0.00013)) + TILT @ (along, sign * left, up))


def _arm_joints(s: str, sign: int, part: str) -> list[Joint]:
    shoulder, elbow, along = _shoulder(sign), _forearm(sign, 0), point(TILT[:, 0])
    outwards, inwards = ((0.0087, 1.5621), (-1.5621, -0.0087))[::sign]
    return [
        Joint(f"{s}ShoulderPitch", part, TORSO, shoulder, (0, 1, 0), -2.0857, 2.0857, 7.340),
        Joint(f"{s}ShoulderRoll", part, f"{s}ShoulderPitch", shoulder, (0, 0, 1), *outwards, 9.228),
        Joint(f"{s}ElbowYaw", part, f"{s}ShoulderRoll", elbow, along, -2.0857, 2.0857, 7.340),
        Joint(f"{s}ElbowRoll", part, f"{s}ElbowYaw", elbow, point(TILT[:, 2]), *inwards, 9.228),
        Joint(f"{s}WristYaw", part, f"{s}ElbowRoll", _forearm(sign, 0.15), along, -1.8239, 1.8239, 17.384),
        Joint(f"{s}Hand", part, f"{s}WristYaw", _forearm(sign, 0.225), (0, 1, 0), 0.02, 0.98, 12.56, is_hand=True),
    ]


def _side_shapes(s: str, sign: int) -> list[Geom]:
    return [
        Geom(f"{s}ShoulderPitch", "ellipsoid", _shoulder(sign), (0.056, 0.052, 0.056), WHITE),
        limb(f"{s}ShoulderRoll", _shoulder(sign), _forearm(sign, -0.03), 0.04, WHITE),
        Geom(f"{s}ElbowYaw", "ellipsoid", _forearm(sign, 0), (0.036, 0.036, 0.036), GREY),
        limb(f"{s}ElbowRoll", _forearm(sign, 0.04), _forearm(sign, 0.125), 0.036, WHITE),
        Geom(f"{s}WristYaw", "ellipsoid", _forearm(sign, 0.19), (0.048, 0.036, 0.02), WHITE, TILT),
        limb(f"{s}WristYaw", _forearm(sign, 0.18, -0.025), _forearm(sign, 0.215, -0.052, -0.015), 0.009, GREY),
        *(
            limb(f"{s}Hand", _forearm(sign, 0.225, y), _forearm(sign, 0.275, y), 0.008, GREY)
            for y in (-0.018, 0, 0.018)
        ),
        Geom(HEAD, "ellipsoid", (0.054, sign * 0.043, 1.095), (0.014, 0.028, 0.028), BLUE),
        Geom(HEAD, "ellipsoid", (0.061, sign * 0.044, 1.095), (0.011, 0.018, 0.018), BLACK),
        Geom(HEAD, "ellipsoid", (-0.035, sign * 0.108, 1.09), (0.04, 0.014, 0.04), GREY),
    ]


def _room(s: str, side: str, sign: int) -> list[Room]:
    return [
        (f"{s}ShoulderPitch", f"{side} raise", -1, 0.08, 0.5),
        (f"{s}ShoulderRoll", f"{side} spread", sign, 0.02, 0.3),
        (f"{s}ElbowYaw", f"{side} turn", sign, 0.45, 0.15),
        (f"{s}ElbowRoll", f"{side} bend", -sign, 0.25, 0.83),
    ]


def _arm_balls(s: str, sign: int) -> list[Ball]:
    return [
        *(Ball(f"{s}ElbowRoll", _forearm(sign, along), 0.038) for along in (0, 0.06, 0.12)),
        *(Ball(f"{s}WristYaw", _forearm(sign, along), 0.036) for along in (0.185, 0.245)),
    ]


def _posture(s: str, pitch: float, out: float, yaw: float, bend: float, wrist: float, hand: float) -> dict[str, float]:
    """One arm, from angles that mean the same on either side."""
    sign = 1 if s == "L" else -1
    angles = (pitch, sign * out, -sign * yaw, -sign * bend, -sign * wrist, hand)
    names = ("ShoulderPitch", "ShoulderRoll", "ElbowYaw", "ElbowRoll", "WristYaw", "Hand")
    return {s + name: angle for name, angle in zip(names, angles, strict=True)}


def _arm(s: str, sign: int) -> Arm:
    pointing = _posture(s, 0.0, 0.1, 1.2, 0.05, 0.6, 0.98)
    return Arm((f"{s}ShoulderPitch", f"{s}ShoulderRoll"), f"{s}WristYaw", f"{s}Hand", _forearm(sign, 0.2), pointing)


_HEAD_PITCH = ((33.3, -40.5, 25.5), (61.6, -35.2, 20.9), (91.4, -35.0, 13.5))
_ELBOW_ROLL = ((-60.0, -78.0), (0.0, -89.5), (99.5, -89.5), (119.5, -83.0))

PEPPER = Body(
    name="pepper",
    joints=(
        Joint("KneePitch", "torso", BASE, (0, 0, 0.334), (0, -1, 0), -0.5149, 0.5149, 2.933),
        Joint("HipPitch", "torso", "KneePitch", (0, 0, 0.602), (0, -1, 0), -1.0385, 1.0385, 2.933),
        Joint("HipRoll", "torso", "HipPitch", (0, 0, 0.681), (-1, 0, 0), -0.5149, 0.5149, 2.270),
        Joint("HeadYaw", "head", TORSO, NECK, (0, 0, 1), -2.0857, 2.0857, 7.340),
        Joint("HeadPitch", "head", "HeadYaw", NECK, (0, 1, 0), -0.7068, 0.4451, 9.228),
        *_arm_joints("L", 1, "left_arm"),
        *_arm_joints("R", -1, "right_arm"),
    ),
    couplings=(
        Coupling("HeadPitch", "HeadYaw", (*((-yaw, low, high) for yaw, low, high in _HEAD_PITCH[::-1]), *_HEAD_PITCH)),
        Coupling("LElbowRoll", "LElbowYaw", tuple((yaw, low, 0.0) for yaw, low in _ELBOW_ROLL)),
        Coupling("RElbowRoll", "RElbowYaw", tuple((-yaw, 0.0, -low) for yaw, low in _ELBOW_ROLL[::-1])),
    ),
    neutral={
        **dict.fromkeys(("KneePitch", "HipPitch", "HipRoll", "HeadYaw"), 0.0),
        "HeadPitch": -0.2,
        **_posture("L", 1.56, 0.14, 1.22, 0.52, 0.0, 0.6),
        **_posture("R", 1.56, 0.14, 1.22, 0.52, 0.0, 0.6),
    },
    eye=Eye(HEAD, (0.04801, 0.0, 1.15274), 56.3, "HeadYaw", ("HeadPitch",)),
    arms={"left": _arm("L", 1), "right": _arm("R", -1)},
    shapes=(
        Geom(BASE, "cylinder", (0, 0, 0.04), (0.225, 0.225, 0.03), GREY),
        Geom(BASE, "ellipsoid", (0, 0, 0.13), (0.24, 0.24, 0.125), WHITE),
        Geom(BASE, "ellipsoid", (0, 0, 0.22), (0.12, 0.13, 0.16), WHITE),
        limb("KneePitch", (0, 0, 0.33), (0, 0, 0.5), 0.072, WHITE),
        Geom("KneePitch", "ellipsoid", (0, 0, 0.54), (0.092, 0.108, 0.14), WHITE),
        Geom("HipPitch", "ellipsoid", (-0.005, 0, 0.68), (0.072, 0.08, 0.07), GREY),
        Geom(TORSO, "ellipsoid", (-0.025, 0, 0.84), (0.105, 0.13, 0.145), WHITE),
        Geom(TORSO, "box", (0.084, 0, 0.8825), (0.007, 0.123, 0.0875), WHITE, turn((0, 1, 0), -0.4)),
        Geom(TORSO, "box", (0.09, 0, 0.885), (0.002, 0.11, 0.072), "#27496d", turn((0, 1, 0), -0.4)),
        limb("HeadYaw", (-0.038, 0, 0.96), (-0.038, 0, 1.02), 0.032, GREY),
        Geom(HEAD, "ellipsoid", (-0.03, 0, 1.1), (0.102, 0.113, 0.105), WHITE),
        Geom(HEAD, "ellipsoid", (0.053, 0, 1.042), (0.005, 0.015, 0.005), BLACK),
        *_side_shapes("L", 1),
        *_side_shapes("R", -1),
    ),
    balls=(
        Ball("KneePitch", (0, 0, 0.46), 0.1),
        Ball("KneePitch", (0, 0, 0.57), 0.105),
        Ball("HipPitch", (0, 0, 0.68), 0.09),
        Ball(TORSO, (-0.02, 0, 0.83), 0.12),
        Ball(TORSO, (0.07, 0.06, 0.88), 0.075),
        Ball(TORSO, (0.07, -0.06, 0.88), 0.075),
        Ball(TORSO, (-0.03, 0, 1.09), 0.16),
        *_arm_balls("L", 1),
        *_arm_balls("R", -1),
    ),
    desk=DeskBlock(near=0.47),
    room=(
        ("HipPitch", "lean", -1, 0.03, 0.04),
        ("HipRoll", "tilt", 1, 0.03, 0.03),
        *_room("L", "left", 1),
        *_room("R", "right", -1),
    ),
    gestures={
        "wave": (
            Keyframe(_posture("R", 0.3, 0.6, 1.2, 1.2, -0.8, 0.98)),
            *(Keyframe(_posture("R", -0.4, 0.95, 0.9, bend, -0.9, 0.98)) for bend in (1.25, 0.6, 1.25, 0.6)),
        ),
        "bow": (Keyframe({"HipPitch": -0.45, "KneePitch": 0.08}, 0.4),),
        "offer hand": (Keyframe(_posture("R", 0.55, 0.05, 1.4, 0.65, 0.15, 0.9), 3.0),),
    },
)
