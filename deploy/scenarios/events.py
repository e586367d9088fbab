"""What the robot did during a scenario, and whether that is what was expected."""

from collections.abc import Sequence
from dataclasses import dataclass

from deploy.scenarios.script import Expectation


@dataclass(frozen=True)
class Event:
    t: float
    visitor: str | None
    action: str | None = None
    said: str | None = None

    def fits(self, wanted: Expectation) -> bool:
        if wanted.visitor not in (None, self.visitor):
            return False
        if wanted.said is not None:
            return self.said is not None and wanted.said.casefold() in self.said.casefold()
        return self.action == wanted.action

    def __str__(self) -> str:
        return f"{self.t:.1f} s {_name(self.action, self.said, self.visitor)}"


def _name(action: str | None, said: str | None, visitor: str | None) -> str:
    return (f'say "{said}"' if action is None else action) + (f" ({visitor})" if visitor else "")


def complaint(wanted: Expectation, how: str, events: Sequence[Event]) -> str:
    instead = "; ".join(map(str, events[-10:])) or "nothing"
    return f"expected the robot to {_name(wanted.action, wanted.said, wanted.visitor)} {how}. What it did: {instead}"


def unmet(wanted: Expectation, events: Sequence[Event]) -> str | None:
    found = [event for event in events if event.fits(wanted)]
    if wanted.times is None:
        return None if found else complaint(wanted, "at least once", events)
    how = f"{wanted.times} times, not {len(found)}"
    return None if len(found) == wanted.times else complaint(wanted, how, found or events)
