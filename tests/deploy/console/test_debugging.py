"""The debugger's page on a probed tree with a long run, and its controls on each stand-in robot."""

import json
import re
from contextlib import closing

import py_trees
import pytest
import tomlkit
from playwright.sync_api import expect
from py_trees.behaviours import Running, StatusQueue
from py_trees.common import Status

from deploy.console.attach import Attachment
from deploy.lab.browser import Served
from deploy.robots.standin import start_stand_in
from tests.deploy.robots.stacks import require

PANELS = """
from deploy.console.panel import Panel

class Unsteady(Panel):
    title = "Unsteady"

    def show(self, view):
        assert not view.moment.people, "too many"

class Unbuilt(Panel):
    title = "Unbuilt"

    def build(self):
        {}["plot"]
"""


def press(page, name):
    page.get_by_role("button", name=name, exact=True).first.click()


def inspect(page, name):
    page.get_by_label("Find a node").fill(name)
    page.get_by_label("Find a node").press("Enter")
    expect(page.locator(".inspector h2")).to_have_text(name.rpartition("/")[2])


def test_a_probed_tree_has_a_whole_transcript_a_timeline_a_figure_and_coverage(page):
    turns = StatusQueue("Café", [Status.RUNNING, Status.FAILURE], None)
    once = StatusQueue("Warm up", [Status.RUNNING], Status.FAILURE)
    root = py_trees.composites.Selector("Errands", False, [once, turns, Running("Sweep"), Running("Never")])
    with closing(Attachment(root, port=0, open_browser=False)) as attached:
        page.goto(attached.address)
        for tick in range(1, 71):
            root.tick_once()
            # The probe may skip a tick that comes too soon after another.
            expect(page.locator(".path")).to_have_text("Warm up" if tick == 1 else ("Café", "Sweep")[tick % 2])
        log = expect(page.get_by_role("log"))
        page.get_by_role("button", name=re.compile(r"^1\d earlier")).click()
        log.to_contain_text("Warm up")
        page.get_by_label("Search the transcript").fill("CAFE")
        expect(page.locator(".conversation")).to_contain_text("35 found")
        log.not_to_contain_text("Sweep")
        press(page, "Timeline")
        expect(page.locator('[data-lane="Café"] b[data-status="R"]').first).to_be_visible()
        expect(page.get_by_label("Timeline")).to_contain_text("Never ran or succeeded: Never")
        page.get_by_role("tab", name="Coverage").click()
        expect(page.get_by_role("tabpanel")).to_contain_text("4 of 5 nodes")
        press(page, "Export")
        with page.expect_download() as download:
            press(page, "SVG")
        assert "Never: never reached" in download.value.path().read_text()
        press(page, "Close")
        page.get_by_role("tab", name="Transcript").click()
        page.get_by_label("Search the transcript").fill("fault")
        once.update = lambda: {}["door"]
        with pytest.raises(KeyError):
            root.tick_once()
        expect(page.locator('[data-name="Warm up"]')).to_have_class(re.compile("raised"))
        page.locator("li.fault").click()
        page.locator('[data-name="Warm up"]').click()
        expect(page.locator(".inspector")).to_contain_text(re.compile(r"Exception.*test_debugging\.py:\d+"))
        page.goto("about:blank")


@pytest.mark.parametrize("kind", ["pepper", "icub"])
def test_with_debug_a_real_robot_is_broken_on_held_stepped_forced_and_let_go(page, tmp_path, kind):
    require(kind)
    with closing(start_stand_in(kind, pixels=False)) as stand_in:
        robot = stand_in.settings.model_dump(mode="json", exclude_defaults=True, exclude_none=True)
        settings = {"extensions": ["panels.py"], "robot": robot, "speech": {"microphone": False}}
        (tmp_path / "site.toml").write_text(tomlkit.dumps(settings | {"console": {"port": 0}}))
        (tmp_path / "panels.py").write_text(PANELS)
        with closing(Served("run", tmp_path, "--debug")) as served:
            page.goto(f"{served.address}debugger")
            drive(page)
            page.goto("about:blank")
    assert "".join(served.errors).count('the panel "Unsteady" failed') == 1


def drive(page):
    label, log, in_force = page.locator("output"), expect(page.get_by_role("log")), page.get_by_label("Interventions")

    def tab(name):
        page.get_by_role("tab", name=name).click()

    def posture():
        """As the driver reports it, some ticks after the last look."""
        before = float(page.get_by_role("slider").input_value())
        page.wait_for_function("t => document.querySelector('.track input').value > t + 1", arg=before)
        return json.loads(page.locator('[data-key="posture"] code').first.inner_text())["joints"]

    def moved(one, other):
        return max(abs(one[joint] - other[joint]) for joint in one)

    expect(page.locator('[data-name="Wait"]')).to_have_attribute("data-status", "R", timeout=150_000)
    inspect(page, "Greet")
    page.get_by_role("group", name="Break on").get_by_role("button", name="Running").click()
    expect(in_force).to_contain_text("Greet: break on running")
    tab("Inject")
    press(page, "Place")
    expect(label).to_contain_text("paused at tick")
    held = label.inner_text()
    tab("Blackboard")
    assert any(moved(posture(), posture()) < 0.01 for _ in range(20))
    still = posture()
    assert label.inner_text() == held
    tab("Transcript")
    log.to_contain_text('paused at the breakpoint on running of "Greet"')
    press(page, "Step")
    expect(label).to_contain_text(f"{held.rpartition(' · ')[2]} + 1")
    press(page, "Undo Greet: break on running")
    press(page, "Resume")
    tab("Blackboard")
    assert any(moved(still, posture()) > 0.05 for _ in range(40))

    inspect(page, "Calm/Is there aggression")
    page.get_by_role("group", name="Force").get_by_role("button", name="Success").click()
    expect(page.locator('[data-name="Calm"]')).to_have_attribute("data-status", "R")
    page.get_by_label("Path").get_by_role("button", name="Calm").click()
    expect(page.locator(".inspector .why")).to_contain_text('"Is there aggression" was forced to success')
    press(page, "Fold all")
    expect(page.locator('[data-name="Act"]')).to_contain_text("forced")
    press(page, "Clear 1")
    expect(in_force).to_be_hidden()

    tab("Unbuilt")
    expect(page.get_by_role("tabpanel")).to_contain_text("failed at panels.py:14: KeyError")
    tab("Unsteady")
    expect(page.get_by_role("tabpanel")).to_contain_text("panels.py:8: AssertionError: too many")
    tab("Inject")
    press(page, "Remove")
    tab("Unsteady")
    expect(page.get_by_role("tabpanel").get_by_role("alert")).to_be_hidden()
