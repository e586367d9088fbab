"""Joints, touch and health. NAOqi 2.5 rejects `subscriber()` from a modern qi, so all are polled."""

import contextlib
import time
from collections.abc import Sequence
from typing import Any, NamedTuple

from deploy.robots.driver import LinkError
from deploy.robots.pepper.connection import PATIENCE_S, Call, Connection, RefusedError
from knowledge.bodies import body

JOINTS = body("pepper").names
HEAD = ("FrontTactilTouched", "MiddleTactilTouched", "RearTactilTouched")
BATTERY = "Device/SubDeviceList/Battery/Charge/Sensor/Value"
HEAT = {part: f"Device/SubDeviceList/{part}/Temperature/Sensor/Status" for part in JOINTS}
WORST_HEAT, VERY_HOT = "TemperatureStatusChanged", 2
"""Of all devices. From this status on, hot wheels, a hot fuse or a hot battery keep the robot from waking."""
DIAGNOSIS = "ALDiagnosis"
SILENCE_S = 0.7
"""A robot that answers nothing for this long counts as lost."""
_GRACE_S = 0.015


class Diagnosis(NamedTuple):
    """The worst that is wrong with the hardware."""

    severity: int = 0
    devices: Sequence[str] = ()


class _Poll:
    """Requests that go out together, again and again, with one round in flight at most."""

    def __init__(self, connection: Connection, every_s: float, requests: Sequence[tuple[Any, ...]]) -> None:
        self._connection, self._every_s, self._requests = connection, every_s, requests
        self._round: list[Call] = []
        self._due = 0.0

    def answers(self, wait_s: float) -> list[Call] | None:
        if not self._round and time.monotonic() >= self._due:
            self._due = time.monotonic() + self._every_s
            self._round = [self._connection.start(*request) for request in self._requests]
        until = time.monotonic() + wait_s
        if not self._round or not all(call.done(until - time.monotonic()) for call in self._round):
            return None
        answered, self._round = self._round, []
        return answered


class Senses:
    """The latest that the robot has said of itself. On a slow network that is a round trip old, and nothing waits."""

    def __init__(self, connection: Connection, before: "Senses | None") -> None:
        """With the senses of the last connection, a touch made while the link was down still counts."""
        self._quick = _Poll(
            connection, 0.0, [("ALMotion.getAngles", list(JOINTS), True), ("ALMemory.getListData", list(HEAD))]
        )
        kinds = ("Passive", "Active") if connection.has(DIAGNOSIS) else ()
        self._slow = _Poll(
            connection,
            0.15,
            [
                ("ALMotion.robotIsWakeUp",),
                ("ALAutonomousLife.getState",),
                ("ALMemory.getListData", [BATTERY, WORST_HEAT, *HEAT.values()]),
                *(("ALMemory.getTimestamp", event) for event in HEAD),
                *((f"{DIAGNOSIS}.get{kind}Diagnosis",) for kind in kinds),
            ],
        )
        self._stamps: dict[str, list[int]] = before._stamps if before else {}
        self.joints: dict[str, float] = {}
        self.awake = self.touched = False
        self.checked = 0.0
        """When `awake` was asked for."""
        self.life = ""
        self.battery: float | None = None
        self.hot: tuple[str, ...] = ()
        self.passive = self.active = Diagnosis()
        """What the robot watches all the time, and what it found when it last tried to wake."""
        self._tapped = self._note(self._slow.answers(PATIENCE_S + 1.0) or []) and before is not None
        self._feel(self._quick.answers(PATIENCE_S + 1.0) or [])
        self._asked = time.monotonic()

    @property
    def answering(self) -> bool:
        return time.monotonic() - self._answered < SILENCE_S

    def update(self) -> None:
        now = time.monotonic()
        # Time for which this process was held up is not the robot's silence.
        self._answered += max(0.0, now - self._asked - SILENCE_S / 4)
        self._asked = now
        if slow := self._slow.answers(0.0):
            self._tapped |= self._note(slow)
        if quick := self._quick.answers(_GRACE_S):
            self._feel(quick)
        elif not self.answering:
            raise LinkError("Pepper has stopped answering")
        self.touched, self._tapped = self._pressed or self._tapped, False

    def _feel(self, answers: list[Call]) -> None:
        angles, head = answers
        self.joints = dict(zip(JOINTS, angles.result(), strict=True))
        self._pressed, self._answered = any(head.result()), time.monotonic()

    def _note(self, answers: list[Call]) -> bool:
        """Returns whether the head was touched at any moment since the last round, however briefly."""
        awake, life, health, *others = answers
        events, diagnoses = others[: len(HEAD)], others[len(HEAD) :]
        self.awake, self.checked = awake.result(), awake.sent
        self.life, (charge, worst, *heat) = life.result(), health.result()
        self.battery = None if charge is None else float(round(100 * charge))
        joints = [part for part, status in zip(HEAT, heat, strict=True) if status]
        self.hot = tuple(dict.fromkeys([*joints, *(worst[1] if worst and worst[0] >= VERY_HOT else ())]))
        if diagnoses:
            with contextlib.suppress(RefusedError):
                self.passive, self.active = (Diagnosis(*(call.result() or ())) for call in diagnoses)
        raised = False
        for event, call in zip(HEAD, events, strict=True):
            # An event that has never been raised has no timestamp.
            with contextlib.suppress(RefusedError):
                value, *stamp = call.result()
                if value is not None and self._stamps.get(event) != stamp:
                    self._stamps[event], raised = stamp, True
        return raised
