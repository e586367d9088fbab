"""The names on docs/api.md exist where it says, the manual uses no others, and its examples run."""

import ast
import importlib
import re
import shutil
from pathlib import Path

from behaviours.board import Key
from deploy.scenarios.playing import staged
from deploy.site.folder import EXAMPLE
from tests.stored import PACKAGES

ROOT = Path(__file__).parents[1]
ROWS = re.findall(r"^\| `([\w.]+)` \| (`.*?`) \|", (ROOT / "docs/api.md").read_text(), re.MULTILINE)
PUBLIC = {f"{module}.{name}" for module, names in ROWS for name in re.findall(r"\w+", names)}
RELEASED = """
behaviours.board.Key behaviours.leaves.action.Action behaviours.leaves.condition.Condition behaviours.leaves.stock.Speak
behaviours.perceiving.people.SERVING behaviours.perceiving.robot.ROBOT behaviours.perceiving.robot.STOPPED
behaviours.receiving.visit.VISIT behaviours.safety.hazards.Stop behaviours.safety.hazards.TakeARest
deploy.console.attach.Attachment deploy.console.panel.Panel deploy.console.plot.Plot deploy.office.text_desk.TextDesk
deploy.robots.sim.lobby.Lobby deploy.robots.sim.puppet.Puppet deploy.robots.sim.stage.Stage knowledge.bodies.gate.Gate
knowledge.reasons.facts.Fact perception.percepts.speech.Heard trees.branches.Branches trees.composites.in_turn
"""
VISIT = "[[visitor]]\nenters_at = [1.6, 0]\nsteps = [{ walk_to = [1.3, 0] }, { expect = 'greet' }, %s]"


def examples(*pages):
    return [code for page in pages for code in re.findall(r"```python\n(.*?)```", page.read_text(), re.DOTALL)]


def test_every_listed_name_is_defined_where_the_page_says():
    for path in PUBLIC:
        module, _, name = path.rpartition(".")
        value = getattr(importlib.import_module(module), name)
        if getattr(value, "__qualname__", "") == name:
            assert f"{value.__module__}.".startswith(f"{module}."), path


def test_every_name_of_the_released_manual_is_still_public():
    assert set(RELEASED.split()) <= PUBLIC


def test_the_manual_and_the_shipped_extensions_import_only_public_names():
    shipped = [path.read_text() for path in (ROOT / "deploy/examples").rglob("*.py")]
    for code in *examples(ROOT / "README.md", *ROOT.glob("docs/*.md")), *shipped:
        for node in ast.walk(ast.parse(code)):
            if isinstance(node, ast.ImportFrom) and not node.level and node.module.partition(".")[0] in PACKAGES:
                assert {f"{node.module}.{alias.name}" for alias in node.names} <= PUBLIC


def test_every_package_says_that_it_is_typed():
    assert all((ROOT / package / "py.typed").exists() for package in PACKAGES)


def test_the_manuals_extensions_run_together(tmp_path, monkeypatch):
    """Its panel and its attachment need a browser, and are run in tests/deploy/console."""
    monkeypatch.setattr(Key, "named", {name: key for name, key in Key.named.items() if "umbrella" not in name})
    monkeypatch.chdir(site := shutil.copytree(EXAMPLE, tmp_path / "site"))
    codes = [code for code in examples(ROOT / "docs/extending.md", ROOT / "docs/py-trees.md") if "def branches" in code]
    names = [f"example{number}.py" for number in range(len(codes))]
    for name, code in zip(names, codes, strict=True):
        (site / name).write_text(code)
    (site / "site.toml").write_text(f"extensions = {names}\n{(site / 'site.toml').read_text()}")
    (site / "visit.toml").write_text(VISIT % "{ hear = 'borrow an umbrella' }")
    with staged(site / "visit.toml", site_folder=site, fast=True) as (desk, director):
        while not director.finished:
            assert not desk.loop.step(desk.loop.ticks / 20).faults
    assert director.failures == []
    assert ((site / "bell.log").read_text(), (site / "door.log").read_text().split()) == ("ring", ["open", "shut"])


def test_the_simulators_example_draws_a_picture():
    [code], names = examples(ROOT / "docs/simulator.md"), {}
    exec(code, names)
    assert names["image"].std() > 10
