"""One desk, directed from the Wizard page and by a presenter's key, from first test to last."""

import json
from contextlib import closing

import pytest
from playwright.sync_api import expect

from deploy.lab.browser import Served
from trees.engine.engine import Engine
from trees.recording.archive import first_difference
from trees.recording.reader import Recording

MARKUP = "<img src=x onerror=window.broken=1> {name}"
SCRIPT = """
[[settings.wizard.buttons]]
label = "<b>Welcome</b>"
key = "W"
say = "Welcome to the lab."
gesture = "wave"

[staff]
steps = [
    { wait_for_key = true },
    { robot = { say = "The talk goes on." } },
    { wait_for_key = true },
    { send = { type = "Heard", text = "I have a parcel for Grace Okafor.", source = "kiosk" } },
    { wait = 900 },
]
"""


@pytest.fixture(scope="module")
def folder(tmp_path_factory):
    return tmp_path_factory.mktemp("wizard")


@pytest.fixture(scope="module")
def desk(folder, page):
    (folder / "talk.toml").write_text(SCRIPT)
    with closing(Served("demo", folder / "talk.toml", "--json", "--stay", "--record", folder / "run.mcap")) as served:
        page.goto(served.address + "wizard")
        yield served
    assert "Traceback" not in "".join(served.errors)
    decided = [line.get("action") for line in map(json.loads, served.output.splitlines())]
    assert {f"{part} for the operator" for part in ("say", "gesture", "point")} <= set(decided)
    with closing(Recording(folder / "run.mcap")) as recording:
        assert first_difference(recording, Engine(recording.header.config))[1] is None


def said(page, text):
    return page.locator(".conversation .said", has_text=text)


def button(page, name):
    return page.get_by_role("button", name=name, exact=True)


def test_a_clicker_advances_the_script(desk, page):
    expect(button(page, "Next")).to_be_enabled()
    expect(said(page, "The talk goes on.")).to_have_count(0)
    page.keyboard.press("PageDown")
    expect(said(page, "The talk goes on.")).to_have_count(1)


def test_typed_words_stay_text_and_a_hot_key_works_after_a_click_but_not_while_typing(desk, page):
    page.get_by_label("What the robot says").press_sequentially("wow ")
    page.get_by_label("What the robot says").fill(MARKUP)
    page.keyboard.press("Enter")
    expect(said(page, MARKUP)).to_have_count(1)
    page.get_by_role("group", name="Point").get_by_role("button", name="Toilets").click()
    page.keyboard.press("w")
    expect(said(page, "Welcome to the lab.")).to_have_count(1)
    expect(page.locator(".doing")).to_have_text("Nothing is under way.")
    expect(said(page, "Welcome to the lab.")).to_have_count(1)
    expect(button(page, "<b>Welcome</b>")).to_be_enabled()
    assert page.evaluate("window.broken") is None


def test_a_held_decision_waits_for_the_key_that_approves_it(desk, page):
    page.get_by_label("Hold for approval").click()
    expect(page.get_by_role("option", name="admit ignorance")).to_be_visible()
    page.keyboard.type("confirm d")
    page.get_by_role("option", name="confirm delivery").click()
    page.get_by_role("heading", name="The robot's own decisions").click()
    expect(page.locator(".operator-notice")).to_contain_text("confirm delivery")
    button(page, "Next").click()
    expect(page.locator(".proposal")).to_contain_text("It wants to confirm delivery")
    expect(said(page, "A delivery for")).to_have_count(0)
    page.keyboard.press("y")
    expect(said(page, "A delivery for").first).to_be_visible()


def test_a_stopped_robot_takes_no_directions(desk, page):
    button(page, "Stop the robot").click()
    expect(page.locator(".doing")).to_have_text("The robot is out of service.")
    expect(button(page, "Bow")).to_be_disabled()
    button(page, "Let it carry on").click()
    expect(button(page, "Bow")).to_be_enabled()
