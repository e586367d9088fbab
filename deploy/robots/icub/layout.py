"""Between the body's named joints in radians and the boards' numbered axes in degrees."""

import math
import statistics
from collections.abc import Mapping

from deploy.robots.icub.messages import FINGERS, Degrees
from knowledge.bodies.icub import ARM, WAIST
from perception.percepts.base import Point

_NAMES = {
    "head": ("neck_pitch", "neck_roll", "neck_yaw", "eyes_tilt", "eyes_version", "eyes_vergence"),
    # The reverse of the order in the URDF and in iKin.
    "torso": ("torso_yaw", "torso_roll", "torso_pitch"),
    "left_arm": tuple(f"l_{name}" for name in ARM),
    "right_arm": tuple(f"r_{name}" for name in ARM),
}
PLACES = {name: (board, axis) for board, names in _NAMES.items() for axis, name in enumerate(names)}
_HANDS = {"l_hand": "left_arm", "r_hand": "right_arm"}
# Spread, thumb (opposition, proximal, distal), index and middle (proximal, distal), ring with little finger.
_OPEN = (30.0, 20.0, 10.0, 10.0, 10.0, 10.0, 10.0, 10.0, 10.0)
_CLOSED = (30.0, 60.0, 30.0, 40.0, 50.0, 60.0, 50.0, 60.0, 120.0)


def to_boards(joints: Mapping[str, float]) -> Degrees:
    degrees: Degrees = {}
    for name, value in joints.items():
        if name in _HANDS:
            fingers = (closed + value * (opened - closed) for opened, closed in zip(_OPEN, _CLOSED, strict=True))
            degrees.setdefault(_HANDS[name], {}).update(zip(FINGERS, fingers, strict=True))
        else:
            board, axis = PLACES[name]
            degrees.setdefault(board, {})[axis] = math.degrees(value)
    return degrees


def from_boards(degrees: Degrees) -> dict[str, float]:
    """Only the joints that these boards have."""
    joints = {
        name: math.radians(degrees[board][axis]) for name, (board, axis) in PLACES.items() if axis in degrees[board]
    }
    for name, board in _HANDS.items():
        if FINGERS[0] not in degrees[board]:
            continue
        # The median, so that one finger with a broken tendon does not keep the hand from arriving.
        opening = statistics.median(
            (degrees[board][axis] - closed) / (opened - closed)
            for axis, opened, closed in zip(FINGERS, _OPEN, _CLOSED, strict=True)
            if opened != closed
        )
        joints[name] = min(1.0, max(0.0, opening))
    return joints


def arm_joints(board: str, degrees: tuple[float, ...]) -> dict[str, float]:
    return dict(zip(_NAMES[board], map(math.radians, degrees), strict=True))


def in_root_frame(point: Point) -> Point:
    """A lobby point as the Cartesian controller sees it: from the waist, x backwards and y to the robot's right."""
    return -float(point[0]), -float(point[1]), float(point[2]) - WAIST
