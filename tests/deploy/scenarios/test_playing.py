"""What a scenario may do at a site."""

import shutil

import pytest

from behaviours.perceiving.robot import STOPPED
from deploy import desk as running
from deploy.runtime.service import Service
from deploy.scenarios.playing import staged
from deploy.site.folder import EXAMPLE
from knowledge.storage.kept import keep, recall

BOLD = """
settings.robot = { kind = "icub", allow_contact = true, dry_run = false }
settings.safety.cool_down_s = 3
settings.reception.silence_s = 7
staff.steps = [{ stop = false }, { wait = 0.2 }]
"""


class NoRobot(Service):
    def __init__(self, *_):
        self.stage = lambda _: None


@pytest.fixture
def site(tmp_path, monkeypatch):
    monkeypatch.setattr(running, "RemoteRobot", NoRobot)
    monkeypatch.setattr(running, "built_in", lambda role: ())
    site = shutil.copytree(EXAMPLE, tmp_path / "site")
    (site / "site.toml").write_text('[robot]\nkind = "pepper"\ndry_run = true')
    (site / "bold.toml").write_text(BOLD)
    keep(site / "usher.sqlite", {STOPPED.name: True})
    return site


def play(site, robot=None):
    with staged(site / "bold.toml", site_folder=site, robot=robot, fast=True) as (desk, director):
        for tick in range(60):
            moment = desk.loop.step(tick / 20)
    assert director.over
    return desk.setup.site.settings, moment.after.board.get(STOPPED.name, False)


def test_a_script_neither_loosens_a_real_robots_limits_nor_lifts_its_stop(site):
    settings, stopped = play(site)
    assert (settings.robot.kind, settings.robot.allow_contact, settings.robot.dry_run) == ("pepper", False, True)
    assert (settings.safety.cool_down_s, settings.reception.silence_s, stopped) == (300, 7, True)


def test_a_stop_lifted_in_the_simulator_still_holds_the_sites_robot(site):
    assert play(site, "sim")[1] is False
    assert recall(site / "usher.sqlite")[STOPPED.name] is True
