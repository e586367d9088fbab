"""Playing a short run of postures, gently."""

import numpy as np

from behaviours.commands.robot import Follow
from deploy.robots.mover import Mover
from knowledge.bodies.gate import LONGEST_STEP_S
from knowledge.bodies.kinematics import Body
from perception.arrays import Floats

GENTLE = {"head": 0.5, "torso": 0.12, "left_arm": 1.0, "right_arm": 1.0}
"""Radians a second. Motion that has no job to do stays well below what the gate allows."""


class Following:
    """Leads the mover's goal along the run, from wherever the joints are. A `ValueError` refuses a malformed run."""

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

    def advance(self, t: float, mover: Mover, measured: Floats) -> bool:
        """True once the goal has reached the last posture."""
        if self._began is None:
            self._began, self._t, self._goal = t, t - LONGEST_STEP_S, mover.setpoint[self._places]
        last = len(self._postures) - 1
        along = min((t - self._began) / self._step_s, last)
        before, after = self._postures[int(along)], self._postures[min(int(along) + 1, last)]
        wanted = before + along % 1 * (after - before)
        most, self._t = self._speed * min(t - self._t, LONGEST_STEP_S), t
        self._goal = wanted.clip(self._goal - most, self._goal + most)
        mover.aim(dict(zip(self._names, self._goal.tolist(), strict=True)), measured, direct=True)
        return along == last and bool((self._goal == wanted).all())
