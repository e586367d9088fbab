import re
from contextlib import closing

import pytest
from playwright.sync_api import expect

from deploy.lab.browser import Served


@pytest.fixture(scope="module")
def debugger(page, usher, tmp_path_factory):
    """On a recording that a kill has cut short."""
    path = tmp_path_factory.mktemp("replay") / "run.mcap"
    assert usher("demo", "greeting", "--fast", "--record", path).returncode == 0
    path.with_name("whole.mcap").write_bytes(path.read_bytes())
    path.write_bytes(path.read_bytes()[: path.stat().st_size * 17 // 20])
    with closing(Served("replay", path)) as served:
        page.goto(served.address + "debugger")
        expect(page.locator("output")).to_contain_text("tick 0")
        yield page
        page.goto("about:blank")
    assert served.process.returncode == 0
    assert "Traceback" not in "".join(served.errors)


def press(page, name):
    page.get_by_role("button", name=name, exact=True).click()


def test_stepping_to_a_decision_moves_tree_transcript_and_skeletons_together(debugger):
    debugger.get_by_role("slider").fill("9")
    debugger.get_by_role("log").get_by_text("greet (person").click()
    expect(debugger.locator("output")).to_contain_text(" 8.")
    expect(debugger.locator('[data-name="Greet"]')).to_have_attribute("data-status", "R")
    expect(debugger.get_by_label("Skeletons")).to_contain_text("engaged")
    expect(debugger.get_by_role("log")).to_contain_text("Good morning")
    press(debugger, "Previous tick")
    expect(debugger.get_by_role("log")).not_to_contain_text("Good morning")
    expect(debugger.get_by_label("After this moment")).to_contain_text("Good morning")
    press(debugger, "Next decision")
    expect(debugger.get_by_role("log")).to_contain_text("Good morning")
    expect(debugger.get_by_role("button", name="Stop the robot")).to_have_count(0)


def test_questions_are_answered_as_of_the_moment_on_show(debugger):
    debugger.get_by_role("tab", name="Ask why").click()
    for t, answer in (("9", r"I greeted .* close by"), ("0.5", r"no record of greeting")):
        debugger.get_by_role("slider").fill(t)
        expect(debugger.locator("output")).to_contain_text(f" {float(t):.2f} s")
        debugger.get_by_label("Such as").fill("Why did you greet them?")
        press(debugger, "Ask")
        expect(debugger.locator(".reply .why")).to_contain_text(re.compile(answer))


def test_a_line_has_a_why_with_follow_ups_and_a_way_to_its_moment(debugger):
    debugger.get_by_role("slider").fill("9")
    debugger.get_by_role("tab", name="Transcript").click()
    debugger.locator("li.said", has_text="Good morning").get_by_role("button", name="Why?").click()
    asked = debugger.get_by_label("Why?")
    expect(asked.locator(".why")).to_contain_text("close by and facing me")
    expect(asked.get_by_role("link", name="Open that moment")).to_have_attribute("href", re.compile(r"\?t=\d"))
    asked.get_by_role("button", name="What would change that?").click()
    expect(asked.locator(".why")).to_contain_text("I would not have greeted")
    press(debugger, "Close")
    expect(asked).to_have_count(0)


def test_a_fork_with_a_nearer_limit_does_not_greet(debugger):
    debugger.get_by_role("slider").fill("6")
    debugger.get_by_role("tab", name="Fork").click()
    debugger.get_by_label("Fact").fill("distance")
    debugger.get_by_role("option", name="distance", exact=True).click()
    ungreeted = re.compile(r"It decided to greet.*; with this change it decides (?!.*greet)")
    for value, told in (("near", "is a number"), ("0.5", ungreeted), ("nan", "is a number")):
        debugger.get_by_label("To", exact=True).fill(value)
        press(debugger, "Run on")
        expect(debugger.get_by_role("tabpanel")).to_contain_text(told)
    # The first of these runs on to the end, and is overtaken.
    for value in ("2.49", "0.5"):
        debugger.get_by_label("To", exact=True).fill(value)
        press(debugger, "Run on")
    outcome = re.compile(r"From 6\.00 s, with the threshold for distance at 0\.5 m.*It decided to greet")
    expect(debugger.locator(".forked")).to_contain_text(outcome)
    press(debugger, "Show the fork")
    expect(debugger.locator(".scrubber")).to_contain_text("This is a fork")
    expect(debugger.locator('[data-name="Wait"]')).to_have_attribute("data-status", "R")
    debugger.get_by_role("tab", name="Compare").click()
    expect(debugger.locator(".paired.other").first).to_contain_text("Decided to")
    press(debugger, "Leave the fork")
    expect(debugger.locator('[data-name="Greet"]')).to_have_attribute("data-status", "R")


def test_the_tree_folds_zooms_and_plays(debugger):
    nodes, world = debugger.get_by_role("treeitem"), debugger.locator(".tree > svg > g")
    press(debugger, "Fold all")
    expect(debugger.locator('[data-name="Stay safe"]')).to_have_count(0)
    debugger.locator('[data-name="Act"] .fold').click()
    expect(debugger.locator('[data-name="Stay safe"]')).to_be_visible()
    press(debugger, "Zoom in")
    expect(world).to_have_attribute("transform", re.compile(r"scale\(1\.25"))
    press(debugger, "Unfold all")
    assert nodes.count() > 200
    debugger.get_by_role("slider").fill("0")
    expect(debugger.locator("output")).to_contain_text("tick 0")
    press(debugger, "Play from here")
    expect(debugger.locator("output")).not_to_contain_text("tick 0")


def test_a_search_a_focus_and_the_diagram_work_from_the_keyboard(debugger):
    debugger.get_by_role("slider").fill("9")
    search, inspector = debugger.get_by_label("Find a node"), debugger.locator(".inspector")
    search.fill("explian")
    press(debugger, "Explain")
    search.fill("greeting")
    search.press("Enter")
    expect(inspector).to_contain_text(re.compile(r"Greet.*Usher\s*Act\s*Receive\s*Welcome"))
    search.press("Escape")
    expect(inspector).to_be_hidden()
    press(debugger, "Diagram")
    debugger.locator('[data-name="Usher"]').wait_for()
    search.fill("calm")
    search.press("Enter")
    press(debugger, "Show only this subtree")
    expect(debugger.locator('[data-name="Act"]')).to_have_count(0)
    expect(debugger.locator('[data-name="Is there aggression"] > ellipse')).to_be_visible()
    expect(debugger.locator('[data-name="No question to answer"] > polygon')).to_be_visible()
    debugger.get_by_role("button", name="Fit", exact=True).focus()
    for key in ("Tab", "ArrowDown", "ArrowRight", "Enter"):
        debugger.keyboard.press(key)
    expect(inspector.locator("h2")).to_have_text("No question to answer")
    debugger.keyboard.press("Escape")
    expect(inspector).to_be_hidden()


def test_the_subtree_in_focus_is_saved_with_or_without_its_statuses(debugger):
    def saved(ending):
        with debugger.expect_download() as download:
            press(debugger, ending)
        assert download.value.suggested_filename == f"calm.{ending.lower()}"
        return download.value.path().read_bytes()

    press(debugger, "Export")
    assert b"Is there aggression: failure" in saved("SVG")
    debugger.get_by_role("checkbox", name="Statuses").click()
    assert b"failure" not in saved("SVG")
    assert saved("PDF").startswith(b"%PDF") and saved("PNG").startswith(b"\x89PNG")
    debugger.get_by_label("Subtree", exact=True).fill("Clam")
    expect(debugger.get_by_role("group", name="Export")).to_contain_text('try "Calm"')
    press(debugger, "Close")
    press(debugger, "Show the whole tree")
    press(debugger, "Outline")


def test_the_timeline_goes_to_a_branch_and_shows_another_run_beside_this_one(debugger):
    debugger.get_by_role("slider").fill("0")
    press(debugger, "Timeline")
    debugger.locator('[data-lane="Receive"] b', has_text="Greet").first.click()
    expect(debugger.locator(".path")).to_contain_text("Greet")
    debugger.get_by_role("tab", name="Compare").click()
    debugger.get_by_label("Compare with").click()
    debugger.get_by_role("option", name="whole.mcap").click()
    expect(debugger.locator(".paired.other").last).to_contain_text("Goodbye")
    expect(debugger.locator('[data-lane="Receive"] .other b').first).to_be_attached()
    debugger.get_by_role("tab", name="Coverage").click()
    press(debugger, "Add all")
    debugger.get_by_label("Never reached", exact=True).get_by_role("button", name="Stay calm").click()
    expect(debugger.locator('[data-name="Stay calm"]')).to_have_attribute("data-status", "!")
    debugger.get_by_role("tab", name="Transcript").click()
    expect(debugger.locator('[data-name="Stay calm"]')).to_have_attribute("data-status", "-")
