import os
import subprocess
import sys
import venv

import pytest
from pydantic import ValidationError

from deploy.robots.icub import install
from deploy.robots.icub.driver import IcubDriver
from deploy.robots.icub.settings import IcubSettings
from deploy.robots.settings import RobotSettings
from perception.errors import InputError
from tests.deploy.robots.icub.bench import examine
from tests.deploy.robots.pepper.waiting import wake


@pytest.fixture
def set_up(tmp_path):
    def run(conda=None):
        if conda:
            (tmp_path / "mamba").write_text(f"#!{sys.executable}\nimport os, sys\n{conda}")
            (tmp_path / "mamba").chmod(0o755)
        environment = os.environ | {"PATH": str(tmp_path), "XDG_CACHE_HOME": str(tmp_path)}
        command = [sys.executable, "-m", "deploy.robots.icub.install"]
        return subprocess.run(command, env=environment, capture_output=True, text=True, check=False)

    return run


def connect(**icub):
    IcubDriver(RobotSettings(kind="icub", icub=IcubSettings(**icub))).connect()


def test_installing_without_conda_says_what_to_get(set_up):
    ended = set_up()
    assert ended.returncode == 2 and "Install micromamba" in ended.stderr and "Traceback" not in ended.stderr


def test_a_broken_off_installation_is_done_again_and_a_whole_one_is_not(set_up):
    create = "os.makedirs(sys.argv[4]); print(*sys.argv)"
    assert set_up(f"{create}; sys.exit(1)").returncode == 2
    whole = set_up(create)
    assert whole.returncode == 0 and "600 MB" in whole.stdout and "libyarp=3.12.2" in whole.stdout
    again = set_up("sys.exit(1)")
    assert again.returncode == 0 and "already" in again.stdout


def test_a_missing_installation_is_named(tmp_path, monkeypatch):
    monkeypatch.setenv("XDG_CACHE_HOME", str(tmp_path))
    with pytest.raises(InputError, match="make setup-icub"):
        install.find()
    with pytest.raises(InputError, match=r"yarp_folder.*has no bin/python"):
        install.find(tmp_path)


@pytest.mark.parametrize(
    ("module", "words"),
    [
        ("class Value: ...", "is not YARP: it has no Network"),
        ("class Network: ...\nclass IControlLimits: getPosLimits = None", "is not YARP 3"),
        ("import _yarp", "bindings do not load"),
    ],
)
def test_a_wrong_yarp_module_is_named(tmp_path, module, words):
    """`import yarp` works, and gives something else."""
    venv.create(tmp_path, symlinks=True)
    (next(tmp_path.glob("lib/*/site-packages")) / "yarp.py").write_text(module)
    with pytest.raises(InputError, match=words):
        connect(name_server="unused.invalid", yarp_folder=tmp_path)


def test_no_default_points_at_a_robot(tmp_path):
    venv.create(tmp_path, symlinks=True)
    with pytest.raises(InputError, match="name_server is not set"):
        connect(yarp_folder=tmp_path)


@pytest.mark.parametrize(
    "setting",
    [{"robot": "icub"}, {"robot": "/icub/"}, {"camera": "/a b"}, {"name_server": "a 1"}, {"name_server": "tcp://a:1"}],
)
def test_misspelt_names_and_addresses_are_refused(setting):
    with pytest.raises(ValidationError):
        IcubSettings(**setting)


def test_the_doctor_passes_a_sound_robot_without_disturbing_the_desk(standin, driver):
    wake(driver)
    found = examine(standin.settings)
    assert [finding.ok for finding in found] == [True] * 5, found
    assert driver.read().awake


def test_the_doctor_names_a_controller_that_is_away(standin, driver):
    standin.freeze("left_arm")
    [finding] = [finding for finding in examine(standin.settings) if not finding.ok]
    assert "cartesianController/left_arm" in finding.text
