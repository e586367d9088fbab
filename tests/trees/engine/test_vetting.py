"""Whatever an extension hands the engine, the desk goes on and the recording stays whole."""

import math
import pickle
from contextlib import closing
from dataclasses import dataclass

import numpy as np
import pytest
from py_trees import decorators
from py_trees.behaviour import Behaviour
from py_trees.behaviours import Success
from py_trees.common import Status
from typer.testing import CliRunner

from behaviours.board import Key
from behaviours.commands.base import Command
from behaviours.commands.robot import LookAt, Say
from behaviours.leaves.action import Action
from behaviours.leaves.condition import Comparison
from behaviours.leaves.stock import Speak
from behaviours.perceiving.people import PEOPLE
from deploy import cli
from knowledge.reasons.facts import Fact
from perception.errors import InputError
from tests.rig import Rig, person
from tests.trees.engine.test_extensions import extended
from trees.branches import Branches
from trees.engine.engine import Engine
from trees.recording.archive import first_difference
from trees.recording.reader import Recording

RELATIONS = '"at least", "at most", "is", "is not"'


@pytest.fixture(autouse=True)
def keys(monkeypatch):
    monkeypatch.setattr(Key, "named", dict(Key.named))
    Key("level", float, 0.0)
    Key("levels", tuple[float, ...], ())
    Key("notes", dict, {})


@dataclass(frozen=True)
class Portless(Command):
    pass


class Fieldless(Command):
    port = "robot"

    def __init__(self, pitch):
        self.pitch = pitch


class Mine(Action):
    def __init__(self, desk, do):
        super().__init__(desk)
        self.do = do

    def act(self):
        self.do(self)
        return Status.SUCCESS


class Plain(Behaviour):
    def __init__(self, desk, do):
        super().__init__("Mine")
        self.desk, self.board, self.do = desk, desk.board, do

    def update(self):
        self.do(self)
        return Status.SUCCESS


class Forgetful(Behaviour):
    def update(self):
        pass


class Unfinished(Action):
    def act(self):
        pass


class Counting(Speak):
    def words(self):
        return 3


class Misquoting(Speak):
    def words(self):
        return self.desk.phrase("nowhere.at_all")


class Choosing(Unfinished):
    decision = "choose"

    def whom(self):
        return "Ada"

    def act(self):
        return Status.SUCCESS


def finding(found):
    return lambda desk: Comparison(desk, "Mine", lambda _: found)


def doing(do, kind=Mine):
    return lambda desk: kind(desk, do)


def writing(name, value, kind=Mine):
    return doing(lambda node: node.board.__setitem__(Key.named[name], value), kind)


def played(make, path):
    """The rig, once a visitor has been greeted and the recording has replayed the same."""
    rig = Rig(build := extended(lambda desk: Branches(monitor=[make(desk)])))
    rig.run(0.3, person())
    assert rig.decided("greet")
    with closing(Recording(rig.record(path / "run.mcap"))) as recording:
        assert first_difference(recording, Engine(recording.header.config, build)) == (len(rig.moments), None)
    return rig


@pytest.mark.parametrize(
    ("make", "cause"),
    [
        (finding(Fact("depth", 2, "<", 3)), RELATIONS),
        (finding(Fact("depth", [2], "at most", 3)), RELATIONS),
        (finding(False), RELATIONS),
        (finding((Fact("wet", False), Fact("depth", "deep", "at least", 3))), "whether a str"),
        (finding(Fact("depth", 2, "at most", math.inf)), "infinity"),
        (finding(Fact("depth", 2, "at most", 3, person=person())), "`person`"),
        (writing("level", "high"), '"level"'),
        (writing("level", math.nan, Plain), "NaN"),
        (writing("notes", {"open": open}), '"notes"'),
        (writing("notes", {1: (2, 3)}), "something else"),
        (writing(PEOPLE.name, 3), PEOPLE.name),
        (doing(lambda node: node.desk.decisions.append("wave"), Plain), "no decision"),
        (doing(lambda node: node.desk.said.append("\ud800")), "what it said"),
        (doing(lambda node: node.run(Say)), "the class Say"),
        (doing(lambda node: node.run(Portless())), "`port`"),
        (doing(lambda node: node.run(Fieldless(440))), "`pitch`"),
        (doing(lambda node: node.run(LookAt((1.0, math.nan, 1.0)))), "`target`"),
        (Choosing, "whom()"),
        (Counting, ""),
        (Misquoting, "nowhere.at_all"),
        (Unfinished, "returned nothing"),
        (lambda _: Forgetful("Forgetful"), "returned nothing"),
    ],
)
def test_a_mistake_fails_its_node_alone_and_is_placed_in_the_extensions_file(make, cause, tmp_path, capsys):
    rig = played(make, tmp_path)
    [fault] = {fault for moment in rig.moments for fault in moment.faults}
    assert " failed at test_vetting.py:" in fault
    assert cause in fault
    assert not capsys.readouterr().out


@pytest.mark.parametrize(
    "make",
    [
        finding(Fact("depth", np.float32(1.5), "at most", np.int64(2), person=np.int64(1))),
        finding(Fact("wet", np.bool_(True))),
        finding(Fact("nearest", math.inf, "at most", 2)),
        writing("level", np.float32(0.1)),
        writing("level", np.float32(0.5)),
        writing("notes", {"count": np.int64(3), "wet": np.bool_(True)}),
        writing("levels", (np.float32(2), np.int64(3))),
        writing("levels", [np.float16(2), np.int8(3)], Plain),
        doing(lambda node: node.run(LookAt((np.float32(1), 0, np.float64(1))))),
    ],
)
@pytest.mark.filterwarnings("error")
def test_numpys_scalars_are_recorded_as_plain_numbers(make, tmp_path, caplog):
    moments = played(make, tmp_path).moments
    assert not any(moment.faults for moment in moments)
    assert b"numpy" not in pickle.dumps(moments)
    assert not caplog.messages


def test_a_plain_decorator_is_not_credited_with_its_childs_write(tmp_path):
    rig = played(lambda desk: decorators.Count("Count", writing("levels", (1.0, 2.0))(desk)), tmp_path)
    assert not any(step.effects for call in rig.moments[0].live.calls for step in call.steps)


def test_a_value_that_is_spoilt_in_place_costs_only_itself(tmp_path, caplog):
    def spoil(node):
        notes = node.board[Key.named["notes"]]
        if notes:
            notes["file"] = open
        else:
            node.board[Key.named["notes"]] = {"file": "none"}

    played(doing(spoil), tmp_path)
    assert len(caplog.messages) == 1


@pytest.mark.parametrize(("lost", "cause"), [(slice(3, 6), "ticks 3 to 5 are"), (slice(None), "before its first tick")])
def test_a_recording_with_missing_ticks_neither_passes_a_check_nor_answers(lost, cause, tmp_path):
    rig = Rig()
    rig.run(0.5, person())
    del rig.moments[lost]
    path, run = str(rig.record(tmp_path / "run.mcap")), CliRunner().invoke
    assert run(cli.build(), ["replay", path, "--check"]).exit_code == 1
    with pytest.raises(InputError, match=f"{cause}|from 0 on"):
        run(cli.build(), ["ask", path, "Why did you greet me?"], catch_exceptions=False)


@pytest.mark.parametrize(
    ("branches", "cause"),
    [
        (lambda: Success("Root"), "returned a Success; return Branches"),
        (lambda: None, "returned None"),
        (lambda: Branches(gesture=Success("Alone")), r"gesture=\[node\]"),
        (lambda: Branches(monitor=[Success]), "the class Success; call it"),
        (lambda: Branches(act=[Success("Same")] * 2), "twice"),
        (lambda: Branches(act=[Forgetful.__new__(Forgetful)]), r"super\(\).__init__"),
    ],
)
def test_branches_of_the_wrong_shape_are_refused_with_the_right_one(branches, cause):
    with pytest.raises((TypeError, ValueError), match=cause):
        Rig(extended(lambda _: branches()))
