"""Looking and pointing."""

import math
from functools import cache

import numpy as np

from knowledge.bodies.anatomy import Angles, Side, turn
from knowledge.bodies.gate import Gate
from knowledge.bodies.kinematics import Body
from perception.arrays import Floats
from perception.percepts.base import Point

WORST_POINTING = math.radians(45)
"""An arm further than this from the true direction would mislead."""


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
    angles, directions = _directions(body, side)
    cosines = directions @ towards / max(float(np.linalg.norm(towards)), 1e-9)
    while cosines[best := cosines.argmax()] > math.cos(WORST_POINTING):
        posture = {**arm.pointing, pitch: float(angles[best, 0]), roll: float(angles[best, 1])}
        if gate.is_clear(body.vector({**joints, **posture})):
            return posture
        cosines[np.abs(angles - angles[best]).max(1) < 0.1] = -1
    return None


@cache
def _directions(body: Body, side: Side) -> tuple[Floats, Floats]:
    """Where the straight arm points over a grid of shoulder angles. A search of it meets no singularity."""
    arm = body.arms[side]
    pitch, roll = map(body.joint, arm.shoulder)
    straight = np.subtract(body.palm(side, {**arm.pointing, pitch.name: 0.0, roll.name: 0.0}), roll.anchor)
    pitches, rolls = (np.arange(joint.low, joint.high, 0.025) for joint in (pitch, roll))
    rolled = turn(roll.axis, rolls) @ (straight / np.linalg.norm(straight))
    directions = np.einsum("pij,rj->pri", turn(pitch.axis, pitches), rolled)
    return np.stack(np.meshgrid(pitches, rolls, indexing="ij"), -1).reshape(-1, 2), directions.reshape(-1, 3)
