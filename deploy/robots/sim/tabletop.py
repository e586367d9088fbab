"""Contact physics for the things on the desk. Importing this loads MuJoCo."""

import math
from collections.abc import Sequence
from dataclasses import replace

import mujoco
import numpy as np

from deploy.robots.sim.stage import Prop
from knowledge.bodies.anatomy import Angles, point
from knowledge.bodies.kinematics import Body
from perception.arrays import Floats

STEP_S = 0.004
LONGEST_S = 0.25
"""The most that is simulated at one call, so that a late caller does not fall further behind."""
DESK_FRICTION, FINGER_FRICTION = 0.25, 1.2
STIFFNESS_N_M = 250.0
HAND_KG = 0.2
NEARBY_M = 0.12


class Tabletop:
    """The robot's hands and forearms are the gate's balls, each on a spring to where the encoders put it.

    So the same physics follows the simulated robot and a stand-in. A visitor does not push, but picks up and puts.
    """

    def __init__(self, body: Body, props: Sequence[Prop]) -> None:
        self.body, self.props = body, tuple(props)
        arms = body.parts["left_arm"] + body.parts["right_arm"]
        self._balls = [ball for ball in body.balls if ball.link in arms]
        self._model = self._build().compile()
        self._data = mujoco.MjData(self._model)
        self._springs = 3 * len(self._balls)
        self._arms: Floats | None = None
        self._joints: Angles | None = None

    def put(self, number: int, x: float, y: float) -> None:
        prop, first = self.props[number], self._springs + 7 * number
        centre = (x, y, self.body.desk.height + prop.size[2] / 2)
        self._data.qpos[first : first + 7] = (*centre, 1, 0, 0, 0)
        self._data.qvel[self._springs + 6 * number :][:6] = 0
        self.props = (*self.props[:number], replace(prop, centre=centre, turn=(1, 0, 0, 0)), *self.props[number + 1 :])

    def advance(self, seconds: float, joints: Angles) -> None:
        """Move the arms evenly to `joints`. It costs nothing while all is still, or the arms are far from things."""
        data, springs = self._data, self._springs
        sliding = np.abs(data.qvel[springs:]).max() > 2e-3
        if joints == self._joints and not sliding:
            return
        frames = self.body.frames(self.body.vector(joints))
        arms = np.array([frames[self.body.index[ball.link], :3] @ (*ball.centre, 1) for ball in self._balls]).reshape(
            -1, 3
        )
        before, self._arms, self._joints = self._arms, arms, joints
        gaps = (
            np.linalg.norm(arms - prop.centre, axis=1).min(initial=np.inf) - max(prop.size) / 2 for prop in self.props
        )
        if before is None or (min(gaps) > NEARBY_M and not sliding):
            data.qpos[:springs] = data.ctrl[:] = arms.ravel()
            data.qvel[:springs] = 0
            return
        for place in np.linspace(before, arms, 1 + math.ceil(min(seconds, LONGEST_S) / STEP_S))[1:]:
            data.ctrl[:] = place.ravel()
            mujoco.mj_step(self._model, data)
        poses = data.qpos[springs:].reshape(-1, 7).round(4)
        self.props = tuple(
            replace(prop, centre=point(pose[:3]), turn=tuple(pose[3:].tolist()))
            for prop, pose in zip(self.props, poses, strict=True)
        )

    def _build(self) -> mujoco.MjSpec:
        spec, box = mujoco.MjSpec(), mujoco.mjtGeom.mjGEOM_BOX
        spec.option.timestep, spec.option.integrator = STEP_S, mujoco.mjtIntegrator.mjINT_IMPLICITFAST
        spec.option.cone, spec.option.impratio = mujoco.mjtCone.mjCONE_ELLIPTIC, 5
        spec.worldbody.add_geom(
            type=mujoco.mjtGeom.mjGEOM_PLANE,
            size=(2, 2, 0.1),
            pos=(0, 0, self.body.desk.height),
            friction=(DESK_FRICTION, 0, 0),
        )
        for number, ball in enumerate(self._balls):
            link = spec.worldbody.add_body(gravcomp=1)
            link.add_geom(
                size=(ball.radius, 0, 0), mass=HAND_KG, friction=(FINGER_FRICTION, 0, 0), contype=2, conaffinity=0
            )
            for axis, direction in enumerate(np.eye(3)):
                name = f"{number} {axis}"
                link.add_joint(name=name, type=mujoco.mjtJoint.mjJNT_SLIDE, axis=direction)
                spring = spec.add_actuator(target=name, trntype=mujoco.mjtTrn.mjTRN_JOINT)
                spring.set_to_position(STIFFNESS_N_M, kv=math.sqrt(STIFFNESS_N_M * HAND_KG))
        for prop in self.props:
            thing = spec.worldbody.add_body(pos=prop.centre)
            thing.add_freejoint()
            # A fixed thing is too heavy to slide.
            mass = 50.0 if prop.fixed else 0.05
            size = np.divide(prop.size, 2)
            thing.add_geom(type=box, size=size, mass=mass, friction=(DESK_FRICTION, 0, 0), conaffinity=3)
        return spec
