"""The desk's time, the same in every process."""

import time
from dataclasses import dataclass, field
from datetime import datetime, tzinfo


@dataclass(frozen=True)
class Clock:
    """Seconds since the desk started. Setting the computer's date does not move it."""

    origin: float = field(default_factory=time.monotonic)

    def __call__(self) -> float:
        return time.monotonic() - self.origin

    def date(self, zone: tzinfo) -> datetime:
        """The computer's date and time, which may be set at any moment."""
        return datetime.now(zone)
