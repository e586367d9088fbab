"""The robot port: one controller turns commands into driver calls, for every robot."""

import contextlib
import math
from collections.abc import Iterable
from dataclasses import replace

import numpy as np

from behaviours.commands.base import Cancel, Command, Order, Outcome
from behaviours.commands.robot import (
    Ability,
    Cover,
    Follow,
    Freeze,
    Light,
    LookAt,
    Perform,
    PointAt,
    Posture,
    Push,
    Reach,
    ReachOver,
    Rest,
    RobotState,
    Say,
    ShowPage,
)
from deploy.robots.driver import Driver, Latch, LinkError, Multilingual, Reading
from deploy.robots.motions import MotionCommand
from deploy.robots.motors import Motors
from deploy.robots.robot import described, driver_blamed
from deploy.robots.settings import RobotSettings
from deploy.robots.validation import check_driver, check_reading
from knowledge.bodies.kinematics import Body
from perception.errors import InputError
from perception.percepts.base import Input

RETRY_S = 0.5
POSTURE_S, POSTURE_RAD = 0.1, 0.004
_NEEDS: dict[type[Command], Ability] = {
    Say: Ability.SPEAK,
    LookAt: Ability.LOOK,
    Perform: Ability.GESTURE,
    Follow: Ability.GESTURE,
    PointAt: Ability.POINT,
    Reach: Ability.TOUCH,
    ReachOver: Ability.PUSH,
    Push: Ability.PUSH,
    Cover: Ability.PUSH,
    Light: Ability.LIGHT,
    ShowPage: Ability.SHOW_PAGE,
}
Standing = Freeze | Rest | Light | ShowPage
"""Commands that last until they are cancelled, and so outlive a lost link."""


class Controller:
    """A `Port`. It connects at the first poll, which passes on an `InputError`, and again whenever the link is lost.

    Each handle gets one `Outcome`. For a standing command that comes when it is cancelled. While the stop button is
    down, or the head has been touched, the robot is still and silent whatever the orders say.
    """

    def __init__(self, driver: Driver, body: Body, settings: RobotSettings) -> None:
        if settings.desk:
            body = replace(body, desk=settings.desk)
        self._driver, self._body, self._settings = driver, body, settings
        self._withheld: set[Ability] = set()
        if not described(settings).simulated and not (settings.allow_contact and settings.calibration):
            self._withheld = {Ability.PUSH, Ability.HAND_OVER, *([] if settings.allow_contact else [Ability.TOUCH])}
        self._motors = Motors(driver, body, self._finish, dry_run=settings.dry_run)
        self.reading: Reading | None = None
        """The last one, or None while the link is down."""
        self._state = RobotState()
        self._sensed: object = None
        self._inputs: list[Input] = []
        self._open: set[int] = set()
        self._standing: dict[int, Standing] = {}
        self._applied: dict[type, Standing] = {}
        self._speech: tuple[int, float] | None = None
        self._t = self._retry_at = self._posture_at = -math.inf
        self._posture = self._compared = np.full(len(body.names), math.inf)
        self._ever_linked = self.frozen = self._resting = self._unsettled = False
        self._early: list[Order] = []
        self._latch, self._latched, self._touched_at = Latch(), False, -math.inf

    def set_latch(self, latch: Latch) -> None:
        self._latch, self._touched_at = latch, max(self._touched_at, latch.touched_at)
        try:
            self._mind_latch()
        except LinkError as error:
            self._lose(str(error))

    def send(self, order: Order) -> None:
        if self._t == -math.inf:
            self._early.append(order)
            return
        try:
            if isinstance(order, Cancel):
                self._cancel(order.handle)
            else:
                self._open.add(order.handle)
                self._start(order.handle, order.command)
        except LinkError as error:
            self._lose(str(error))
            if order.handle not in self._standing:
                self._finish(order.handle, False, f"the link was lost: {error}")

    def poll(self, t: float) -> Iterable[Input]:
        dt, self._t = t - self._t, t
        try:
            if self.reading is None and t >= self._retry_at:
                self._connect()
            elif self.reading is not None:
                self._sense(self._driver.read())
            self._mind_latch()
        except LinkError as error:
            self._lose(str(error))
        while self._early:
            self.send(self._early.pop(0))
        try:
            if self.reading is not None:
                self._act(t, dt)
        except LinkError as error:
            self._lose(str(error))
        inputs, self._inputs = self._inputs, []
        return inputs

    def park(self, t: float) -> bool:
        """Call in place of `poll`, until true, to leave the robot at rest. One stopped or never moved is let be."""
        dt, self._t = t - self._t, t
        with contextlib.suppress(LinkError):
            if self.reading is not None and self._motors.engaged and not self.frozen:
                self._sense(self._driver.read())
                self._mind_latch()
                return self.frozen or self._motors.rest(t, dt)
        return True

    def _start(self, handle: int, command: Command) -> None:
        if self.reading is None and not isinstance(command, Standing):
            self._finish(handle, False, f"the link is down: {self._state.detail}")
        elif self.reading is not None and (lack := self._lack(command)):
            self._finish(handle, False, lack)
        elif isinstance(command, Standing):
            self._standing[handle] = command
            self._review()
            if isinstance(command, Freeze | Rest):
                self._motors.halt(self._held(), linked=self.reading is not None)
        elif isinstance(command, Say) and self._latched:
            self._finish(handle, False, self._held())
        elif isinstance(command, Say):
            if self._speech:
                self._cancel(self._speech[0])
            if command.language and isinstance(self._driver, Multilingual):
                self._driver.say_in(command.text, command.language)
            else:
                self._driver.say(command.text)
            self._speech = handle, self._t + 10 + len(command.text) / 4
        elif not isinstance(command, MotionCommand):
            self._finish(handle, False, f"no robot can carry out {type(command).__name__}")
        elif self.frozen or self._resting:
            self._finish(handle, False, self._held())
        else:
            self._motors.start(self._t, handle, command)

    def _cancel(self, handle: int) -> None:
        if command := self._standing.pop(handle, None):
            self._finish(handle, True, "")
            self._review()
            if isinstance(command, Freeze | Rest):
                self._motors.relax()
        elif self._speech and self._speech[0] == handle:
            self._speech = None
            self._finish(handle, False, "cancelled")
            self._driver.hush()
        else:
            self._motors.release(handle, "cancelled")

    def _mind_latch(self) -> None:
        touched = bool(self.reading and self.reading.head_touched)
        if touched:
            self._touched_at = self._t
        latched = self._latch.pressed or touched or self._t < self._touched_at + self._latch.touch_stop_s
        if latched == self._latched:
            return
        self._latched = latched
        self._review()
        if not latched:
            self._motors.relax()
            return
        self._motors.halt(self._held(), linked=self.reading is not None)
        if self._speech:
            self._finish(self._speech[0], False, self._held())
            self._speech = None
            self._driver.hush()

    def _connect(self) -> None:
        self._sense(self._reconnected() if self._ever_linked else self._first_reading())
        self._ever_linked = self._unsettled = True

    def _first_reading(self) -> Reading:
        with driver_blamed(self._settings):
            self._driver.connect()
            check_driver(self._driver)
            check_reading(reading := self._driver.read(), self._driver, self._body)
        return reading

    def _reconnected(self) -> Reading:
        try:
            self._driver.connect()
        except InputError as error:
            raise LinkError(str(error)) from error
        return self._driver.read()

    def _lose(self, why: str) -> None:
        self.reading, self._sensed, self._applied, self._retry_at = None, None, {}, self._t + RETRY_S
        self._motors.halt(f"the link was lost: {why}", linked=False)
        if self._speech:
            self._finish(self._speech[0], False, f"the link was lost: {why}")
            self._speech = None
        why = why or "the robot does not answer"
        self._report(
            RobotState(False, self._state.abilities, detail=why, desk=self._body.desk, fault=self._state.fault)
        )
        self._driver.close(hand_back=False)

    def _sense(self, reading: Reading) -> None:
        self._motors.sense(reading)
        self.reading = reading
        battery = None if reading.battery is None else float(round(reading.battery))
        fault = reading.fault or self._motors.fault
        sensed = self._driver.abilities, reading.head_touched, battery, reading.hot, fault, reading.disabled
        if sensed != self._sensed:
            self._sensed = sensed
            abilities = tuple(sorted(self._driver.abilities - self._withheld))
            hot = ", ".join(reading.hot)
            state = RobotState(True, abilities, bool(reading.head_touched), battery, bool(hot), hot, self._body.desk)
            voices = self._driver.voices if isinstance(self._driver, Multilingual) else ()
            self._report(replace(state, fault=fault, disabled=reading.disabled, voices=voices))
        if self._speech and (not reading.speaking or self._t > self._speech[1]):
            (handle, _), self._speech = self._speech, None
            self._finish(handle, not reading.speaking, "the speech did not end in time" if reading.speaking else "")
            if reading.speaking:
                self._driver.hush()

    def _act(self, t: float, dt: float) -> None:
        if self._unsettled:
            self._settle()
        if self._resting and not self.frozen:
            self._motors.rest(t, dt)
        elif not self.frozen:
            self._motors.drive(t, dt)
        measured = self._motors.measured
        if measured is not self._compared and t - self._posture_at >= POSTURE_S - 1e-9:
            self._compared = measured
            if np.abs(measured - self._posture).max() > POSTURE_RAD:
                self._posture, self._posture_at = measured, t
                self._inputs.append(Posture(self._body.named(measured.round(3))))

    def _settle(self) -> None:
        """Make eyes and screen match the standing commands: at a poll, so a replacement never blinks."""
        for handle, command in list(self._standing.items()):
            if lack := self._lack(command):
                del self._standing[handle]
                self._finish(handle, False, lack)
        wanted: dict[type, Standing] = {type(command): command for command in self._standing.values()}
        if (light := wanted.get(Light)) != self._applied.get(Light):
            self._driver.light(light.colour if isinstance(light, Light) else None)
        if (page := wanted.get(ShowPage)) != self._applied.get(ShowPage):
            self._driver.show(page.url if isinstance(page, ShowPage) else None)
        self._applied, self._unsettled = wanted, False

    def _review(self) -> None:
        kinds = set(map(type, self._standing.values()))
        self.frozen, self._resting, self._unsettled = self._latched or Freeze in kinds, Rest in kinds, True

    def _held(self) -> str:
        return "the robot is stopped" if self.frozen else "the robot is resting"

    def _lack(self, command: Command) -> str:
        need = Ability.TOUCH if command == Perform("offer hand") else _NEEDS.get(type(command))
        if need is None or need in self._state.abilities:
            return ""
        if need in self._driver.abilities and self._settings.allow_contact:
            return "the desk has not been calibrated; `usher calibrate` does that"
        if need in self._driver.abilities:
            return "motions that touch something are off; robot.allow_contact in site.toml turns them on"
        return f"this robot cannot {need}"

    def _report(self, state: RobotState) -> None:
        if state != self._state:
            self._state = state
            self._inputs.append(state)

    def _finish(self, handle: int, ok: bool, detail: str) -> None:
        if handle in self._open:
            self._open.remove(handle)
            self._inputs.append(Outcome(handle, ok, detail))
