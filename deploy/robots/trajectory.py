"""Smooth, small set-points from wherever the joints are, to a posture or through a short run of them."""

import numpy as np

from behaviours.commands.robot import Follow
from knowledge.bodies.anatomy import Angles
from knowledge.bodies.detours import detour
from knowledge.bodies.gate import LONGEST_STEP_S, Gate
from knowledge.bodies.kinematics import ROUNDING_RAD, Body
from perception.arrays import Floats

RAMP_S = 0.25
"""The time from standstill to top speed."""
SETTLE_S = 0.1
LEAD_RAD = 0.3
"""No set-point runs further ahead of the encoders, so a robot that thaws has no large stale move to make."""
GENTLE = {"head": 0.5, "torso": 0.12, "left_arm": 1.0, "right_arm": 1.0}
"""Radians a second. Motion that has no job to do stays well below what the gate allows."""


class Trajectory:
    """The joints of one part arrive together, and a new goal takes over at the speed that they have."""

    def __init__(self, gate: Gate) -> None:
        self._gate, self._body = gate, gate.body
        parts = [joint.part for joint in self._body.joints]
        self._same_part = np.equal.outer(parts, parts)
        self._arms = {side: np.array(parts) == f"{side}_arm" for side in self._body.arms}
        self._lead = np.where(self._body.is_hand, 1.0, LEAD_RAD)
        self.reset(self._body.vector({}))

    def reset(self, measured: Floats) -> None:
        """Stand still where the encoders are."""
        self.setpoint, self.goal, self._sent = measured.copy(), measured.copy(), measured.copy()
        self._detours: dict[str, list[Floats]] = {}
        self._velocity = np.zeros_like(measured)
        self.moving = False

    def aim(self, joints: Angles, measured: Floats, *, direct: bool = False) -> None:
        before, was_within = self.goal.copy(), self._body.excess(self.setpoint).max() <= ROUNDING_RAD
        for name, angle in joints.items():
            i = self._body.index[name]
            self.goal[i] = angle
            if not self._velocity[i] and abs(self.setpoint[i] - measured[i]) > self._lead[i] / 3:
                self.setpoint[i] = measured[i]
        if was_within:
            # The encoders of some joints and the set-points of the others may add up to a posture past a limit.
            self.setpoint = self._body.limit(self.setpoint)
        self.goal = self._body.limit(self.goal)
        self.moving = True
        for side, arm in self._arms.items():
            if (self.goal != before)[arm].any():
                self._detours[side] = [] if direct else detour(self._gate, side, self.setpoint, self.goal)

    def seconds_to_go(self, joints: list[int], measured: Floats) -> float:
        """For the joints of one part, at top speed and by way of any detour."""
        detours = (way for side, way in self._detours.items() if self._arms[side][joints[0]])
        way = [measured, *next(detours, []), self.goal]
        return float((np.abs(np.diff(way, axis=0)) / self._gate.speed)[:, joints].max(1).sum())

    def brake(self, names: tuple[str, ...]) -> None:
        """Bring these joints smoothly to a halt."""
        coast = np.abs(self._velocity) ** 2 / self._gate.speed * RAMP_S / 2
        for i in map(self._body.index.__getitem__, names):
            self.goal[i] = min(max(self.goal[i], self.setpoint[i] - coast[i]), self.setpoint[i] + coast[i])

    def step(self, dt: float, measured: Floats) -> dict[str, float]:
        """Advance, and return the set-points that changed."""
        dt, speed, here = min(dt, LONGEST_STEP_S), self._gate.speed, self.setpoint
        goal = self._next_goal()
        left = goal - here
        seconds = (self._same_part * (np.abs(left) / speed)).max(1) + 1e-9
        pace = np.minimum(np.minimum(np.sqrt(1.6 * seconds / RAMP_S), seconds / SETTLE_S), 1.0)
        most = speed * (dt / RAMP_S)
        change = (self._velocity + (left * pace / seconds - self._velocity).clip(-most, most)) * dt
        arrives = ((change * left > 0) & (np.abs(change) > np.abs(left))) | (np.abs(left) + np.abs(change) < 0.004)
        wanted = np.where(arrives, goal, here + change)
        wanted = wanted.clip(np.minimum(measured - self._lead, here), np.maximum(measured + self._lead, here))
        self.setpoint = self._gate.step(here, wanted, dt)
        self._velocity = (self.setpoint - here) / dt
        changed = np.flatnonzero(self.setpoint != self._sent).tolist()
        self._sent = self.setpoint.copy()
        self.moving = bool(changed) or bool(np.abs(self._body.limit(self.goal) - here).max() > 0.004)
        return {self._body.names[i]: float(self.setpoint[i]) for i in changed}

    def _next_goal(self) -> Floats:
        goal = self.goal
        for side, way in self._detours.items():
            if way and np.abs(way[0] - self.setpoint)[self._arms[side]].max() < 0.03:
                del way[0]
            if way:
                goal = np.where(self._arms[side], way[0], goal)
        return goal


class PostureTrajectory:
    """Leads a `Trajectory` gently along the run, from wherever the joints are. `ValueError` for a malformed run."""

    def __init__(self, command: Follow, body: Body) -> None:
        postures = np.array(command.postures, float)
        if postures.shape[1:] != (len(command.joints),) or not set(command.joints) <= set(body.names):
            raise ValueError("the postures do not fit this robot's joints")
        if not np.isfinite(postures).all() or not command.step_s > 0:
            raise ValueError("the postures and their spacing must be finite numbers")
        ours = [i for i, name in enumerate(command.joints) if body.joint(name).part in command.limbs]
        self._names = [command.joints[i] for i in ours]
        self._places = [body.index[name] for name in self._names]
        self._speed = np.array([GENTLE[body.joint(name).part] for name in self._names])
        self._postures, self._step_s = postures[:, ours], command.step_s
        self._began: float | None = None

    def advance(self, t: float, trajectory: Trajectory, measured: Floats) -> bool:
        """True once the goal has reached the last posture."""
        if self._began is None:
            self._began, self._t, self._goal = t, t - LONGEST_STEP_S, trajectory.setpoint[self._places]
        last = len(self._postures) - 1
        along = min((t - self._began) / self._step_s, last)
        before, after = self._postures[int(along)], self._postures[min(int(along) + 1, last)]
        wanted = before + along % 1 * (after - before)
        most, self._t = self._speed * min(t - self._t, LONGEST_STEP_S), t
        self._goal = wanted.clip(self._goal - most, self._goal + most)
        trajectory.aim(dict(zip(self._names, self._goal.tolist(), strict=True)), measured, direct=True)
        return along == last and bool((self._goal == wanted).all())
