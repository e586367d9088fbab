"""Paths over the desk for the whole upper body, with mink.

A thing is pushed with the fingers laid on top of it. Pushed from behind by a round fingertip it would turn and slip
away within a few centimetres, and the hand would sweep its neighbours.

Importing this loads MuJoCo.
"""

import contextlib
import math
from collections.abc import Sequence
from functools import cache

import mink
import numpy as np

from knowledge.bodies.aiming import look_at
from knowledge.bodies.anatomy import Angles, Ball, Keyframe, point
from knowledge.bodies.gate import Gate
from knowledge.bodies.kinematics import Body
from knowledge.bodies.model import skeleton
from knowledge.bodies.reaching import limits_for
from perception.arrays import Floats
from perception.percepts.base import Point

STEP_M = 0.012
TRAVEL_M_S, PUSH_M_S = 0.12, 0.1
HOVER_M = 0.05
PRESS_M = 0.008
"""How far the fingers give."""
COVER_M, COVER_S = 0.06, 1.5
"""The palm's distance from what it hides, and how long it stays."""
NEAR_ENOUGH_M = 0.006
SHORTEST_PUSH_M = 0.03
IDLE_WITHIN_M = 0.04
ASIDE = (0.9, 1.15, 1.0)
"""Where the idle hand is held, as multiples of its place at rest."""
WATCH_BEYOND_M = 0.14
"""The eyes rest this far beyond the fingers, where a person's hand would come from."""
PASSED_RAD, SETTLED_RAD = 0.15, 0.015
_TORSO_RANGE = {"torso_pitch": (0.0, 0.6), "torso_yaw": (-0.7, 0.7), "torso_roll": (-0.01, 0.01)}


class OutOfReach(Exception):
    pass


def sides_for(body: Body, joints: Angles, usual: str) -> list[str]:
    """The arms to try: one that is already out, and then the `usual` one."""

    def merit(side: str, fingers: Ball) -> tuple[float, bool]:
        at, home = body.centre(fingers, joints), body.centre(fingers, {})
        out_m = min(math.dist(at, home), math.dist(at, np.multiply(home, ASIDE)))
        return out_m * (out_m > IDLE_WITHIN_M), side == usual

    merits = {side: merit(side, arm.fingers) for side, arm in body.arms.items() if arm.fingers}
    return sorted((side for side in merits if any(merits[side])), key=merits.__getitem__, reverse=True)


class DeskPath:
    """Plans one motion of one hand, from the posture `joints`. Raises `OutOfReach`."""

    def __init__(self, gate: Gate, joints: Angles, side: str) -> None:
        self._gate, self._body = gate, gate.body
        self._side, self._idle = side, "left" if side == "right" else "right"
        self._fingers = {side: arm.fingers for side, arm in self._body.arms.items() if arm.fingers}
        self._joints = self._body.named(self._body.vector(joints))
        self._top = self._tip(side)
        """Where the fingers just touch the thing."""
        self.keyframes: list[Keyframe] = []

    def reach_over(self, thing: Point) -> list[Keyframe]:
        self._top = np.add(thing, (0, 0, self._fingers[self._side].radius))
        self._lift()
        self._glide(self._top + np.array([0, 0, HOVER_M]), TRAVEL_M_S)
        return self.keyframes

    def push(self, thing: Point, target: Point, via: Sequence[Point] = (), *, or_nearest: bool) -> list[Keyframe]:
        self.reach_over(thing)
        height = max(self._top[2] - PRESS_M, self._body.desk.height + self._fingers[self._side].radius + 0.003)
        for x, y, _ in (thing, *via):
            self._glide(np.array([x, y, height]), PUSH_M_S)
        try:
            self._glide(np.array([*target[:2], height]), PUSH_M_S)
        except OutOfReach:
            if not or_nearest or math.dist(self._tip(self._side)[:2], thing[:2]) < SHORTEST_PUSH_M:
                raise
        self._lift()
        return self.keyframes

    def cover(self, thing: Point) -> list[Keyframe]:
        """The palm goes on the line from the thing to the eye, which moves as the robot leans."""
        self.reach_over(thing)
        for _ in range(2):
            to_eye = np.subtract(self._body.camera(self._joints).position, thing)
            palm = thing + COVER_M * to_eye / np.linalg.norm(to_eye)
            tip = self._tip(self._side) + palm - self._body.palm(self._side, self._joints)
            self._glide(np.maximum(tip, (-math.inf, -math.inf, self._top[2] + 0.004)), PUSH_M_S, steep=False)
        return [*self.keyframes[:-1], Keyframe(self._joints, COVER_S, SETTLED_RAD)]

    def withdraw(self) -> list[Keyframe]:
        """Lift the hand and bring it home; failing that, the gate guards the plain way. The head is left to others."""
        with contextlib.suppress(OutOfReach):
            self._lift()
            self._glide(self._home(self._side), 2 * TRAVEL_M_S, steep=False, tolerance=0.03)
        head = self._body.parts["head"]
        return [
            Keyframe(
                {name: angle for name, angle in frame.joints.items() if name not in head}, frame.hold_s, PASSED_RAD
            )
            for frame in (*self.keyframes, Keyframe(self._body.neutral))
        ]

    def _lift(self) -> None:
        x, y, z = self._tip(self._side)
        clear = self._top[2] + HOVER_M
        if z < clear - 0.015:
            # A little backwards too, since an arm at full stretch cannot go straight up.
            self._glide(np.array([x - 0.015, y, clear]), TRAVEL_M_S, tolerance=0.03)

    def _tip(self, side: str) -> Floats:
        return np.array(self._body.centre(self._fingers[side], self._joints))

    def _home(self, side: str) -> Floats:
        return np.array(self._body.centre(self._fingers[side], {}))

    def _glide(self, end: Floats, speed: float, *, steep: bool = True, tolerance: float = NEAR_ENOUGH_M) -> None:
        """Move the fingers in a straight line. What was planned before an `OutOfReach` is kept."""
        start = self._tip(self._side)
        if math.dist(start, end) > 1.0:
            raise OutOfReach
        steps = max(math.ceil(math.dist(start, end) / (STEP_M * speed / PUSH_M_S)), 1)
        try:
            for tip in np.linspace(start, end, steps + 1)[1:]:
                joints = self._solve(tip, steep)
                miss = math.dist(self._body.centre(self._fingers[self._side], joints), tip)
                if miss > tolerance or not self._gate.is_clear(self._body.vector(joints)):
                    raise OutOfReach
                watched = point((max(tip[0], self._top[0]) + WATCH_BEYOND_M, tip[1] / 2, self._body.desk.height))
                self._joints = joints | look_at(self._body, watched, joints)
                self.keyframes.append(Keyframe(self._joints, math.dist(start, end) / steps / speed, PASSED_RAD))
        finally:
            if self.keyframes:
                self.keyframes[-1] = Keyframe(self._joints, 0.0, SETTLED_RAD)

    def _solve(self, tip: Floats, steep: bool) -> dict[str, float]:
        configuration, limits, posture, order = _solver(self._body)
        aims = {
            f"{self._side}_fingers": (tip, 1.0),
            # The other hand is held clear, or leaning would bring it down on the desk.
            f"{self._idle}_fingers": (self._home(self._idle) * ASIDE, 0.15),
            # Fingers that point down keep the forearm above other things.
            f"{self._side}_wrist": (tip + np.array([-0.075, 0, 0.085]), 0.15 * steep),
        }
        tasks = [mink.FrameTask(site, "site", cost, 0.0, lm_damping=1.0) for site, (_, cost) in aims.items()]
        for task, (place, _) in zip(tasks, aims.values(), strict=True):
            task.set_target(mink.SE3.from_translation(place))
        configuration.update(np.array([self._joints[name] for name in order]))
        for _ in range(2):
            step = mink.solve_ik(configuration, [*tasks, posture], 1.0, "daqp", 2e-3, limits=limits)
            configuration.integrate_inplace(step, 1.0)
        solved = dict(zip(order, configuration.q.tolist(), strict=True))
        return self._body.named(self._body.limit(self._body.vector(solved | _open_hands(self._body))))


def _open_hands(body: Body) -> dict[str, float]:
    return {arm.hand: 1.0 for arm in body.arms.values()}


@cache
def _solver(body: Body) -> tuple[mink.Configuration, list[mink.Limit], mink.PostureTask, list[str]]:
    spec = skeleton(body)
    for side, arm in body.arms.items():
        assert arm.fingers
        spec.body(arm.wrist).add_site(name=f"{side}_fingers", pos=arm.fingers.centre)
        spec.body(arm.wrist).add_site(name=f"{side}_wrist", pos=body.joint(arm.wrist).anchor)
    for name, limits in _TORSO_RANGE.items():
        spec.joint(name).range = limits
    model = spec.compile()
    order = [model.joint(i).name for i in range(model.njnt)]
    posture = mink.PostureTask(model, [0.02 if name in _TORSO_RANGE else 0.008 for name in order])
    posture.set_target(np.array([body.neutral[name] for name in order]))
    return mink.Configuration(model), limits_for(body, model), posture, order
