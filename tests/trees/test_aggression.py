from dataclasses import replace

from behaviours.commands.base import Start
from behaviours.commands.office import Alert
from behaviours.commands.robot import Ability, Freeze, Perform, Say
from behaviours.explanations.answering import AskExplainer, Explanation
from behaviours.perceiving.robot import StaffStop
from deploy.lab.bench.questions import PUNCH
from perception.percepts.people import Engagement, Gesture
from perception.percepts.speech import Heard
from tests.rig import HEALTHY, Rig, person


def served(**settings):
    rig = Rig(**settings)
    rig.run(2.5, person())
    return rig


def made(rig, label="punching", by=1, start=None, **qualities):
    measured = (PUNCH if label == "punching" else {}) | qualities
    rig.tick(Gesture(by, label, rig.t - 0.5 if start is None else start, rig.t, 0.97, False, measured))


def test_an_incident_raises_one_alert_with_its_explanation_and_then_work_goes_on():
    rig = served(aggression={"settle_s": 2})
    for _ in range(3):
        made(rig)
        rig.run(1.2, person())
    (alert,) = rig.sent(Alert)
    assert alert.urgent
    assert "looked like a punch" in alert.text
    assert rig.holding(Freeze)
    rig.run(1.5, person())
    assert not rig.holding(Freeze)
    assert len(rig.decided("greet")) == len(rig.decided("speak calmly")) == 1
    made(rig)
    assert len(rig.sent(Alert)) == 2


def test_a_wavering_report_does_not_raise_the_alarm_twice():
    rig = served()
    for speed in (3.0, 0.5, 3.0):
        made(rig, start=1.0, speed=speed)
    assert len(rig.sent(Alert)) == 1


def test_a_contradicted_blow_raises_nothing():
    rig = served()
    made(rig, speed=0.4)
    assert not rig.sent(Alert)
    assert not rig.holding(Freeze)


def test_with_nobody_being_served_it_keeps_silent():
    rig, passer = Rig(), person(1, 3.0, Engagement.PASSING)
    rig.run(0.2, passer)
    made(rig)
    rig.tick(Heard("why did you stop?", "scripted"))
    rig.run(1, passer)
    assert rig.sent(Alert)
    assert not rig.sent(Say)


def test_staff_are_told_even_while_the_robot_is_stopped():
    rig = served()
    rig.tick(StaffStop())
    made(rig)
    assert len(rig.sent(Alert)) == 1


def test_a_question_is_answered_under_calm_without_moving():
    rig = served()
    made(rig)
    asked = rig.tick(Heard("why did you stop?", "scripted"))
    assert rig.sent(AskExplainer) == [AskExplainer("why did you stop?", 1)]
    (handle,) = (order.handle for order in asked.orders if isinstance(order, Start))
    assert rig.tick(Explanation(handle, "why", "Because.")).said == ("Because.",)
    assert rig.holding(Freeze)


def test_an_explainer_that_gives_no_answer_gets_an_apology():
    rig = served()
    rig.tick(Heard("why did you greet me?", "scripted"))
    rig.run(1.2, person())
    assert rig.sent(Say)[-1].text.startswith("Sorry, I can't answer")


def test_a_bow_is_returned_once_and_leaves_the_check_in_alone():
    rig = served()
    said = len(rig.sent(Say))
    for _ in range(2):
        made(rig, "bowing")
        rig.run(1.5, person())
    assert rig.sent(Perform).count(Perform("bow")) == 1
    assert len(rig.sent(Say)) == said


def test_a_gesture_that_the_measurements_contradict_is_not_returned():
    rig = served()
    made(rig, "bowing", limb="arm")
    assert not rig.decided("return bow")


def test_a_wave_to_someone_else_and_a_blow_at_nothing_are_left_alone():
    rig = served()
    made(rig, "waving", addressee="someone else")
    made(rig, start=0, target="out of reach")
    rig.run(4, person())
    assert not rig.decided("return wave")
    assert not rig.decided("keep still")
    made(rig, "waving", addressee="the desk")
    rig.run(3, person())
    assert rig.decided("return wave")


def test_a_doubtful_wave_is_returned_but_no_hand_is_offered_in_doubt():
    rig = served()
    for label in ("handshaking", "waving"):
        rig.tick(Gesture(1, label, rig.t - 0.5, rig.t, 0.7, False, {}))
        rig.run(3, person())
    assert rig.decided("return wave")
    assert not rig.decided("offer hand")


def test_a_robot_that_may_not_touch_declines_a_handshake():
    rig = served()
    rig.tick(replace(HEALTHY, abilities=tuple(set(Ability) - {Ability.TOUCH})))
    made(rig, "handshaking")
    assert rig.decided("decline handshake")
    assert Perform("offer hand") not in rig.sent(Perform)


def test_nothing_personal_is_left_once_everyone_has_gone():
    rig = served(aggression={"settle_s": 1})
    made(rig, "waving")
    made(rig)
    rig.tick(Heard("why did you stop?", "scripted"))
    rig.tick(StaffStop())
    rig.tick(StaffStop(False))
    rig.run(40)
    assert not rig.engine.state.personal
