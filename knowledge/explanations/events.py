"""What happened, as a question may name it: each decision with its time, its people, its things and its words."""

from collections.abc import Sequence
from dataclasses import dataclass, field
from datetime import datetime
from typing import Protocol

from knowledge.reasons.obstacles import Shape
from knowledge.reasons.records import Change, Journal, Trace

SEE = "see a gesture"
"""Stands for the decision in the event of a gesture."""
MATCH = "match the names"


@dataclass(eq=False, slots=True)
class Visitor:
    """Someone whom the camera followed, or who typed at the kiosk out of its view."""

    person: int | None
    since: float
    until: float
    """Timestamps."""
    names: list[str] = field(default_factory=list)
    """All that they gave or were given. The best comes last."""
    hosts: list[str] = field(default_factory=list)
    host: str = ""
    """As the robot has said it to them."""
    errands: list[str] = field(default_factory=list)
    logged: list[int] = field(default_factory=list)
    engaged: bool = False
    arrival_seen: bool = True
    source: str = ""
    """The recording that holds them; empty for the run at hand."""
    at_further_screen: bool = False
    """Their decisions were recorded, but not the checks that failed."""


@dataclass(eq=False, slots=True)
class Event:
    action: str
    when: float
    """A timestamp."""
    t: float
    tick: int
    node: int | None = None
    """None for a remark, and for whatever else no node decides."""
    visitor: Visitor | None = None
    during: Visitor | None = None
    """Who was being served."""
    text: str = ""
    """What was said or sent with it."""
    words: str = " "
    """The stems of that and of its things, each between spaces."""
    context: str = " "
    """Likewise, of what was heard and weighed."""
    details: dict[str, str] = field(default_factory=dict)
    """For the blanks in its wording."""
    again: bool = False
    source: str = ""
    is_exception: bool = False
    """It is a remark that came with the decision in its `reasonWith`."""
    forced: str = ""
    """A sentence on each result that bore on it and was forced from the debugger."""


class ForkError(Exception):
    """The tree that made a trace is not the one at hand."""


class WhatIf(Protocol):
    def __call__(self, trace: Trace, changes: Sequence[Change], ticks: int = 1) -> Trace:
        """The same tick, run again with these changes. Raises `ForkError` if it cannot be.

        With more `ticks`, in which nothing comes in, it also holds their decisions.
        """
        ...


@dataclass
class Record:
    """An unbroken part of one run. Its lists are in order of time."""

    shape: Shape
    what_if: WhatIf
    journal: Journal = field(default_factory=Journal)
    events: list[Event] = field(default_factory=list)
    visitors: list[Visitor] = field(default_factory=list)
    since: float = 0.0
    now: datetime | None = None
    serving: Visitor | None = None
    whole: bool = False
    """Nothing that could be asked about lies before it."""
    forced: dict[str, float] = field(default_factory=dict)
    """Sentences on what was forced from the debugger, each with the timestamp at which it last held."""


@dataclass(frozen=True)
class Summary:
    """Of one recording: enough to find what a question is about."""

    since: float
    until: float
    zero: float
    """Timestamps. The last is that of the start of its run."""
    events: Sequence[Event]
    visitors: Sequence[Visitor]


class Past(Protocol):
    def summaries(self) -> Sequence[Summary]:
        """In order of time."""
        ...

    def recall(self, source: str, since: float, until: float) -> Record | None:
        """The ticks between these timestamps, without their events. None if the recording has gone."""
        ...
