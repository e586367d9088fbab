"""Set-points, waking and resting, and why Pepper will not wake or move."""

import math
import time
from collections.abc import Mapping

from deploy.robots.pepper.connection import Call, Connection
from deploy.robots.pepper.life import ASLEEP, AWAKE, BY_STAFF, LEFT, POSTURE_CHANGE_S, keep_still, recall
from deploy.robots.pepper.senses import JOINTS, Senses

WAKE, REST = "ALMotion.wakeUp", "ALMotion.rest"
IN_FLIGHT = 3
"""Set-points sent and not yet answered. A frozen robot carries these out when it thaws, and qi cannot recall them."""
SPEED = 0.5
"""Of the motors' top speed. The gate sets the real pace, and this leaves room to follow it."""
SERIOUS, CRITICAL = 1, 2
"""NAOqi's severities. One leaves an arm or the head limp; with the other the robot rests, and refuses to wake."""
RETRY_S = 60.0
"""After a refusal. Only another try shows whether a fault that is found at waking has gone."""


class PepperMotors:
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


class Power:
    """A robot that goes to rest unasked, with no fault to explain it, was put there by someone and is left there."""

    def __init__(self, connection: Connection, senses: Senses, motors: PepperMotors, before: "Power | None") -> None:
        self._connection, self._senses, self._motors = connection, senses, motors
        self._left = recall(connection, LEFT)
        self._refused_at: float = before._refused_at if before else -math.inf

    @property
    def rested_by_staff(self) -> bool:
        return self._left == BY_STAFF

    @property
    def disabled(self) -> bool:
        refusing = time.monotonic() - self._refused_at < RETRY_S
        return self.rested_by_staff or refusing or self._senses.passive.severity == CRITICAL

    @property
    def fault(self) -> str:
        diagnoses = self._senses.passive, self._senses.active
        if critical := next((one.devices for one in diagnoses if one.severity == CRITICAL), ()):
            return f"Pepper refuses to wake up, for a fault in {', '.join(critical)}. Try restarting it."
        if self.rested_by_staff:
            return "Someone has put Pepper to rest. Press its chest button twice to bring it back to work."
        if self._refused_at > -math.inf:
            return "Pepper refuses to wake up. Check its emergency button, and press its chest button to hear why."
        serious = (device for one in diagnoses if one.severity == SERIOUS for device in one.devices)
        if limp := [device for device in serious if device in JOINTS or "Arm" in device or "Head" in device]:
            return f"Pepper cannot use an arm or its head, for a fault in {', '.join(limp)}. Try restarting it."
        return ""

    def expect_rest(self) -> None:
        self._leave(ASLEEP)

    def update(self) -> None:
        senses, motors = self._senses, self._motors
        if motors.change or senses.checked <= motors.settled:
            return
        asked_to_wake, motors.ended = motors.ended == WAKE, None
        if senses.awake:
            self._refused_at = -math.inf
            self._leave(AWAKE)
        elif self._left == AWAKE or asked_to_wake:
            by_itself = asked_to_wake or senses.active.severity == CRITICAL
            if by_itself and not senses.hot:
                self._refused_at = time.monotonic()
            explained = by_itself or senses.hot or senses.passive.severity == CRITICAL
            self._leave(ASLEEP if explained else BY_STAFF)

    def _leave(self, how: str) -> None:
        if how != self._left:
            self._left = how
            self._connection.start("ALMemory.insertData", LEFT, how)
