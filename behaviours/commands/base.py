"""Commands, the orders that carry them, and which leaf holds which, and so owns which part of the robot."""

from collections.abc import Iterable
from dataclasses import dataclass, replace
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


@dataclass(frozen=True)
class GoalHandle:
    handle: int
    port: str
    parts: tuple[str, ...]
    since: float
    outcome: Outcome | None = None


class ResourceArbiter:
    """A leaf holds one command at a time.

    Of two that want the same part, the one with the lower rank gets it, and of equals the one higher in the tree.
    """

    def __init__(self) -> None:
        self.held: dict[int, GoalHandle] = {}
        self.ranks: dict[int, int] = {}
        """By node, and zero for any other. The engine fills them in."""
        self.issued = 0
        self.orders: list[Order] = []

    def start(self, node: int, command: Command, t: float) -> bool:
        """Replace this node's command. False, with nothing sent, while a part belongs to one that outranks it."""
        rivals = [other for other, hold in self.held.items() if not command.parts.isdisjoint(hold.parts)]
        if any((self.ranks.get(rival, 0), rival) < (self.ranks.get(node, 0), node) for rival in rivals):
            return False
        for loser in (node, *rivals):
            self.release(loser)
        self.issued += 1
        self.held[node] = GoalHandle(self.issued, command.port, tuple(sorted(command.parts)), t)
        self.orders.append(Start(self.issued, command))
        return True

    def release(self, node: int) -> None:
        if hold := self.held.pop(node, None):
            self.orders.append(Cancel(hold.handle, hold.port))

    def settle(self, outcome: Outcome) -> None:
        for node, hold in self.held.items():
            if hold.handle == outcome.handle:
                self.held[node] = replace(hold, outcome=outcome)

    def owner(self, part: str) -> int | None:
        return next((node for node, hold in self.held.items() if part in hold.parts), None)
