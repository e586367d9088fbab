"""Things on the desk, the hands over it, and an invitation or a badge held up to the camera."""

from dataclasses import dataclass
from enum import StrEnum

from perception.percepts.base import Input, Point

CODE_DIGITS, BADGE_DIGITS = 8, 12
"""Of an invitation's code, which checks in, and of a badge's, which signs out."""


class ThingState(StrEnum):
    STATIONARY = "stationary"
    MOVING = "moving"
    OCCLUDED = "occluded"
    UNKNOWN = "unknown"
    """Its place is out of view, so it may or may not still be there."""


@dataclass(frozen=True)
class Thing:
    id: int
    """Lasts while it is tracked. Things of one colour share a name, and differ in this."""
    name: str
    position: Point
    """The middle of its top, where it was last seen."""
    state: ThingState = ThingState.STATIONARY
    size: tuple[float, float] = (0.04, 0.04)
    """How much of the desk it takes up, along x and y."""

    @property
    def is_seen(self) -> bool:
        return self.state in (ThingState.STATIONARY, ThingState.MOVING)


@dataclass(frozen=True)
class Hand:
    """A person's, never the robot's."""

    tip: Point
    arm: Point
    """Some point further up the same arm."""


@dataclass(frozen=True)
class Obstacle:
    """Something on the desk that is no named thing. Its height is unknown."""

    position: Point
    size: tuple[float, float]
    """As in `Thing`."""


@dataclass(frozen=True)
class Things(Input):
    """All that is on the desk. While it is in view, this is sent at every change and at least twice a second."""

    things: tuple[Thing, ...] = ()
    hands: tuple[Hand, ...] = ()
    in_view: bool = True
    """False when the camera faces elsewhere. No hands then means that nothing is known of them."""
    fixed: bool = False
    """The camera is not in the robot's head, so the robot need not look."""
    obstacles: tuple[Obstacle, ...] = ()


@dataclass(frozen=True)
class CodeShown(Input):
    code: str


def is_badge_code(code: str) -> bool:
    return len(code) == BADGE_DIGITS and code.isdecimal()
