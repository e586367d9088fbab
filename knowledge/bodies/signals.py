"""Small signals of the head and the trunk, made from wherever the robot is looking."""

from knowledge.bodies.anatomy import Angles, Keyframe
from knowledge.bodies.kinematics import Body

OF_THE_HEAD = {
    "nod": ((0.0, -0.2, 0.0), (0.0, 0.03, 0.0), (0.0, -0.2, 0.0)),
    "shake head": ((0.2, 0.0, 0.0), (-0.2, 0.0, 0.0), (0.16, 0.0, 0.0)),
    "look away": ((0.28, 0.1, 0.6),),
}
"""Radians to the left and upwards, and seconds held."""
OF_THE_TRUNK = {"lean in": 0.12, "lean away": -0.1}
"""Radians in the direction of a bow."""
LEAN_S = 0.6


def signal(body: Body, name: str, joints: Angles) -> list[Keyframe]:
    """It ends as in `joints`."""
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
