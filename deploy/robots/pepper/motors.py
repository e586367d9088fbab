"""Set-points, waking and resting."""

import time
from collections.abc import Mapping

from deploy.robots.pepper.connection import Call, Connection
from deploy.robots.pepper.life import POSTURE_CHANGE_S, keep_still

WAKE, REST = "ALMotion.wakeUp", "ALMotion.rest"
IN_FLIGHT = 3
"""Set-points sent and not yet answered. A frozen robot carries these out when it thaws, and qi cannot recall them."""
SPEED = 0.5
"""Of the motors' top speed. The gate sets the real pace, and this leaves room to follow it."""


class Motors:
    def __init__(self, connection: Connection) -> None:
        self._connection = connection
        self._unsent: dict[str, float] = {}
        self._flying: list[Call] = []
        self._next: str | None = None
        self.change: Call | None = None
        """A `wakeUp` or `rest` that is under way."""
        self.settled = 0.0
        """When the last one ended."""
        self.ended: str | None = None
        """Which that was, until someone has looked at what came of it."""

    def move(self, joints: Mapping[str, float]) -> None:
        # qi rejects NumPy's numbers.
        self._unsent |= {str(name): float(angle) for name, angle in joints.items()}
        self.tend()

    def take_posture(self, method: str) -> None:
        self._unsent.clear()
        self._next = None if self.change and self.change.name == method else method
        self.tend()

    def withdraw(self) -> None:
        self._next = None

    def tend(self) -> None:
        """Collect answers, and send whatever was waiting for them."""
        while self._flying and self._flying[0].done():
            self._flying.pop(0).result()
        if self._unsent and len(self._flying) < IN_FLIGHT:
            joints, self._unsent = self._unsent, {}
            self._flying.append(self._connection.start("ALMotion.setAngles", [*joints], [*joints.values()], SPEED))
        if self.change and self.change.done():
            # NAOqi 2.5 returns nothing here, so a refusal is told from the posture that follows.
            self.ended, self.change, self.settled = self.change.name, None, time.monotonic()
            keep_still(self._connection)
        if self._next and not self.change:
            self.change, self._next = self._connection.start(self._next, within_s=POSTURE_CHANGE_S), None
