from contextlib import closing
from dataclasses import replace

import pytest

from behaviours.commands.office import Alert, AlertDelivered
from behaviours.commands.robot import Freeze, RobotState, Say
from behaviours.emergency.reports import EMERGENCY, REPORT, Acknowledged, AllClear
from behaviours.motion.trials import StartTrial
from behaviours.perceiving.robot import StaffStop
from deploy.runtime.injector import Injector
from deploy.runtime.storing import Memory
from perception.percepts.speech import Heard
from tests.rig import HEALTHY, Rig, person, understood
from trees.engine.interventions import Pause

FIRE = "The lift is on fire"
SITE = {"number": 999, "way_out": "by the red door.", "defibrillator": "behind the desk"}
LIFT = {"topics": [{"title": "Lift", "words": ["stairs"], "answer": "Take the lift."}]}


def alerts(rig):
    return [alert for alert in rig.sent(Alert) if alert.acknowledge]


def said(rig, since=0):
    return " ".join(words for moment in rig.moments[since:] for words in moment.said)


def say(rig, text, source="microphone", seconds=3):
    since = len(rig.moments)
    rig.tick(Heard(text, source))
    rig.run(seconds, person())
    return said(rig, since)


@pytest.mark.parametrize("source", ["robot", "microphone", "kiosk", "console"])
@pytest.mark.parametrize(
    "state",
    [
        HEALTHY,
        StaffStop(),
        RobotState(),
        Pause(),
        *(replace(HEALTHY, **s) for s in ({"hot": True}, {"head_touched": True})),
    ],
)
def test_staff_are_alerted_in_the_same_tick_whatever_the_robot_is_doing_and_with_nobody_in_view(source, state):
    rig = Rig()
    rig.tick(state)
    rig.tick()
    moment = rig.tick(Heard(FIRE, source, confidence=0.2, person=7))
    (alert,) = alerts(rig)
    assert alert.urgent and f'"{FIRE}"' in alert.text
    assert "Leave the building" in moment.said[0] and not moment.faults


def test_a_pause_holds_back_no_report():
    report, chatter = Heard(FIRE, "kiosk"), Heard("Good morning", "kiosk")
    inputs = understood(Rig().engine, [chatter, report])
    assert Injector().sift(0.0, inputs, paused=True) == [chatter, report, inputs[-1]]


def test_a_resting_robot_gives_the_advice_aloud():
    rig = Rig()
    rig.tick(replace(HEALTHY, battery=1.0))
    say(rig, FIRE)
    assert "Leave the building" in rig.sent(Say)[0].text


@pytest.mark.parametrize("stopped", [False, True])
def test_it_breaks_into_a_question_and_then_nobody_is_sent_to_the_lift_or_kept_waiting(stopped):
    rig = Rig(reception=LIFT)
    rig.run(0.5, person())
    rig.tick(Heard("Call a person", "kiosk"), StaffStop(stopped))
    since = len(rig.moments)
    for words in (
        FIRE,
        "Where are the stairs?",
        "I'd like to check in",
        "this is not a false alarm",
        "is it a false alarm",
        "False alarm?",
    ):
        assert "Leave the building" in say(rig, words)
    rig.run(90, person(), person(2))
    assert set(said(rig, since).split(". ")) == set(say(rig, "Pardon?").split(". ")) | {
        "If nothing is wrong, say: false alarm"
    }
    assert rig.holding(Freeze)


@pytest.mark.parametrize(
    ("report", "given", "left_out"),
    [
        ("I smell gas", "The way out: by the red door. Call 999", "behind"),
        ("He's not breathing", "behind the desk", "door"),
    ],
)
def test_the_advice_is_the_sites_or_else_general(report, given, left_out):
    own, general = say(Rig(emergency=SITE), report), say(Rig(), report)
    assert given in own and left_out not in own
    assert "Call the emergency services" in general and ":." not in general


def test_a_new_kind_of_report_cuts_the_advice_short():
    rig = Rig()
    rig.tick(Heard("Emergency", "kiosk"))
    assert "Leave the building" in rig.tick(Heard("Fire or smoke", "kiosk")).said[0]
    assert alerts(rig)[-1].title.endswith("fire or smoke")


def test_the_alert_is_repeated_until_acknowledged_and_the_same_words_add_none():
    rig = Rig(emergency={"repeat_s": 5})
    for _ in range(4):
        say(rig, FIRE)
    assert len(alerts(rig)) == 3
    rig.tick(Acknowledged())
    rig.run(11)
    assert len(alerts(rig)) == 3
    say(rig, FIRE)
    assert len(alerts(rig)) == 4


def test_the_robot_says_that_staff_were_told_only_once_they_were():
    rig = Rig()
    assert "staff" not in say(rig, FIRE)
    rig.tick(AlertDelivered("something else"))
    rig.run(2)
    assert "staff" not in said(rig)
    rig.tick(AlertDelivered(alerts(rig)[0].subject))
    rig.run(2)
    rig.tick(Acknowledged())
    rig.run(2)
    assert said(rig).endswith("I have sent the staff an urgent message. A member of staff has seen the alert.")


def test_a_false_alarm_frees_the_desk_but_only_staff_end_the_alert():
    rig = Rig(reception=LIFT)
    say(rig, "He has a gun")
    say(rig, "Sorry, it was a false alarm.")
    assert "Take the lift" in say(rig, "Where is the lift?")
    assert "false alarm" in alerts(rig)[-1].text and REPORT.name in rig.engine.state.board
    rig.tick(AllClear())
    assert not {REPORT.name, EMERGENCY.name} & rig.engine.state.board.keys()


def test_the_desk_goes_back_to_work_after_the_hold_and_later_talk_is_not_passed_on():
    rig = Rig(emergency={"hold_s": 70})
    say(rig, FIRE, seconds=65)
    say(rig, "Nice weather")
    assert "weather" not in str(alerts(rig)) and not rig.decided("greet")
    rig.run(3, person())
    assert rig.decided("greet")


def test_a_trial_that_freezes_learning_does_not_freeze_reports():
    rig = Rig()
    rig.tick(StartTrial("P1", "still", freeze=True, reset=True))
    say(rig, FIRE)
    assert alerts(rig)


def test_the_visit_that_it_broke_into_is_not_taken_up_afterwards():
    rig = Rig()
    rig.run(2, person())
    say(rig, "My name is Ana Ruiz")
    say(rig, FIRE)
    rig.tick(AllClear())
    rig.run(2, person())
    assert len(rig.decided("greet")) == 2 and "Ana" not in str(rig.engine.state.board)


def test_a_later_report_adds_to_the_advice_and_the_fire_stays_first():
    rig = Rig(emergency=SITE)
    say(rig, FIRE)
    words = say(rig, "Someone has collapsed")
    assert words.startswith("Leave the building") and "red door" in words and "behind the desk" in words
    assert alerts(rig)[-1].title.endswith("fire or smoke")


def test_the_same_report_after_a_false_alarm_alerts_staff_afresh():
    rig = Rig()
    for words in (FIRE, "False alarm", FIRE):
        say(rig, words, seconds=1)
    assert len(alerts(rig)) == 3 and alerts(rig)[-1].text.splitlines()[-2].endswith(f'"{FIRE}"')


def test_the_emergency_and_its_alert_outlast_a_restart_but_do_not_enter_a_rehearsal(tmp_path):
    rig = Rig()
    with closing(Memory(tmp_path / "site.db", rig.engine)) as memory:
        memory.follow(rig.tick(Heard(FIRE, "kiosk")))
    for stored, expected in ((None, 1), ([], 0)):
        Memory(tmp_path / "site.db", (later := Rig()).engine, stored).close()
        later.run(1, person())
        assert (len(alerts(later)), len(later.decided("greet"))) == (expected, 1 - expected)


def test_the_link_of_an_earlier_alert_acknowledges_nothing():
    rig = Rig()
    say(rig, FIRE)
    rig.tick(Acknowledged("emergency of last week"))
    assert REPORT.name in rig.engine.state.board
