"""One tick, whole: the state before it, what came in, and what came of it."""

from dataclasses import dataclass, field
from datetime import datetime
from typing import Any

from behaviours.board import Key
from behaviours.commands.base import GoalHandle, Order
from knowledge.reasons.records import Check, Trace
from trees.engine.calls import NodeCall
from trees.engine.interventions import Debugging


@dataclass(frozen=True)
class State:
    """All that an engine needs in order to go on from between two ticks."""

    tick: int = 0
    """The number of the next tick."""
    statuses: str = ""
    board: dict[str, Any] = field(default_factory=dict)
    held: dict[int, GoalHandle] = field(default_factory=dict)
    issued: int = 0
    started: dict[int, float] = field(default_factory=dict)
    grounds: dict[int, Check] = field(default_factory=dict)
    t: float = 0.0
    """The time of the last tick."""
    debugging: Debugging = field(default_factory=Debugging)

    @property
    def personal(self) -> bool:
        return any(Key.named[name].personal for name in self.board) or any(
            fact.person is not None for check in self.grounds.values() for fact in check.facts
        )


@dataclass(frozen=True)
class LiveRecord:
    """What only a live tick can know, and so what a replay or a fork is given."""

    calls: tuple[NodeCall, ...] = ()
    faults: tuple[str, ...] = ()
    """Those that belong to no call, such as a visitor's."""
    feedback: dict[int, str] = field(default_factory=dict)
    blackboard: tuple[tuple[str, str], ...] = ()
    """py_trees' own, as text. In pairs, since erasure reads only values, and a key may hold a name."""


@dataclass(frozen=True, kw_only=True)
class Moment(Trace):
    now: datetime
    before: State
    orders: tuple[Order, ...] = ()
    addressees: tuple[int | None, ...] = field(default=(), compare=False)
    """Whom each line of `said` was for. Older recordings lack it."""
    after: State = field(default_factory=State, compare=False, repr=False)
    costs: dict[int, float] = field(default_factory=dict, compare=False, repr=False)
    """The seconds that each ticked node took, without its children."""
    feedback: dict[int, str] = field(default_factory=dict, compare=False, repr=False)
    """Each node's feedback message, if it has one."""
    live: LiveRecord = field(default_factory=LiveRecord, repr=False)
