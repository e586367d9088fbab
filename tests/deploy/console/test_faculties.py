import tomllib
from collections import defaultdict
from pathlib import Path

from behaviours.commands.robot import Ability, RobotState
from behaviours.helping.things import TAUGHT
from behaviours.perceiving.robot import ROBOT
from deploy.console.panels.faculties import standings
from deploy.runtime.clock import Clock
from deploy.runtime.service import Setup
from deploy.site.folder import open_site
from deploy.site.template import write_site
from perception.objects.settings import Kind
from tests.rig import MONDAY


class Board(defaultdict):
    def __missing__(self, key):
        return key.default


def told(site, board=()):
    return {one.faculty: one for one in standings(Setup(site, (), Clock(), MONDAY), Board(None, board))}


def test_a_new_site_has_each_off_and_following_the_advice_switches_it_on(tmp_path):
    write_site(tmp_path)
    site = open_site(tmp_path)
    off = told(site)
    assert not any(one.is_on for one in off.values())
    for name in ("Helping", "Offers"):
        site = site.overridden({name.lower(): tomllib.loads(off[name].example)}, tmp_path)
    assert [one.is_on for one in told(site).values()] == [True, True, False]
    assert told(site, {TAUGHT: (Kind(name="pen", colour="blue"),)})["Imitation"].is_on


def test_the_example_has_each_on_as_far_as_the_robot_is_able_and_reads_no_faces():
    example = open_site(None)
    assert not example.settings.vision.read_faces
    assert all(one.is_on for one in told(example.on("pepper")).values())
    assert "allow_contact" not in told(example.on("pepper"))["Helping"].advice
    assert "allow_contact" in told(example.on("icub"))["Helping"].advice
    assert "slides" in told(example.on("icub"), {ROBOT: RobotState(True, (Ability.PUSH,))})["Helping"].advice
    paper = example.on("icub").overridden({"helping": {"model": "baraglia"}}, Path())
    assert "press Practise" in told(paper, {ROBOT: RobotState(True, (Ability.PUSH,))})["Helping"].advice
    assert "while it watches" in told(paper)["Helping"].advice
    screen = told(example.on("screen"))
    assert [one.is_on for one in screen.values()] == [False, True, False]
    assert "--webcam" in screen["Helping"].advice
