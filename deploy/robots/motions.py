"""A motion command, from its plan to its arrival."""

import contextlib
import math
from concurrent.futures import Future
from dataclasses import dataclass
from typing import Protocol, runtime_checkable

import numpy as np

from behaviours.commands.robot import (
    BODY,
    Cover,
    DeskMotion,
    Follow,
    LookAt,
    Perform,
    PointAt,
    Push,
    Reach,
    RobotCommand,
)
from deploy.robots.driver import Driver, Solver
from deploy.robots.trajectory import PostureTrajectory, Trajectory
from knowledge.bodies.aiming import OF_THE_HEAD, OF_THE_TRUNK, look_at, point_at, signal
from knowledge.bodies.anatomy import Angles, Keyframe, side_for
from knowledge.bodies.gate import Gate
from perception.arrays import Floats


@dataclass(frozen=True)
class Retract(RobotCommand):
    """The controller's own way back from the desk, without dragging anything along."""

    uses = BODY - {"head"}


MotionCommand = Follow | LookAt | Perform | PointAt | Reach | DeskMotion | Retract
ARRIVED_RAD, ARRIVED_HAND = 0.05, 0.2
PASSED_RAD = 0.08
"""A keyframe on the way is left this early, so that the motion flows through it."""
WORST_MISS_M = 0.04
SLACK_S = 2.0
"""A keyframe may take this long, and twice its time at top speed, or this long since it last came nearer."""
PROGRESS_S = 0.01
"""A robot may slow its arms near people, so a keyframe is waited for while it comes this much nearer, at top speed."""


class MotionError(Exception):
    """Why a motion cannot be made or finished, in words for staff."""


@runtime_checkable
class Incomplete(Protocol):
    """A driver whose robot may lack some of its body's joints. Motions are made without those."""

    absent: frozenset[str]


class Motion:
    """Raises `MotionError`, on being made or later."""

    def __init__(self, command: MotionCommand, gate: Gate, driver: Driver, trajectory: Trajectory) -> None:
        self.command, self._gate, self._body = command, gate, gate.body
        self.parts, self._start = command.parts, gate.body.named(trajectory.setpoint)
        others = gate.body.named(trajectory.goal)
        self.done = False
        # The torso only ever leaves its neutral posture for a moment, so aiming allows for no lean.
        self._others = {name: angle for name, angle in others.items() if name not in self._body.parts["torso"]}
        self._solving: Future[Angles | None] | None = None
        self._deadline: float | None = None
        self._reached: float | None = None
        self._left_s = math.inf
        try:
            self._following = PostureTrajectory(command, gate.body) if isinstance(command, Follow) else None
        except ValueError as error:
            raise MotionError(str(error)) from None
        self._absent = driver.absent if isinstance(driver, Incomplete) else frozenset()
        self._keyframes = self._plan(driver)

    def advance(self, t: float, trajectory: Trajectory, measured: Floats) -> None:
        """Call only while the robot is awake, with fresh encoder values."""
        if self._following:
            self.done = self._following.advance(t, trajectory, measured)
            return
        if self._solving and not self._solved(t, self._solving):
            return
        keyframe, last = self._keyframes[0], len(self._keyframes) == 1
        angles = {name: angle for name, angle in keyframe.joints.items() if name not in self._absent}
        joints = [self._body.index[name] for name in angles]
        if self._deadline is None:
            trajectory.aim(angles, measured, direct=keyframe.within is not None)
            self._left_s = trajectory.seconds_to_go(joints, measured)
            self._deadline, self._reached = t + SLACK_S + 2 * self._left_s, None
        if self._reached is None:
            excess = self._excess(keyframe, last, trajectory, measured)[joints]
            if excess.max() > 0:
                if (left_s := trajectory.seconds_to_go(joints, measured)) < self._left_s - PROGRESS_S:
                    self._left_s, self._deadline = left_s, max(self._deadline, t + SLACK_S)
                if t > self._deadline:
                    raise MotionError(f"{self._body.names[joints[excess.argmax()]]} did not arrive in time")
                return
            self._reached = t
        if t >= self._reached + keyframe.hold_s:
            self.done, self._deadline = last, None
            del self._keyframes[0]
            if keyframe.within and not last:
                self.advance(t, trajectory, measured)

    def _excess(self, keyframe: Keyframe, last: bool, trajectory: Trajectory, measured: Floats) -> Floats:
        """How much further each joint has to go before it counts as there."""
        within = keyframe.within or (ARRIVED_RAD if last else PASSED_RAD)
        allowed = np.where(self._body.is_hand, ARRIVED_HAND, max(within, ARRIVED_RAD))
        excess: Floats = np.abs(trajectory.goal - measured) - allowed
        if within < ARRIVED_RAD:
            # A real joint may never come this near, but its set-point does.
            excess = np.maximum(excess, np.abs(trajectory.goal - trajectory.setpoint) - within)
        return excess

    def _plan(self, driver: Driver) -> list[Keyframe]:
        body, command = self._body, self.command
        if isinstance(command, Follow):
            return []
        if isinstance(command, DeskMotion | Retract):
            return self._over_desk(command)
        (part,) = self.parts
        if isinstance(command, Perform):
            if command.gesture in OF_THE_HEAD or command.gesture in OF_THE_TRUNK:
                return signal(body, command.gesture, {**body.neutral, **self._others})
            if command.gesture not in body.gestures:
                raise MotionError(f'there is no gesture called "{command.gesture}"')
            return [*body.gestures[command.gesture], Keyframe({n: body.neutral[n] for n in body.parts[part]})]
        if not all(map(math.isfinite, command.target)):
            raise MotionError("the target is not a finite point")
        if isinstance(command, LookAt):
            return [Keyframe(look_at(body, command.target, {}))]
        if isinstance(command, PointAt):
            posture = point_at(self._gate, "left" if part == "left_arm" else "right", command.target, self._others)
            if posture is None:
                raise MotionError("the arm cannot point that way")
            return [Keyframe(posture)]
        if isinstance(driver, Solver):
            self._solving = driver.solve(command.side, command.target)
            return []
        from knowledge.bodies.reaching import reach

        return self._reaching(command, reach(self._gate, command.side, command.target, self._others))

    def _over_desk(self, command: DeskMotion | Retract) -> list[Keyframe]:
        from knowledge.bodies.pushing import DeskPath, OutOfReach, sides_for

        if isinstance(command, Retract):
            return DeskPath(self._gate, self._start, sides_for(self._body, self._start, "right")[0]).withdraw()
        *via, target = (*command.via, command.target) if isinstance(command, Push) else (command.thing,)
        if not np.isfinite([command.thing, *via, target]).all():
            raise MotionError("the target is not a finite point")
        for side in sides_for(self._body, self._start, side_for(command.thing, target)):
            path = DeskPath(self._gate, self._start, side)
            with contextlib.suppress(OutOfReach):
                if isinstance(command, Push):
                    return path.push(command.thing, target, via, or_nearest=command.or_nearest)
                return path.cover(command.thing) if isinstance(command, Cover) else path.reach_over(command.thing)
        raise MotionError("that is out of reach")

    def _solved(self, t: float, solving: Future[Angles | None]) -> bool:
        if solving.done() and isinstance(self.command, Reach):
            self._keyframes = self._reaching(self.command, solving.result())
            self._solving = self._deadline = None
        elif self._deadline is None:
            self._deadline = t + SLACK_S
        elif t > self._deadline:
            raise MotionError("the robot's solver did not answer in time")
        return self._solving is None

    def _reaching(self, command: Reach, arm: Angles | None) -> list[Keyframe]:
        body = self._body
        if arm is not None:
            posture = {**arm, body.arms[command.side].hand: float(command.hand_open)}
            # A robot's own solver knows neither the desk nor our limits.
            vector = body.limit(body.vector({**self._others, **posture}))
            miss = math.dist(body.palm(command.side, body.named(vector)), command.target)
            if miss < WORST_MISS_M and self._gate.is_clear(vector):
                return [Keyframe(posture)]
        raise MotionError("that is out of reach")
