"""iCub 2.7 on its stand, with its waist 5 cm above the desk. Axes are from icub-models, limits from iCubGenova11.

iCub publishes no top speeds, so those here are cautious ones. The legs do not move, the eyes are kept parallel and
only tilt, and one opening stands for the nine joints of each hand.
"""

from math import radians

from knowledge.bodies.anatomy import BASE, Arm, Ball, DeskBlock, Eye, Geom, Joint, Keyframe, LinearLimit, Room, limb
from knowledge.bodies.kinematics import Body
from perception.percepts.base import Point

WAIST = 0.8
"""The height of iCub's root frame, whose x points backwards and y to its right."""
WHITE, GREY, BLACK, RED = "#f4f4f2", "#8d939a", "#1c1e22", "#c8372d"
CHEST, HEAD = "torso_yaw", "neck_yaw"
ARM = ("shoulder_pitch", "shoulder_roll", "shoulder_yaw", "elbow", "wrist_prosup", "wrist_pitch", "wrist_yaw")
PULLEYS = 1.71
TENDON_MARGIN_DEG = 10.0
"""A set-point leads its encoder by no more than this, so the tendons are safe even while a joint is jammed."""
MARGIN_DEG = 0.5


def _at(x: float, y: float, z: float) -> Point:
    return x, y, WAIST + z


def _joint(name: str, part: str, parent: str, anchor: Point, axis: Point, low: float, high: float) -> Joint:
    speed = 40 if part == "torso" else 90
    return Joint(name, part, parent, _at(*anchor), axis, radians(low), radians(high), radians(speed))


def _arm_joints(s: str, sign: int, part: str) -> list[Joint]:
    left = (
        ((0.0135, 0.12, 0.1748), (0.258819, 0.965926, 0.0), -95.5, 8.0),
        ((0.022, 0.1063, 0.1748), (0.965926, -0.258819, 0.0), 25 + MARGIN_DEG, 100 - MARGIN_DEG),
        ((0.0106, 0.1094, 0.1517), (0.0, 0.0, -1.0), -32.0, 80.0),
        ((0.0256, 0.1094, 0.0157), (0.0, -1.0, 0.0), 15.0, 106.0),
        ((0.0106, 0.1094, -0.0201), (0.0, 0.0, -1.0), -60.0, 60.0),
        ((0.0085, 0.1094, -0.1266), (-1.0, 0.0, 0.0), -70.0, 25.0),
        ((0.0109, 0.1094, -0.1266), (0.0, 1.0, 0.0), -15.0, 25.0),
    )
    joints, parent = [], CHEST
    for name, ((x, y, z), (a, b, c), low, high) in zip(ARM, left, strict=True):
        joints.append(_joint(f"{s}_{name}", part, parent, (x, sign * y, z), (sign * a, b, sign * c), low, high))
        parent = f"{s}_{name}"
    return [*joints, Joint(f"{s}_hand", part, parent, _at(0.01, sign * 0.1, -0.2), (-sign, 0, 0), 0, 1, 1.5, True)]


def _linear_limits(s: str) -> list[LinearLimit]:
    """Those of icub-main's `iCubAdditionalArmConstraints`, which the firmware does not enforce."""
    pitch, roll, yaw, elbow, prosup = (f"{s}_{name}" for name in ARM[:5])
    slack, slope = TENDON_MARGIN_DEG, (28 - 23) / (80 + 37)
    return [
        # The lengths of the shoulder's tendons.
        LinearLimit({pitch: 1, roll: -1}, -347 / PULLEYS + slack),
        LinearLimit({pitch: 1, roll: -1, yaw: -1}, -366.57 / PULLEYS + slack, 112.42 / PULLEYS - slack),
        LinearLimit({roll: 1, yaw: 1}, -66.6 + slack, 213.3 - slack),
        # The upper arm stays off the trunk: the least roll falls from 28 degrees at a yaw of -37 to 23 at 80.
        LinearLimit({roll: 1, yaw: slope}, 28 - 37 * slope + MARGIN_DEG),
        # The forearm stays off the upper arm: it may turn 90 degrees at an elbow of 85, and 40 at 105.
        *(LinearLimit({elbow: 2.5, prosup: sign}, high=90 + 2.5 * 85 - MARGIN_DEG) for sign in (1, -1)),
    ]


def _side_shapes(s: str, sign: int) -> list[Geom]:
    y, palm = sign * 0.1094, f"{s}_wrist_yaw"
    fingers = ((_at(x, sign * 0.1, -0.2), _at(x, sign * 0.1, -0.26)) for x in (-0.014, 0.002, 0.018, 0.034))
    return [
        Geom(f"{s}_shoulder_roll", "ellipsoid", _at(0.01, y, 0.17), (0.046, 0.044, 0.046), RED),
        limb(f"{s}_shoulder_yaw", _at(0.01, y, 0.13), _at(0.012, y, 0.045), 0.039, RED),
        Geom(f"{s}_elbow", "ellipsoid", _at(0.02, y, 0.012), (0.031, 0.031, 0.031), GREY),
        limb(f"{s}_wrist_prosup", _at(0.01, y, -0.025), _at(0.01, y, -0.1), 0.034, WHITE),
        Geom(palm, "ellipsoid", _at(0.01, sign * 0.1, -0.168), (0.037, 0.018, 0.046), GREY),
        limb(palm, _at(0.035, sign * 0.095, -0.155), _at(0.075, sign * 0.085, -0.19), 0.009, GREY),
        *(limb(f"{s}_hand", knuckle, tip, 0.0075, GREY) for knuckle, tip in fingers),
        Geom("eyes_tilt", "ellipsoid", _at(0.062, sign * 0.034, 0.3469), (0.022, 0.022, 0.022), "#ffffff"),
        Geom("eyes_tilt", "ellipsoid", _at(0.08, sign * 0.034, 0.3469), (0.006, 0.011, 0.011), BLACK),
        Geom(HEAD, "ellipsoid", _at(0, sign * 0.086, 0.345), (0.02, 0.01, 0.026), GREY),
        limb(BASE, _at(-0.007, sign * 0.07, -0.13), _at(-0.007, sign * 0.07, -0.32), 0.054, RED),
        limb(BASE, _at(-0.007, sign * 0.07, -0.38), _at(-0.007, sign * 0.07, -0.56), 0.046, WHITE),
        Geom(BASE, "box", _at(0.025, sign * 0.07, -0.6), (0.08, 0.035, 0.019), GREY),
    ]


def _room(s: str, side: str) -> list[Room]:
    # Its hands rest just over the desk, and just under the camera's view.
    return [
        (f"{s}_shoulder_pitch", f"{side} raise", -1, 0.03, 0.06),
        (f"{s}_shoulder_roll", f"{side} spread", 1, 0.04, 0.15),
        (f"{s}_shoulder_yaw", f"{side} turn", 1, 0.2, 0.15),
        (f"{s}_elbow", f"{side} bend", 1, 0.05, 0.22),
    ]


def _arm_balls(s: str, sign: int) -> list[Ball]:
    return [
        *(Ball(f"{s}_wrist_prosup", _at(0.012, sign * 0.1094, z), 0.035) for z in (0.012, -0.045, -0.1)),
        Ball(f"{s}_wrist_yaw", _at(0.01, sign * 0.1, -0.17), 0.03),
        Ball(f"{s}_wrist_yaw", _at(0.01, sign * 0.1, -0.24), 0.028),
    ]


def _posture(s: str, *degrees: float, hand: float) -> dict[str, float]:
    return {f"{s}_{name}": radians(angle) for name, angle in zip(ARM, degrees, strict=True)} | {f"{s}_hand": hand}


def _arm(s: str, sign: int) -> Arm:
    shoulder, pointing = (f"{s}_shoulder_pitch", f"{s}_shoulder_roll"), _posture(s, -80, 28, 0, 16, 0, 0, 0, hand=1)
    palm = _at(0.009, sign * 0.0843, -0.1858)
    bends = tuple(
        {f"{s}_shoulder_yaw": radians(yaw), f"{s}_elbow": radians(elbow)}
        for yaw, elbow in ((70, 16), (70, 35), (70, 55), (-30, 16), (-30, 40))
    )
    return Arm(shoulder, f"{s}_wrist_yaw", f"{s}_hand", palm, pointing, _arm_balls(s, sign)[-1], bends)


STAND = Geom(BASE, "cylinder", (0.0, 0.0, 0.09), (0.14, 0.14, 0.09), BLACK)

ICUB = Body(
    name="icub",
    joints=(
        _joint("torso_pitch", "torso", BASE, (0, 0, 0), (0, 1, 0), -20, 70),
        _joint("torso_roll", "torso", "torso_pitch", (0, 0, 0.032), (-1, 0, 0), -30, 30),
        _joint("torso_yaw", "torso", "torso_roll", (0.0055, 0, 0.082), (0, 0, -1), -50, 50),
        _joint("neck_pitch", "head", CHEST, (0.0108, 0, 0.2548), (0, -1, 0), -30, 22),
        _joint("neck_roll", "head", "neck_pitch", (0.0108, 0, 0.2643), (1, 0, 0), -20, 20),
        _joint("neck_yaw", "head", "neck_roll", (0.0108, 0, 0.242), (0, 0, 1), -45, 45),
        _joint("eyes_tilt", "head", HEAD, (0.062, 0, 0.3469), (0, -1, 0), -30, 30),
        _joint("eyes_version", "head", "eyes_tilt", (0.062, 0.034, 0.3469), (0, 0, -1), -30, 30),
        _joint("eyes_vergence", "head", "eyes_version", (0.062, 0.034, 0.3469), (0, 0, -1), 0, 45),
        *_arm_joints("l", 1, "left_arm"),
        *_arm_joints("r", -1, "right_arm"),
    ),
    couplings=(),
    linear_limits=(*_linear_limits("l"), *_linear_limits("r")),
    neutral={
        **dict.fromkeys(("torso_pitch", "torso_roll", "torso_yaw", "neck_roll", "neck_yaw"), 0.0),
        **dict.fromkeys(("eyes_tilt", "eyes_version", "eyes_vergence"), 0.0),
        "neck_pitch": radians(10),
        **_posture("l", -30, 30, 0, 60, 0, 0, 0, hand=0.8),
        **_posture("r", -30, 30, 0, 60, 0, 0, 0, hand=0.8),
    },
    eye=Eye("eyes_version", _at(0.062, 0.034, 0.3469), 72.0, "neck_yaw", ("neck_pitch", "eyes_tilt")),
    arms={"left": _arm("l", 1), "right": _arm("r", -1)},
    shapes=(
        STAND,
        Geom(BASE, "ellipsoid", _at(-0.015, 0, -0.07), (0.075, 0.115, 0.085), WHITE),
        limb("torso_roll", _at(0, 0, 0), _at(0, 0, 0.07), 0.055, GREY),
        Geom(CHEST, "ellipsoid", _at(0, 0, 0.14), (0.083, 0.1, 0.1), RED),
        limb("neck_roll", _at(0.01, 0, 0.23), _at(0.01, 0, 0.29), 0.026, GREY),
        Geom(HEAD, "ellipsoid", _at(-0.008, 0, 0.36), (0.092, 0.086, 0.092), WHITE),
        Geom(HEAD, "ellipsoid", _at(0.062, 0, 0.302), (0.005, 0.02, 0.004), RED),
        *_side_shapes("l", 1),
        *_side_shapes("r", -1),
    ),
    balls=(
        Ball(BASE, _at(-0.02, 0, -0.08), 0.1),
        Ball("torso_roll", _at(0, 0, 0.03), 0.065),
        Ball(CHEST, _at(0, 0, 0.14), 0.088),
        Ball(CHEST, _at(0, 0, 0.35), 0.125),
        *_arm_balls("l", 1),
        *_arm_balls("r", -1),
    ),
    desk=DeskBlock(near=0.2),
    room=(
        ("torso_pitch", "lean", 1, 0.03, 0.03),
        ("torso_roll", "tilt", 1, 0.03, 0.03),
        *_room("l", "left"),
        *_room("r", "right"),
    ),
    gestures={
        "wave": tuple(Keyframe(_posture("r", -75, 55, yaw, 90, 55, 0, 0, hand=1)) for yaw in (5, -28, 5, -28)),
        "bow": (Keyframe({"torso_pitch": radians(11)}, 0.5),),
        "offer hand": (Keyframe(_posture("r", -62, 28, 38, 42, -25, 0, 0, hand=1), 3.0),),
    },
)
