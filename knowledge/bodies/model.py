"""A body as a MuJoCo model, for inverse kinematics and for the simulator."""

import mujoco

from knowledge.bodies.anatomy import BASE
from knowledge.bodies.kinematics import Body


def skeleton(body: Body) -> mujoco.MjSpec:
    """Links and hinges under the body's own names, with a site on each palm and no shapes."""
    spec = mujoco.MjSpec()
    spec.compiler.degree = False
    links = {BASE: spec.worldbody.add_body(name=BASE)}
    for joint in body.joints:
        link = links[joint.name] = links[joint.parent].add_body(name=joint.name)
        link.explicitinertial, link.mass, link.ipos, link.inertia = True, 0.5, joint.anchor, (1e-3,) * 3
        hinge = link.add_joint(name=joint.name, pos=joint.anchor, axis=joint.axis)
        if not joint.is_hand:
            hinge.range = joint.low, joint.high
    for side, arm in body.arms.items():
        links[arm.wrist].add_site(name=f"{side}_palm", pos=arm.palm, group=5)
    return spec
