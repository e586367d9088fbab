"""The moment that a page is showing, and its figures and times as they are shown."""

from collections.abc import Sequence
from dataclasses import dataclass
from datetime import datetime, timedelta
from typing import TypeVar

from behaviours.board import Key
from knowledge.reasons.facts import Fact, Value
from trees.engine.moment import Moment
from trees.recording.probed import ProbedMoment
from trees.recording.timeline import Timeline

T = TypeVar("T")
HISTORY_S = 30.0
"""How far back plots and the inspector look."""


@dataclass(frozen=True)
class View:
    moment: Moment
    timeline: Timeline
    live: bool = False
    """It is the newest moment of a running tree."""

    @property
    def t(self) -> float:
        return self.moment.t

    @property
    def whole(self) -> "View":
        """That of the last tick of the whole tree. The ticks of a pause run only what keeps people safe."""
        held = self.moment.after.debugging.held
        before = self.timeline.at_hand(held.t - 2.0, held.t) if held else []
        return View(before[-1], self.timeline) if before else self

    def __getitem__(self, key: Key[T]) -> T:
        """What the tick left on the blackboard."""
        value: T = self.moment.after.board.get(key.name, key.default)
        return value

    def history(self, seconds: float) -> list["View"]:
        """Up to and including this one, oldest first. After a jump it fills in over a few seconds."""
        return [View(past, self.timeline) for past in self.aligned(self.timeline.at_hand(self.t - seconds, self.t))]

    def aligned(self, moments: Sequence[Moment]) -> Sequence[Moment]:
        """Other moments of the run, with their nodes numbered as in this one. A probed tree can change its shape."""
        return self.moment.shape.aligned(moments) if isinstance(self.moment, ProbedMoment) else moments


def value_text(value: Value, unit: str = "") -> str:
    if value is None or isinstance(value, bool):
        return {None: "not measured", True: "yes", False: "no"}[value]
    return f"{round(value, 3):g} {unit}".strip() if isinstance(value, float) else f"{value} {unit}".strip()


def fact_row(fact: Fact) -> dict[str, object]:
    return {
        "name": fact.name + ("" if fact.person is None else f" (person {fact.person})"),
        "value": value_text(fact.value, fact.unit),
        "needed": f"{fact.relation.removeprefix('is')} {value_text(fact.threshold, fact.unit)}".strip(),
        "holds": fact.holds,
    }


def time_of_day(began: datetime | None, t: float) -> str:
    """For a tree that is not Usher's, which has no date, the time since it began."""
    if began is None:
        return str(timedelta(seconds=int(t)))
    return f"{datetime.fromtimestamp(began.timestamp() + t, began.tzinfo):%H:%M:%S}"


def date_and_time(began: datetime | None, t: float) -> str:
    if began is None:
        return time_of_day(began, t)
    return f"{datetime.fromtimestamp(began.timestamp() + t, began.tzinfo):%a %-d %b, %H:%M}"
