"""Nodes that only a live tree runs: setup and shutdown, their clock and blackboard, and what is recorded of them."""

import time
from contextlib import closing

import pytest
from py_trees import behaviours, decorators
from py_trees.behaviour import Behaviour
from py_trees.blackboard import Blackboard
from py_trees.common import Access, Status
from py_trees.composites import Sequence
from py_trees.timers import Timer
from py_trees.visitors import VisitorBase

from behaviours.commands.robot import Freeze, LookAt, Perform
from behaviours.config import TreeConfig
from behaviours.leaves.action import Action
from behaviours.leaves.condition import Condition
from behaviours.leaves.stock import Wait
from behaviours.perceiving.people import SERVING
from behaviours.perceiving.robot import STOPPED, StaffStop
from knowledge.reasons.facts import Fact
from knowledge.reasons.records import Change
from knowledge.storage.redaction import Redactor
from perception.errors import InputError
from tests.rig import Rig, person
from tests.trees.engine.test_contract import empty_blackboard  # noqa: F401
from tests.trees.engine.test_extensions import extended
from trees.branches import Branches
from trees.composites import Always, first_of, when
from trees.engine import lifecycle
from trees.engine.engine import Engine
from trees.engine.forking import fork
from trees.engine.interventions import Force, Pause
from trees.engine.moment import LiveRecord, State
from trees.recording.archive import Archive, first_difference
from trees.recording.erasing import Eraser
from trees.recording.reader import Recording


def plain(name, update=lambda self: Status.RUNNING, **hooks):
    return type("Plain", (Behaviour,), {"update": update} | hooks)(name)


def alone(make):
    return lambda desk: Always("Root", make(desk))


def replayed(rig, build, tmp_path):
    with closing(Recording(rig.record(tmp_path / "run.mcap"))) as recording:
        return first_difference(recording, Engine(TreeConfig(), build)) == (len(rig.moments), None)


def noting(name, calls, **hooks):
    notes = {
        hook: lambda self, *_, hook=hook: calls.append(f"{hook} {name}") for hook in ("setup", "terminate", "shutdown")
    }
    return plain(name, **notes | hooks)


def test_only_a_live_tree_is_set_up_and_a_shutdown_first_interrupts_what_runs(tmp_path, caplog):
    calls = []
    build = alone(lambda _: [noting("jammed", calls, shutdown=lambda self: 1 / 0), noting("door", calls)])
    rig = Rig(build)
    rig.engine.setup()
    rig.run(0.1)
    assert replayed(rig, build, tmp_path)
    rig.engine.shutdown()
    assert calls == ["setup jammed", "setup door", "terminate jammed", "terminate door", "shutdown door"]
    assert 'shutdown() of "jammed" failed at test_live_nodes.py' in caplog.text


def retry_for_ever(self):
    while True:
        try:  # noqa: SIM105
            time.sleep(0.01)
        except Exception:
            pass


@pytest.mark.parametrize(
    ("setup", "told"),
    [(lambda self: open("/no/relay"), '"relay" failed at .*/no/relay'), (retry_for_ever, '"relay" .*within 0.5 s')],  # noqa: SIM115
)
def test_a_setup_that_fails_or_hangs_is_named_and_the_nodes_before_it_are_shut_down(setup, told, monkeypatch):
    monkeypatch.setattr(lifecycle, "LONGEST_S", 0.5)
    calls = []
    engine = Engine(
        TreeConfig(), alone(lambda _: [noting("a", calls), plain("relay", setup=setup), noting("b", calls)])
    )
    with pytest.raises(InputError, match=told):
        engine.setup()
    assert calls == ["setup a", "shutdown a"]


def test_neither_a_setup_nor_a_visitor_lifts_a_stop_and_a_visitors_fault_is_no_hazard(tmp_path):
    def extension(desk):
        class Meddler(VisitorBase):
            def run(self, node):
                desk.board.clear(STOPPED)

        desk.tree.add_visitor(Meddler())
        desk.tree.add_post_tick_handler(lambda tree: tree.nothing)
        return Branches(monitor=[plain("Lifter", setup=lambda self: desk.board.clear(STOPPED))])

    rig = Rig(build := extended(extension))
    rig.engine.restore(State(board={STOPPED.name: True}))
    rig.engine.setup()
    rig.run(0.3)
    assert rig.holding(Freeze)
    assert [fault.split()[0] for fault in rig.moments[-1].faults] == ["a", '"<lambda>"']
    rig.tick(StaffStop(held=False))
    rig.run(0.3)
    assert not rig.holding(Freeze)
    assert replayed(rig, build, tmp_path)


def test_timers_follow_the_desks_clock_and_stand_still_in_a_pause():
    rig = Rig(alone(lambda desk: [Timer("Timer", 60.01), decorators.Timeout("Limit", Wait(desk), 30.01)]))
    rig.run(10)
    rig.tick(Pause())
    rig.run(4.95)
    rig.tick(Pause(held=False))
    rig.run(55)
    assert next(moment.t for moment in rig.moments if moment.statuses[1] == "S") == 65.05
    assert next(moment.t for moment in rig.moments if moment.statuses[2] == "F") == 35.05
    outside = Timer(duration=5)
    outside.tick_once()
    assert outside.finish_time == pytest.approx(time.time() + 5, abs=60)


def test_a_plain_nodes_writes_and_commands_are_in_the_replay(tmp_path):
    def nodes(desk):
        def update(self):
            desk.board[SERVING] = desk.tick % 3 or None
            desk.arbiter.start(1, LookAt((1.0, desk.tick / 10, 1.0)), desk.t)
            return Status.RUNNING if desk.tick % 4 else Status.SUCCESS

        return [plain("Looker", update, terminate=lambda self, _: desk.arbiter.release(1))]

    rig = Rig(alone(nodes))
    rig.run(0.5)
    assert len(rig.sent(LookAt)) == 10
    assert replayed(rig, alone(nodes), tmp_path)
    again = fork(Engine(TreeConfig(), alone(nodes)), rig.moments)
    assert [moment.after for moment in again] == [moment.after for moment in rig.moments]


class IsUnlocked(Condition):
    def setup(self):
        self.lock = "open"

    def check(self):
        return self.holds(Fact("unlocked", self.lock == "open"))


class Nod(Action):
    decision = "nod"

    def act(self):
        return self.keep(Perform("nod"))


def test_a_what_if_changes_a_recorded_condition_and_reaches_through_a_timeout():
    def nodes(desk):
        nodding = decorators.Timeout("Limit", when("Nodding", [IsUnlocked(desk), Nod(desk)]), 9)
        return [first_of("Choice", [nodding, decorators.Timeout("Other", Wait(desk), 9)])]

    rig = Rig(alone(nodes))
    rig.engine.setup()
    rig.run(0.2)
    [forked] = fork(Engine(TreeConfig(), alone(nodes)), rig.moments[-1:], Change("unlocked", False))
    assert (rig.moments[-1].statuses, forked.statuses) == ("RRRRSR--", "RRFFF-RR")
    assert not forked.after.held


def test_an_action_whose_terminate_forgets_super_still_ends_and_starts_afresh():
    calls = []

    class Once(Action):
        def initialise(self):
            calls.append(self.elapsed_s)

        def begin(self):
            calls.append("begin")

        def act(self):
            self.send(Perform("nod"))
            return Status.SUCCESS

        def terminate(self, new_status):
            calls.append(new_status)

        def end(self):
            calls.append("end")

    rig = Rig(alone(lambda desk: [Once(desk)]))
    rig.run(0.1)
    assert calls == [0.0, "begin", Status.SUCCESS, "end"] * 2
    assert not rig.live


def test_odd_parents_replay_and_a_child_added_at_run_time_does_no_harm(tmp_path):
    class Twice(decorators.Decorator):
        def update(self):
            self.decorated.stop(Status.INVALID)
            self.decorated.tick_once()
            return Status.RUNNING

    class Growing(Sequence):
        def initialise(self):
            self.add_child(behaviours.Success("Late"))

    build = alone(lambda desk: [Twice("Twice", Nod(desk)), Growing("Growing", False)])
    rig = Rig(build)
    rig.run(0.2)
    rig.tick(Force(2, "R"))
    rig.run(0.2)
    assert not any(moment.faults for moment in rig.moments)
    assert replayed(rig, build, tmp_path)


def test_a_leaf_that_reads_py_trees_blackboard_replays(tmp_path):
    class IsEven(Condition):
        def check(self):
            return self.holds(Fact("even", Blackboard.get("tick") % 2 == 0))

    def nodes(desk):
        return [behaviours.SetBlackboardVariable("Count", "tick", lambda: desk.tick, True), IsEven(desk)]

    rig = Rig(alone(nodes))
    rig.run(0.2)
    assert [moment.statuses[2] for moment in rig.moments] == list("SFSF")
    assert replayed(rig, alone(nodes), tmp_path)


def counting(desk):
    def update(self):
        self.own.count = self.own.count + 1 if self.own.exists("count") else Blackboard.get("first")
        return Status.RUNNING

    node = plain("Counter", update)
    node.own = node.attach_blackboard_client()
    node.own.register_key("count", Access.EXCLUSIVE_WRITE)
    return [node]


def test_each_tree_has_its_own_py_trees_blackboard():
    Blackboard.set("first", 10)
    one, other = Rig(alone(counting)), Rig(alone(counting))
    one.run(0.15)
    other.tick()
    assert [dict(rig.tick().live.blackboard)["/count"] for rig in (other, one)] == ["11", "13"]
    list(fork(Engine(TreeConfig(), alone(counting)), one.moments))
    assert Blackboard.get("count") == 13
    one.engine.shutdown()
    assert Blackboard.storage == {"/first": 10}


def test_feedback_and_the_blackboard_show_without_the_extension_and_are_erased(tmp_path):
    def initialise(self):
        self.feedback_message = "badge of Ottoline Varga"
        Blackboard.set("Ottoline Varga", 1)
        Blackboard.set("badges", {"Ottoline Varga": ["seen\nOttoline Varga"], "Piet Brandt": []})

    rig = Rig(alone(lambda _: [plain("Reader", initialise=initialise)]))
    rig.run(3)
    path, her = rig.record(tmp_path / "run.mcap"), Redactor("Ottoline Varga")

    def shown():
        with closing(Archive(lambda: [path], None)) as archive:
            return str([(moment.feedback, moment.live) for moment in archive.between(0, 3)])

    assert shown().count("{1: 'badge of Ottoline Varga'}") == 2 * 60
    assert Eraser(her).erase(path) == "redacted"
    rig.engine.forget(her.anywhere)
    for text in (shown(), str(rig.tick().live)):
        assert "Piet Brandt" in text
        assert "Ottoline" not in text
        assert "Varga" not in text


def test_ushers_own_tree_has_no_live_only_node():
    rig = Rig()
    rig.run(1, person())
    assert all(moment.live == LiveRecord() for moment in rig.moments)
