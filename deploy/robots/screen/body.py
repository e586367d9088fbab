"""The figure on the screen, as a body of a person's height, so that it looks and points as any robot does."""

from knowledge.bodies.anatomy import BASE, Arm, Ball, DeskBlock, Eye, Geom, Joint, Keyframe, Room, limb
from knowledge.bodies.kinematics import Body
from perception.percepts.base import Point

WHITE, INK, GLOW = "#f4f4f2", "#1b2330", "#7fe3ff"
SIDES = {"left": 1, "right": -1}
HIPS, NECK, EYES = (0.0, 0.0, 0.8), (0.0, 0.0, 1.25), (0.0, 0.0, 1.42)
ARM_M, HANGING = 0.36, 0.22


def _shoulder(sign: int, below: float = 0.0) -> Point:
    return 0.0, sign * 0.21, 1.15 - below


def _arm_joints(side: str, sign: int) -> list[Joint]:
    part = f"{side}_arm"
    return [
        Joint(f"{side}_raise", part, "lean", _shoulder(sign), (0, -1, 0), -1.7, 1.7, 4.0),
        Joint(f"{side}_spread", part, f"{side}_raise", _shoulder(sign), (sign, 0, 0), 0.0, 2.7, 4.0),
        Joint(f"{side}_hand", part, f"{side}_spread", _shoulder(sign, ARM_M), (0, 1, 0), 0.0, 1.0, 4.0, is_hand=True),
    ]


def _arm(side: str, sign: int) -> Arm:
    shoulder, hand = (f"{side}_raise", f"{side}_spread"), f"{side}_hand"
    return Arm(shoulder, shoulder[1], hand, _shoulder(sign, ARM_M), pointing={hand: 1.0})


def _side_shapes(side: str, sign: int) -> list[Geom]:
    return [
        limb(f"{side}_spread", _shoulder(sign), _shoulder(sign, ARM_M), 0.04, WHITE),
        Geom("head_tilt", "ellipsoid", (0.135, sign * 0.06, EYES[2]), (0.015, 0.025, 0.035), GLOW),
    ]


def _room(side: str) -> list[Room]:
    return [(f"{side}_raise", f"{side} raise", 1, 0.1, 0.5), (f"{side}_spread", f"{side} spread", 1, 0.08, 0.45)]


SCREEN = Body(
    name="screen",
    joints=(
        Joint("lean", "torso", BASE, HIPS, (0, 1, 0), -0.2, 0.5, 2.0),
        Joint("head_turn", "head", "lean", NECK, (0, 0, 1), -1.1, 1.1, 4.0),
        Joint("head_tilt", "head", "head_turn", NECK, (0, 1, 0), -0.6, 0.7, 4.0),
        *(joint for side, sign in SIDES.items() for joint in _arm_joints(side, sign)),
    ),
    couplings=(),
    neutral={"lean": 0.0, "head_turn": 0.0, "head_tilt": 0.0}
    | {f"{side}_{joint}": at for side in SIDES for joint, at in (("raise", 0.0), ("spread", HANGING), ("hand", 1.0))},
    eye=Eye("head_tilt", EYES, field_of_view_deg=60.0, yaw="head_turn", pitch=("head_tilt",)),
    arms={side: _arm(side, sign) for side, sign in SIDES.items()},
    shapes=(
        Geom("lean", "ellipsoid", (0.0, 0.0, 0.98), (0.13, 0.16, 0.25), WHITE),
        Geom("head_tilt", "ellipsoid", EYES, (0.14, 0.2, 0.16), WHITE),
        Geom("head_tilt", "ellipsoid", (0.06, 0.0, EYES[2]), (0.088, 0.15, 0.11), INK),
        *(shape for side, sign in SIDES.items() for shape in _side_shapes(side, sign)),
    ),
    # A drawing can strike nothing, so the gate has no arm to keep clear.
    balls=(Ball(BASE, EYES, 0.2),),
    desk=DeskBlock(near=0.47),
    room=(("lean", "lean", 1, 0.03, 0.04), *_room("left"), *_room("right")),
    gestures={
        "wave": tuple(Keyframe({"right_raise": 0.0, "right_spread": angle}) for angle in (2.4, 1.85, 2.4, 1.85, 2.4)),
        "bow": (Keyframe({"lean": 0.4}, 0.4),),
    },
)
