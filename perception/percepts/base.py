"""The root of everything that enters the tree's inbox."""

from dataclasses import dataclass
from typing import ClassVar

Point = tuple[float, float, float]
"""Metres in the lobby frame: origin on the floor under the robot, x ahead of it, y to its left, z up."""


@dataclass(frozen=True)
class Input:
    """Something from outside the tree: a percept, the result of a command, or an act of staff.

    Subclasses are frozen dataclasses of plain Python values (no arrays, no NaN). Each is recorded as JSON under
    its class name, which must therefore be unique.
    """

    kinds: ClassVar[dict[str, type["Input"]]] = {}

    def __init_subclass__(cls) -> None:
        Input.kinds[cls.__name__] = cls


@dataclass(frozen=True)
class Unrecorded(Input):
    """It travels with the inputs as far as the loop, which takes it out. No tree or recording ever holds one."""

    def __init_subclass__(cls) -> None:
        """Not listed among the kinds, so that it cannot be read from a file either."""


del Input.kinds[Unrecorded.__name__]
