"""A mistake in a new robot is named by its field, and not taken for the hardware's."""

import re
from dataclasses import replace

import pytest

from behaviours.commands.robot import Ability
from deploy.examples.pantilt.robot import BODY
from deploy.robots.controller import Controller
from deploy.robots.robot import Robot, described
from deploy.robots.settings import RobotSettings
from knowledge.bodies.anatomy import Keyframe
from perception.errors import InputError
from tests.deploy.site.test_plugins import site_of

PAN, TILT = BODY.joints
CODE = """from deploy.examples.pantilt.robot import BODY, Robot
from behaviours.commands.robot import Ability
from deploy.robots.driver import Driver, Reading
class Head(Driver):
    abilities = frozenset({Ability.LOOK})
    def move(self, joints): pass
    def read(self): return Reading({"pan": 0, "tilt": 0})
    %s
def robot(settings): return Robot(BODY, frozenset({Ability.LOOK}), Head)"""


@pytest.mark.parametrize(
    ("changes", "field"),
    [
        ({"neutral": {"tilt": 0.0}}, 'neutral needs an angle for the joint "pan"'),
        ({"neutral": {"pan": 20, "tilt": 0}}, 'neutral["pan"]'),
        ({"joints": (PAN, replace(TILT, part="chin"))}, 'joints[1].part has "chin"; choose from torso, head'),
        ({"joints": (TILT, PAN)}, "joints[0].parent"),
        ({"joints": (PAN, PAN)}, "joints[1].name"),
        ({"joints": (replace(PAN, axis=(0, 0, 0)), TILT)}, "joints[0].axis"),
        ({"joints": (replace(PAN, low=1.0), TILT)}, "joints[0].low"),
        ({"joints": (replace(PAN, anchor=(0, 1)), TILT)}, "joints[0].anchor"),
        ({"eye": replace(BODY.eye, pitch="tilt")}, "eye.pitch"),
        ({"eye": replace(BODY.eye, yaw="turn")}, "eye.yaw"),
        ({"balls": BODY.balls[0]}, "balls"),
        ({"gestures": {"bow": (Keyframe({"hip": 1}),)}}, 'gestures["bow"]'),
    ],
)
def test_a_body_names_its_wrong_field(changes, field):
    with pytest.raises(ValueError, match=re.escape(f"Body.{field}")):
        replace(BODY, **changes)


@pytest.mark.parametrize(
    ("fields", "field"),
    [
        (("pantilt", frozenset(), None), "Robot.body"),
        ((BODY, frozenset({"dance"}), None), "Robot.abilities"),
        ((BODY, frozenset(), object()), "Robot.driver"),
        ((BODY, frozenset({Ability.GESTURE}), None), "needs wave and bow"),
        ((BODY, frozenset({Ability.POINT}), None), "Body.arms"),
    ],
)
def test_a_robot_names_its_wrong_field(fields, field):
    with pytest.raises((TypeError, ValueError), match=field):
        Robot(*fields)


@pytest.mark.parametrize(
    ("line", "cause"),
    [
        ("def read(self): return Reading({'pan': 0, 'Tilt': 0})", "Reading.joints lacks tilt .* it has pan, Tilt"),
        ("def read(self): return {'pan': 0, 'tilt': 0}", "must return a Reading"),
        ("def read(self): return Reading({'pan': 0, 'tilt': 0}, hot=False)", "Reading.hot"),
        ("abilities = frozenset({Ability.SPEAK})", r"needs a method say\(\)"),
        ("def connect(self): self.port.open()", r"head\.py:8: AttributeError"),
        ("def __init__(self): 1 / 0", r"head\.py:8: ZeroDivisionError"),
    ],
)
def test_a_drivers_mistake_is_refused_when_it_first_connects(tmp_path, line, cause):
    site = site_of(tmp_path, 'extensions = ["head.py"]\nrobot.kind = "head"', {"head.py": CODE % line})
    robot = described(settings := site.table(RobotSettings))
    with pytest.raises(InputError, match=cause):
        Controller(robot.driver(), robot.body, settings).poll(0.0)
