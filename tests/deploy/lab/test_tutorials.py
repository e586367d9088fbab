"""The tutorials' files and commands, taken from their pages."""

import re
import shlex
import socket
import subprocess
import sys

import pytest

from deploy.manual.site import PAGES


def blocks(page, language):
    return re.findall(rf"```{language}\n(.*?)```", (PAGES / page).read_text(), re.DOTALL)


@pytest.fixture
def site(usher, tmp_path):
    folder = tmp_path / "reception"
    assert usher("init", folder).returncode == 0
    return folder


def test_the_first_desk_checks_a_visitor_in_for_the_new_colleague(usher, site):
    with (site / "staff.csv").open("a") as staff:
        staff.write(*blocks("first-desk.md", "csv"))
    (typed,) = blocks("first-desk.md", "text")
    said = usher("talk", cwd=site, input=typed).stdout
    for words in ("Checking in Sam Reed, to see Maya Lind", "checked in", "The lift and the stairs"):
        assert words in said


def test_the_first_behaviour_is_drawn_passes_its_scenario_and_is_explained(usher, site):
    page = "first-behaviour.md"
    setting, scenario = blocks(page, "toml")
    (site / "late.py").write_text(*blocks(page, "python"))
    (site / "late.toml").write_text(scenario)
    (site / "site.toml").write_text(setting + (site / "site.toml").read_text())
    drawn, played, answered = (usher(*shlex.split(line)[1:], cwd=site) for line in blocks(page, "sh"))
    assert "Warn of the door" in drawn.stdout
    assert "late passed." in played.stdout + played.stderr
    assert "hour of the day" in answered.stdout
    (site / "late.toml").write_text(scenario.replace("T17", "T09"))
    assert usher("demo", "late.toml", "--site", ".", "--fast", cwd=site).returncode == 1


@pytest.mark.parametrize(("memory", "running"), [("True", "Patrol"), ("False", "Dock")])
def test_the_patrol_has_the_fault_and_the_mend_that_its_page_says(memory, running):
    (script,) = blocks("own-tree.md", "python")
    script = script.replace("memory=True", f"memory={memory}").replace("=500", "=0")
    script = f"import atexit; atexit.register(lambda: print(root.tip().name))\n{script}"
    with socket.create_server(("127.0.0.1", 0)) as debugger:
        script = script.replace("control=True", f"port={debugger.getsockname()[1]}")
        result = subprocess.run([sys.executable, "-c", script], capture_output=True, text=True, check=False)
    assert (result.stdout.strip(), "the battery is flat" in result.stderr) == (running, True)
