import math
from concurrent.futures import Future
from dataclasses import replace
from itertools import pairwise

import numpy as np
import pytest
from hypothesis import Phase, given, settings
from hypothesis import strategies as st

from behaviours.commands.base import Cancel, Outcome, Start
from behaviours.commands.robot import (
    Ability,
    Freeze,
    Light,
    LookAt,
    Perform,
    PointAt,
    Posture,
    Reach,
    Rest,
    RobotState,
    Say,
    ShowPage,
)
from deploy.robots.controller import Controller
from deploy.robots.driver import LinkError
from deploy.robots.settings import RobotSettings
from deploy.robots.sim.driver import SimDriver, speaking_time_s
from deploy.robots.sim.stage import Stage
from deploy.robots.trajectory import LEAD_RAD
from knowledge.bodies.gate import Gate
from perception.errors import InputError

DT = 0.05
both = pytest.mark.parametrize("name", ["pepper", "icub"])
NEAR = (0.26, -0.16, 0.92)


class Faulty(SimDriver):
    """Keeps every set-point, and can be unplugged or jammed."""

    down = jammed = False

    def __init__(self, name, clock):
        super().__init__(name, clock, pixels=False)
        self.moves = []

    def connect(self):
        self.read()

    def read(self):
        if self.down:
            raise LinkError("unplugged")
        return super().read()

    def move(self, joints):
        self.moves.append(joints)
        if not self.jammed:
            super().move(joints)


class Rig:
    def __init__(self, name="pepper", driver=Faulty, **settings):
        self.t, self.issued, self.inputs, self.path = 0.0, 0, [], []
        self.driver = driver(name, lambda: self.t)
        self.body = self.driver.body
        self.controller = Controller(self.driver, self.body, RobotSettings(**settings))

    def start(self, command):
        self.issued += 1
        self.controller.send(Start(self.issued, command))
        return self.issued

    def cancel(self, handle):
        self.controller.send(Cancel(handle, "robot"))

    def run(self, seconds):
        for _ in range(round(seconds / DT)):
            self.t += DT
            self.inputs += self.controller.poll(self.t)
            self.path.append(self.body.vector(self.joints))

    def do(self, command):
        handle = self.start(command)
        while not self.outcomes(handle) and self.t < 60:
            self.run(DT)
        return self.outcomes(handle)[0]

    def outcomes(self, handle):
        return [each for each in self.sent(Outcome) if each.handle == handle]

    def sent(self, kind):
        return [each for each in self.inputs if isinstance(each, kind)]

    @property
    def joints(self):
        return SimDriver.read(self.driver).joints

    @property
    def awake(self):
        return SimDriver.read(self.driver).awake

    def is_neutral(self, part):
        return all(abs(self.joints[name] - self.body.neutral[name]) < 0.01 for name in self.body.parts[part])


def test_nothing_wakes_or_moves_until_a_motion_is_asked_for():
    rig = Rig()
    rig.start(Light(0xFF0000))
    assert rig.do(Say("Hello")).ok
    rig.run(3)
    assert not rig.awake and not rig.driver.moves
    assert len(rig.sent(RobotState)) == len(rig.sent(Posture)) == 1


@both
@pytest.mark.parametrize("gesture", ["wave", "bow", "offer hand"])
def test_a_gesture_is_smooth_and_ends_in_the_neutral_posture(name, gesture):
    rig = Rig(name)
    assert rig.do(Perform(gesture)).ok
    assert 1 < rig.t < 7
    rig.run(1)
    speed = np.diff(rig.path, axis=0) / DT / Gate(rig.body).speed
    assert 0.3 < np.abs(speed).max() <= 1 + 1e-9
    assert np.abs(np.diff(speed, axis=0)).max() < 0.3
    assert rig.is_neutral("right_arm") and rig.is_neutral("torso")
    assert len(rig.sent(Posture)) <= rig.t * 10 + 1


@both
def test_an_arm_stays_until_let_go_and_the_head_stays_for_good(name):
    rig = Rig(name)
    look, reach = rig.do(LookAt((2, 1, 1.5))), rig.do(Reach("right", NEAR, hand_open=False))
    rig.run(3)
    assert look.ok and reach.ok
    assert math.dist(rig.body.palm("right", rig.joints), NEAR) < 0.01
    assert rig.joints[rig.body.arms["right"].hand] < 0.05
    rig.cancel(look.handle)
    rig.cancel(reach.handle)
    rig.run(3)
    assert rig.is_neutral("right_arm")
    assert rig.joints[rig.body.eye.yaw] == pytest.approx(math.atan2(1, 2), abs=0.05)


@pytest.mark.parametrize(
    ("command", "settings", "cause"),
    [
        (Reach("left", (0.9, 0, 1)), {}, "out of reach"),
        (LookAt((math.nan, 0, 1)), {}, "finite"),
        (PointAt((-3, 0.01, 1)), {}, "cannot point"),
        (Perform("offer hand"), {"kind": "pepper"}, "allow_contact"),
        (Reach("right", NEAR), {"kind": "pepper"}, "allow_contact"),
    ],
)
def test_what_cannot_be_done_fails_with_its_cause_and_moves_nothing(command, settings, cause):
    rig = Rig(**settings)
    outcome = rig.do(command)
    assert not outcome.ok and cause in outcome.detail
    assert not rig.awake


def test_a_real_robot_may_be_allowed_contact_but_not_pushing():
    rig = Rig("icub", kind="icub", allow_contact=True)
    assert rig.do(Perform("offer hand")).ok
    assert {Ability.TOUCH, Ability.PUSH, Ability.HAND_OVER} & set(rig.sent(RobotState)[0].abilities) == {Ability.TOUCH}


def test_a_dry_run_shows_postures_and_sends_nothing():
    rig = Rig(dry_run=True)
    assert rig.do(Perform("wave")).ok
    assert min(posture.joints["RShoulderPitch"] for posture in rig.sent(Posture)) < 0
    assert not rig.awake and not rig.driver.moves


def test_speech_takes_its_time_and_cancelling_cuts_it_short():
    rig = Rig()
    assert rig.do(Say("Good morning, and welcome.")).ok
    assert rig.t == pytest.approx(speaking_time_s("Good morning, and welcome."), abs=0.15)
    rig.cancel(rig.start(Say("Goodbye")))
    assert not rig.driver.read().speaking


def test_a_freeze_halts_at_once_and_outranks_a_rest():
    rig = Rig()
    wave = rig.start(Perform("wave"))
    rig.run(0.6)
    freeze = rig.start(Freeze())
    held = rig.joints
    rest = rig.start(Rest())
    assert "stopped" in rig.do(LookAt((1, 1, 1))).detail
    rig.run(2)
    assert rig.joints == held and rig.awake and not rig.outcomes(wave)[0].ok
    rig.cancel(freeze)
    rig.run(3)
    assert rig.is_neutral("right_arm") and not rig.awake
    rig.cancel(rest)
    rig.run(1)
    assert not rig.awake
    assert rig.do(Perform("bow")).ok


def test_a_jammed_joint_times_out_and_is_never_pulled_far():
    rig = Rig()
    rig.driver.jammed = True
    outcome = rig.do(LookAt((0, 2, 1.2)))
    rig.run(1)
    assert not outcome.ok and "HeadYaw" in outcome.detail
    yaws = [move["HeadYaw"] for move in rig.driver.moves if "HeadYaw" in move]
    assert max(yaws) <= LEAD_RAD
    assert yaws[-1] == pytest.approx(0, abs=0.01)


def test_a_joint_that_never_follows_is_named_until_it_moves_again():
    rig = Rig()
    rig.driver.jammed = True
    for _ in range(4):
        rig.do(LookAt((1, 1, 1.15)))
    assert "HeadYaw" in rig.sent(RobotState)[-1].fault
    rig.driver.jammed = False
    assert rig.do(LookAt((1, 1, 1.15))).ok
    assert not rig.sent(RobotState)[-1].fault


def test_a_robot_that_never_wakes_is_reported_and_not_waited_for_twice():
    rig = Rig()
    rig.driver.wake = lambda: None
    assert not rig.do(Perform("wave")).ok
    rig.run(DT)
    assert "did not wake" in rig.sent(RobotState)[-1].fault
    asked_at = rig.t
    assert not rig.do(Perform("wave")).ok
    assert rig.t - asked_at < 0.2
    del rig.driver.wake
    rig.run(20)
    assert rig.do(Perform("wave")).ok
    assert not rig.sent(RobotState)[-1].fault


def test_a_lost_link_fails_what_is_going_and_standing_commands_come_back():
    rig = Rig()
    going = [rig.start(Perform("wave")), rig.start(Say("A long and winding sentence."))]
    rig.start(Light(0x00FF00))
    rig.run(0.5)
    rig.driver.down = True
    rig.run(DT)
    assert rig.sent(RobotState)[-1].detail == "unplugged"
    assert [rig.outcomes(handle)[0].ok for handle in going] == [False, False]
    assert "down" in rig.do(Say("Hello")).detail
    freeze = rig.start(Freeze())
    rig.start(ShowPage("http://desk.example/kiosk"))
    rig.driver.move({"RShoulderPitch": -1.5})
    rig.driver.down, rig.driver.moves = False, []
    rig.run(1)
    assert rig.sent(RobotState)[-1].linked and not rig.driver.moves
    assert (rig.driver.colour, rig.driver.url) == (0x00FF00, "http://desk.example/kiosk")
    rig.cancel(freeze)
    rig.run(3)
    assert rig.driver.moves[0]["RShoulderPitch"] == pytest.approx(-1.5, abs=0.05)
    assert rig.is_neutral("right_arm")


def test_a_rest_asked_for_while_down_happens_on_return():
    rig = Rig()
    rig.do(LookAt((1, 1, 1)))
    rig.driver.down = True
    rig.run(1)
    rig.start(Rest())
    rig.driver.down = False
    rig.run(2)
    assert not rig.awake


def test_only_the_first_connection_may_end_the_desk():
    class Misconfigured(Faulty):
        def connect(self):
            if self.down:
                raise InputError("no such language")

    first, later = Rig(driver=Misconfigured), Rig(driver=Misconfigured)
    later.run(1)
    first.driver.down = later.driver.down = True
    with pytest.raises(InputError):
        first.run(1)
    later.run(1)
    assert later.sent(RobotState)[-1].detail == "no such language"


def test_encoders_that_give_no_number_count_as_a_lost_link():
    class Garbled(Faulty):
        def read(self):
            return replace(super().read(), joints={"HeadYaw": math.nan})

    assert "encoders" in Rig(driver=Garbled).do(LookAt((1, 0, 1))).detail


def test_touch_battery_and_heat_are_reported():
    rig = Rig()
    rig.driver.stage(Stage(head_touched=True, battery=12.2, hot=True))
    rig.run(1)
    (state,) = rig.sent(RobotState)
    assert (state.head_touched, state.battery, state.hot, state.detail) == (True, 12, True, "RShoulderPitch")


def test_a_robots_own_solver_is_used_but_not_trusted():
    class Solving(Faulty):
        def solve(self, side, target):
            answer = Future()
            answer.set_result(self.body.arms[side].pointing)
            return answer

    rig = Rig("icub", driver=Solving)
    assert "out of reach" in rig.do(Reach("right", NEAR)).detail
    assert rig.do(Reach("right", rig.body.palm("right", rig.body.arms["right"].pointing))).ok


def test_parking_folds_the_arms_and_rests_unless_stopped():
    for stopped in (False, True):
        rig = Rig()
        rig.do(PointAt((2, -1, 1.5)))
        if stopped:
            rig.start(Freeze())
        while not rig.controller.park(rig.t):
            rig.t += DT
        assert (rig.awake, rig.is_neutral("right_arm")) == (stopped, not stopped)


points = st.tuples(st.floats(-0.3, 0.6), st.floats(-0.5, 0.5), st.floats(0.6, 1.4))
commands = st.one_of(
    st.builds(LookAt, points),
    st.builds(PointAt, points),
    st.builds(Reach, st.sampled_from(["left", "right"]), points),
    st.sampled_from([Perform("wave"), Perform("bow"), Perform("offer hand"), Freeze(), Rest(), Say("Hi"), "unplug"]),
)


@both
@settings(max_examples=25, phases=[Phase.generate])
@given(script=st.lists(st.tuples(commands, st.floats(0, 1.5), st.booleans()), max_size=7))
def test_any_script_stays_safe_answers_each_handle_once_and_ends_in_neutral(name, script):
    rig = Rig(name)
    for command, seconds, let_go in script:
        rig.driver.down = command == "unplug"
        handle = 0 if rig.driver.down else rig.start(command)
        rig.run(seconds)
        if let_go:
            rig.cancel(handle)
    rig.driver.down = False
    for handle in range(rig.issued):
        rig.cancel(handle + 1)
    rig.run(1)
    assert rig.do(LookAt((1, 0, 1))).ok
    rig.run(5)
    gate = Gate(rig.body)
    assert sorted(outcome.handle for outcome in rig.sent(Outcome)) == list(range(1, rig.issued + 1))
    for before, after in pairwise(rig.path):
        if (before != after).any():
            assert gate.is_clear(after)
            assert np.allclose(rig.body.limit(after), after)
            assert (np.abs(after - before) <= gate.speed * DT + 1e-9).all()
    assert all(map(rig.is_neutral, ("left_arm", "right_arm", "torso")))


@pytest.mark.parametrize("elbow", [0.0, 0.3, 0.8])
def test_an_icub_found_with_hanging_arms_lifts_them_round_the_desk(elbow):
    rig = Rig("icub")
    rig.driver.wake()
    rig.driver.move(dict.fromkeys(rig.body.names, 0.0) | {"l_elbow": elbow, "r_elbow": elbow})
    assert rig.do(Perform("wave")).ok
    rig.run(3)
    assert rig.is_neutral("left_arm") and rig.is_neutral("right_arm")
