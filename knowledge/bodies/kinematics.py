"""A body, and where its links are for given joint angles."""

from collections.abc import Mapping
from dataclasses import dataclass
from functools import cached_property

import numpy as np

from knowledge.bodies.anatomy import (
    BASE,
    PARTS,
    Angles,
    Arm,
    Ball,
    Coupling,
    DeskBlock,
    Eye,
    Geom,
    Joint,
    Keyframe,
    LinearLimit,
    Room,
    point,
)
from knowledge.bodies.validation import first_mistake
from perception.arrays import Floats
from perception.percepts.base import Point
from perception.percepts.frames import Camera

CURL = 1.6
"""Radians through which fingers turn from an open hand to a closed one."""
ROUNDING_RAD = 1e-10


@dataclass(frozen=True, eq=False)
class Body:
    """Wherever a method takes joint angles, a joint left out is taken to be in its neutral posture."""

    name: str
    joints: tuple[Joint, ...]
    """Parents come before their children."""
    couplings: tuple[Coupling, ...]
    neutral: Angles
    eye: Eye
    arms: Mapping[str, Arm]
    shapes: tuple[Geom, ...]
    balls: tuple[Ball, ...]
    desk: DeskBlock
    gestures: Mapping[str, tuple[Keyframe, ...]]
    linear_limits: tuple[LinearLimit, ...] = ()
    """With the joints' ranges they bound a convex set, so a straight path between allowed postures is allowed."""
    room: tuple[Room, ...] = ()
    """For body motion. Within it no arm meets the body, the other arm or the desk, or rises before a visitor's face."""

    def __post_init__(self) -> None:
        if mistake := first_mistake(self):
            raise ValueError(f"Body.{mistake}")

    @cached_property
    def names(self) -> tuple[str, ...]:
        return tuple(joint.name for joint in self.joints)

    @cached_property
    def index(self) -> dict[str, int]:
        """Each joint's place in a vector, and each link's in `frames`, where the base comes last."""
        return {name: i for i, name in enumerate((*self.names, BASE))}

    @cached_property
    def parts(self) -> dict[str, tuple[str, ...]]:
        """The joints of head, torso, left_arm and right_arm; none for a part that it lacks."""
        return {part: tuple(joint.name for joint in self.joints if joint.part == part) for part in PARTS}

    @cached_property
    def is_hand(self) -> Floats:
        return np.array([joint.is_hand for joint in self.joints])

    @cached_property
    def inequalities(self) -> tuple[Floats, Floats]:
        """The linear limits as `rows @ vector <= bounds`."""
        sides = [
            ([sign * limit.weights.get(name, 0.0) for name in self.names], sign * bound)
            for limit in self.linear_limits
            for sign, bound in ((-1, limit.low), (1, limit.high))
            if np.isfinite(bound)
        ]
        return np.reshape([row for row, _ in sides], (-1, len(self.names))), np.radians([bound for _, bound in sides])

    def joint(self, name: str) -> Joint:
        return self.joints[self.index[name]]

    def vector(self, joints: Angles) -> Floats:
        return np.array([joints.get(name, self.neutral[name]) for name in self.names], float)

    def named(self, vector: Floats) -> dict[str, float]:
        return dict(zip(self.names, vector.tolist(), strict=True))

    def limit(self, vector: Floats) -> Floats:
        """The nearest angles, or nearly, within the joints' ranges, the linear limits and the coupled ranges."""
        (least, most), (rows, bounds) = self._range, self.inequalities
        limited: Floats = np.minimum(np.maximum(vector, least), most)
        # Project onto the most broken limit, with the joints that can still give way, until none is broken.
        while len(rows) and (over := rows @ limited - bounds).max() > ROUNDING_RAD:
            row = rows[over.argmax()]
            row = row * np.where(row > 0, limited > least, limited < most)
            limited = (limited - row * over.max() / (row @ row)).clip(least, most)
        for i, on, (at, low, high) in self._couplings:
            limited[i] = min(max(limited[i], np.interp(limited[on], at, low)), np.interp(limited[on], at, high))
        return limited

    def excess(self, vector: Floats) -> Floats:
        """How far past each of its limits a posture is, in radians; zero for those that it keeps."""
        (least, most), (rows, bounds) = self._range, self.inequalities
        coupled = [
            max(np.interp(vector[on], at, low) - vector[i], vector[i] - np.interp(vector[on], at, high))
            for i, on, (at, low, high) in self._couplings
        ]
        past: Floats = np.concatenate([least - vector, vector - most, rows @ vector - bounds, coupled])
        return past.clip(0.0)

    def hinges(self, vector: Floats) -> Floats:
        """The turn of each link, which for a hand is the curl of its fingers."""
        return np.where(self.is_hand, (1 - vector) * CURL, vector)

    def frames(self, vector: Floats) -> Floats:
        """For each link, the 4x4 transform from where it is with all joints at zero to where it is now."""
        angle = self.hinges(vector)[:, None, None]
        twist, squared = self._twists
        local = _IDENTITY + np.sin(angle) * twist + (1 - np.cos(angle)) * squared
        frames = np.empty((len(local) + 1, 4, 4))
        frames[-1] = _IDENTITY
        for i, parent in enumerate(self._parents):
            np.dot(frames[parent], local[i], out=frames[i])
        return frames

    def placed(self, joints: Angles) -> list[tuple[Geom, Floats, Floats]]:
        """Each shape with its centre and its 3x3 rotation in the lobby, always in the same order."""
        frames = self.frames(self.vector(joints))
        poses = ((shape, frames[self.index[shape.link]]) for shape in self.shapes)
        return [(shape, pose[:3] @ (*shape.centre, 1), pose[:3, :3] @ shape.rotation) for shape, pose in poses]

    def camera(self, joints: Angles) -> Camera:
        pose = self.frames(self.vector(joints))[self.index[self.eye.link]]
        x, y, z = map(point, pose[:3, :3])
        return Camera(point(pose[:3] @ (*self.eye.position, 1)), (x, y, z), self.eye.field_of_view_deg)

    def palm(self, side: str, joints: Angles) -> Point:
        arm = self.arms[side]
        return point(self.frames(self.vector(joints))[self.index[arm.wrist], :3] @ (*arm.palm, 1))

    def centre(self, ball: Ball, joints: Angles) -> Point:
        return point(self.frames(self.vector(joints))[self.index[ball.link], :3] @ (*ball.centre, 1))

    @cached_property
    def _range(self) -> Floats:
        return np.array([[joint.low for joint in self.joints], [joint.high for joint in self.joints]])

    @cached_property
    def _couplings(self) -> list[tuple[int, int, Floats]]:
        return [(self.index[c.joint], self.index[c.on], np.radians(c.rows).T.copy()) for c in self.couplings]

    @cached_property
    def _parents(self) -> list[int]:
        return [self.index[joint.parent] for joint in self.joints]

    @cached_property
    def _twists(self) -> tuple[Floats, Floats]:
        twists = np.zeros((len(self.joints), 4, 4))
        for twist, joint in zip(twists, self.joints, strict=True):
            twist[:3, :3] = np.cross(np.eye(3), np.divide(joint.axis, np.linalg.norm(joint.axis)))
            twist[:3, 3] = -twist[:3, :3] @ joint.anchor
        return twists, twists @ twists


_IDENTITY = np.eye(4)
