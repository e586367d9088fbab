from dataclasses import replace

import pytest
from py_trees.common import Status
from py_trees.composites import Selector, Sequence

from behaviours.leaves.action import Action
from behaviours.leaves.condition import Condition
from behaviours.leaves.stock import Wait
from behaviours.perceiving.robot import StaffStop
from deploy.lab.bench.questions import PUNCH, morning, trials
from knowledge.explanations.answers import Asker
from knowledge.explanations.questions import QuestionReader, is_about_conduct
from knowledge.explanations.vocabulary import FOLDER, read_wording, vocabulary
from knowledge.gestures.ontology import definitions
from knowledge.reasons.facts import Fact
from perception.percepts.people import Engagement, Gesture
from tests.rig import Rig, person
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


def test_every_question_that_the_grammar_was_fitted_to_is_answered():
    assert [(question, answer.text) for question, answer, right, _ in trials("fitted", morning()) if not right] == []


@pytest.mark.parametrize(
    "forms", ["stop stopped stoping", "clap clapping claped", "notify notifies notified", "greet greetings greetted"]
)
def test_a_word_means_the_same_with_any_ending_however_it_is_joined_on(forms):
    reader = QuestionReader(vocabulary(), definitions())
    questions = [reader.read(f"why not {form}") for form in forms.split()]
    (meaning,) = {(question.actions, question.gestures) for question in questions}
    assert any(meaning)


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
    assert '"Stay safe" took priority' in asked.why_node(greet, rig.moments[-1])


def test_a_greeting_in_an_empty_lobby_is_denied():
    rig = Rig()
    rig.run(0.2)
    assert (
        explainer(rig).answer("why did you greet me?").text
        == "In fact I did not greet anyone, because nobody was in view."
    )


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
    assert "was 95 degrees" in asked.answer("why didn't you boil the kettle?", until=0.1).text


def test_a_synonym_in_a_new_owl_file_is_understood(tmp_path):
    (tmp_path / "new.owl").write_text((FOLDER / "gaze.owl").read_text().replace("stare,", "goggle,"))
    added = read_wording([tmp_path / "new.owl"])
    assert QuestionReader(vocabulary(added), definitions()).read("why did you goggle at me").actions == ("look",)
    assert QuestionReader(vocabulary(), definitions()).read("why did you goggle at me").actions == ()


def test_every_clause_in_the_ontology_can_be_filled_in():
    blanks = dict.fromkeys(("they", "them", "their", "were", "value", "threshold"), "")
    words = vocabulary()
    assert all(wording.does.format(**blanks) and wording.done.format(**blanks) for wording in words.decisions.values())
    assert not any("{" in (one.when_high + one.when_low).format(**blanks) for one in words.facts.values())


@pytest.mark.parametrize(
    "text",
    [
        *("Where are the toilets?", "What is the Wi-Fi?", "What time do you close?", "Ana Ruiz", "sure", "Yes, really"),
        *("I'm here to see Tom Bell", "Can you tell me where the lift is?", "Why is the lift staff only?", "Thank you"),
        *("What if I'm late?", "The reason for my visit is an interview", "What do I need to take?", "Is it raining?"),
        *("Would you tell me if Tom was in?", "When would you close today?", "Could you call security please?"),
        *("How far is it to the station?", "Who do I need to see?", "How far am I from the station?"),
    ],
)
def test_what_is_not_about_conduct_is_left_for_the_desk(text):
    assert not is_about_conduct(text)


def test_a_question_of_common_words_that_names_a_decision_is_no_further_why():
    asked = after(None)
    asked.answer("why did you greet me?")
    assert asked.answer("why did you say sorry?").text.startswith("In fact I did not apologise")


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
    asked = explainer(rig, helper)
    for moment in rig.moments:
        asked.note(replace(moment, people=(person(1),), notable=True))
    assert asked.answer("why did you help me?", Asker(1)).text.startswith("I can't tell whether that was for you")
