"""What a node's own code did to the desk, as plain data that can be done again without that code."""

from collections.abc import Callable, Iterator
from contextlib import suppress
from dataclasses import dataclass, field
from functools import cache
from typing import Any

from pydantic import TypeAdapter

from behaviours.board import Key
from behaviours.commands.base import Command
from behaviours.desk import Desk
from knowledge.reasons.facts import Fact
from knowledge.reasons.records import Decision

_adapter: Callable[[type], TypeAdapter[Any]] = cache(TypeAdapter)


@dataclass(frozen=True)
class CommandRequest:
    """A command that was started for this holder or, with none, the holder's letting go."""

    holder: int
    command: str | None = None
    fields: dict[str, Any] = field(default_factory=dict)

    @classmethod
    def of(cls, holder: int, command: Command | None) -> "CommandRequest":
        if command is None:
            return cls(holder)
        return cls(holder, type(command).__name__, _adapter(type(command)).dump_python(command, mode="json"))

    def repeat(self, desk: Desk) -> None:
        if self.command is None:
            desk.arbiter.release(self.holder)
        elif kinds := [kind for kind in _subclasses(Command) if kind.__name__ == self.command]:
            desk.arbiter.start(self.holder, _adapter(kinds[-1]).validate_python(self.fields), desk.t)


@dataclass(frozen=True)
class Effects:
    writes: dict[str, Any] = field(default_factory=dict)
    """To Usher's blackboard, as plain JSON."""
    requests: tuple[CommandRequest, ...] = ()
    decisions: tuple[Decision, ...] = ()
    said: tuple[str, ...] = ()
    checks: tuple[tuple[Fact, ...], ...] = ()
    faults: tuple[str, ...] = ()

    def repeat(self, desk: Desk) -> None:
        """All but the checks. What today's code cannot read is left out, and `--check` finds the difference."""
        for name in filter(Key.named.__contains__, self.writes):
            with suppress(ValueError):
                desk.board[Key.named[name]] = Key.named[name].load(self.writes[name])
        for request in self.requests:
            with suppress(ValueError):
                request.repeat(desk)
        desk.decisions += self.decisions
        desk.said += self.said
        desk.faults += self.faults


@dataclass(frozen=True)
class ChildCall:
    """A tick of a node below or, with `stopped_as`, a stop. Statuses are letters, as in a trace."""

    node: int
    stopped_as: str | None = None
    left_as: str = "-"


@dataclass(frozen=True)
class CodeStep:
    """A stretch of a node's own code, and the call that ended it, if it was not the last."""

    effects: Effects | None = None
    then: ChildCall | None = None


@dataclass(frozen=True)
class NodeCall:
    """One call of a node's `tick` or `stop`."""

    node: int
    is_tick: bool
    left_as: str
    steps: tuple[CodeStep, ...] = ()
    started: float | None = None
    """When it began, for an `Action` that is still running."""


def _subclasses(kind: type[Command]) -> Iterator[type[Command]]:
    for subclass in kind.__subclasses__():
        yield subclass
        yield from _subclasses(subclass)
