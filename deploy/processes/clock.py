"""The desk's time, the same in every process."""

import time
from dataclasses import dataclass, field


@dataclass(frozen=True)
class Clock:
    """Seconds since the desk started. Setting the computer's date does not move it."""

    origin: float = field(default_factory=time.monotonic)

    def __call__(self) -> float:
        return time.monotonic() - self.origin
