import numpy as np
import pytest

from deploy.robots.pepper.motors import IN_FLIGHT
from deploy.robots.sim.puppet import Puppet
from deploy.robots.sim.stage import Stage
from tests.deploy.robots.pepper.waiting import until, wake


def test_joints_follow_set_points_given_as_numpy_numbers(driver):
    wake(driver)
    wanted = {"HeadYaw": np.float64(0.2), "RHand": np.float32(0.9)}
    driver.move(wanted)
    until(lambda reading: {name: reading.joints[name] for name in wanted} == pytest.approx(wanted), driver)


def test_a_rest_asked_for_while_waking_comes_after_it(driver, pepper):
    driver.wake()
    driver.rest()
    until(lambda _: pepper.report().joints["HeadPitch"] < 0.3, driver)
    until(lambda _: pepper.report().joints["HeadPitch"] > 0.4, driver)
    assert not driver.read().awake
    wake(driver)
    assert pepper.report().awake


def test_the_head_stays_where_it_was_put_when_a_person_appears(other, unconnected, pepper):
    other.call("ALAutonomousLife.setState", "disabled")
    other.call("ALMotion.wakeUp")
    other.call("ALAutonomousLife.setAutonomousAbilityEnabled", "BasicAwareness", True)
    pepper.stage(Stage((Puppet(1, (1.5, 0.5)).mannequin(0.0),)))
    until(lambda: pepper.report().joints["HeadYaw"] > 0.2)
    driver = unconnected()
    driver.connect()
    driver.move({"HeadYaw": -0.3})
    until(lambda reading: reading.joints["HeadYaw"] == pytest.approx(-0.3), driver)


def test_touch_battery_and_heat_are_read_without_subscribing(driver, pepper):
    reading = driver.read()
    assert (reading.head_touched, reading.battery, reading.hot) == (False, 100, ())
    pepper.stage(Stage(head_touched=True, battery=12.0, hot=True))
    until(lambda now: (now.head_touched, now.battery, now.hot) == (True, 12, ("HipPitch",)), driver)


def test_a_tap_between_two_polls_or_two_connections_is_not_missed(driver, pepper):
    def tap():
        for touched in (True, False):
            pepper.stage(Stage(head_touched=touched))
            pepper.report()

    tap()
    until(lambda reading: reading.head_touched, driver)
    until(lambda reading: not reading.head_touched, driver)
    driver.close(hand_back=False)
    tap()
    driver.connect()
    assert driver.read().head_touched


def test_a_thawed_robot_carries_out_only_the_few_set_points_in_flight(driver, pepper):
    wake(driver)
    pepper.freeze()
    for step in range(1, 101):
        driver.move({"HeadYaw": step / 100})
    pepper.revive()
    until(lambda: pepper.report().joints["HeadYaw"] > 0)
    assert max(pepper.report().joints["HeadYaw"] for _ in range(200)) <= (IN_FLIGHT + 1) / 100
    until(lambda reading: reading.joints["HeadYaw"] == pytest.approx(1.0), driver)
