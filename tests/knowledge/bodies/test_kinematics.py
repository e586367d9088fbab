import math
import subprocess
import sys

import mujoco
import numpy as np
import pytest

from knowledge.bodies import body, icub
from knowledge.bodies.aiming import look_at, point_at
from knowledge.bodies.gate import Gate
from knowledge.bodies.reaching import reach
from perception.errors import InputError

both = pytest.mark.parametrize("robot", [body("pepper"), body("icub")], ids=lambda robot: robot.name)


def angle_between(a, b):
    return math.acos(min(np.dot(a, b) / np.linalg.norm(a) / np.linalg.norm(b), 1))


def test_an_unknown_body_is_refused_with_the_choices():
    with pytest.raises(InputError, match="icub or pepper"):
        body("nao")


def test_a_controller_without_pixels_never_loads_mujoco():
    code = "import sys, deploy.robots.worker, deploy.robots.sim.puppet; sys.exit('mujoco' in sys.modules)"
    assert subprocess.run([sys.executable, "-c", code], check=False).returncode == 0


def test_peppers_camera_is_where_the_manual_puts_it_and_a_negative_hip_pitch_bows():
    pepper = body("pepper")
    assert pepper.camera({"HeadPitch": 0}).position == pytest.approx((-0.038 + 0.08601, 0, 0.82 + 0.1699 + 0.16284))
    assert pepper.camera({"HipPitch": -0.4}).position[0] > 0.2


def test_icubs_palms_agree_with_its_published_model():
    models = pytest.importorskip("icub_models")
    urdf = models.get_model_file("iCubGazeboV2_7").read_text()
    spec = mujoco.MjSpec.from_string(urdf.replace("package://", f"{models.get_models_path().parents[1]}/"))
    spec.compiler.fusestatic = False
    model, robot, random = spec.compile(), body("icub"), np.random.default_rng(0)
    data = mujoco.MjData(model)
    for _ in range(20):
        joints = {j.name: random.uniform(j.low, j.high) for j in robot.joints if not j.is_hand and j.part != "head"}
        for name, angle in joints.items():
            data.joint(name).qpos = angle
        mujoco.mj_kinematics(model, data)
        for side in robot.arms:
            published = data.body(f"{side[0]}_hand_dh_frame").xpos * (-1, -1, 1) + (0, 0, icub.WAIST)
            assert math.dist(robot.palm(side, joints), published) < 0.002


@both
@pytest.mark.parametrize("target", [(1.1, 0.3, 1.7), (3, -2, 1.0), (0.7, 0.1, 0.95)])
def test_the_camera_faces_what_it_looks_at(robot, target):
    camera = robot.camera(look_at(robot, target, {}))
    assert angle_between(np.array(camera.rotation)[:, 0], np.subtract(target, camera.position)) < 0.01


@both
def test_the_head_turns_as_far_as_it_can_towards_what_is_behind(robot):
    assert look_at(robot, (-2, 0.5, 1.2), {})[robot.eye.yaw] == robot.joint(robot.eye.yaw).high


@both
@pytest.mark.parametrize(("side", "target"), [("left", (3, 2, 1.5)), ("right", (2, -3, 1.2))])
def test_a_pointing_arm_lies_along_the_line_to_its_target(robot, side, target):
    shoulder = robot.joint(robot.arms[side].shoulder[1]).anchor
    palm = robot.palm(side, point_at(Gate(robot), side, target, {}))
    assert angle_between(np.subtract(palm, shoulder), np.subtract(target, shoulder)) < 0.06


@both
def test_nearly_every_place_that_a_palm_can_be_is_reached(robot):
    gate, random, arm = Gate(robot), np.random.default_rng(1), robot.parts["left_arm"]
    postures = [{n: random.uniform(robot.joint(n).low, robot.joint(n).high) for n in arm} for _ in range(60)]
    targets = [robot.palm("left", each) for each in postures if gate.is_clear(robot.vector(each))]
    solved = [(target, joints) for target in targets if (joints := reach(gate, "left", target, {}))]
    assert len(solved) >= 0.9 * len(targets) > 20
    assert all(math.dist(robot.palm("left", joints), target) < 0.01 for target, joints in solved)


def test_a_place_inside_the_desk_is_out_of_reach():
    assert reach(Gate(body("icub")), "right", (0.22, -0.15, 0.73), {}) is None
