"""An operator's directions and approvals, and that neither comes before safety."""

from contextlib import closing

import pytest

from behaviours.commands.office import Alert
from behaviours.commands.robot import Freeze, LookAt, Perform, PointAt, Say
from behaviours.emergency.reports import AllClear
from behaviours.leaves.approval import NEVER_HELD, PROPOSALS, holdable
from behaviours.perceiving.robot import StaffStop
from behaviours.wizard.operator import DIRECTIONS, CutShort, Direct, HoldDecisions, TakeOver, Verdict
from behaviours.wizard.settings import Direction
from perception.percepts.speech import Heard, Meaning
from tests.rig import Rig, person
from trees.engine.engine import Engine
from trees.recording.archive import first_difference
from trees.recording.reader import Recording

FIRE = Heard("There's a fire on the stairs!", "microphone")


def direct(**parts):
    return Direct(Direction(**parts))


def said(rig):
    return [one.text for one in rig.sent(Say)]


def judge(rig, approved):
    (one,) = rig.engine.desk.board[PROPOSALS]
    rig.tick(Verdict(one.decision, one.number, approved))


def test_lines_are_said_in_order_as_written_each_with_its_movements_while_a_nod_goes_at_once():
    rig = Rig()
    rig.tick(direct(say="Hello {name}"), direct(say="Over there", point="left", look=[2, -1]), direct(gesture="nod"))
    assert (said(rig), rig.sent(Perform), rig.sent(PointAt)) == (["Hello {name}"], [Perform("nod")], [])
    rig.run(1.5)
    assert said(rig) == ["Hello {name}", "Over there"]
    assert rig.sent(PointAt)[0].target[1] > 0
    assert LookAt((2.0, -1.0, 1.3)) in rig.live.values()
    rig.run(3)
    assert not rig.holding(PointAt)
    assert rig.engine.desk.board[DIRECTIONS] == ()


def test_a_movement_leaves_the_robots_own_sentence_alone_and_cutting_short_ends_everything():
    rig = Rig()
    rig.run(0.3, person())
    rig.tick(direct(gesture="nod"))
    rig.run(3, person())
    assert len(said(rig)) == 1
    rig.tick(direct(say="One", point="right"), direct(say="Two"))
    rig.tick(CutShort())
    assert not rig.holding(PointAt)
    rig.run(3, person())
    assert "Two" not in said(rig)


@pytest.mark.parametrize(("begin", "end"), [(StaffStop(), StaffStop(held=False)), (FIRE, AllClear())])
def test_a_stop_or_an_emergency_ends_directions_in_that_tick_and_none_comes_back(begin, end):
    rig = Rig()
    rig.tick(direct(say="One", gesture="wave", point="left"), direct(say="Two"))
    rig.tick(begin)
    assert not rig.holding(Perform)
    assert not rig.holding(PointAt)
    assert Say("One") not in rig.live.values()
    rig.tick(direct(say="Three", gesture="bow"))
    rig.run(1)
    rig.tick(end)
    rig.run(3)
    assert {"Two", "Three"}.isdisjoint(said(rig))
    assert Perform("bow") not in rig.sent(Perform)


def test_a_held_greeting_waits_with_its_wave_and_one_approval_starts_it_once(tmp_path):
    rig = Rig(wizard={"hold": ["greet"]})
    rig.run(2, person())
    assert (rig.sent(Say), rig.sent(Perform), rig.decided("greet")) == ([], [], [])
    rig.tick(Verdict("greet", 999, True))
    assert not rig.decided("greet")
    judge(rig, True)
    rig.run(2, person())
    (greeting,) = rig.decided("greet")
    assert greeting.because[-1].facts[0].value == "given"
    assert (rig.sent(Perform), rig.engine.desk.board[PROPOSALS]) == ([Perform("wave")], ())
    with closing(Recording(rig.record(tmp_path / "run.mcap"))) as recording:
        assert first_difference(recording, Engine(recording.header.config)) == (len(rig.moments), None)


def test_a_proposal_lapses_with_its_cause_and_a_refusal_holds_only_for_that_person_and_a_while():
    rig = Rig(wizard={"hold": ["greet"]})
    rig.run(1, person())
    rig.run(0.2)
    assert rig.engine.desk.board[PROPOSALS] == ()
    rig.run(0.2, person(2))
    judge(rig, False)
    rig.run(25, person(2))
    assert [one.approved for one in rig.engine.desk.board[PROPOSALS]] == [False]
    rig.run(6, person(2))
    assert [one.approved for one in rig.engine.desk.board[PROPOSALS]] == [None]
    rig.tick(HoldDecisions(()))
    assert [one.person for one in rig.decided("greet")] == [2]


def test_a_goodbye_for_silence_can_wait_for_approval_without_the_question_being_put_again():
    rig = Rig(wizard={"hold": ["say goodbye"]}, reception={"silence_s": 3})
    rig.run(2, person())
    rig.tick(Heard("I work here.", "microphone"))
    rig.run(9, person())
    judge(rig, True)
    assert (len(rig.decided("say goodbye")), len(rig.decided("offer more help"))) == (1, 1)


def everything(rig):
    return HoldDecisions(tuple({node.decision for node in rig.engine.spec if node.decision}))


def doubt():
    heard = Heard("I smell something odd", "scripted")
    return Meaning(heard, "none", rival="emergency")


@pytest.mark.parametrize("alarm", [FIRE, StaffStop(), doubt()], ids=["fire", "stop", "doubt"])
@pytest.mark.parametrize("taken", [False, True], ids=["holding", "taken over"])
def test_holding_every_decision_or_taking_over_delays_safety_by_not_one_tick(alarm, taken):
    def response(*operator):
        rig = Rig()
        rig.tick(*(one(rig) for one in operator))
        rig.run(3, person())
        start = len(rig.moments)
        rig.tick(alarm)
        rig.run(0.5, person())
        vital = {node.decision for node in rig.engine.spec if node.vital} | {"ask what was meant"}
        moments = enumerate(rig.moments[start:])
        decided = [(n, one.action) for n, moment in moments for one in moment.decisions if one.action in vital]
        return decided, len(rig.sent(Alert)), len(rig.sent(Freeze))

    alone = response()
    assert alone[0]
    assert response((lambda _: TakeOver()) if taken else everything) == alone


def test_what_keeps_people_safe_is_not_offered_for_holding():
    spec = Rig().engine.spec
    assert {node.decision for node in spec} >= NEVER_HELD
    assert {"stop", "rest", "report emergency", "keep still", "tell staff"}.isdisjoint(holdable(spec))
    assert {"greet", "help", "use my hand"} <= set(holdable(spec))


def test_taken_over_it_takes_no_initiative_and_does_not_act_on_old_words_when_handed_back():
    rig = Rig(wizard={"take_over": True})
    rig.run(1, person())
    rig.tick(Heard("I have a parcel for Grace Okafor.", "microphone"), direct(say="Hello."))
    rig.run(2, person())
    assert said(rig) == ["Hello."]
    rig.tick(TakeOver(False))
    rig.run(0.2, person())
    assert rig.decided("greet")
    assert not rig.decided("note answer")
