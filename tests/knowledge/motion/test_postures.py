import numpy as np
import pytest

from knowledge.bodies import body
from knowledge.bodies.aiming import look_at
from knowledge.bodies.anatomy import turn
from knowledge.bodies.gate import Gate
from knowledge.bodies.silhouette import own_arms
from knowledge.motion import model
from knowledge.motion.angles import REST, UPPER, angles_of, clean, completed, lifted, skeletons_of
from knowledge.motion.retargeting import Retargeter
from perception.gestures.skeleton import HIPS, SHOULDERS, WRISTS
from perception.sources import mocap


@pytest.mark.parametrize("rate", [25, 30, 60])
def test_cleaning_keeps_slow_motion_and_removes_spikes_gaps_and_tremor(rate):
    times = np.arange(10 * rate) / rate
    joints = np.tile(
        (0.1 * np.sin(2 * np.pi * 0.5 * times) + 0.02 * np.sin(2 * np.pi * 7 * times))[:, None, None], (13, 3)
    )
    joints[3 * rate, 2] += 0.7
    joints[5 * rate, 2] = joints[:, 5] = np.nan
    even = clean(times, joints, 1.0, 64)
    assert even[:, 2, 0] == pytest.approx(0.1 * np.sin(2 * np.pi * 0.5 * (1 + np.arange(64) / 8)), abs=0.012)
    assert np.isnan(even[:, 5]).all()


@pytest.mark.parametrize("heading", [0.0, 1.0, np.pi])
def test_angles_come_back_from_their_skeleton_wherever_it_stands(heading):
    angles = REST + np.random.default_rng(0).uniform(-0.3, 0.3, (50, 12)) + np.tile([0, 0, 0, 0.6], 3) * (REST > 0)
    joints = skeletons_of(angles) @ turn((0, 0, 1), heading).T + (2.0, -1.0, 0.9)
    assert angles_of(joints) == pytest.approx(angles, abs=0.02)


def test_joints_that_were_never_seen_do_not_move():
    joints = skeletons_of(REST + np.random.default_rng(0).normal(0, 0.1, (20, 12)) * (np.arange(12) >= 2))
    joints[:, WRISTS] = joints[:, HIPS] = joints[:, [2, 8]] = np.nan
    assert np.ptp(angles_of(completed(joints))[:, 4:], axis=0) == pytest.approx(0, abs=1e-3)


def test_lifted_depth_beats_none_on_a_set_that_it_never_saw(data):
    from deploy.lab.training.gestures.recordings import unpacked

    lifter, errors = model.load().lifter, []
    with unpacked(data / "check" / "utkinect.tar.xz") as folder:
        for path in sorted(folder.rglob("*.csv"))[::7]:
            joints = np.array([seen[0].joints for _, seen in mocap.read(path) if seen])
            across = np.mean(joints[:, 1] - joints[:, 7], axis=0)
            joints = joints @ turn((0, 0, 1), np.arctan2(across[0], across[1])).T
            depth = (joints - joints[:, SHOULDERS].mean(1, keepdims=True))[:, UPPER, 0]
            errors.append([np.abs(lifted(joints, lifter)[:, UPPER, 0] - depth).mean(), np.abs(depth).mean()])
    ours, flat = np.nanmean(errors, axis=0)
    assert ours < 0.8 * flat


@pytest.mark.parametrize("name", ["pepper", "icub"])
def test_even_the_largest_motion_touches_nothing_and_hides_no_visitor(name):
    robot, rng = body(name), np.random.default_rng(0)
    retargeter, gate = Retargeter(robot), Gate(robot)
    for posture in retargeter.postures(rng.choice([-9.0, 9.0], (80, 12)), 1.0):
        joints = dict(zip(retargeter.joints, posture, strict=True))
        assert gate.is_clear(robot.vector(joints))
        assert robot.limit(robot.vector(joints)) == pytest.approx(robot.vector(joints))
        for chin, clear_rows in (((1.1, 0.0, 1.4), 48), ((1.3, 0.6, 1.1), 36)):
            looking = joints | dict(look_at(robot, chin, {}))
            camera = robot.camera(looking)
            arms = own_arms(robot, looking, camera, 64, 48)
            assert arms is None or not arms[:clear_rows].any()
            assert np.abs(camera.project(np.array([chin]), (48, 64)) - (32, 24)).max() < 6


@pytest.mark.parametrize("name", ["pepper", "icub"])
def test_a_raised_left_arm_brings_the_robots_left_hand_up_and_leaves_the_right(name):
    robot, raised = body(name), np.zeros((1, 12))
    raised[0, [4, 7]] = 0.5
    retargeter = Retargeter(robot)
    joints = dict(zip(retargeter.joints, retargeter.postures(raised, 1.0)[0], strict=True))
    assert robot.palm("left", joints)[2] > robot.palm("left", {})[2] + 0.05
    assert robot.palm("right", joints) == pytest.approx(robot.palm("right", {}))
