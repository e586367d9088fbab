"""The little that differs between robots. The controller builds every command out of these calls."""

import math
from collections.abc import Mapping
from concurrent.futures import Future
from dataclasses import dataclass
from typing import Literal, Protocol, runtime_checkable

from behaviours.commands.robot import Ability
from perception.percepts.base import Point
from perception.percepts.frames import Image


class LinkError(Exception):
    """The robot did not answer in time, or is not ready. The controller closes the driver and connects again."""


@dataclass(frozen=True)
class Reading:
    joints: Mapping[str, float]
    """Fresh encoder values, by the body's joint names: radians, or 0 (closed) to 1 (open) for a hand."""
    awake: bool = True
    speaking: bool = False
    head_touched: bool = False
    battery: float | None = None
    hot: tuple[str, ...] = ()
    fault: str = ""
    """Why the robot will not wake up or move, as a sentence for staff. Empty again once it will."""
    disabled: bool = False
    """The motors are off and must be left off. Neither `wake` nor `rest` is called meanwhile."""


@dataclass(frozen=True)
class Latch:
    """What stops the controller whatever its orders are. It is no command, so no leaf can send or cancel one."""

    pressed: bool = False
    """Staff's stop button is down."""
    touch_stop_s: float = 0.0
    """How long a touch on the head holds after the hand has gone."""
    touched_at: float = -math.inf
    """The last touch, for a controller that has been restarted since."""


class Driver(Protocol):
    """Every call has a deadline, and raises `LinkError` past it. `picture` is called from a thread of its own.

    `light` and `show` are called only on a driver that declares the matching ability, so a
    subclass may leave them out.
    """

    abilities: frozenset[Ability]

    def connect(self) -> None:
        """Take control without moving anything. Raises `InputError` for what waiting cannot mend."""

    def close(self, *, hand_back: bool) -> None:
        """Release every handle; never raises. With `hand_back` the desk is ending, so restore what was taken over."""

    def read(self) -> Reading: ...

    def picture(self) -> Image | None:
        """The newest picture, or None if there is no new one."""

    def move(self, joints: Mapping[str, float]) -> None:
        """Head for this set-point, which the gate has passed and which is never far from the last.

        It names only the joints that are to move.
        """

    def wake(self) -> None:
        """Start switching the motors on; `Reading.awake` tells when they are."""

    def rest(self) -> None:
        """Start taking the safe pose and switching the motors off."""

    def say(self, text: str) -> None:
        """Start speaking; `Reading.speaking` is true from now until the end. `text` is never markup."""

    def hush(self) -> None: ...

    def light(self, colour: int | None) -> None:
        return

    def show(self, url: str | None) -> None:
        return


@runtime_checkable
class Multilingual(Protocol):
    """A driver whose robot has several voices. Any other is given only words in the site's first language."""

    voices: tuple[str, ...] | None
    """The codes of their languages, known once it has connected. None if it can speak any."""

    def say_in(self, text: str, language: str) -> None:
        """As `say`, with the voice for that language if there is one."""


@runtime_checkable
class Queuing(Protocol):
    """A driver in which a `wake` or a `rest` may wait for its turn."""

    def withdraw(self) -> None:
        """Drop one that has not been sent to the robot yet."""


@runtime_checkable
class Solver(Protocol):
    """A driver whose robot has inverse kinematics of its own, which the controller then prefers."""

    def solve(self, side: Literal["left", "right"], target: Point) -> Future[Mapping[str, float] | None]:
        """Arm angles that bring the palm to `target`, or None if it is out of reach. Never waits."""
