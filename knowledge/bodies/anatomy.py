"""What a body is described with.

Every position and axis is given in the lobby frame with all joints at zero, so a link's frame is the lobby's own
until a joint turns (the product-of-exponentials form). A link takes the name of the joint that moves it.
"""

import math
from collections.abc import Mapping
from dataclasses import dataclass, field
from typing import Literal

import numpy as np
from numpy.typing import ArrayLike

from perception.arrays import Floats
from perception.percepts.base import Point

Angles = Mapping[str, float]
"""Radians by joint name; 0 (closed) to 1 (open) for a hand."""
Side = Literal["left", "right"]
Room = tuple[str, str, int, float, float]
"""A joint, the person's angle that drives it, its sign, and how far that angle may go below rest and above it."""
PARTS = ("torso", "head", "left_arm", "right_arm")
BASE = "base"
"""The link that stands on the floor."""


@dataclass(frozen=True)
class Joint:
    name: str
    part: str
    parent: str
    anchor: Point
    axis: Point
    low: float
    high: float
    speed: float
    """The most it can do, in radians a second. The gate allows less."""
    is_hand: bool = False


@dataclass(frozen=True)
class Coupling:
    """The range of `joint` depends on where `on` is: linear between rows of (on, low, high), in degrees."""

    joint: str
    on: str
    rows: tuple[Point, ...]


@dataclass(frozen=True)
class LinearLimit:
    """The weighted sum of some joints of one part, such as a tendon's length, lies from `low` to `high` degrees."""

    weights: Mapping[str, float]
    low: float = -math.inf
    high: float = math.inf


@dataclass(frozen=True, eq=False)
class Geom:
    """`size` holds half-extents. A capsule or cylinder lies along its z: (radius, radius, half the straight length)."""

    link: str
    kind: Literal["ellipsoid", "capsule", "cylinder", "box"]
    centre: Point
    size: Point
    colour: str
    rotation: Floats = field(default_factory=lambda: np.eye(3))


@dataclass(frozen=True)
class Ball:
    """Room that a link needs, for the gate."""

    link: str
    centre: Point
    radius: float


@dataclass(frozen=True)
class Arm:
    shoulder: tuple[str, str]
    """The pitch and roll joints."""
    wrist: str
    """The link that carries the palm."""
    hand: str
    palm: Point
    pointing: Angles
    """A straight arm, held out ahead."""
    fingers: Ball | None = None
    """What touches things, on an arm that can push them."""
    bends: tuple[Angles, ...] = ()
    """Changes to `pointing`, for directions that the shoulder's limits deny the straight arm."""


@dataclass(frozen=True)
class Eye:
    """The camera, which looks along x when all joints are at zero."""

    link: str
    position: Point
    field_of_view_deg: float
    yaw: str
    pitch: tuple[str, ...]
    """The joints that tilt it. Each takes what those before it cannot."""


@dataclass(frozen=True)
class DeskBlock:
    """A solid block across the robot's front, in metres."""

    near: float
    far: float = 0.85
    half_width: float = 0.7
    height: float = 0.75


@dataclass(frozen=True)
class Keyframe:
    joints: Angles
    hold_s: float = 0.0
    within: float | None = None
    """For a point of a planned path: the radians within which it counts as passed. No detour is made to it."""


def side_for(thing: Point, target: Point) -> Side:
    """The arm that moves a thing. The target counts for more, since that is where the arm may run out."""
    return "left" if thing[1] + 3 * target[1] > 0 else "right"


def turn(axis: ArrayLike, angle: ArrayLike) -> Floats:
    """Rotation matrices about unit axes (Rodrigues), broadcast over leading dimensions."""
    cross = np.cross(np.eye(3), np.asarray(axis, float)[..., None, :])
    by = np.asarray(angle, float)[..., None, None]
    matrices: Floats = np.eye(3) + np.sin(by) * cross + (1 - np.cos(by)) * (cross @ cross)
    return matrices


def limb(link: str, start: ArrayLike, end: ArrayLike, radius: float, colour: str) -> Geom:
    """A capsule between two points, which must not lie along y."""
    a, b = np.asarray(start, float), np.asarray(end, float)
    length = float(np.linalg.norm(b - a))
    z = (b - a) / length
    x = np.array([z[2], 0.0, -z[0]]) / np.hypot(z[0], z[2])
    rotation = np.column_stack([x, np.cross(z, x), z])
    return Geom(link, "capsule", point((a + b) / 2), (radius, radius, length / 2), colour, rotation)


def point(vector: ArrayLike) -> Point:
    x, y, z = np.asarray(vector, float).tolist()
    return x, y, z
