import re
from dataclasses import replace

import pytest
from py_trees.common import Status
from py_trees.composites import Selector, Sequence

from behaviours.config import TreeConfig
from behaviours.leaves.action import Action
from behaviours.leaves.condition import Condition
from behaviours.leaves.stock import Wait
from behaviours.perceiving.robot import StaffStop
from deploy.lab.bench.questions import PUNCH, morning, trials
from knowledge.explanations.answers import Asker
from knowledge.explanations.nodes import why_node
from knowledge.explanations.vocabulary import FOLDER, read_wording
from knowledge.reasons.facts import Fact
from perception.percepts.people import Engagement, Gesture
from perception.percepts.speech import Heard
from tests.rig import Rig, person, understood
from trees.engine.forking import explainer_for
from trees.root import usher


def explainer(rig, build=usher):
    return explainer_for(rig.engine.desk.config, [moment for moment in rig.moments if moment.notable], build)


def after(label="punching", by=1, **qualities):
    rig, people = Rig(), (person(1), person(2, 3.0, Engagement.PASSING))
    rig.run(0.2, *people)
    if label:
        rig.tick(
            Gesture(by, label, 0.0, 0.2, 0.97, True, PUNCH | {k.replace("_", " "): v for k, v in qualities.items()})
        )
    rig.run(0.2, *people)
    return explainer(rig)


def test_everyday_phrasings_of_each_kind_of_question_are_answered():
    """One in four of the benchmark's."""
    assert [(question, answer.text) for question, answer, right, _ in trials(morning(), every=4) if not right] == []


def test_each_further_why_goes_deeper_until_the_reasons_end():
    asked = after(None)
    texts = [asked.answer(question).text for question in ("why did you greet me?", "why?", "but why?", "why?")]
    assert len(set(texts)) == 4
    assert texts[-1].startswith("That is as far as my reasons go")


def test_why_not_names_the_branch_that_took_priority():
    rig = Rig()
    rig.run(0.2, person(1, 4.0, Engagement.APPROACHING))
    rig.tick(StaffStop())
    rig.run(0.2, person(1))
    asked = explainer(rig)
    assert "stop button was pressed" in asked.answer("why didn't you greet her?").text
    assert "if the stop button had not been pressed" in asked.answer("what would it take for you to greet her?").text
    greet = next(index for index, node in enumerate(rig.engine.spec) if node.decision == "greet")
    assert '"Stay safe" took priority' in why_node(asked.record.shape, asked.record.journal, greet, rig.moments[-1])


def test_what_did_not_happen_gets_no_reason_until_one_is_asked_for():
    rig = Rig()
    rig.run(0.2)
    asked = explainer(rig)
    answer = asked.answer("why did you greet someone?")
    assert (answer.text, answer.follow_ups) == ("I have no record of greeting anyone.", ("Why not?",))
    assert asked.answer("Why not?").text == "I did not greet anyone, because nobody was in view."


def test_an_unseen_hand_is_admitted_and_rules_nothing_out():
    asked = after(hand_openness=None, sweep=0.4)
    assert "could not see whether the hand was open" in asked.answer("why was that a punch?").text
    assert asked.answer("why not a slap?").text.startswith("I cannot rule out a slap")


def test_where_s2_contradicts_s1_it_says_so_and_that_it_held_back_the_alarm():
    asked = after(hand_openness=0.9)
    assert "but the hand was open, so I held back the alarm" in asked.answer("why did you think it was a punch?").text
    assert "because the hand was open" in asked.answer("why didn't you call security?").text


def test_an_unmodelled_gesture_is_mapped_to_the_nearest():
    text = after("hammering").answer("what gesture was that?").text
    assert "hammering, which I have no definition of. The nearest that I know is a punch" in text


@pytest.mark.parametrize(
    "question", ["why did you call security?", "what did you see?", "why was that a punch?", "what did you do?"]
)
def test_a_bystander_hears_the_same_whether_or_not_someone_else_raised_the_alarm(question):
    told, untold = (after(label, by=2).answer(question, Asker(1)).text for label in ("punching", None))
    assert told == untold or ("kept still" in told and "staff" not in told)


class IsKettleCold(Condition):
    def check(self):
        return self.holds(Fact("water temperature", 40 if self.desk.t > 0.2 else 95, "at most", 60, "degrees"))


class Boil(Action):
    decision = "boil the kettle"

    def act(self):
        return Status.RUNNING


def kitchen(desk):
    return Selector("Kitchen", False, [Sequence("Tea", False, [IsKettleCold(desk), Boil(desk)]), Wait(desk)])


def test_a_new_behaviour_is_explainable_just_by_recording_its_reasons():
    rig = Rig(kitchen)
    rig.run(0.5)
    asked = explainer(rig, kitchen)
    assert "because the water temperature was 40 degrees" in asked.answer("why did you boil the ketle?").text
    assert "the water temperature is at most 60 degrees" in asked.answer("why?").text
    assert "would not have" in asked.answer("what if the water temperature had been 80?").text
    assert "if the water temperature had been 65 degrees" in asked.answer("what would have had to differ?").text
    assert asked.answer("how sure are you?").text.startswith("Quite sure")
    assert "trying to boil the kettle" in asked.answer("what are you doing?").text
    rig.moments = rig.moments[:2]
    assert "was 95 degrees" in explainer(rig, kitchen).answer("why didn't you boil the kettle?").text


def test_a_synonym_in_a_new_owl_file_is_understood(tmp_path):
    (tmp_path / "new.owl").write_text((FOLDER / "gaze.owl").read_text().replace("stare,", "keek,"))
    rig = Rig()
    rig.run(0.2, person(1))
    for added, opening in ((read_wording([tmp_path / "new.owl"]), "I looked at you"), ((), "I don't know")):
        asked = explainer_for(TreeConfig(wording=added), rig.moments)
        assert opening in asked.answer("why did you keek at me").text


@pytest.mark.parametrize(
    ("question", "opening"),
    [
        ("Wieso haben Sie mich eigentlich nicht begrüßt?", "In fact I greeted you"),
        ("warum verbeugst du dich", "I have no record of bowing"),
        ("Was haben Sie denn gesehen?", "I last saw you"),
        ("Pourquoi avez-vous appelé la sécurité ?", "I called staff about you"),
        ("¿Por qué me saludaste?", "I greeted you"),
        ("Warum hast du den Tacker bewegt?", "I have no record of that"),
    ],
)
def test_a_question_in_another_language_is_grounded_like_any_other(question, opening):
    assert after().answer(question, Asker(1)).text.startswith(opening)


def test_in_the_console_me_is_the_member_of_staff():
    asked = after()
    asked.asked_by = "staff"
    assert asked.answer("Why did you alert me?").text.startswith("I called staff about person 1 because")
    assert asked.answer("Why did you greet me?").text.endswith("means staff. Do you mean why I greeted person 1?")
    assert asked.answer("yes").text.startswith("I greeted person 1 because")


def test_an_alert_of_any_kind_answers_for_alerting_staff():
    rig = Rig()
    rig.tick(Heard("There is a fire in the kitchen", "console"))
    rig.run(0.5)
    asked = explainer(rig)
    assert "urgent alert about a fire because" in asked.answer("Why did you alert staff?").text
    assert "did not" not in asked.answer("Why did you report a fault?").text


def test_aggression_means_the_blow_that_raised_the_alarm_and_not_a_later_one():
    rig = Rig()
    rig.run(0.2, person(1))
    rig.tick(Gesture(1, "punching", 0.0, 0.2, 0.97, True, PUNCH))
    rig.run(3, person(1))
    rig.tick(Gesture(1, "kicking", 3.0, 3.2, 0.4, True, PUNCH), Gesture(1, "slapping", 3.0, 3.2, 0.5, True, PUNCH))
    assert explainer(rig).answer("Why did you think he was aggressive?").text.startswith("It looked like a punch")


def test_a_stopped_robot_says_why_it_is_not_moving():
    rig = Rig()
    rig.tick(StaffStop())
    rig.run(0.2)
    assert explainer(rig).answer("Why aren't you moving?").text == "I stopped because the stop button was pressed."


@pytest.mark.parametrize(
    "question", ["why did you greet me, you wazzock?", "why did you wazzock me?", "what if I had been a wazzock?"]
)
def test_aloud_it_owns_up_to_words_that_it_cannot_place_and_does_not_repeat_them(question):
    text = after(None).answer(question, Asker(1)).text
    assert re.search("cannot match|can't match|cannot vary", text) and "wazzock" not in text


def test_a_question_of_common_words_that_names_a_decision_is_no_further_why():
    asked = after(None)
    asked.answer("why did you greet me?")
    assert asked.answer("why did you say sorry?").text.startswith("I have no record of apologising")


def test_someone_out_of_view_can_ask_about_a_recent_decision_that_concerns_nobody():
    rig = Rig()
    rig.tick(StaffStop())
    rig.run(2)
    rig.tick(StaffStop(False))
    rig.run(3)
    assert explainer(rig).answer("why did you stop?", Asker(None)).text.startswith("I stopped")


def test_a_faint_echo_of_a_gesture_is_not_taken_for_the_one_asked_about():
    rig = Rig()
    rig.run(0.2, person(1))
    rig.tick(Gesture(1, "bowing", 0.0, 0.2, 0.92, True, {"limb": "trunk", "trunk bend": 26.0}))
    rig.tick(Gesture(1, "bowing", 0.6, 0.9, 0.54, True, {"limb": "arm", "trunk bend": 7.0}))
    assert "the body bent forward" in explainer(rig).answer("why did you think that was a bow?").text


class Help(Boil):
    decision = "help"

    def whom(self):
        return None


def test_what_was_done_for_someone_unseen_is_not_denied_to_whoever_asks():
    def helper(desk):
        return Selector("Desk", False, [Sequence("Hand", False, [IsKettleCold(desk), Help(desk)]), Wait(desk)])

    rig = Rig(helper)
    rig.run(0.5)
    asked = explainer_for(TreeConfig(), [replace(one, people=(person(1),)) for one in rig.moments], helper)
    assert asked.answer("why did you help me?", Asker(1)).text.startswith("I can't tell whether that was for you")


def test_the_kiosks_follow_ups_reach_the_explainer_and_carry_on_from_its_answer():
    asked, rig = after(None), Rig()
    for question in asked.answer("why did you greet me?", Asker(1)).follow_ups:
        assert understood(rig.engine, [Heard(question, "kiosk")])[-1].intent == "why", question
        asked.answer("why did you greet me?", Asker(1))
        assert asked.answer(question, Asker(1)).event.action == "greet", question


class Unlock(Boil):
    decision = "unlock the door"


def test_what_a_site_has_taught_the_robot_is_not_said_to_be_beyond_it():
    def porter(desk):
        return Selector("Desk", False, [Sequence("Door", False, [IsKettleCold(desk), Unlock(desk)]), Wait(desk)])

    rig = Rig(porter)
    rig.run(0.5)
    assert "to unlock the door because" in explainer(rig, porter).answer("why did you unlock the door?").text
    assert after(None).answer("why did you unlock the door?").text.startswith("I did not work the building's")
