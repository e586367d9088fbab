"""The moment that a page is showing."""

from dataclasses import dataclass
from typing import TypeVar

from behaviours.board import Key
from trees.engine.moment import Moment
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

    def __getitem__(self, key: Key[T]) -> T:
        """What the tick left on the blackboard."""
        value: T = self.moment.after.board.get(key.name, key.default)
        return value

    def history(self, seconds: float) -> list["View"]:
        """Up to and including this one, oldest first. After a jump it fills in over a few seconds."""
        return [View(moment, self.timeline) for moment in self.timeline.at_hand(self.t - seconds, self.t)]
