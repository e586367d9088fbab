import math

import pytest

from behaviours.commands.robot import Reach
from deploy.robots.icub.driver import IcubDriver
from deploy.robots.motions import MotionError
from knowledge.bodies.icub import ICUB
from tests.deploy.robots.icub.bench import ask, carry_out, changed, connect, inside, keep_reading, solved
from tests.deploy.robots.pepper.waiting import picture, until, wake

HEAD, TORSO, RIGHT = (f"/icubSim/{part}/rpc:i" for part in ("head", "torso", "right_arm"))
MODES = "[get] [icmd] [cmds]"


def go(driver, joints):
    wake(driver)
    driver.move(joints)
    until(lambda now: all(abs(now.joints[name] - angle) < 1e-6 for name, angle in joints.items()), driver)


def test_the_very_first_reading_is_the_true_posture_and_connecting_takes_nothing_over(standin, driver):
    """An unchecked first encoder read can send an arm to the wrong place."""
    reading = driver.read()
    encoders, modes = ask(standin, (RIGHT, "[get] [encs]"), (RIGHT, MODES))
    assert math.degrees(reading.joints["r_elbow"]) == pytest.approx(encoders[2][3]) and encoders[2][3] >= 15
    assert set(modes[2]) == {"pos"} and not reading.awake


def test_waking_moves_nothing_and_set_points_are_ignored_until_then(driver):
    before = driver.read().joints
    driver.move({"neck_roll": 0.2})
    keep_reading(driver, 0.2)
    wake(driver)
    assert all(reading.joints == before for reading in keep_reading(driver, 0.3))


def test_joints_land_on_the_boards_own_axes_in_degrees(standin, driver):
    degrees = {"torso_yaw": 1, "torso_roll": 2, "torso_pitch": 3, "neck_pitch": 4, "neck_roll": 5, "neck_yaw": 6}
    go(driver, {name: math.radians(angle) for name, angle in (degrees | {"eyes_tilt": 7}).items()})
    torso, head = ask(standin, (TORSO, "[get] [encs]"), (HEAD, "[get] [encs]"))
    assert torso[2] + head[2] == pytest.approx([1, 2, 3, 4, 5, 6, 7, 0, 0], abs=1e-3)


def test_the_hand_closes_and_opens(standin, driver):
    go(driver, {"r_hand": 0.0})
    closed = ask(standin, (RIGHT, "[get] [encs]"))[0][2]
    go(driver, {"r_hand": 1.0})
    opened = ask(standin, (RIGHT, "[get] [encs]"))[0][2]
    assert all(bent > straight + 15 for bent, straight in zip(closed[8:], opened[8:], strict=True))


def test_the_robots_own_limits_hold_though_the_board_would_take_anything(driver):
    wake(driver)
    with pytest.raises(ValueError, match="not a number"):
        driver.move({"neck_yaw": math.nan})
    driver.move({"neck_yaw": math.radians(500)})
    until(lambda reading: reading.joints["neck_yaw"] > math.radians(44.99), driver)
    assert max(reading.joints["neck_yaw"] for reading in keep_reading(driver, 0.3)) == pytest.approx(math.radians(45))


def test_rest_and_exit_leave_position_mode_with_the_motors_on(standin, driver):
    wake(driver)
    assert set(ask(standin, (HEAD, MODES))[0][2]) == {"posd"}
    driver.rest()
    until(lambda: set(ask(standin, (HEAD, MODES))[0][2]) == {"pos"})
    wake(driver)
    driver.close(hand_back=True)
    assert set(ask(standin, (HEAD, MODES))[0][2]) == {"pos"}


def test_a_joint_that_another_program_takes_is_noticed_and_taken_back_on_waking(standin, driver):
    wake(driver)
    ask(standin, (HEAD, "[set] [icmd] [cmod] 2 [pos]"))
    until(lambda reading: not reading.awake, driver)
    go(driver, {"neck_yaw": 0.1})


@pytest.mark.parametrize(("mode", "words"), [("idl", "switched off"), ("hwfa", "in hardware fault")])
def test_a_joint_that_is_off_is_reported_and_never_switched_on_and_the_rest_hold_still(standin, driver, mode, words):
    wake(driver)
    ask(standin, (RIGHT, f"[set] [icmd] [cmod] 3 [{mode}]"))
    try:
        before = until(lambda reading: reading.fault and reading, driver)
        assert f"joint 3 of /icubSim/right_arm is {words}" in before.fault and before.disabled and not before.awake
        driver.wake()
        driver.move({"neck_yaw": before.joints["neck_yaw"] - 0.1})
        assert keep_reading(driver, 0.2)[-1] == before
        assert connect(driver).read().fault == before.fault and picture(driver).any()
        assert ask(standin, (RIGHT, MODES))[0][2][3] == mode
    finally:
        ask(standin, (RIGHT, "[set] [icmd] [cmod] 3 [pos]"))
    until(lambda reading: not reading.fault and not reading.disabled, driver)
    go(driver, {"neck_yaw": 0.0})


def test_a_joint_that_will_not_stay_in_its_control_mode_is_reported_until_it_does(standin, driver):
    with inside(standin, "rival", HEAD, "[set] [icmd] [cmod] 2 [pos]"):
        driver.wake()
        refused = until(lambda reading: reading.fault and reading, driver)
    assert "refused by joint 2 of /icubSim/head." in refused.fault and not refused.awake and not refused.disabled
    wake(driver)
    until(lambda reading: not reading.fault, driver)


def test_the_hand_works_without_one_finger(standin):
    ask(standin, (RIGHT, "[set] [icmd] [cmod] 12 [idl]"))
    driver = connect(IcubDriver(standin.settings))
    go(driver, {"r_hand": 0.3})
    driver.close(hand_back=True)
    assert ask(standin, (RIGHT, MODES), (RIGHT, "[set] [icmd] [cmod] 12 [pos]"))[0][2][12] == "idl"


def test_hot_motors_are_named(standin):
    """The fake board's motor n is at 37.5 + n degrees."""
    driver = connect(IcubDriver(changed(standin, hot_celsius=52.0)))
    assert until(lambda reading: reading.hot, driver) == ("left_arm motor 15", "right_arm motor 15")
    driver.close(hand_back=True)


@pytest.mark.parametrize(("side", "target"), [("left", (0.3, 0.15, 0.9)), ("right", (0.28, -0.05, 1.0))])
def test_the_controllers_first_solution_agrees_with_our_kinematics_and_moves_nothing(driver, side, target):
    """A pose read just after opening can be zero, which is the waist."""
    arm = solved(driver, side, target)
    before = driver.read().joints
    assert math.dist(ICUB.palm(side, {**before, **arm}), target) < 0.02
    assert keep_reading(driver, 0.2)[-1].joints == before


def test_a_reach_ends_only_when_the_encoders_put_the_palm_there(standin):
    """The controller reports a motion done straight after the command."""
    target = (0.3, -0.2, 1.0)
    [outcome], joints = carry_out(standin, Reach("right", target, hand_open=False))
    assert outcome.ok, outcome.detail
    assert math.dist(ICUB.palm("right", joints), target) < 0.04 and joints["r_hand"] < 0.3


def test_a_target_out_of_reach_is_refused_beforehand(driver):
    assert solved(driver, "right", (0.9, 0.0, 1.0)) is None
    assert solved(driver, "right", (math.nan, 0.0, 1.0)) is None


def test_a_controller_of_another_protocol_version_is_named(standin):
    with inside(standin, "old_controller") as answer:
        assert "protocol version 1.1, and Usher 2.0" in answer.failure


def test_a_controller_that_would_use_the_torso_is_refused(standin, driver):
    controller = "/icubSim/cartesianController/left_arm/rpc:i"
    ask(standin, (controller, "[set] [dof] (1 1 1 1 1 1 1 1 1 1)"))
    with pytest.raises(MotionError, match="other joints than the arm's"):
        solved(driver, "left", (0.3, 0.1, 0.9))
    ask(standin, (controller, "[set] [dof] (0 0 0 1 1 1 1 1 1 1)"))


def test_a_frozen_solver_fails_the_reach_and_nothing_else(standin, driver):
    standin.freeze("left_arm")
    with pytest.raises(MotionError, match="does not answer"):
        solved(driver, "left", (0.3, 0.1, 0.9))
    go(driver, {"neck_yaw": -0.1})
