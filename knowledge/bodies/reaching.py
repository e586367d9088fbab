"""Inverse kinematics for a palm, with mink. Importing this loads MuJoCo."""

import math
from functools import cache

import mink
import mujoco
import numpy as np

from knowledge.bodies.anatomy import Angles, Side
from knowledge.bodies.gate import Gate
from knowledge.bodies.kinematics import Body
from knowledge.bodies.model import skeleton
from perception.percepts.base import Point

NEAR_ENOUGH_M = 0.01
RESTARTS = 5
"""Seeded postures to try after the natural ones, since a descent can end against a joint limit."""


class _LinearLimits(mink.Limit):
    def __init__(self, body: Body, model: mujoco.MjModel) -> None:
        rows, self._bounds = body.inequalities
        self._rows = rows[:, [body.index[model.joint(i).name] for i in range(model.njnt)]]

    def compute_qp_inequalities(self, configuration: mink.Configuration, dt: float) -> mink.Constraint:
        return mink.Constraint(self._rows, self._bounds - self._rows @ configuration.q)


def limits_for(body: Body, model: mujoco.MjModel) -> list[mink.Limit]:
    """The joints' ranges and the body's linear limits, for mink to solve within."""
    return [mink.ConfigurationLimit(model), _LinearLimits(body, model)]


def reach(gate: Gate, side: Side, target: Point, joints: Angles) -> dict[str, float] | None:
    """Arm angles that bring the palm to `target`, the rest being as in `joints`; None if no free posture does."""
    body, arm = gate.body, gate.body.arms[side]
    if math.dist(target, body.palm(side, joints)) > 1.0:
        return None
    names = [name for name in body.parts[f"{side}_arm"] if name != arm.hand]
    configuration, limits, order = _solver(body)
    palm = mink.FrameTask(f"{side}_palm", "site", position_cost=1.0, orientation_cost=0.0, lm_damping=1.0)
    palm.set_target(mink.SE3.from_translation(np.array(target, float)))
    still = mink.DofFreezingTask(configuration.model, [i for i, name in enumerate(order) if name not in names])
    elbow_out = {arm.shoulder[1]: 3 * body.neutral[arm.shoulder[1]]}
    random = np.random.default_rng(0)
    anywhere = ({n: random.uniform(body.joint(n).low, body.joint(n).high) for n in names} for _ in range(RESTARTS))
    for start in ({}, {name: body.neutral[name] for name in names} | elbow_out, arm.pointing, *anywhere):
        angles = body.named(body.limit(body.vector({**joints, **start})))
        configuration.update(np.array([angles[name] for name in order]))
        for _ in range(30):
            step = mink.solve_ik(configuration, [palm], 1.0, "daqp", 1e-4, limits=limits, constraints=[still])
            configuration.integrate_inplace(step, 1.0)
            if np.abs(step).max() < 2e-3:
                break
        solved = body.named(body.limit(body.vector(dict(zip(order, configuration.q, strict=True)))))
        if math.dist(body.palm(side, solved), target) < NEAR_ENOUGH_M and gate.is_clear(body.vector(solved)):
            return {name: solved[name] for name in names}
    return None


@cache
def _solver(body: Body) -> tuple[mink.Configuration, list[mink.Limit], list[str]]:
    model = skeleton(body).compile()
    return mink.Configuration(model), limits_for(body, model), [model.joint(i).name for i in range(model.njnt)]
