"""All that a leaf may touch."""

from datetime import UTC, datetime
from typing import TypeVar

from py_trees.behaviours import Dummy
from py_trees.trees import BehaviourTree

from behaviours.board import Board
from behaviours.commands.base import ResourceArbiter
from behaviours.config import TreeConfig, fill
from knowledge.reasons.records import Change, Check, Decision
from perception.percepts.base import Input

In = TypeVar("In", bound=Input)


class Desk:
    """One tree's settings, clock, inbox, blackboard and commands.

    Leaves keep nothing of their own between ticks, and read no other clock. That is what lets the engine save a
    run at any tick, and replay or fork it from there.
    """

    def __init__(self, config: TreeConfig) -> None:
        self.config = config
        self.tree = BehaviourTree(Dummy("Not built yet"))
        """For visitors, tick handlers and `tip()`. The engine gives it its root once that is built, and ticks it."""
        self.board = Board()
        self.arbiter = ResourceArbiter()
        self.started: dict[int, float] = {}
        """When each running leaf began."""
        self.grounds: dict[int, Check] = {}
        """The check on which each condition last succeeded."""
        self.changes: tuple[Change, ...] = ()
        self.open(0, 0.0, datetime.fromtimestamp(0, UTC), ())

    def open(self, tick: int, t: float, now: datetime, inbox: tuple[Input, ...]) -> None:
        """Begin a tick. `t` counts seconds and never jumps; `now` is the site's date and time, which may."""
        self.tick, self.t, self.now, self.inbox = tick, t, now, inbox
        self.checks: list[Check] = []
        self.decisions: list[Decision] = []
        self.said: list[str] = []
        self.faults: list[str] = []
        self.arbiter.orders = []

    def received(self, kind: type[In]) -> list[In]:
        """This tick's inputs of one kind, oldest first."""
        return [message for message in self.inbox if isinstance(message, kind)]

    def phrase(self, key: str, /, **values: object) -> str:
        return fill(self.config.phrases[key], {"site": self.config.name, **values})
