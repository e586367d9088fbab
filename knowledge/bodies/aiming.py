"""What a body expresses by its direction: looking, pointing, and small signals of the head and the trunk."""

import math
from functools import cache

import numpy as np

from knowledge.bodies.anatomy import Angles, Keyframe, Side, turn
from knowledge.bodies.gate import Gate
from knowledge.bodies.kinematics import Body
from perception.arrays import Floats
from perception.percepts.base import Point

WORST_POINTING = math.radians(45)
"""An arm further than this from the true direction would mislead."""
BEND_COST = math.radians(3)
"""Each further bend of the arm is used only where it points this much better."""
OF_THE_HEAD = {
    "nod": ((0.0, -0.2, 0.0), (0.0, 0.03, 0.0), (0.0, -0.2, 0.0)),
    "small nod": ((0.0, -0.12, 0.15),),
    "shake head": ((0.2, 0.0, 0.0), (-0.2, 0.0, 0.0), (0.16, 0.0, 0.0)),
    "look away": ((0.28, 0.1, 0.6),),
}
"""Radians to the left and upwards, and seconds held."""
OF_THE_TRUNK = {"lean in": 0.12, "lean away": -0.1}
"""Radians in the direction of a bow."""
LEAN_S = 0.6


def look_at(body: Body, target: Point, joints: Angles) -> dict[str, float]:
    """Head angles that bring the camera as near as it can get to facing `target`, with the torso as in `joints`."""
    eye, vector = body.eye, body.vector(joints)
    head = [body.index[name] for name in body.parts["head"]]
    vector[head] = 0.0
    yaw = up = 0.0
    for _ in range(8):
        pose = body.frames(vector)[body.index[eye.link], :3]
        (x, y, z), (ahead, left, above) = (target - pose @ (*eye.position, 1)).tolist(), pose[:, 0].tolist()
        yaw += math.atan2(y, x) - math.atan2(left, ahead)
        up += math.atan2(z, math.hypot(x, y)) - math.atan2(above, math.hypot(ahead, left))
        before, tilted = vector.copy(), 0.0
        vector[body.index[eye.yaw]] = yaw
        for name in eye.pitch:
            i, upwards = body.index[name], -body.joint(name).axis[1]
            vector[i] = upwards * (up - tilted)
            vector = body.limit(vector)
            tilted += upwards * vector[i]
        yaw, up = vector[body.index[eye.yaw]], tilted
        if np.abs(vector - before).max() < 0.005:
            break
    return {body.names[i]: float(vector[i]) for i in head}


def point_at(gate: Gate, side: Side, target: Point, joints: Angles) -> dict[str, float] | None:
    """Arm angles that put the palm on the line from shoulder to `target`; None if no free posture comes near."""
    body, arm = gate.body, gate.body.arms[side]
    pitch, roll = arm.shoulder
    torso = body.frames(body.vector(joints))[body.index[body.joint(pitch).parent]]
    towards = np.linalg.solve(torso, (*target, 1))[:3] - body.joint(roll).anchor
    towards /= max(float(np.linalg.norm(towards)), 1e-9)
    found, worst = None, WORST_POINTING
    for held, angles, directions in _directions(body, side):
        cosines = directions @ towards
        while worst > 0 and cosines[best := cosines.argmax()] > math.cos(worst):
            posture = {**held, pitch: float(angles[best, 0]), roll: float(angles[best, 1])}
            if gate.is_clear(body.vector({**joints, **posture})):
                found, worst = posture, math.acos(min(cosines[best], 1.0)) - BEND_COST
            cosines[np.abs(angles - angles[best]).max(1) < 0.1] = -1
    return found


@cache
def _directions(body: Body, side: Side) -> list[tuple[Angles, Floats, Floats]]:
    """For each way to hold the arm, a grid of the shoulder angles within the limits, and where each points.

    A search of it meets no singularity.
    """
    arm, (rows, bounds) = body.arms[side], body.inequalities
    pitch, roll = map(body.joint, arm.shoulder)
    pitches, rolls = (np.arange(joint.low, joint.high, 0.025) for joint in (pitch, roll))
    angles = np.stack(np.meshgrid(pitches, rolls, indexing="ij"), -1).reshape(-1, 2)
    grids: list[tuple[Angles, Floats, Floats]] = []
    for held in ({**arm.pointing, **bend} for bend in ({}, *arm.bends)):
        hanging = {**held, pitch.name: 0.0, roll.name: 0.0}
        down = np.subtract(body.palm(side, hanging), roll.anchor)
        rolled = turn(roll.axis, rolls) @ (down / np.linalg.norm(down))
        directions = np.einsum("pij,rj->pri", turn(pitch.axis, pitches), rolled).reshape(-1, 3)
        sums = rows @ body.vector(hanging) + angles @ rows[:, [body.index[name] for name in arm.shoulder]].T
        allowed = (sums <= bounds).all(1)
        grids.append((held, angles[allowed], directions[allowed]))
    return grids


def signal(body: Body, name: str, joints: Angles) -> list[Keyframe]:
    """A nod, a lean or the like, made from wherever the robot is looking. It ends as in `joints`."""
    if name in OF_THE_TRUNK:
        bow = {joint: angle - body.neutral[joint] for joint, angle in body.gestures["bow"][0].joints.items()}
        share = OF_THE_TRUNK[name] / max(map(abs, bow.values()))
        leaning = {joint: body.neutral[joint] + share * angle for joint, angle in bow.items()}
        return [Keyframe(leaning, LEAN_S), Keyframe({joint: body.neutral[joint] for joint in bow})]
    yaw, pitch = body.eye.yaw, body.eye.pitch[0]
    upwards = -body.joint(pitch).axis[1]
    return [
        Keyframe({yaw: joints[yaw] + left, pitch: joints[pitch] + upwards * up}, hold_s)
        for left, up, hold_s in (*OF_THE_HEAD[name], (0.0, 0.0, 0.0))
    ]
