"""Finding services, robots and extensions, and what a mistake in one does."""

import pickle
import sys
import tomllib
from pathlib import Path

import pytest
from typer.testing import CliRunner

from behaviours.board import Key
from behaviours.commands.base import Command, Outcome, Start
from deploy import cli, services
from deploy.examples.door.settings import DoorSettings
from deploy.robots.robot import robot_of
from deploy.runtime import extensions
from deploy.runtime.clock import Clock
from deploy.runtime.doctor import examine
from deploy.runtime.service import Setup
from deploy.scenarios import actor
from deploy.scenarios.playing import staged
from deploy.site import plugins, settings
from deploy.site.folder import open_site
from perception.errors import InputError
from tests.rig import MONDAY

ROOT = Path(__file__).parents[3]
TABLE = "from deploy.site.tables import Table\nclass Bell(Table):\n    heading = %r\n    volume: int = 3\n"
START = "def start(setup): pass\n"


def site_of(folder, text, files=()):
    for name, content in {"site.toml": text, **dict(files)}.items():
        (folder / name).parent.mkdir(exist_ok=True)
        (folder / name).write_text(content)
    return open_site(folder)


@pytest.fixture
def installed(tmp_path, monkeypatch):
    """Usher's own entry points, and one whose import leaves a mark."""
    points = tomllib.loads((ROOT / "pyproject.toml").read_text())["project"]["entry-points"][plugins.ENTRY_POINTS]
    (info := tmp_path / "packages/chime-1.dist-info").mkdir(parents=True)
    (info / "METADATA").write_text("Name: chime\nVersion: 1")
    lines = (f"{name} = {package}" for name, package in {**points, "chime": "usher_chime"}.items())
    (info / "entry_points.txt").write_text("\n".join([f"[{plugins.ENTRY_POINTS}]", *lines]))
    (info.parent / "usher_chime.py").write_text(START)
    monkeypatch.syspath_prepend(info.parent)
    monkeypatch.setattr(Key, "named", dict(Key.named))
    yield
    sys.modules.pop("usher_chime", None)


def test_an_installed_extension_runs_only_once_site_toml_names_it(tmp_path, installed):
    text = 'extensions = ["door", "pantilt"]\nrobot.kind = "pantilt"\ndoor.relay = "http://127.0.0.1/relay/0"'
    site = pickle.loads(pickle.dumps(site_of(tmp_path, text)))
    assert (site.table(DoorSettings).unlocked_s, robot_of(site).body.name) == (20, "pantilt")
    assert "door.open" in site.phrases
    assert "usher_chime" not in sys.modules
    with pytest.raises(InputError, match=r"line 1: extensions\[1\] is no .* those are chime, door, pantilt"):
        site_of(tmp_path, 'extensions = ["chimes"]')
    site_of(tmp_path, 'extensions = ["chime"]')
    assert "usher_chime" in sys.modules


def test_a_scenario_cannot_switch_an_extension_on(tmp_path, installed):
    (tmp_path / "play.toml").write_text('settings.extensions = ["chime"]\n[staff]\nsteps = [{ wait = 1 }]')
    with pytest.raises(InputError, match=r"only in site\.toml"):
        CliRunner().invoke(cli.build(), ["demo", str(tmp_path / "play.toml"), "--fast"], catch_exceptions=False)
    assert "usher_chime" not in sys.modules


def test_a_new_folder_in_services_brings_its_settings_and_its_check(tmp_path, monkeypatch):
    (bell := tmp_path / "deploy/services/bell").mkdir(parents=True)
    (bell / "__init__.py").touch()
    (bell / "settings.py").write_text(TABLE % "bell")
    (bell / "doctor.py").write_text("from .settings import Bell\ndef findings(site): yield site.table(Bell).volume")
    (tmp_path / "deploy/robots").symlink_to(ROOT / "deploy/robots")
    monkeypatch.setattr(services, "__path__", [str(bell.parent)])
    monkeypatch.setattr(plugins, "_DEPLOY", tmp_path / "deploy")
    caches = plugins.built_in, settings.schema
    try:
        [cache.cache_clear() for cache in caches]
        assert next(examine(site_of(tmp_path, "bell.volume = 7"))) == 7
    finally:
        [cache.cache_clear() for cache in caches]


@pytest.mark.parametrize(
    ("text", "files", "cause"),
    [
        ("bell.volum = 4", {"bell/settings.py": TABLE % "bell"}, 'line 2: bell.volum is not known; did you mean "vol'),
        ("", {"bell/settings.py": TABLE % "bell" + "    pin: int"}, "bell.pin is missing"),
        ("", {"bell/settings.py": TABLE % "office"}, r"\[office\] is taken"),
        ("", {"bell/settings.py": TABLE % "safety"}, r"\[safety\] is taken"),
        ("", {"bell/settings.py": TABLE % "office.bell"}, "needs a `heading`"),
        ("", {"bell/doctor.py": "\nimport no_such_thing"}, r"doctor\.py:2: ModuleNotFoundError"),
        ("", {"bell/phrases.toml": "[bell]\nring = 3"}, r"bell/phrases\.toml, line 2: bell.ring must be text"),
        ("", {"bell/phrases.toml": "[greeting]\ngoodbye = '{who}'"}, "has no blank {who}"),
        ("", {"bell/wording.owl": "<rdf:RDF"}, r"wording\.owl.*not readable as OWL"),
        ("robot.kind = 'bell'", {}, "robot.kind is"),
    ],
)
def test_a_mistake_in_an_extension_is_named_and_does_not_keep_staff_from_the_log(tmp_path, text, files, cause):
    with pytest.raises(InputError, match=cause):
        site_of(tmp_path, f'extensions = ["bell"]\n{text}', {"bell/service.py": START, **files})
    (tmp_path / "phrases.toml").write_text('[bell]\nring = "Ding"')
    assert CliRunner().invoke(cli.build(), ["visits", str(tmp_path)], catch_exceptions=False).exit_code == 0


def test_an_extension_cannot_take_the_name_of_a_robot(tmp_path):
    with pytest.raises(InputError, match='already a robot called "pepper"'):
        site_of(tmp_path, 'extensions = ["pepper.py"]', {"pepper.py": "def robot(settings): pass"})


def test_a_wrong_robot_on_the_command_line_is_not_blamed_on_the_site():
    with pytest.raises(InputError, match=r'^--robot is "peper"; did you mean "pepper"'):
        open_site(None).on("peper")


def test_an_exception_in_an_extensions_service_fails_its_command_and_is_logged_once(tmp_path, caplog):
    code = """from deploy.runtime.service import Service
class Bell(Service):
    def send(self, order): 1 / 0
    def poll(self, t): return ["ding"]
def start(setup): return Bell()"""
    site = site_of(tmp_path, 'extensions = ["bell.py"]', {"bell.py": code})
    [bell] = extensions.services(Setup(site, (), Clock(), MONDAY))
    for handle in 1, 2:
        bell.send(Start(handle, Command()))
        assert bell.poll(0.0) == [Outcome(handle, False, "the bell extension failed")]
    assert ["bell.py:3: ZeroDivisionError" in caplog.messages[0], "not an Input" in caplog.messages[1]] == [True] * 2
    assert len(caplog.messages) == 2


def test_an_input_that_cannot_be_recorded_costs_only_itself_and_numpys_scalars_can(tmp_path, caplog):
    code = """import numpy
from behaviours.commands.base import Outcome
from deploy.runtime.service import Service
class Bell(Service):
    def poll(self, t): return [Outcome(1, False, OSError()), Outcome(2, numpy.bool_(True))]
def start(setup): return Bell()"""
    site = site_of(tmp_path, 'extensions = ["bell.py"]', {"bell.py": code})
    [bell] = extensions.services(Setup(site, (), Clock(), MONDAY))
    assert repr(bell.poll(0.0)) == repr([Outcome(1, False, "the bell extension failed"), Outcome(2)])
    assert "Outcome cannot be recorded" in caplog.text


def test_a_scenario_fails_when_the_robot_never_falls_silent(tmp_path, monkeypatch):
    code = """from behaviours.leaves.stock import Speak
from trees.branches import Branches
class Drone(Speak):
    def words(self): return "And another thing."
def branches(desk): return Branches(act=[Drone(desk)])"""
    monkeypatch.setattr(actor, "LONGEST_SPEECH_S", 1.0)
    script = "[staff]\nsteps = [{ wait = 1 }, { say = 'Hello', within = 2 }]"
    site_of(tmp_path, 'extensions = ["drone.py"]', {"drone.py": code, "play.toml": script})
    with staged(tmp_path / "play.toml", site_folder=tmp_path, fast=True) as (desk, director):
        for tick in range(70):
            desk.loop.step(tick / 20)
    [failure] = director.failures
    assert 'not fallen silent since 1.0 s; it last said "And another thing."' in failure


def test_a_port_that_nothing_serves_is_named_once(tmp_path, caplog):
    code = """from behaviours.commands.base import Command
from behaviours.leaves.action import Action
from trees.branches import Branches
class Chime(Command): port = "chimes"
class Sound(Action):
    def act(self): return self.run(Chime())
def branches(desk): return Branches(monitor=[Sound(desk)])"""
    site_of(tmp_path, 'extensions = ["chime.py"]', {"chime.py": code, "play.toml": "staff.steps = [{ wait = 1 }]"})
    with staged(tmp_path / "play.toml", site_folder=tmp_path, fast=True) as (desk, _):
        for tick in range(6):
            desk.loop.step(tick / 20)
    [warning] = caplog.messages
    assert warning.startswith('Chime failed, since nothing serves the "chimes" port; the ports are ')
