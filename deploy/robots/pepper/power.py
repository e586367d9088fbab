"""Whether Pepper may be woken and, if it will not wake or move, why."""

import math
import time

from deploy.robots.pepper.connection import Connection
from deploy.robots.pepper.life import ASLEEP, AWAKE, BY_STAFF, LEFT, recall
from deploy.robots.pepper.motors import WAKE, Motors
from deploy.robots.pepper.senses import JOINTS, Senses

SERIOUS, CRITICAL = 1, 2
"""NAOqi's severities. One leaves an arm or the head limp; with the other the robot rests, and refuses to wake."""
RETRY_S = 60.0
"""After a refusal. Only another try shows whether a fault that is found at waking has gone."""


class Power:
    """A robot that goes to rest unasked, with no fault to explain it, was put there by someone and is left there."""

    def __init__(self, connection: Connection, senses: Senses, motors: Motors, before: "Power | None") -> None:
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
