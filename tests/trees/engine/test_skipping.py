"""That skipping changes nothing in Usher's own tree is tested on every built-in scenario."""

from py_trees.common import Status
from py_trees.visitors import SnapshotVisitor

from behaviours.board import Key
from behaviours.leaves.action import Action
from behaviours.leaves.condition import Comparison
from behaviours.leaves.stock import Wait
from behaviours.perceiving.robot import StaffStop
from knowledge.reasons.facts import Fact
from tests.rig import Rig
from trees.composites import Always, in_turn, when
from trees.engine.interventions import EditBoard, Force

LEVEL = Key("level in the tests of skipping", int, 0)


def rig_with(facts, *, module="behaviours.tests", composite=when):
    """A rig whose one condition finds these facts, and the ticks in which that was really run."""
    ran = []

    def source(desk):
        ran.append(rig.engine.state.tick)
        return facts(desk)

    source.__module__ = module
    rig = Rig(lambda desk: Always("Root", [composite("Branch", [Comparison(desk, "Is it", source), Wait(desk)])]))
    return rig, ran


def is_high(desk):
    return Fact("level", desk.board[LEVEL], "at least", 5)


def test_a_subtree_is_run_only_when_what_it_read_has_changed_and_leaves_its_check_in_every_tick():
    rig, ran = rig_with(is_high)
    moments = [rig.tick(*[EditBoard(LEVEL.name, 3)] * (tick == 4)) for tick in range(8)]
    assert ran == [0, 4]
    assert {moment.statuses for moment in moments} == {"RFF-"}
    assert [(check.tick, check.facts[0].value) for moment in moments for check in moment.checks] == [
        (tick, 3 * (tick >= 4)) for tick in range(8)
    ]


def test_an_input_that_it_asked_for_wakes_it_in_that_very_tick():
    rig, ran = rig_with(lambda desk: Fact("pressed", bool(desk.received(StaffStop))))
    statuses = [rig.tick(*[StaffStop()] * (tick == 3)).statuses for tick in range(7)]
    assert statuses == ["RFF-"] * 3 + ["RRSR"] + ["RFF-"] * 3
    assert ran == [0, 3, 4, 5]


def test_one_that_reads_the_clock_or_raises_or_is_a_sites_own_is_run_in_every_tick():
    for rig, ran in (
        rig_with(lambda desk: Fact("time", desk.t, "at least", 100)),
        rig_with(lambda desk: Fact("year", desk.now.year, "is", 1900)),
        rig_with(lambda desk: 1 / 0),
        rig_with(is_high, module="my_site"),
    ):
        for _ in range(4):
            rig.engine.tick(rig.t, rig.began)
        assert ran == [0, 1, 2, 3]


def test_a_sequence_with_memory_shows_its_condition_as_past_once_it_has_gone_on():
    rig, _ = rig_with(is_high, composite=in_turn)
    assert [rig.tick(EditBoard(LEVEL.name, 9)).statuses, rig.tick().statuses, rig.tick().statuses] == [
        "RRSR",
        "RRsR",
        "RRsR",
    ]


def test_a_forced_node_and_a_visitor_are_heeded_inside_a_subtree_that_was_being_skipped():
    rig, _ = rig_with(is_high)
    rig.tick(), rig.tick()
    assert rig.tick(Force(2, "S")).statuses == "RRSR"
    assert [rig.tick(Force(2, None)).statuses, rig.tick().statuses, rig.tick().statuses] == ["RFF-"] * 3
    rig.engine.desk.tree.visitors.append(visitor := SnapshotVisitor())
    rig.tick()
    assert len(visitor.visited) == 3


def test_a_write_earlier_in_the_same_tick_is_seen():
    class Raise(Action):
        def act(self):
            self.board[LEVEL] = 9 * (self.desk.tick == 3)
            return Status.RUNNING

    def source(desk):
        return is_high(desk)

    source.__module__ = "behaviours.tests"
    rig = Rig(lambda desk: Always("Root", [Raise(desk), Comparison(desk, "Is it", source)]))
    assert [rig.tick().statuses[-1] for _ in range(6)] == list("FFFSFF")
