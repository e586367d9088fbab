"""What the simulator is told: it keeps no script of its own, so it can be restarted at any moment."""

import math
from dataclasses import dataclass

from deploy.robots.sim.looks import PLAIN, Looks
from perception.errors import InputError
from perception.percepts.base import Point
from perception.percepts.frames import Camera
from perception.percepts.people import Joints, Sighting

MOST_MANNEQUINS, MOST_PROPS = 10, 24
_PICTURE = 480, 640
_WIDEST_MOUTH, _MOUTH_PX_PER_M, _PROFILE_RAD = 0.2, 240, 1.2
"""What the face mesh measures on a mannequin, and how large and how far turned it can be for that."""


@dataclass(frozen=True, eq=False)
class Mannequin:
    id: int
    joints: Joints
    head_yaw: float
    """The lobby direction in which the face points, in radians from x."""
    hand_openness: tuple[float, float] = (0.7, 0.7)
    skin: str = "#c68863"
    shirt: str = "#3a6ea5"
    mouth: float = 0.0
    """From 0 (shut) to 1 (as wide as speech opens it)."""
    looks: Looks = PLAIN
    gloves: str | None = None
    """Their colour."""

    def sighting(self, camera: Camera | None = None) -> Sighting:
        """What faultless perception would make of it. Its mouth is read only where `camera` would show that."""
        mouth = _WIDEST_MOUTH * self.mouth if camera and self._shows_mouth_to(camera) else None
        return Sighting(self.id, self.joints, self.hand_openness, self.head_yaw, mouth=mouth)

    def _shows_mouth_to(self, camera: Camera) -> bool:
        head = self.joints[0]
        (column, row), (x, y, z) = camera.project(head, _PICTURE), camera.position - head
        facing = abs(math.remainder(math.atan2(y, x) - self.head_yaw, math.tau)) < _PROFILE_RAD
        near = camera.focal_px(_PICTURE) / math.hypot(x, y, z) >= _MOUTH_PX_PER_M
        return bool(facing and near and 0 < column < _PICTURE[1] and 0 < row < _PICTURE[0])


@dataclass(frozen=True)
class Prop:
    """A box on the desk."""

    name: str
    colour: str
    centre: Point
    size: Point
    """Whole lengths."""
    fixed: bool = False
    turn: tuple[float, ...] = (1.0, 0.0, 0.0, 0.0)
    """A quaternion, w first."""

    @property
    def top(self) -> Point:
        return self.centre[0], self.centre[1], round(self.centre[2] + self.size[2] / 2, 4)


@dataclass(frozen=True, eq=False)
class Stage:
    mannequins: tuple[Mannequin, ...] = ()
    head_touched: bool = False
    battery: float = 100.0
    hot: bool = False
    props: tuple[Prop, ...] = ()
    light: Point = (1.0, 1.0, 1.0)
    """The strength of the lamps' red, green and blue."""

    def __post_init__(self) -> None:
        if len(self.mannequins) > MOST_MANNEQUINS:
            raise InputError(f"The lobby holds {MOST_MANNEQUINS} visitors at once, not {len(self.mannequins)}.")
