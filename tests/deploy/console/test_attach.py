import importlib
import os
import signal
import sys
import threading
from contextlib import closing
from pathlib import Path
from urllib.request import urlopen

import py_trees
import pytest
from playwright.sync_api import expect
from py_trees.blackboard import Blackboard

from deploy.console.attach import Attachment
from deploy.lab.browser import Served


@pytest.fixture(scope="module")
def tree(page):
    Blackboard.clear()
    tree = py_trees.trees.BehaviourTree(py_trees.decorators.PassThrough("Mine", py_trees.behaviours.Running("Idle")))
    with closing(Attachment(tree, port=0, open_browser=False, control=True)) as attached:
        page.goto(attached.address)
        yield tree
        page.goto("about:blank")
    Blackboard.clear()


def node(page, name):
    return page.locator(f'.node[data-name="{name}"]')


def swap_in(tree, demo):
    root, child = tree.root, importlib.import_module(f"py_trees.demos.{demo}").create_root()
    root.children[0] = root.decorated = child
    child.parent = root


def test_a_node_that_was_stopped_shows_what_it_returned_and_why(page, tree):
    swap_in(tree, "pick_up_where_you_left_off")
    tree.tick()
    expect(node(page, "High Priority")).to_have_attribute("data-status", "R")
    node(page, "High Priority").click()
    expect(page.locator(".inspector")).to_contain_text(
        'It ran and was still running, and then "Running is Failure" stopped'
    )


def test_a_change_of_shape_keeps_the_selection_and_the_past(page, tree):
    swap_in(tree, "selector")
    tree.tick()
    node(page, "FFS").click()
    expect(page.locator(".inspector h2")).to_have_text("FFS")
    tree.root.decorated.prepend_child(py_trees.behaviours.Failure("Newcomer"))
    tree.tick()
    expect(node(page, "Newcomer")).to_have_attribute("data-status", "F")
    expect(page.locator(".node.selected")).to_have_attribute("data-name", "FFS")
    page.get_by_label("Previous tick").click()
    expect(node(page, "Newcomer")).to_have_count(0)
    expect(page.locator(".node.selected")).to_have_attribute("data-name", "FFS")
    page.get_by_role("button", name="Live", exact=True).click()
    expect(node(page, "Newcomer")).to_have_count(1)
    page.get_by_text('run "Running"').last.click()
    expect(node(page, "Newcomer")).to_have_count(0)
    expect(page.locator(".inspector h2")).to_have_text("Running")
    page.get_by_role("button", name="Live", exact=True).click()
    expect(node(page, "Newcomer")).to_have_count(1)


def test_a_node_shows_its_keys_and_source_and_a_value_opens_to_the_part_that_changed(page, tree):
    Blackboard.set("/parameters/default_speed", 30.0)
    Blackboard.set("/arm", arm := {"joints": [0.1, 0.2], "name": "<b>left</b>"})
    swap_in(tree, "blackboard")
    tree.tick()
    node(page, "Writer").click()
    expect(page.locator(".inspector")).to_contain_text("/spaghetti")
    expect(page.locator(".inspector")).to_contain_text("py_trees/demos/blackboard.py:")
    page.get_by_role("tab", name="Blackboard").click()
    page.get_by_label("Open /arm", exact=True).click()
    page.get_by_label("Open /arm.joints", exact=True).click()
    expect(page.locator('[data-key="/arm.name"]')).to_contain_text("<b>left</b>")
    arm["joints"][1] = 0.7
    tree.tick()
    expect(page.locator('.changed[data-key="/arm.joints.1"]')).to_contain_text("from 0.2")


def test_a_breakpoint_holds_the_script_and_step_runs_one_tick(page, tree):
    swap_in(tree, "selector")
    tree.tick()
    node(page, "FFS").click()
    expect(page.locator(".inspector h2")).to_have_text("FFS")
    page.get_by_role("group", name="Break on").get_by_role("button", name="Success").click()
    expect(page.locator(".node.broken")).to_have_attribute("data-name", "FFS")
    began, ticking = tree.count, threading.Thread(target=tree.tick_tock, args=(0, 10), daemon=True)
    ticking.start()
    expect(page.locator("output")).to_contain_text(f"tick {began + 2}")
    page.get_by_role("button", name="Step").click()
    expect(page.locator("output")).to_contain_text(f"tick {began + 3}")
    page.get_by_role("button", name="Resume").click()
    ticking.join()
    assert tree.count == began + 10


def test_the_manuals_example_runs_beside_a_behaviours_py_and_its_console_outlasts_a_crash(
    documented, browser, tmp_path
):
    for name in ("behaviours.py", "trees.py"):
        (tmp_path / name).write_text("MINE = True\n")
    script = documented("debugging.md")[0].replace("period_ms=500", "period_ms=0, number_of_iterations=2")
    (tmp_path / "mine.py").write_text(f"import behaviours, trees\n{script}\nraise OSError('no arm')\n")
    with closing(Served(tmp_path / "mine.py", program=Path(sys.executable))) as served:
        with urlopen(f"{served.address}run") as answer:
            console = int(answer.read())
        try:
            assert served.process.wait() == 1
            with closing(browser.new_page()) as page:
                page.goto(served.address)
                expect(page.locator(".probe-notice")).to_contain_text("OSError: no arm")
                expect(node(page, "FFS")).to_have_attribute("data-status", "F")
        finally:
            os.kill(console, signal.SIGTERM)
