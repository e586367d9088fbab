"""A date that can be set for one desk, without touching the computer's."""

from dataclasses import dataclass, field
from datetime import datetime, tzinfo

from deploy.runtime.clock import Clock
from deploy.runtime.shared_latest import Slot


@dataclass(frozen=True)
class SettableClock(Clock):
    """Every process of the desk sees the change."""

    _changes: Slot[float] = field(default_factory=Slot)
    _ahead_s: list[float] = field(default_factory=lambda: [0.0])

    def date(self, zone: tzinfo) -> datetime:
        if (ahead_s := self._changes.take()) is not None:
            self._ahead_s[0] = ahead_s
        return datetime.fromtimestamp(super().date(zone).timestamp() + self._ahead_s[0], zone)

    def set_ahead(self, seconds: float) -> None:
        self._changes.put(seconds)

    def close(self) -> None:
        self._changes.close()
