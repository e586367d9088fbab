import math

import pytest

from behaviours.commands.base import Cancel, Outcome, Start
from behaviours.commands.robot import Ability, Push, RobotState
from deploy.robots.controller import Controller
from deploy.robots.settings import RobotSettings
from deploy.robots.sim.driver import SimDriver
from deploy.robots.sim.stage import Prop
from deploy.robots.sim.tabletop import Tabletop
from knowledge.bodies.icub import ICUB

DESK = {"near": 0.2, "far": 0.85, "width": 1.4, "height": 0.75}
CONTACT = {Ability.PUSH, Ability.HAND_OVER}


class Table:
    def __init__(self, *places, **settings):
        self.t, self.driver = 0.0, SimDriver("icub", lambda: self.t, pixels=False)
        self.controller, self.inputs = Controller(self.driver, ICUB, RobotSettings(body="icub", **settings)), []
        self.top = Tabletop(ICUB, [Prop("block", "#ff0000", (*at, 0.7625), (0.04, 0.04, 0.025)) for at in places])
        self.run(0.1)

    def run(self, seconds, until=lambda: False):
        for _ in range(round(seconds * 20)):
            self.t += 0.05
            self.inputs += self.controller.poll(self.t)
            self.top.advance(0.05, self.driver.read().joints)
            if until():
                return

    def outcomes(self):
        return [one for one in self.inputs if isinstance(one, Outcome)]

    def push(self, x, y, until=None, via=()):
        self.controller.send(Start(1, Push(self.top.props[0].top, (x, y, 0.775), via=via)))
        self.run(15, until or self.outcomes)
        self.let_go_at = self.top.props[0].centre
        self.controller.send(Cancel(1, "robot"))
        self.run(5)
        return self.outcomes()[0]


@pytest.mark.parametrize("target", [(0.43, 0.0), (0.31, 0.0), (0.37, 0.06), (0.37, -0.06)])
def test_a_push_goes_any_way_and_leaves_the_neighbours(target):
    corners = [(x, y) for x in (0.31, 0.43) for y in (-0.06, 0.06)]
    table = Table((0.37, 0.0), *corners)
    assert table.push(*target).ok
    for prop, place in zip(table.top.props, (target, *corners), strict=True):
        assert math.dist(prop.centre[:2], place) < 0.012
    assert table.driver.read().joints["torso_pitch"] == pytest.approx(0, abs=0.01)


def test_a_push_goes_round_a_thing():
    table = Table((0.3, 0.0), (0.38, 0.0))
    assert table.push(0.46, 0.0, via=((0.38, -0.12, 0.775),)).ok
    for prop, place in zip(table.top.props, ((0.46, 0.0), (0.38, 0.0)), strict=True):
        assert math.dist(prop.centre[:2], place) < 0.012


def test_a_cancelled_push_drags_nothing_back():
    table = Table((0.3, -0.1))
    table.push(0.48, -0.1, until=lambda: table.top.props[0].centre[0] > 0.38)
    assert math.dist(table.top.props[0].centre, table.let_go_at) < 0.025


def test_a_push_out_of_reach_moves_nothing():
    table = Table((0.37, 0.0))
    assert table.push(0.8, 0.0).detail == "that is out of reach"
    assert table.driver.read().joints == ICUB.neutral


@pytest.mark.parametrize(
    ("settings", "cause"),
    [({}, "allow_contact"), ({"calibration": DESK}, "allow_contact"), ({"allow_contact": True}, "usher calibrate")],
)
def test_a_real_robot_pushes_nothing_without_leave_and_a_calibration(settings, cause):
    table = Table((0.37, 0.0), kind="icub", **settings)
    assert not CONTACT & set(next(one for one in table.inputs if isinstance(one, RobotState)).abilities)
    assert cause in table.push(0.43, 0.0).detail


@pytest.mark.parametrize(("height", "ok"), [(0.75, True), (0.84, False)])
def test_with_both_it_pushes_and_the_gate_goes_by_the_calibrated_desk(height, ok):
    table = Table((0.37, 0.0), kind="icub", allow_contact=True, calibration=DESK | {"height": height})
    assert set(next(one for one in table.inputs if isinstance(one, RobotState)).abilities) >= CONTACT
    assert table.push(0.43, 0.0).ok is ok
