"""Who may move which joints, and when the motors are on."""

from collections.abc import Callable

import numpy as np

from behaviours.commands.robot import DeskMotion, LookAt, Perform
from deploy.robots.driver import Driver, LinkError, Queuing, Reading
from deploy.robots.motions import Motion, MotionCommand, MotionError, Retract
from deploy.robots.trajectory import Trajectory
from knowledge.bodies.gate import LONGEST_STEP_S, Gate
from knowledge.bodies.kinematics import Body

WAKING_S = 15.0
STUCK_S, LAG_RAD, BUDGED_RAD = 8.0, 0.1, 0.02
"""A joint is stuck once it has lagged its set-point for this long in all, without budging."""
PARKING_S = 2.5
"""The most time given to folding the arms before the motors go off."""
_OWN = -1
"""The handle of a motion that nobody asked for."""
Finish = Callable[[int, bool, str], None]


class Motors:
    """The moving half of the controller. In a dry run a shadow of the robot takes the set-points instead."""

    def __init__(self, driver: Driver, body: Body, finish: Finish, *, dry_run: bool) -> None:
        self._driver, self._body, self._finish, self._dry_run = driver, body, finish, dry_run
        self._gate = Gate(body)
        self._trajectory = Trajectory(self._gate)
        self._motions: dict[int, Motion] = {}
        self._encoders: object = None
        self.measured = body.vector({})
        self.engaged = False
        """Whether a motion has been asked for since the last rest. Until then nothing is touched."""
        self._awake = self._resting = self._over_desk = False
        self._waking_until: float | None = None
        self._parking_until: float | None = None
        self._would_not_wake = False
        self._refusal = ""
        """Why the motors must be left off, if they must."""
        self._lagged_s, self._lagged_at = np.zeros_like(self.measured), self.measured
        self._stuck = ""

    @property
    def fault(self) -> str:
        """What the motors' own behaviour shows to be wrong, for a robot that gives no cause itself."""
        if self._would_not_wake:
            return f"It did not wake up within {WAKING_S:g} s. Check its emergency button and the motors' power."
        return self._stuck and f"These joints do not move when told to: {self._stuck}. Is something in their way?"

    def start(self, t: float, handle: int, command: MotionCommand) -> None:
        if self._refusal:
            self._finish(handle, False, self._refusal)
            return
        try:
            motion = Motion(command, self._gate, self._driver, self._trajectory)
        except MotionError as error:
            self._finish(handle, False, str(error))
            return
        rivals = [other for other, rival in self._motions.items() if rival.parts & motion.parts]
        self._motions[handle] = motion
        for other in rivals:
            # Any other motion waits for the hand to leave the desk.
            if other != _OWN or isinstance(command, DeskMotion):
                self.release(other, "another command took over")
        self._over_desk |= isinstance(command, DeskMotion)
        if (self._resting or not self._awake) and self._waking_until is None and not self._dry_run:
            self._awake, self._waking_until = False, t + WAKING_S
            self._driver.wake()
        self._resting, self._parking_until = False, None
        if not self.engaged:
            self.engaged = True
            self.relax()

    def release(self, handle: int, why: str) -> None:
        if motion := self._motions.pop(handle, None):
            self._finish(handle, False, why)
            if "head" in motion.parts:
                self._trajectory.brake(self._body.parts["head"])
            if motion.parts != {"head"}:
                self.relax()

    def relax(self) -> None:
        """Send the arms and torso that no motion owns back to the neutral posture."""
        commands = [motion.command for motion in self._motions.values()]
        if self.engaged and self._over_desk and not any(isinstance(one, DeskMotion | Retract) for one in commands):
            self._motions[_OWN] = Motion(Retract(), self._gate, self._driver, self._trajectory)
        owned = {"head"}.union(*(motion.parts for motion in self._motions.values()))
        if self.engaged:
            free = {j.name: self._body.neutral[j.name] for j in self._body.joints if j.part not in owned}
            self._trajectory.aim(free, self.measured)

    def halt(self, why: str, *, linked: bool) -> None:
        """Fail every motion, and hold the joints that were moving where they were last seen."""
        self._abandon(why)
        if linked and isinstance(self._driver, Queuing):
            self._driver.withdraw()
            # So that either is asked for again.
            self._resting, self._waking_until = False, None
        under_way = np.flatnonzero((self._trajectory.setpoint != self.measured) & self._trajectory.moving)
        self._trajectory.reset(self.measured)
        self._parking_until = None
        if not linked:
            self._awake, self._resting, self._waking_until = False, False, None
        elif len(under_way) and self._awake and not self._dry_run:
            held = self._gate.step(self.measured, self.measured, 0.02)
            self._driver.move({self._body.names[i]: float(held[i]) for i in under_way})

    def sense(self, reading: Reading) -> None:
        if reading.joints != self._encoders and not (self._dry_run and self._awake):
            measured = self._body.vector(reading.joints)
            if not np.isfinite(measured).all():
                raise LinkError("the encoders gave no number")
            self.measured, self._encoders = measured, dict(reading.joints)
        awake = reading.awake or self._dry_run
        self._refusal = ""
        if reading.disabled and not self._dry_run:
            self._refusal, self._waking_until = reading.fault or "its motors have been switched off", None
            self._abandon(self._refusal)
        self._would_not_wake &= not awake
        if awake != self._awake:
            self._awake, self._waking_until = awake, None
            if not awake:
                self._abandon("the motors were switched off")
            self._trajectory.reset(self.measured)
            self.relax()

    def drive(self, t: float, dt: float) -> None:
        if not self._awake:
            if self._waking_until is not None and t > self._waking_until:
                self._waking_until, self._would_not_wake = None, True
                self._abandon("the robot did not wake up")
            elif self._would_not_wake:
                # Waking is still tried, but the desk does not wait for it again.
                self._abandon("the robot did not wake up")
            return
        if self._motions or self._trajectory.moving:
            self._watch_joints(min(dt, LONGEST_STEP_S))
        for handle, motion in list(self._motions.items()):
            if not motion.done and (handle == _OWN or _OWN not in self._motions or motion.parts == {"head"}):
                self._advance(t, handle, motion)
        if (
            self._trajectory.moving
            and self.engaged
            and dt > 0
            and (changed := self._trajectory.step(dt, self.measured))
        ):
            if self._dry_run:
                self.measured = self._trajectory.setpoint.copy()
            else:
                self._driver.move(changed)

    def rest(self, t: float, dt: float) -> bool:
        """Fold the arms, then switch off. Call at every poll; true once that has been sent."""
        if not self._resting:
            if self._parking_until is None:
                self._parking_until = t + PARKING_S
                self._abandon("the robot is resting")
                self.relax()
            if self._awake and (self._trajectory.moving or self._motions) and t < self._parking_until:
                self.drive(t, dt)
                return False
            if not (self._dry_run or self._refusal):
                self._driver.rest()
            self._trajectory.reset(self.measured)
            self._motions.clear()
            self._resting, self.engaged, self._waking_until = True, False, None
        return True

    def _watch_joints(self, dt: float) -> None:
        budged = np.abs(self.measured - self._lagged_at) > BUDGED_RAD
        lagging = (np.abs(self._trajectory.setpoint - self.measured) > LAG_RAD) & ~self._body.is_hand
        self._lagged_at = np.where(budged, self.measured, self._lagged_at)
        self._lagged_s = np.where(budged, 0.0, self._lagged_s + dt * lagging)
        self._stuck = ", ".join(self._body.names[i] for i in np.flatnonzero(self._lagged_s > STUCK_S))

    def _advance(self, t: float, handle: int, motion: Motion) -> None:
        try:
            motion.advance(t, self._trajectory, self.measured)
        except MotionError as error:
            self._over_desk &= handle != _OWN
            self.release(handle, str(error))
            if motion.parts == {"head"}:
                # Stop pressing against whatever is in the way.
                head = self._body.named(self.measured)
                self._trajectory.aim({name: head[name] for name in self._body.parts["head"]}, self.measured)
        if motion.done:
            self._finish(handle, True, "")
            self._over_desk &= handle != _OWN
            if isinstance(motion.command, LookAt | Perform | Retract):
                del self._motions[handle]

    def _abandon(self, why: str) -> None:
        for handle in self._motions:
            self._finish(handle, False, why)
        self._motions.clear()
