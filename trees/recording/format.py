"""What a recording holds. Every message is JSON, under a JSON schema.

For each tick, in this order and all with the same time: `/checkpoint` if it opens a segment, an `/input/KIND` for each
input, a `/line` for each line of the transcript, `/reasons` if it is notable or else `/keyframe` if it is the first in
its `KEYFRAME_S`, `/live`, and `/tick`. A `/live` stands until the next `/live`, `/reasons` or `/keyframe`.
"""

import logging
from collections.abc import Callable
from dataclasses import dataclass, field, replace
from datetime import datetime
from functools import cache
from pathlib import Path
from typing import Any

from pydantic import TypeAdapter

from behaviours.board import Key
from behaviours.commands.base import Order, Start
from behaviours.config import TreeConfig
from knowledge.reasons.records import Check, Decision, TreeSpec
from knowledge.storage import formats
from perception.percepts.base import Input
from perception.percepts.people import Person
from trees.engine.moment import Moment, State

log = logging.getLogger(__name__)
FORMAT = formats.FORMAT
METADATA, PROBED = "usher", "usher_probe"
"""The name of the metadata record: of a desk's recording, and of a probed tree's."""
CHECKPOINT, INPUT, REASONS, KEYFRAME, TICK = "/checkpoint", "/input/", "/reasons", "/keyframe", "/tick"
LINE, LIVE = "/line", "/live"
KEYFRAME_S = 2.0


@dataclass(frozen=True)
class Header:
    config: TreeConfig
    spec: TreeSpec
    began: datetime
    """The date and time when the desk's clock read zero."""

    def nanoseconds(self, t: float) -> int:
        return int(self.began.timestamp()) * 10**9 + round(t * 1e9)


@dataclass(frozen=True)
class Tick:
    """What a replay has to reproduce."""

    tick: int
    t: float
    now: datetime
    statuses: str
    decisions: tuple[Decision, ...]
    said: tuple[str, ...]
    orders: tuple[dict[str, Any], ...]
    faults: tuple[str, ...]
    addressees: tuple[int | None, ...] = field(default=(), compare=False)
    """Whom each line was for. Older recordings lack it."""

    @classmethod
    def of(cls, m: Moment) -> "Tick":
        orders = tuple(map(_plain, m.orders))
        return cls(m.tick, m.t, m.now, m.statuses, m.decisions, m.said, orders, m.faults, m.addressees)


@dataclass(frozen=True)
class Reasons:
    """The rest of a moment: enough to explain it, and to go on from it."""

    before: State
    checks: tuple[Check, ...]
    people: tuple[Person, ...]
    serving: int | None


@dataclass(frozen=True)
class Erased(Input):
    """Marks a tick from which someone's words have been erased, so that it cannot be run again."""


adapter: Callable[[Any], TypeAdapter[Any]] = cache(TypeAdapter)


def segment_name(began: datetime, tick: int | str) -> str:
    return f"{began:%Y-%m-%d_%H%M%S}_{tick:0>9}.mcap"


def segments(folder: Path, began: datetime) -> list[Path]:
    """The files of one run, in order."""
    return sorted(folder.glob(segment_name(began, "?" * 9)))


def packed(state: State) -> State:
    """With plain JSON on its blackboard. A value that was spoilt after it was written costs only itself."""
    board = {}
    for name, value in state.board.items():
        try:
            board[name] = Key.named[name].dump(value)
        except (ValueError, TypeError):
            unrecorded(f'"{name}" on the blackboard')
    return replace(state, board=board)


@cache
def unrecorded(what: str) -> None:
    """Said once, however many ticks hold it."""
    log.error("The recording leaves out %s, which holds something other than plain Python values.", what)


def unpacked(state: State) -> State:
    """Without the keys that today's code lacks or cannot read, such as those of an extension that has changed."""
    board = {}
    for name in filter(Key.named.__contains__, state.board):
        try:
            board[name] = Key.named[name].load(state.board[name])
        except ValueError:
            left_out(f'"{name}" on the blackboard')
    return replace(state, board=board)


@cache
def left_out(what: str) -> None:
    """Said once, however many ticks hold it."""
    log.warning("The recording holds %s in a form that this Usher cannot read, so that is left out.", what)


def _plain(order: Order) -> dict[str, Any]:
    if isinstance(order, Start):
        kind = type(order.command)
        fields = adapter(kind).dump_python(order.command, mode="json")
        return {"start": order.handle, "command": kind.__name__, "fields": fields}
    return {"cancel": order.handle}
