import importlib
import sys
import time
from contextlib import closing
from pathlib import Path
from urllib.request import urlopen

import py_trees
import pytest
from playwright.sync_api import expect

from deploy.console.attach import Attachment
from deploy.lab.browser import Served
from trees.engine.spec import depth_first

LETTERS = {"SUCCESS": "S", "FAILURE": "F", "RUNNING": "R", "INVALID": "-"}


@pytest.fixture(scope="module")
def tree(page):
    tree = py_trees.trees.BehaviourTree(py_trees.decorators.PassThrough("Mine", py_trees.behaviours.Running("Idle")))
    with closing(Attachment(tree, port=0, open_browser=False)) as attached:
        page.goto(attached.address)
        yield tree
        page.goto("about:blank")


def swap_in(tree, demo):
    root, child = tree.root, importlib.import_module(f"py_trees.demos.{demo}").create_root()
    root.children[0] = root.decorated = child
    child.parent = root


@pytest.mark.parametrize("demo", ["selector", "either_or", "eternal_guard", "pick_up_where_you_left_off", "blackboard"])
def test_each_status_of_a_py_trees_demo_reaches_the_page(page, tree, demo):
    py_trees.blackboard.Blackboard.set("/parameters/default_speed", 30.0)
    swap_in(tree, demo)
    for _ in range(3):
        tree.tick()
    nodes = list(depth_first(tree.root))
    expect(page.locator(".tree > svg [data-index='1']")).to_have_attribute("data-name", nodes[1].name)
    for index, node in enumerate(nodes):
        expect(page.locator(f".node[data-index='{index}']")).to_have_attribute("data-status", LETTERS[node.status.name])


def test_a_node_shows_its_keys_and_source_and_the_blackboard_its_values(page, tree):
    tree.tick()
    page.locator('[data-name="Writer"]').click()
    expect(page.locator(".inspector")).to_contain_text("/spaghetti")
    expect(page.locator(".inspector")).to_contain_text("py_trees/demos/blackboard.py:")
    expect(page.locator('[data-key="/spaghetti"]')).to_contain_text("Gnocchi")


def fetched_after(seconds, address):
    time.sleep(seconds)
    with urlopen(address) as page:
        return page.read().decode()


def test_the_manuals_example_serves_its_tree(documented, tmp_path):
    (tmp_path / "mine.py").write_text(documented("debugging.md")[0])
    with closing(Served(tmp_path / "mine.py", program=Path(sys.executable))) as served:
        # The page is served before the tree's first tick has reached it.
        assert any("FFS" in fetched_after(0.2, served.address) for _ in range(150))
