import json
import re
import shutil
import socket
import subprocess
import sys
from contextlib import closing
from pathlib import Path
from urllib.parse import urlsplit

import av
import cv2
import pytest
from playwright.sync_api import expect

from deploy.lab.browser import Served
from deploy.probe import usher_probe
from deploy.runtime.extensions import builder
from deploy.scenarios.playing import staged
from deploy.site.folder import EXAMPLE, open_site
from perception.errors import InputError
from trees.engine.engine import Engine

SCENARIO = """[[visitor]]
enters_at = [1.6, 0]
steps = [{ walk_to = [1.3, 0], caption = "Hello" }, { expect = "greet" }]"""


def extended(folder, name, code):
    shutil.copytree(EXAMPLE, folder, dirs_exist_ok=True)
    (folder / name).write_text(code)
    (folder / "site.toml").write_text(f'extensions = ["{name}"]\n' + (EXAMPLE / "site.toml").read_text())
    return folder


def test_the_tree_command_goes_by_the_ending_and_draws_an_extension(usher, tmp_path, documented):
    site = extended(tmp_path, "umbrellas.py", documented("extending.md")[0])
    assert usher("tree", "--site", site, "-o", tmp_path / "tree.JSON").returncode == 0
    act = next(node for node in json.loads((tmp_path / "tree.JSON").read_text())["children"] if node["name"] == "Act")
    ranks = [node["name"] for node in act["children"]]
    assert ranks[ranks.index("Umbrella") + 1] == "Receive"


def test_an_extension_is_explained_and_a_recording_alone_imports_none(usher, tmp_path, documented):
    mark = tmp_path / "imported"
    site = extended(tmp_path, "umbrellas.py", f"{documented('extending.md')[0]}\nopen({str(mark)!r}, 'w').close()")
    steps = '"offer an umbrella" }, { say = "Why did you offer an umbrella?" }, { hear = "month"'
    (tmp_path / "visit.toml").write_text(SCENARIO.replace('"greet"', steps))
    played = usher("demo", tmp_path / "visit.toml", "--site", site, "--fast", "--record", tmp_path / "run.mcap")
    assert played.returncode == 0, played.stderr
    asked = usher("ask", tmp_path / "run.mcap", "Why did you offer an umbrella?", "--site", site)
    assert "month" in asked.stdout, asked.stderr
    mark.unlink()
    checked = usher("replay", site / "run.mcap", "--check")
    assert (checked.returncode, "--site" in checked.stdout, mark.exists()) == (1, True, False)


@pytest.mark.parametrize(
    ("name", "code", "cause"),
    [
        ("broken.py", "x = 1\n1 / 0", r"broken\.py:2: ZeroDivisionError"),
        ("typo.py", "x = 1\ndef", r"typo\.py:2: invalid syntax"),
        ("empty.py", "", "needs a function"),
        ("bold.py", "from trees.branches import *\nbranches = lambda _: Branches(above='Stay safe')", "choose from"),
    ],
)
def test_a_wrong_extension_is_refused_with_the_cause(tmp_path, name, code, cause):
    with pytest.raises(InputError, match=cause):
        site = open_site(extended(tmp_path, name, code))
        Engine(site.config, builder(site))


def test_a_scenario_cannot_name_an_extension(tmp_path):
    (tmp_path / "sly.toml").write_text(f'settings = {{ extensions = ["sly.py"] }}\n{SCENARIO}')
    with pytest.raises(InputError, match=r"only in site\.toml"), staged(tmp_path / "sly.toml", fast=True):
        pass


def test_a_scenario_is_saved_as_a_video_in_which_things_move_and_the_robot_is_heard(usher, tmp_path):
    (tmp_path / "visit.toml").write_text(SCENARIO.removesuffix("]") + ", { wait = 1.5 }]")
    played = usher("demo", tmp_path / "visit.toml", "--json", "--video", tmp_path / "visit.webm")
    assert played.returncode == 0, played.stderr
    video = cv2.VideoCapture(str(tmp_path / "visit.webm"))
    frames = [video.read()[1] for _ in range(int(video.get(cv2.CAP_PROP_FRAME_COUNT)))]
    assert len(frames) == pytest.approx(json.loads(played.stdout.splitlines()[-1])["ticks"] / 2, abs=1)
    assert cv2.absdiff(frames[0], frames[-1]).mean() > 1
    said = next(line["t"] for line in map(json.loads, played.stdout.splitlines()) if line["type"] == "said")
    with av.open(tmp_path / "visit.webm") as file:
        loud = [block.time for block in file.decode(audio=0) if block.to_ndarray().max() > 0.05]
    assert loud[0] == pytest.approx(said, abs=0.25)
    assert loud[-1] > said + 1


def test_the_tutorials_tree_is_shown_by_debug_and_its_recording_replays_on_a_chosen_port(
    page, documented, tmp_path, monkeypatch
):
    monkeypatch.setenv("XDG_STATE_HOME", str(tmp_path))
    (folder := tmp_path / "usher/debug").mkdir(parents=True)
    for day in range(10, 22):
        (folder / f"2001-01-{day}_120000.mcap").touch()
    task = page.locator('.node[data-name="Task 1"]')
    with closing(Served("debug", "--port", 0, "--probe-port", 0)) as served:
        page.goto(served.address)
        expect(notice := page.locator(".probe-notice")).to_contain_text("Waiting for a tree")
        port = re.search(r"port=\d+", notice.inner_text())[0]
        script = documented("probe.md")[0].replace("control=True", port).replace("=500", "=0, number_of_iterations=1")
        subprocess.run([sys.executable, "-c", script], cwd=Path(usher_probe.__file__).parent, check=True)
        expect(notice).to_contain_text("The script has ended.")
        expect(task).to_have_attribute("data-status", "R")
        page.goto("about:blank")
    *older, recording = sorted(folder.iterdir())
    assert len(older) == 9
    with socket.create_server(("127.0.0.1", 0)) as taken:
        busy = taken.getsockname()[1]
        with closing(Served("replay", recording, "--port", busy)) as served:
            assert urlsplit(served.address).port in range(busy + 10, busy + 200, 10)
            page.goto(served.address)
            expect(task).to_have_attribute("data-status", "-")
            page.get_by_label("Next decision").click()
            expect(task).to_have_attribute("data-status", "R")
            page.goto("about:blank")
