import re

import pytest

from deploy.lab.bench.questions import played
from knowledge.explanations.answers import Voice
from knowledge.explanations.events import SEE
from knowledge.explanations.replies import explained
from knowledge.explanations.scope import Scope
from knowledge.explanations.vocabulary import SAY, vocabulary
from knowledge.gestures.ontology import definitions
from trees.engine.forking import explainer_for


@pytest.fixture(scope="module")
def asked():
    header, moments = played("tour")
    return explainer_for(header.config, moments)


@pytest.mark.parametrize(
    ("question", "words"),
    [
        ("why did you slide the badge?", "I helped Ana Ruiz because they reached for the badge and stopped short."),
        ("why did you move the book?", "I chose that place for the book because"),
        ("why did you tell me to take a seat?", "I asked you to take a seat because"),
        ("Why did you let Tom know I'd come?", "I told Tom Bell that you had arrived because"),
        ("what's the reason for the oak room", "because that is the room on their appointment"),
        ("how did you know tom was coming", "Tom Bell had answered my message"),
        ('why "now mix them up"?', "I asked for the things to be mixed up"),
        ("why did you greet me and check me in?", "facing me. I checked you in because"),
        ("what if I had not smiled?", "If you had not smiled, I would still"),
        ("what if I hadn't smiled or leaned in?", "and had not leaned in, I would not have offered"),
        ("what if I had scowled?", "If you had frowned and had not smiled, I would not"),
        ("what if I had said no to the map?", "and would have withdrawn my offer"),
        ("what if she hadn't smiled and had worn a hat?", 'cannot vary "had worn a hat" in my record. Taking the rest'),
        ("why couldn't you find my appointment?", "no record"),
        ("are you sure I bowed?", "sure that it looked like a bow"),
        ("why didn't you wave back to me?", "a bow from you, not a wave."),
    ],
)
def test_a_question_finds_the_decision_that_it_means(asked, question, words):
    asked.forget_thread()
    assert words in asked.answer(question).text


@pytest.mark.parametrize(
    "question",
    [
        *("why did you push the stamp?", "why did you help with the leaflet?", "why did you sign yusuf in"),
        *("why did you pass the badge to Tom?", "why did you drop the badge?", "why did you put Ana in the Elm Room?"),
        *("why did you sign Ana out?", "why did you tell Tom about the fire?", "why were you so slow?"),
        *("why did you greet her yesterday?", "what if I had gone for the book?"),
        *("when did Ana leave?", "why didn't Tom reply?", "did Ana take the map?", "why did you sign in Tom Bell?"),
        *("why did you tell Tom about the parcel?", "why didn't you tell her you had bowed?"),
    ],
)
def test_a_person_a_thing_a_deed_or_a_time_that_does_not_fit_gets_no_reason(asked, question):
    asked.forget_thread()
    answer = asked.answer(question)
    assert answer.unmatched and not answer.evidence, answer.text


def test_every_decision_of_a_visit_is_explained_aloud_without_figures_and_by_its_own_button(asked):
    scope = Scope.of(asked.record, Voice(vocabulary(), definitions())).as_last_served()
    for event in (one for one in scope.events if one.action != SEE):
        answer = explained(scope, event, "why")
        assert " because " in answer.text or event.action == SAY, answer.text
        for told in (answer, *answer.further):
            assert not re.search(r'percent|threshold|" was (true|false)|the \w+( \w+)* was \d', told.text), told.text
    visit = asked.about_visit(next(one.when for one in scope.events if one.action == "check in"), "Ana Ruiz")
    assert visit.text.startswith("I checked Ana Ruiz in because")
    assert "Why did you help Ana Ruiz?" in visit.follow_ups
    assert asked.answer("Why did you help Ana Ruiz?").event.action == "help"
