"""What the debugger can do to a running tree. Each is an input, so it is recorded and replays the same."""

from dataclasses import dataclass, field
from typing import Any, Literal

from perception.percepts.base import Input

Letter = Literal["S", "F", "R"]
WORDS = {"S": "success", "F": "failure", "R": "running"}


@dataclass(frozen=True)
class Held:
    """Where a pause holds the tree. The ticks meanwhile run only what keeps people safe."""

    tick: int
    """The last whole tick before the pause."""
    steps: int
    t: float
    """The last whole tick, which may be a step, came by this time."""


@dataclass(frozen=True)
class Debugging:
    """The interventions that are in force."""

    paused: bool = False
    forced: dict[int, Letter] = field(default_factory=dict)
    breaks: dict[int, Letter] = field(default_factory=dict)
    hit: int | None = None
    """The node whose breakpoint paused the tree."""
    held: Held | None = None


@dataclass(frozen=True)
class Intervention(Input):
    """A real robot takes these only with the debug switch on."""


@dataclass(frozen=True)
class Pause(Intervention):
    held: bool = True

    def __str__(self) -> str:
        return "pause" if self.held else "resume"


@dataclass(frozen=True)
class StepOnce(Intervention):
    """Run one whole tick, and pause."""

    def __str__(self) -> str:
        return "step"


@dataclass(frozen=True)
class BreakOn(Intervention):
    """Pause when this node comes to have this status. None takes the breakpoint away."""

    node: int
    status: Letter | None


@dataclass(frozen=True)
class Force(Intervention):
    """Have this node report this status without running. None lets it run again."""

    node: int
    status: Letter | None


@dataclass(frozen=True)
class EditBoard(Intervention):
    key: str
    value: Any
    """As plain JSON."""

    def __str__(self) -> str:
        return f'edit "{self.key}"'
