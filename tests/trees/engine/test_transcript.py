"""What the debugger says of faults and of its own interventions."""

import re
from contextlib import closing

import numpy as np
import pytest
from py_trees.behaviour import Behaviour

from behaviours.leaves.condition import Comparison, Condition
from behaviours.leaves.leaf import describe_fault
from deploy.console.parts.interventions import Edits
from deploy.console.view import View
from knowledge.reasons.facts import Fact
from knowledge.reasons.obstacles import Shape
from tests.rig import Rig, person
from trees.composites import Always, first_of
from trees.drawing.subtree import find
from trees.engine.control import forced_note
from trees.engine.engine import Engine
from trees.engine.forking import diverge
from trees.engine.interventions import BreakOn, EditBoard, Force, Pause, StepOnce
from trees.engine.transcript import Narration, Transcriber, raised_in
from trees.recording import timeline, writer
from trees.recording.archive import Archive
from trees.recording.reader import Recording


class IsDoorOpen(Condition):
    """False, then broken for a second and again later, with other words at each tick."""

    def check(self):
        if 1 <= self.desk.t < 2 or self.desk.t >= 40:
            np.zeros(3).reshape(self.desk.tick)
        return False


def door(desk):
    sound = Comparison(desk, "Is door open", lambda desk: Fact("odd", desk.tick % 2 == 1, "is", True))
    return Always("Root", [first_of("Front", [IsDoorOpen(desk)]), sound])


def lines_in(rig, kind):
    transcribe = Transcriber(rig.engine.spec)
    return [line for moment in rig.moments for line in transcribe(moment) if line.kind == kind]


def recent(rig):
    kept = timeline.Recent(spec=rig.engine.spec)
    for moment in rig.moments:
        kept.add(moment)
    return kept


def test_an_exception_has_one_line_each_time_that_it_begins_and_marks_its_own_node(tmp_path):
    rig = Rig(door)
    rig.run(41)
    faults = lines_in(rig, "fault")
    assert [(line.t, line.node) for line in faults] == [(1, 2), (40, 2)]
    assert [list(raised_in(rig.engine.spec, rig.moments[tick])) for tick in (10, 20, 21)] == [[], [2], [2]]
    with closing(Recording(rig.record(tmp_path / "run.mcap"))) as recording:
        assert recording.lines() == faults == recent(rig).transcript()


def test_a_fault_names_its_authors_line_and_not_a_librarys():
    ushers = {"__name__": "behaviours.example", "np": np}
    exec(compile("def update():\n    np.linalg.inv(np.zeros((2, 2)))", "example.py", "exec"), ushers)

    class Own(Behaviour):
        def update(self):
            np.linalg.inv(np.zeros((2, 2)))

    for update, place in ((ushers["update"], r"example\.py:2"), (Own("own").update, r"test_transcript\.py:\d+")):
        try:
            exec("update()", {"__name__": "trees.engine", "update": update})
        except ValueError as error:
            # Without this test's own frame.
            fault = describe_fault("Invert", error.with_traceback(error.__traceback__.tb_next))
        assert re.match(f'"Invert" failed at {place}: LinAlgError', fault)


@pytest.fixture(scope="module")
def paused():
    rig = Rig()
    spec = rig.engine.spec
    rig.tick(BreakOn(find(spec, "Greet"), "R"), Force(find(spec, "Calm"), "F"), Force(find(spec, "Stay safe"), "S"))
    rig.run(1, person())
    rig.tick(StepOnce())
    rig.run(1, person())
    return rig


def test_interventions_and_a_breakpoint_are_logged_by_name(paused):
    assert [line.text for line in lines_in(paused, "intervention")] == [
        'break on running of "Greet"',
        'force failure on "Calm"',
        '"Stay safe" cannot be forced',
        'paused at the breakpoint on running of "Greet"',
        "step",
    ]


def test_a_pause_keeps_its_tick_and_its_last_whole_moment_however_long_it_lasts(paused, monkeypatch):
    monkeypatch.setattr(timeline, "WHOLE_S", 0.2)
    hit = next(moment for moment in paused.moments if moment.after.debugging.paused)
    held = [moment.after.debugging.held for moment in paused.moments[hit.tick :]]
    assert {one.tick for one in held} == {hit.tick} and [one.steps for one in held[:: len(held) - 1]] == [0, 1]
    assert StepOnce() in View(paused.moments[-1], recent(paused)).whole.moment.inputs
    rig = Rig(door)
    rig.run(0.5)
    rig.tick(Pause())
    rig.run(0.45)
    assert View(rig.moments[-1], recent(rig)).whole.moment.tick == 9
    assert rig.tick(Pause(held=False)).after.debugging.held is None


def test_a_reason_names_the_forced_nodes_that_bear_on_it_and_no_others(paused):
    shape, moment = Shape(paused.engine.spec), paused.moments[-1]
    notes = {
        name: forced_note(shape, find(shape.spec, name), moment) for name in ("Act", "Greet", "Stay safe", "Predict")
    }
    told = '"Calm" was forced to failure from the debugger.'
    assert notes == {"Act": told, "Greet": told, "Stay safe": "", "Predict": ""}


def test_edits_are_undone_one_by_one_for_as_long_as_they_stand():
    rig, edits = Rig(door), Edits()

    def after(*inputs):
        edits.note(moment := rig.tick(*inputs))
        return edits.undoing(moment)

    after(EditBoard("gaze", [1, 0, 1]), EditBoard("serving", "nonsense"))
    [undo] = after(EditBoard("gaze", [2, 0, 1]))
    assert undo == EditBoard("gaze", [1, 0, 1])
    assert after(*after(undo)) == []
    assert after(EditBoard("serving", 3)) == [EditBoard("serving", None)]
    rig.engine.desk.board.values["serving"] = 4
    assert after() == []


def test_a_fork_breaks_off_when_it_is_no_longer_wanted():
    rig, wanted = Rig(door), iter([True] * 5 + [False])
    rig.run(0.9)
    found = diverge(recent(rig), 0.0, Engine(rig.engine.desk.config, door), wanted=lambda: next(wanted))
    assert len(found.moments) == 5


def test_the_whole_transcript_of_a_long_run_reaches_back_through_its_segments(tmp_path, monkeypatch):
    monkeypatch.setattr(timeline, "WHOLE_S", 1.0)
    monkeypatch.setattr(timeline, "KEPT_S", 2.0)
    monkeypatch.setattr(writer, "LONGEST_IDLE_SEGMENT_S", 0.3)
    rig = Rig(lambda desk: Always("Root", []))
    for number in range(20):
        rig.tick(Narration(f"line {number}"))
        rig.run(0.2)
    rig.record(tmp_path)
    with closing(Archive(lambda: sorted(tmp_path.glob("*.mcap")), None)) as archive:
        live = timeline.Recent(archive)
        for moment in rig.moments:
            live.add(moment)
        assert len(live.lines(rig.t)) < 12
        assert [line.text for line in live.transcript()] == [f"line {number}" for number in range(20)]
