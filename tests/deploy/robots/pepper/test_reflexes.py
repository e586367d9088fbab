"""The controller and the driver, on a Pepper that refuses to wake, is slowed down, or is put to rest by staff."""

import itertools
import time

import pytest

from behaviours.commands.base import Outcome, Start
from behaviours.commands.robot import LookAt, PointAt, Rest, RobotState, Say
from deploy.robots.controller import Controller
from deploy.robots.driver import Latch
from deploy.robots.pepper.standin.messages import Quirks
from knowledge.bodies import body
from tests.deploy.robots.pepper.waiting import until

AHEAD = LookAt((2.0, 0.3, 1.3))


class Flight:
    def __init__(self, driver, settings):
        self.driver, self.controller = driver, Controller(driver, body("pepper"), settings)
        self.state, self.outcomes, self._handles = RobotState(), {}, itertools.count()
        self.until(lambda: self.state.linked)

    def until(self, condition):
        def polled():
            for message in self.controller.poll(time.monotonic()):
                if isinstance(message, Outcome):
                    self.outcomes[message.handle] = message
                self.state = message if isinstance(message, RobotState) else self.state
            return condition()

        return until(polled)

    def start(self, command):
        self.controller.send(Start(handle := next(self._handles), command))
        return handle

    def do(self, command):
        handle = self.start(command)
        return self.until(lambda: self.outcomes.get(handle))


@pytest.fixture
def flight(unconnected, pepper):
    return Flight(unconnected(), pepper.settings)


def test_a_fault_is_named_and_left_alone_and_the_robot_works_again_when_it_has_gone(flight, pepper):
    assert flight.do(AHEAD).ok
    pepper.misbehave(Quirks(critical=("KneeBrake", "HipBoard")))
    flight.until(lambda: flight.state.disabled)
    assert "KneeBrake, HipBoard" in flight.state.fault
    assert "KneeBrake" in flight.do(AHEAD).detail
    assert (flight.state.linked, pepper.report().wake_ups) == (True, 1)

    pepper.misbehave(Quirks(overheated=("WheelB", "Battery")))
    flight.until(lambda: flight.state.hot and not flight.state.fault)
    assert flight.state.detail == "WheelB, Battery"

    pepper.misbehave(Quirks(limp=("LElbowRoll",)))
    flight.until(lambda: "LElbowRoll" in flight.state.fault and not flight.state.hot)
    assert flight.do(AHEAD).ok
    pepper.misbehave(Quirks())
    flight.until(lambda: not flight.state.fault)


def test_a_refusal_to_wake_is_reported_with_its_cause_and_not_pressed(flight, pepper):
    pepper.misbehave(Quirks(failing_at_waking=("WheelFL",)))
    pepper.report()
    assert not any(flight.do(AHEAD).ok for _ in range(5))
    flight.until(lambda: flight.state.disabled)
    assert "WheelFL" in flight.state.fault
    assert (flight.state.linked, pepper.report().wake_ups) == (True, 1)


def test_a_double_press_rests_it_across_a_restart_and_the_next_brings_it_back(flight, unconnected, pepper):
    assert flight.do(AHEAD).ok
    pepper.press_chest_twice()
    flight.until(lambda: flight.state.disabled)
    assert "chest button" in flight.do(AHEAD).detail
    flight.driver.close(hand_back=True)

    flight = Flight(unconnected(), pepper.settings)
    assert not flight.do(AHEAD).ok
    assert ((now := pepper.report()).awake, now.life, now.wake_ups) == (False, "disabled", 1)
    pepper.press_chest_twice()
    flight.until(lambda: flight.state.linked and not flight.state.disabled)
    assert flight.do(AHEAD).ok
    assert not flight.state.fault


def test_a_robot_that_someone_else_rests_stays_at_rest(flight, other):
    assert flight.do(AHEAD).ok
    other.call("ALMotion.rest")
    flight.until(lambda: flight.state.disabled)
    other.call("ALMotion.wakeUp")
    flight.until(lambda: not flight.state.disabled)


def test_a_resting_robot_speaks_and_is_not_taken_for_one_that_staff_have_rested(flight, pepper):
    assert flight.do(AHEAD).ok
    flight.start(Rest())
    flight.until(lambda: not pepper.report().awake)
    assert flight.do(Say("Go out.")).ok
    assert ((now := pepper.report()).said, now.awake, flight.state.disabled) == (["Go out."], False, False)


def test_a_wake_that_was_waiting_for_its_turn_is_not_sent_after_a_stop(flight, pepper):
    pepper.freeze()
    flight.driver.rest()
    flight.start(AHEAD)
    flight.controller.set_latch(Latch(pressed=True))
    pepper.revive()
    flight.until(lambda: not flight.driver._motors.change)
    assert pepper.report().wake_ups == 0


def test_an_arm_that_collision_avoidance_slows_still_gets_there(flight, pepper):
    pepper.misbehave(Quirks(arm_speed=0.4))
    assert flight.do(PointAt((1.0, 1.0, 1.9))) == Outcome(0)
    assert not flight.state.fault
