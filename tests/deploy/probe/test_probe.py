import ast
import json
import os
import socket
import subprocess
import sys
import threading
from collections import deque, namedtuple
from contextlib import closing
from dataclasses import dataclass, field
from pathlib import Path

import numpy as np
import pytest
from py_trees.behaviour import Behaviour
from py_trees.behaviours import Running, StatusQueue, Success
from py_trees.blackboard import Blackboard
from py_trees.common import Access, Status
from py_trees.composites import Sequence
from py_trees.trees import BehaviourTree

from deploy.console.probes import Probes
from deploy.console.run import Run
from deploy.console.view import View
from deploy.probe import usher_probe
from perception.errors import InputError
from trees.engine.interventions import BreakOn, Pause, StepOnce
from trees.recording.probed import summary
from trees.recording.reader import Recording

SCRIPT = """
import os, sys, py_trees, usher_probe, behaviours
tree = py_trees.trees.BehaviourTree(py_trees.composites.Sequence("Errand", False, [behaviours.Fetch("Fetch")]))
usher_probe.attach(tree, port=int(sys.argv[1]))
for _ in range(3):
    tree.tick()
%s
"""
BEHAVIOURS = """
import json, py_trees
class Fetch(py_trees.behaviour.Behaviour):
    order = "{}"
    def update(self):
        json.loads(self.order)
        return py_trees.common.Status.RUNNING
"""


@dataclass
class Pose:
    x: float = 0.0
    trail: list = field(default_factory=list)


class Drive(Behaviour):
    def __init__(self):
        super().__init__("Drive")
        self.board = self.attach_blackboard_client(namespace="base")

    def initialise(self):
        self.board.register_key("pose", Access.WRITE, remap_to="/robot/pose")
        self.board.pose = Pose()

    def update(self):
        self.board.pose.trail.append(self.board.pose.x)
        return Status.RUNNING


def test_the_probe_is_python_3_8_and_imports_only_py_trees():
    module = ast.parse(Path(usher_probe.__file__).read_text(), feature_version=(3, 8))
    imports = [node for node in ast.walk(module) if isinstance(node, ast.Import | ast.ImportFrom)]
    names = {getattr(node, "module", alias.name).partition(".")[0] for node in imports for alias in node.names}
    assert names - sys.stdlib_module_names == {"py_trees"}


@pytest.mark.parametrize(
    ("ending", "ticks", "notice"),
    [
        ("", 3, "The script has ended."),
        ("os.kill(os.getpid(), 9)", 3, "it was killed"),
        ("behaviours.Fetch.order = '{'; tree.tick()", 4, "failed at behaviours.py:6: JSONDecodeError"),
    ],
)
def test_the_last_tick_outlasts_a_script_with_its_own_behaviours_and_is_recorded(
    start, tmp_path, ending, ticks, notice
):
    """USHER_PROBE_PYTHON names another Python to run the script, such as 3.8 with py_trees 2.2."""
    debugger = start(tmp_path / "run.mcap")
    (tmp_path / "behaviours.py").write_text(BEHAVIOURS)
    (tmp_path / "mine.py").write_text(SCRIPT % ending)
    command = [os.environ.get("USHER_PROBE_PYTHON", sys.executable), tmp_path / "mine.py", str(debugger.port)]
    subprocess.run(command, env={"PYTHONPATH": Path(usher_probe.__file__).parent}, capture_output=True, check=False)
    debugger.until(lambda _: notice in debugger.run.notice)
    last = debugger.timeline.last
    assert (last.tick, last.statuses, len(last.faults)) == ((4, "FF", 1) if ticks == 4 else (3, "RR", 0))
    debugger.quit()
    whole = (tmp_path / "run.mcap").read_bytes()
    (tmp_path / "cut.mcap").write_bytes(whole[:-50])
    for name in ("run.mcap", "cut.mcap"):
        replayed = Run.of_recording(tmp_path / name, None).timeline
        assert replayed.between(0, 1e9) == debugger.timeline.between(0, 1e9)
        assert replayed.lines(1e9) == debugger.timeline.lines(1e9)
    with pytest.raises(InputError, match="of a probed tree"):
        Recording(tmp_path / "run.mcap")


def test_a_remapped_key_has_its_true_name_and_a_change_inside_its_value_is_seen(debugger):
    debugger.attach(root := Drive())
    moments = [root.tick_once() or debugger.after(count) for count in (1, 2)]
    assert moments[1].shape.writes[0] == {"/robot/pose (as /base/pose)"}
    shown = [summary(moment.after.board["/robot/pose"]) for moment in moments]
    assert shown == ["Pose(x=0.0, trail=[0.0])", "Pose(x=0.0, trail=[0.0, 0.0])"]


class Message:
    __slots__ = ("_secret", "_x")
    x = property(lambda self: 1 / 0)

    def __init__(self):
        self._x, self._secret = 2, 3


class Spoilt:
    def __repr__(self):
        raise RuntimeError


LOOP = []
LOOP += [LOOP, LOOP]


@pytest.mark.parametrize(
    ("value", "begins"),
    [
        (Message(), "Message(x=2)"),
        (Spoilt(), "<Spoilt>"),
        (LOOP, "[[[[[[[[<list of 2>"),
        (namedtuple("Point", "x y")(1, float("nan")), "Point(x=1, y=nan)"),
        ({(1, 2): deque([Status.RUNNING]), "b": b"\xff"}, "{(1, 2): [Status.RUNNING], b: b'\\xff'}"),
        (np.eye(2), "[[1.0, 0.0], [0.0, 1.0]]"),
        (np.zeros((480, 640)), "array([[0., 0."),
        (list(range(10**5)), "[0, 1, 2"),
        ("caf\udce9 {0}", "'caf? {0}'"),
        ([10**5000], "[<int>]"),
        (threading.Lock(), "<unlocked"),
    ],
    ids=range(11),
)
def test_any_value_can_be_shown(debugger, value, begins):
    Blackboard.set("odd", value)
    root = Running("Odd")
    root.update = lambda: setattr(root, "feedback_message", value) or Status.RUNNING
    debugger.attach(root)
    root.tick_once()
    assert summary(debugger.after(1).after.board["/odd"]).startswith(begins)


def test_keys_that_are_written_alike_both_show(debugger):
    Blackboard.set("odd", {1: "number", "1": "text"})
    debugger.attach(root := Running("Odd"))
    root.tick_once()
    shown = summary(debugger.after(1).after.board["/odd"])
    assert "number" in shown and "text" in shown


def test_history_follows_each_node_through_changes_of_shape_and_of_root(debugger):
    tree = BehaviourTree(root := Sequence("Root", False, [Running("Wait")]))
    debugger.attach(tree)
    tree.tick()
    root.prepend_child(Success("Wait"))
    tree.tick()
    tree.root = Sequence("Above", False, [root])
    tree.tick()
    history = View(debugger.after(3), debugger.timeline).history(1e9)
    assert [past.moment.statuses for past in history] == ["----", "-R-R", "-RSR", "RRSR"]
    assert debugger.said("caption")[1:] == [
        f'The tree changed its shape: added "{name}".' for name in ("Wait", "Above")
    ]


def test_old_moments_are_made_again_the_same(debugger, monkeypatch):
    monkeypatch.setattr("trees.recording.probed_timeline.BLOCK", 2)
    debugger.attach(root := Drive())
    moments = [root.tick_once() or debugger.after(count) for count in range(1, 60)]
    for moment in moments:
        again = debugger.timeline.at(moment.t + 1e-6)
        assert (again.statuses, again.after) == (moment.statuses, moment.after)


def ticking(tree, ticks):
    thread = threading.Thread(target=tree.tick_tock, args=(0, ticks), daemon=True)
    thread.start()
    return thread


def test_step_break_and_resume_and_a_debugger_that_quits_lets_the_tree_go(debugger):
    tree = BehaviourTree(StatusQueue("Work", [Status.RUNNING] * 4 + [Status.FAILURE], None))
    debugger.attach(tree, paused=True)
    thread = ticking(tree, 12)
    debugger.send(StepOnce())
    assert debugger.after(1).after.debugging.paused
    debugger.send(BreakOn(0, "F"))
    debugger.send(Pause(held=False))
    assert debugger.until(lambda moment: moment.after.debugging.hit == 0).tick == 5
    debugger.send(Pause(held=False))
    assert debugger.after(10).after.debugging.hit == 0
    assert debugger.said("intervention").count('paused at the breakpoint on failure of "Work"') == 2
    debugger.quit()
    thread.join()
    assert tree.count == 12


def test_orders_are_ignored_unless_the_script_allows_them():
    with socket.create_server(("127.0.0.1", 0)) as server:
        probe = usher_probe.attach(tree := BehaviourTree(Running("Work")), port=server.getsockname()[1])
        with closing(probe):
            with server.accept()[0] as first:
                first.sendall(b'{"pause": true}\n')
                first.shutdown(socket.SHUT_WR)
                with server.accept()[0], first.makefile() as lines:
                    reports = [json.loads(line) for line in lines]
            tree.tick()
    assert reports[0]["control"] is False
    assert not any(report.get("debugging", {}).get("paused") for report in reports)


def test_a_frozen_debugger_holds_up_no_tick_and_then_gets_the_last(monkeypatch):
    monkeypatch.setattr(usher_probe._Allowance, "is_left", lambda self: True)
    server, root, ticks = socket.create_server(("127.0.0.1", 0)), Running("Work"), []
    with server, closing(usher_probe.attach(root, port=server.getsockname()[1])):
        for count in range(300):
            Blackboard.set("large", [f"{count}" * 600] * 100)
            root.tick_once()
        with server.accept()[0] as frozen, frozen.makefile() as lines:
            while 300 not in ticks:
                ticks.append(json.loads(next(lines)).get("tick"))
    Blackboard.clear()
    assert len(ticks) < 300


def test_a_debugger_that_starts_later_gets_the_last_tick_and_close_leaves_the_tree_as_it_was(start):
    (first := start()).quit()
    tree = BehaviourTree(Running("Work"))
    with closing(usher_probe.attach(tree, port=first.port)):
        tree.tick()
        assert start(port=first.port).after(1).statuses == "R"
    assert (tree.root.tick.__func__, tree.pre_tick_handlers) == (Behaviour.tick, [])


def test_the_tree_that_attached_last_is_shown_and_the_other_is_told_and_let_go(debugger, caplog):
    debugger.attach(first := BehaviourTree(Running("First")), paused=True)
    debugger.attach(second := Success("Second"))
    first.tick()
    second.tick_once()
    assert debugger.after(1).statuses == "S"
    assert "--probe-port" in caplog.text


@pytest.mark.parametrize(
    "lines",
    [
        ["GET / HTTP/1.1"],
        ['{"usher_probe": 99}'],
        ['{"usher_probe": 1}', '{"tick": 0, "t": 0, "statuses": "SS"}'],
        ['{"usher_probe": 1}', '{"tick": 0, "t": 0, "nodes": [{"id": "", "name": "", "kind": "action", "parent": 0}]}'],
    ],
)
def test_what_is_not_a_probes_report_is_refused_and_the_tree_stays(debugger, lines):
    debugger.attach(root := Running("Work"))
    with socket.create_connection(("127.0.0.1", debugger.port)) as other, other.makefile() as answers:
        other.sendall("\n".join([*lines, ""]).encode())
        assert "cannot read" in json.loads(next(answers))["refused"]
    root.tick_once()
    assert debugger.after(1).statuses == "R"


def test_a_busy_port_a_wrong_file_and_a_wrong_tree_are_named(debugger, tmp_path):
    (notes := tmp_path / "notes.txt").write_text("mine")
    for arguments, cause in [
        ((debugger.port,), "--probe-port"),
        ((0, notes), "not a recording"),
        ((0, tmp_path / "none" / "run.mcap"), "cannot be written"),
    ]:
        with pytest.raises(InputError, match=cause):
            Probes(*arguments)
    with pytest.raises(TypeError, match="not list"):
        usher_probe.attach([], port=debugger.port)
