"""A command that names no site is about the one that it is run in."""

import json
import os
from contextlib import closing
from datetime import datetime

import pytest
from typer.testing import CliRunner

from deploy import cli
from deploy.office.text_desk import TextDesk
from deploy.runtime.extensions import builder
from deploy.site.folder import open_site
from deploy.site.template import write_site
from perception.errors import InputError
from tests.rig import Rig
from trees.engine.engine import Engine
from trees.recording.format import Header
from trees.recording.writer import Recorder

EXTENSION = """
from py_trees.behaviours import Failure
from trees.branches import Branches

def branches(desk):
    return Branches(monitor=[Failure("Water the plants")])
"""


def usher(*args):
    return CliRunner().invoke(cli.build(), list(map(str, args)), catch_exceptions=False)


@pytest.fixture
def site(tmp_path, monkeypatch):
    """Entered two folders down."""
    write_site(folder := tmp_path / "lobby")
    (folder / "exports/2031").mkdir(parents=True)
    monkeypatch.chdir(folder / "exports/2031")
    return folder


def test_the_roll_call_is_that_of_the_site_around_it(site, monkeypatch):
    with closing(TextDesk(opened := open_site(site), datetime.now(opened.zone))) as desk:
        desk.say("I'm Nora Quist, here to see Mei Tanaka")
        desk.say("yes")
    (elsewhere := site.parent / "other disk").mkdir()
    (site / "linked").symlink_to(elsewhere)
    for folder in (site / "exports/2031", site, site / "linked"):
        monkeypatch.chdir(folder)
        monkeypatch.setenv("PWD", str(folder))
        result = usher("visits", "--inside", "--json")
        assert json.loads(result.stdout.splitlines()[0])["visitor"] == "Nora Quist"
        assert f"using the site in {site}" in result.stderr


@pytest.mark.parametrize(
    "command", ["run", "doctor", "visits", "tree", "analyse a.csv", "invite Ana", "appointments a.ics"]
)
def test_every_command_that_takes_a_site_opens_it(site, command):
    (site / "site.toml").write_text("nmae = 1")
    with pytest.raises(InputError, match=r"lobby/site\.toml, line 1: nmae is not known"):
        usher(*command.split())


def test_a_site_that_has_lost_its_settings_is_not_taken_for_the_example(site):
    (site / "site.toml").rename(site / "usher.sqlite")
    with pytest.raises(InputError, match=r"lobby: there is no site\.toml"):
        usher("visits", "--inside")


def test_outside_a_site_the_example_is_used_and_that_is_said(site, monkeypatch):
    monkeypatch.chdir(site.parent)
    assert "built-in example" in usher("visits", "--inside").stderr
    assert usher("visits", site).stderr == ""


def test_another_users_site_in_a_shared_folder_is_not_taken_unasked(site, monkeypatch):
    site.chmod(0o1777)
    if os.geteuid() == 0:
        os.chown(site / "site.toml", 4242, -1)
    monkeypatch.setattr(os, "geteuid", lambda: 4243)
    with pytest.raises(InputError, match="another user's"):
        usher("tree")


def test_a_recording_replays_with_the_sites_branches_only_if_it_had_them(site):
    (site / "plants.py").write_text(EXTENSION)
    (site / "site.toml").write_text('extensions = ["plants.py"]')
    opened, now = open_site(site), datetime.now().astimezone()
    engine = Engine(opened.config, builder(opened))
    with closing(Recorder(site / "own.mcap", Header(opened.config, engine.spec, now))) as recorder:
        recorder.write(engine.tick(0.0, now))
    (rig := Rig()).run(0.2)
    for path in (site / "own.mcap", rig.record(site / "plain.mcap")):
        assert "replay the same" in usher("replay", path, "--check").stdout
    assert "Water the plants" in usher("tree").stdout


def test_a_demo_says_that_it_does_not_use_the_site_around_it(site):
    assert f"add --site {site}" in usher("demo", "--list").stderr
