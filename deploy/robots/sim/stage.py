"""What the simulator is told: it keeps no script of its own, so it can be restarted at any moment."""

from dataclasses import dataclass

from perception.errors import InputError
from perception.percepts.base import Point
from perception.percepts.people import Joints, Sighting

MOST_MANNEQUINS, MOST_PROPS = 10, 24


@dataclass(frozen=True, eq=False)
class Mannequin:
    id: int
    joints: Joints
    head_yaw: float
    """The lobby direction in which the face points, in radians from x."""
    hand_openness: tuple[float, float] = (0.7, 0.7)
    skin: str = "#c68863"
    shirt: str = "#3a6ea5"

    def sighting(self) -> Sighting:
        """What faultless perception would make of it."""
        return Sighting(self.id, self.joints, self.hand_openness, self.head_yaw)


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
