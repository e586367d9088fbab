"""Commands, the orders that carry them, and the port that carries them out."""

from collections.abc import Iterable
from dataclasses import dataclass
from typing import ClassVar, Protocol

from perception.percepts.base import Input


@dataclass(frozen=True)
class Command:
    """Something that a leaf asks of the world. Subclasses are frozen dataclasses of plain values."""

    port: ClassVar[str]

    @property
    def parts(self) -> frozenset[str]:
        """What it needs to itself. Each part has one owner at a time."""
        return frozenset()


@dataclass(frozen=True)
class Start:
    handle: int
    command: Command


@dataclass(frozen=True)
class Cancel:
    """The leaf has let go of this handle: end its command if that is still going, and no other."""

    handle: int
    port: str


Order = Start | Cancel


@dataclass(frozen=True)
class Outcome(Input):
    """How a command ended. A command that finds something out sends that first, as an input of its own."""

    handle: int
    ok: bool = True
    detail: str = ""


class Port(Protocol):
    """The far side of commands. Neither method may wait."""

    def send(self, order: Order) -> None: ...

    def poll(self, t: float) -> Iterable[Input]:
        """Whatever has happened since the last call. `t` is the desk's time, in seconds."""
        ...
