"""What every robot does, through its real middleware, when it is sent orders as the desk sends them."""

import numpy as np
import pytest

from behaviours.commands.robot import Ability, Freeze, Light, LookAt, Perform, PointAt, Reach, Rest, Say
from deploy.lab.robot_harness import RobotHarness
from deploy.lab.soak.robots import endure
from deploy.robots.sim.puppet import Puppet
from deploy.robots.sim.stage import Stage
from tests.deploy.robots.stacks import require


@pytest.fixture(scope="module", params=["sim", "pepper", "icub"])
def stack(request):
    require(request.param)
    rig = RobotHarness(request.param, pixels=True)
    yield rig
    rig.close()


@pytest.fixture
def rig(stack):
    if not stack.worker.alive:
        stack.begin()
    stack.stage(Stage())
    stack.look_ahead()
    return stack


def bearing(camera, target):
    """Radians between the middle of the picture and the target."""
    way = np.subtract(target, camera.position)
    return np.arccos(np.array(camera.rotation)[:, 0] @ way / np.linalg.norm(way))


def linger(rig, seconds):
    """Give something that must not happen the time to."""
    end = rig.clock() + seconds
    rig.until(lambda: rig.clock() > end, "a pause")


def moved(before, after):
    return max(abs(after[name] - before[name]) for name in before)


def test_it_can_look_speak_and_point_and_reports_every_joint(rig):
    assert {Ability.LOOK, Ability.SPEAK, Ability.GESTURE, Ability.POINT} <= set(rig.state.abilities)
    assert set(rig.joints) == set(rig.body.names)


def test_a_visitor_it_looks_at_is_in_the_middle_of_a_picture_that_knows_its_pose(rig):
    chest = (1.7, 0.9, 1.2)
    rig.stage(Stage((Puppet(1, chest[:2], shirt="#00ff00").mannequin(0.0),)))
    assert rig.do(LookAt(chest)).ok

    def centred():
        frame = rig.frame()
        red, green, blue = frame.image.astype(int).transpose(2, 0, 1)
        columns = np.nonzero((green > red + 80) & (green > blue + 80))[1] / frame.image.shape[1]
        return columns.size and abs(columns.mean() - 0.5) < 0.06 and bearing(frame.camera, chest) < 0.1

    assert rig.until(centred, "the visitor was seen")


def test_speech_takes_time_ends_and_can_be_cut_short(rig):
    endless = rig.start(Say("On and on. " * 200))
    linger(rig, 0.3)
    assert endless not in rig.outcomes
    assert not rig.cancel(endless).ok
    assert rig.do(Say("Zoë \\ ^ $")).ok


def test_it_points_with_the_near_arm_until_it_is_let_go(rig):
    def palm_out_of_place():
        return np.linalg.norm(np.subtract(*(rig.body.palm("left", j) for j in (rig.joints, rig.body.neutral))))

    pointing = rig.start(PointAt((2.0, 2.0, 1.2)))
    assert rig.outcome(pointing).ok
    assert palm_out_of_place() > 0.15
    rig.cancel(pointing)
    assert rig.until(lambda: palm_out_of_place() < 0.03, "the arm came back")


def test_a_target_that_is_out_of_reach_or_no_number_is_refused_without_moving(rig):
    linger(rig, 0.3)
    before = rig.joints
    for command in (Reach("right", (3.0, 0.0, 1.0)), LookAt((float("nan"), 0.0, 1.0))):
        outcome = rig.do(command)
        assert not outcome.ok
        assert outcome.detail
    assert moved(before, rig.joints) < 0.03


def test_a_stop_cuts_a_motion_short_and_holds_until_it_is_lifted(rig):
    swing = rig.start(LookAt((0.2, 1.0, 1.2)))
    stop = rig.start(Freeze())
    assert "stopped" in rig.outcome(swing).detail
    linger(rig, 0.4)
    held = rig.joints
    assert "stopped" in rig.do(Perform("wave")).detail
    linger(rig, 0.4)
    assert moved(held, rig.joints) < 0.01
    assert rig.gaze < 0.5
    assert rig.cancel(stop).ok
    assert rig.do(LookAt((2.0, 0.5, 1.2))).ok


def test_it_rests_and_the_next_motion_wakes_it(rig):
    rest = rig.start(Rest())
    assert "resting" in rig.do(LookAt((2.0, -1.0, 1.2))).detail
    linger(rig, 0.6)
    rig.cancel(rest)
    assert rig.do(LookAt((2.0, -1.0, 1.2))).ok
    assert rig.until(lambda: rig.gaze < -0.3, "the head turned")


def test_eyes_light_where_the_robot_has_them_and_are_refused_where_not(rig):
    light = rig.start(Light(0x00FF00))
    assert rig.cancel(light).ok == (Ability.LIGHT in rig.state.abilities)


def test_touch_battery_and_heat_are_reported(rig):
    if rig.settings.kind == "icub":
        assert (rig.state.head_touched, rig.state.battery, rig.state.hot) == (False, None, False)
        return
    rig.stage(Stage(head_touched=True, battery=9.0, hot=True))
    rig.until(lambda: (rig.state.head_touched, rig.state.battery, rig.state.hot) == (True, 9, True), "the news")
    assert rig.state.detail
    rig.stage(Stage())
    assert rig.until(lambda: not (rig.state.head_touched or rig.state.hot), "the all-clear")


def test_a_thawed_robot_does_not_finish_its_move_and_a_stop_given_meanwhile_holds(rig):
    if not rig.standin:
        pytest.skip("the simulator has no link to lose")
    swing = rig.start(LookAt((0.05, 1.0, 1.2)))
    rig.until(lambda: rig.gaze > 0.03, "the head moved")
    rig.standin.freeze()
    rig.until(lambda: not rig.state.linked, "the freeze was noticed")
    last_seen = rig.joints
    stop = rig.start(Freeze())
    assert "link" in rig.outcome(rig.start(Say("Hello?"))).detail
    assert swing in rig.outcomes
    rig.standin.revive()
    rig.until(lambda: rig.state.linked, "the link")
    assert "stopped" in rig.do(Perform("wave")).detail
    linger(rig, 0.6)
    assert moved(last_seen, rig.joints) < 0.35
    rig.cancel(stop)


def test_kills_freezes_and_exits_leave_no_crash_hang_or_leak(rig):
    if rig.standin:
        assert [figure.ours for figure in endure(rig, cycles=2, exits=1).faults] == [0, 0]
    else:
        rig.get_busy()
        assert rig.end() == 0
