from contextlib import closing
from dataclasses import replace

import pytest

from behaviours.commands.office import Alert, CallTheRoll, CloseTheRoll, EvacuationLogged, LookUp
from behaviours.commands.robot import Freeze, Say
from behaviours.emergency.evacuation import EVACUATION
from behaviours.emergency.reports import AllClear, EndEvacuation, Evacuate
from behaviours.perceiving.robot import StaffStop
from behaviours.receiving.visit import VISIT
from deploy.runtime.injector import Injector
from deploy.runtime.storing import Memory
from perception.percepts.objects import CodeShown
from perception.percepts.speech import Heard
from tests.rig import HEALTHY, Rig, person
from trees.engine.interventions import Pause

LOGGED, DRILL, OVER = EvacuationLogged(True), EvacuationLogged(True, drill=True), EvacuationLogged(False)


def is_under_way(rig):
    return EVACUATION.name in rig.engine.state.board


def spoken(rig):
    return [say.text for say in rig.sent(Say)]


@pytest.mark.parametrize("state", [HEALTHY, Pause(), replace(HEALTHY, battery=1.0)])
def test_the_way_out_is_given_at_once_and_repeated(state):
    rig = Rig(emergency={"way_out": "by the red door.", "assembly_point": "the oak"})
    rig.tick(state)
    rig.tick(*Injector().sift(0.0, [Evacuate(by="ida")], paused=True))
    assert rig.sent(CallTheRoll) == [CallTheRoll(False, "ida")]
    assert spoken(rig)[-1].endswith("The way out: by the red door. Go to the assembly point: the oak.")
    rig.tick(LOGGED)
    rig.run(20)
    assert spoken(rig).count(spoken(rig)[-1]) == 3 and len(rig.sent(CallTheRoll)) == 1


@pytest.mark.parametrize("stopped", [False, True])
def test_nobody_is_greeted_or_checked_in_and_a_stopped_robot_stays_silent(stopped):
    rig = Rig()
    rig.tick(StaffStop(stopped))
    rig.tick(Heard("I am Ana Ruiz", "kiosk"))
    rig.run(1, person())
    assert VISIT.name in rig.engine.state.board
    rig.tick(LOGGED)
    since, before = len(rig.moments), len(spoken(rig))
    for attempt in (Heard("Ana Ruiz to see Tom Bell", "kiosk"), Heard("Tom Bell", "microphone"), CodeShown("123456")):
        rig.tick(attempt)
        rig.run(3, person())
    assert not rig.sent(LookUp) and VISIT.name not in rig.engine.state.board and rig.holding(Freeze)
    assert all("leave the building" in words for moment in rig.moments[since:] for words in moment.said)
    assert (len(spoken(rig)) == before) == stopped


def test_only_staff_end_it_and_then_the_desk_goes_back_to_work():
    rig = Rig(emergency={"hold_s": 30})
    rig.tick(Evacuate())
    rig.tick(OVER)  # The office has only just started, and has not had the order yet.
    assert is_under_way(rig)
    rig.tick(LOGGED, Heard("False alarm", "kiosk"), AllClear())
    rig.run(35)
    assert is_under_way(rig)
    rig.tick(EndEvacuation("ida"))
    assert rig.sent(CloseTheRoll) == [CloseTheRoll("ida")] and is_under_way(rig)
    rig.tick(OVER)
    rig.run(3, person())
    assert rig.decided("greet") and not [fault for moment in rig.moments for fault in moment.faults]


def test_an_order_that_the_log_has_not_had_is_given_again_after_a_restart(tmp_path):
    first, second = Rig(), Rig()
    with closing(Memory(tmp_path / "usher.db", first.engine)) as memory:
        memory.follow(first.tick(Evacuate(drill=True)))
    with closing(Memory(tmp_path / "usher.db", second.engine)):
        second.tick(OVER)
    assert second.sent(CallTheRoll) == [CallTheRoll(drill=True)] and "This is a drill" in spoken(second)[0]


def test_a_real_evacuation_cuts_a_drill_short_and_a_drill_never_replaces_a_real_one():
    rig = Rig()
    rig.tick(Evacuate(drill=True))
    rig.tick(Evacuate(), DRILL)
    assert ["drill" in words for words in spoken(rig)] == [True, False]
    rig.run(1.5)
    assert rig.sent(CallTheRoll)[-1] == CallTheRoll(drill=False)
    rig.tick(LOGGED, Evacuate(drill=True))
    rig.run(10)
    assert "drill" not in spoken(rig)[-1]


def test_a_report_during_a_drill_reaches_staff_and_it_is_not_called_a_drill_again():
    rig = Rig()
    rig.tick(DRILL)
    rig.tick(Heard("The lift is on fire", "microphone"))
    rig.run(12)
    _, advice, *later = spoken(rig)
    assert rig.sent(Alert)[0].urgent and "fire alarm" in advice
    assert later and all(words.startswith("Please leave") for words in later)
