"""From joints and sound to what the page draws. Its x is the visitor's right, which is the robot's left."""

import math

import numpy as np

from deploy.robots.screen.body import ARM_M, SCREEN
from knowledge.bodies.anatomy import Angles
from perception.speech.sound import FULL_SCALE, RATE, Played

STEP_S = 0.04
QUIET_DB, LOUD_DB = -36.0, -11.0
"""The levels at which the mouth is shut, and wide open."""
LEVEL = 0.35
"""An arm that is held within this sine of level is pointing."""


def pose(joints: Angles, before: Angles) -> dict[str, object]:
    """Each arm is a unit vector: to the right, downwards and out of the screen. `way` is the bearing pointed to."""
    values: dict[str, object] = {"way": None}
    values |= {name: round(joints[joint], 3) for name, joint in (("turn", "head_turn"), ("tilt", "head_tilt"))}
    values["lean"] = round(joints["lean"], 3)
    for side, arm in SCREEN.arms.items():
        palm = SCREEN.palm(side, {**joints, "lean": 0.0})
        ahead, left, up = (np.subtract(palm, SCREEN.joint(arm.wrist).anchor) / ARM_M).round(3).tolist()
        values[side] = [left, -up, ahead]
        if abs(up) < LEVEL and all(joints[name] == before[name] for name in arm.shoulder):
            values["way"] = round(math.degrees(math.atan2(left, ahead)))
    return values


class Mouth:
    """How wide it is open, in per cent, at each `STEP_S` from `since`. It holds no sound."""

    def __init__(self) -> None:
        self.since = 0.0
        self.levels: list[int] = []

    def follow(self, played: Played, now: float) -> None:
        step = round(RATE * STEP_S)
        blocks = np.pad(played.sound / FULL_SCALE, (0, -len(played.sound) % step)).reshape(-1, step)
        opening = np.interp(10 * np.log10((blocks**2).mean(1) + 1e-9), (QUIET_DB, LOUD_DB), (0, 100))
        if now > self.since + STEP_S * len(self.levels):
            self.since, self.levels = played.t, []
        kept = max(round((played.t - self.since) / STEP_S), 0)
        self.levels = [*self.levels[:kept], *[0] * (kept - len(self.levels)), *opening.round().astype(int).tolist()]
