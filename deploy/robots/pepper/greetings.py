"""Sessions whose first greeting the robot has not answered.

A robot that wakes from a freeze finds all of them at once. Each holds a thread of libqi's server, which adds only two a
second, and one whose client has gone can deadlock it. So they are made seldom, and stay open until it has answered.
"""

import time
from collections import defaultdict, deque
from typing import Any, NamedTuple

MOST_KEPT = 20
"""For one robot. With the gaps between them, they cover a freeze of eight minutes."""
LONGEST_GAP_S = 30.0
"""A greeting that was lost on the way is never answered, so there must be new ones."""


class Greeting(NamedTuple):
    session: Any
    answer: Any
    sent: float


class Unanswered:
    def __init__(self) -> None:
        self._kept: deque[Greeting] = deque()

    def keep(self, greeting: Greeting) -> None:
        self._kept.append(greeting)
        if len(self._kept) > MOST_KEPT:
            self._kept.popleft().session.close()

    def allow_another(self, patience_s: float) -> bool:
        """Waits up to `patience_s` for the last to be answered, or for the gap after it, which doubles, to pass."""
        if not (kept := list(self._kept)):
            return True
        left_s = kept[-1].sent + min(patience_s * 2 ** (len(kept) - 1), LONGEST_GAP_S) - time.monotonic()
        kept[-1].answer.wait(max(0, round(1000 * min(left_s, patience_s))))
        return left_s <= patience_s or bool(kept[-1].answer.isFinished())

    def close(self) -> None:
        kept, self._kept = self._kept, deque()
        for greeting in kept:
            greeting.session.close()


UNANSWERED: dict[str, Unanswered] = defaultdict(Unanswered)
"""By the robot's address."""
