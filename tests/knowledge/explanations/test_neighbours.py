"""A question is not answered with the reason for a decision that merely shares its words."""

import pytest

from behaviours.wizard.operator import Direct
from behaviours.wizard.settings import Direction
from knowledge.explanations.answers import Asker
from knowledge.explanations.vocabulary import vocabulary
from knowledge.explanations.words import ORDINARY_STEMS, STANDS_FOR, stem
from tests.knowledge.explanations.asking import ask
from tests.rig import Rig, person
from trees.engine.forking import explainer_for
from trees.engine.interventions import Force


@pytest.mark.parametrize(
    ("scenario", "question", "words"),
    [
        ("kiosk", 'how come "tom bel" turned into Tom Bell?', 'I took "Ruiz Ana" and "Tom Bel" to mean Ana Ruiz and'),
        ("kiosk", "why was the read-back not spoken aloud", "without speaking them because the stop button"),
        ("kiosk", "why did you needlessly buzz Tom from the counter", "I told Tom Bell that Ana Ruiz had arrived"),
        ("kiosk", "why did you check her in although she had no booking", "is still checked in if I can find their"),
        ("kiosk", "will you recognise her tomorrow?", "I identify no faces"),
        ("kiosk", "what if she had typed Olu Banks?", "I look for the closest name"),
        ("emergency", "why did you ask her to set off the fire alarm?", 'My words were: "Leave the building now'),
        ("emergency", "why was the German only on the display?", "without speaking them because"),
        ("emergency", "why was the same alert sent so many times?", "about a fire because nobody had acknowledged"),
        ("queue", "why were neither of them checked in?", "walking away. I did not check person 2 in, because"),
        ("queue", "why couldn't you attend to the second visitor?", "I asked person 2 to wait because"),
        ("group", "why did you sign Omar in?", "I checked Omar Farouk in because"),
        ("group", "why did you sign Lucy in?", "I checked Lucy Webb in because"),
        ("group", "why did you want to know who came with Omar?", "who else had come because"),
        ("kiosk", "if she was early, why did you tell Tom?", "I told Tom Bell that Ana Ruiz had arrived"),
        ("kiosk", "does Tom really know she is here?", "I told Tom Bell that Ana Ruiz had arrived"),
        ("bystander", "why was the other person asked to wait?", "I asked person 2 to wait because"),
        ("bystander", "why did you check in the man standing behind Ana?", "In fact I did not check person 2 in"),
        ("bystander", "why did you say you could not tell who spoke?", "could not see that it came from the person"),
        ("unaided", "why didn't you help when the first visitor was there?", "I did not help person 1"),
        ("unaided", "why did you stop halfway with the badge?", "I stopped helping person 2 because they said no"),
        ("unaided", "what if the second visitor had not said no?", "I would not have stopped helping them"),
        ("unaided", "why didn't you answer when the first visitor asked why?", "In fact I answered person 1's"),
        ("unaided", 'why did you switch to "How can I help?"', "I asked person 1 for a name"),
        ("rest", "why did you rest at the beginning?", "because my joints were too hot"),
        ("rest", "which part of you overheated?", "RShoulderPitch"),
        ("morning", "who is still signed in?", "My decisions do not show that."),
        ("kiosk", "what time did Ana arrive", "That was at 9:"),
        ("kiosk", 'what is with the "note answer" lines?', "I noted Ana Ruiz's answer"),
        ("kiosk", "why did you check her in again?", "I have that on record only once."),
        ("queue", "why no check-in for the man who was asked to wait?", "I did not check person 2 in"),
        ("emergency", "what if none of them had acknowledged it?", "I keep repeating it"),
        ("kiosk", "what time did you check Ana in?", "That was at 9:"),
        (
            "kiosk",
            "how sure were you that Tom Bel and Tom Bell are the same person?",
            "I recorded no odds for it. I took",
        ),
        ("emergency", "did you tell anyone about the fire?", "I sent staff an urgent alert about a fire"),
        ("evacuation", "The roll call was sent. Based on what?", "because staff had ordered an evacuation"),
        ("kiosk", "whatever drove you to check her in?", "I checked Ana Ruiz in because"),
        ("queue", "The second person was kept standing about. Account for that.", "I asked person 2 to wait because"),
        ("evacuation", "why the car park?", "I named the assembly point"),
        ("fall", "why weren't we told about the first fall?", "alerted nobody because I was told that all was well"),
        ("queue", "why did you serve the second person ahead of the first?", "That names two visitors"),
        ("queue", "why did you serve the second person before the first one?", "In fact I greeted person 2 after"),
        ("showcase", "why did you push the badge to Ben?", "I only pointed and told Ben Adeyemi."),
        ("showcase", "why didn't you pass Ben the badge?", "because I am not able to hand things over"),
        ("showcase", "why did you check in the man after Ana?", "I checked Ben Adeyemi in"),
        ("showcase", "why did you check in the woman ahead of Ben?", "I checked Ana Ruiz in"),
    ],
)
def test_a_question_gets_the_decision_that_it_means(scenario, question, words):
    assert words in ask(scenario, question).text


@pytest.mark.parametrize(
    ("scenario", "question", "words"),
    [
        ("emergency", "why did you sound the fire alarm?", "I did not work the building's alarms"),
        ("emergency", "why did you ask her to go by the lift?", 'In fact I said the opposite: "Do not use the lifts."'),
        ("emergency", "why did you tell her to use the lift in a fire?", "In fact I said the opposite"),
        ("kiosk", "why did you text Ana?", "I have no record of that."),
        ("kiosk", "why did you postpone her meeting?", "I did not book, move or cancel an appointment."),
        ("emergency", "why did you tell her to go out by the back door?", 'I find no "back"'),
        ("group", "why did you tell Omar to keep still?", "no record"),
    ],
)
def test_a_deed_that_was_only_spoken_of_or_done_to_another_gets_no_reason(scenario, question, words):
    answer = ask(scenario, question)
    assert words in answer.text and " because " not in answer.text and not answer.evidence


def test_one_shared_word_is_no_ground_for_a_denial_while_a_deed_on_record_is_as_near():
    text = ask("kiosk", "why did you say you could not find Tom Bell?", "visitor").text
    assert text.startswith("I am not sure which of my decisions you mean")


def test_the_time_of_a_visitors_own_doings_does_not_hide_their_visit():
    text = ask("showcase", "Why did you say that I had no appointment? Tom fixed it last week.", "visitor").text
    assert text.startswith("I told you that I had no appointment")


def test_a_count_that_was_reached_is_no_close_call():
    assert "close call" not in ask("fall", "how sure were you that the second person had fallen?").text


def test_a_clause_that_describes_someone_else_gets_no_reason():
    assert " because " not in ask("fall", "why did you call for help for the man who said he slipped?").text


def test_a_thing_alone_is_no_ground_for_a_denial():
    assert "no record of answering" not in ask("emergency", "why the car park?").text


def test_aloud_a_misspelt_name_is_not_repeated():
    text = ask("kiosk", "why did you correct my spelling?", "visitor").text
    assert text.startswith("I took what you gave me to mean Ana Ruiz") and "Bel " not in text


def test_no_thing_is_an_ordinary_word_or_stands_for_another():
    things = {stem(word) for name, alike in vocabulary().things.items() for word in (name, *alike) if " " not in word}
    assert things & (ORDINARY_STEMS | STANDS_FOR.keys()) <= {"pass"}


def test_staff_are_told_when_a_result_was_forced_and_visitors_are_not():
    rig = Rig()
    rig.tick(Force(next(index for index, node in enumerate(rig.engine.spec) if node.name == "Is desk free"), "F"))
    rig.run(0.3, person(1))
    explainer = explainer_for(rig.engine.desk.config, rig.moments)
    assert '"Is desk free" was forced to failure' in explainer.answer("Why didn't you greet them?").text
    assert "forced" not in explainer.answer("Why didn't you greet me?", Asker(1)).text


def test_what_an_operator_directed_is_put_down_to_them():
    rig = Rig()
    rig.run(0.2, person(1))
    rig.run(8, person(1))
    rig.tick(Direct(Direction(say="Enjoy your visit.", gesture="bow")))
    rig.run(2, person(1))
    explainer = explainer_for(rig.engine.desk.config, [moment for moment in rig.moments if moment.notable])
    for question in ("why did you bow?", "why did you say enjoy your visit?"):
        assert "because my operator was directing me by hand" in explainer.answer(question).text, question
