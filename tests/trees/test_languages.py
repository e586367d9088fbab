"""Whose language is spoken, and for how long. The meanings are given, so that no model is needed."""

from dataclasses import replace

import pytest

from behaviours.commands.office import Alert
from behaviours.commands.robot import Say
from behaviours.emergency.reports import EMERGENCY, AllClear
from behaviours.receiving.guests import WAITING, Guest
from deploy.site.languages import read_phrasebook
from perception.percepts.speech import Heard, Meaning
from tests.rig import HEALTHY, Rig, person

TOPICS = [
    {"title": "Bikes", "answer": {"en": "In the yard.", "de": "Im Hof."}},
    {"title": "Post", "answer": "Second floor."},
]
GERMAN = {"text": "Guten Tag, ich habe einen Termin", "intent": "check_in", "language": "de"}
FIRE = {"text": "Il y a le feu", "intent": "emergency", "kind": "fire", "language": "fr"}


@pytest.fixture
def desk_with(tmp_path):
    def make(*languages, voices=None, **settings):
        book, spoken = read_phrasebook(tmp_path), languages or ("en",)
        phrases, translations = book.complete(spoken[0]), book.translations(spoken)
        rig = Rig(
            languages=languages, phrases=phrases, translations=translations, reception={"topics": TOPICS}, **settings
        )
        rig.tick(replace(HEALTHY, voices=voices))
        rig.run(2, person())
        made.append(rig)
        return rig

    made = []
    yield make
    assert [fault for rig in made for moment in rig.moments for fault in moment.faults] == []


def say(rig, text, by=None, **meaning):
    """Returns the first that the robot says in reply."""
    before = len(rig.sent(Say))
    rig.tick(Meaning(Heard(text, "microphone", person=by), **meaning))
    rig.run(1.5, person())
    return next(iter(rig.sent(Say)[before:]), None)


def test_a_sentence_chooses_the_language_until_the_visitor_has_gone(desk_with):
    rig = desk_with("en", "de")
    assert say(rig, **GERMAN) == Say("Wie heißen Sie, und zu wem möchten Sie?", "de")
    assert say(rig, "Tschüss", intent="cancel") == Say("Auf Wiedersehen.", "de")
    rig.tick(Meaning(Heard("Danke und auf Wiedersehen", "microphone"), "finished", language="de"))
    rig.run(1, person(2))
    assert rig.sent(Say)[-1].language == "en" and "welcome" in rig.sent(Say)[-1].text


@pytest.mark.parametrize(
    "meaning",
    [
        {"text": "Jean de la Fontaine", "intent": "check_in", "name": "Jean de la Fontaine", "language": "fr"},
        {"text": "Merci beaucoup", "intent": "hello", "language": "fr"},
        {"text": "la la la land", "language": "fr"},
        {"text": "je AN ne TT e du VA l", "intent": "check_in", "language": "fr", "asking": "name"},
        {"text": "Bonjour, je suis en retard", "intent": "hello", "language": "fr", "by": 2},
        {"text": "Hola, tengo una cita", "intent": "check_in", "language": "es"},
    ],
    ids=["a name", "two words", "nonsense", "a spelling", "a bystander", "not listed"],
)
def test_less_than_their_own_sentence_does_not_change_it(desk_with, meaning):
    say(rig := desk_with("en", "de", "fr"), **GERMAN)
    say(rig, **meaning)
    assert rig.engine.desk.language == "de"
    assert say(rig, "Où sont les vélos ?", intent="hello", language="fr").language == "fr"


def test_a_language_that_was_asked_for_gives_way_only_to_another_request(desk_with):
    rig = desk_with("en", "de", "fr")
    assert say(rig, "Français", intent="language", kind="fr").text.startswith("Quel est votre nom")
    assert say(rig, **GERMAN).language == "fr"
    assert "ne parle pas cette langue" in say(rig, "Italiano?", intent="language", kind="it").text
    assert say(rig, "English", intent="language", kind="en").language == "en"


def test_an_answer_that_nobody_has_translated_is_spoken_with_the_first_languages_voice(desk_with):
    say(rig := desk_with("en", "de"), **GERMAN)
    assert say(rig, "Fahrrad?", intent="topic", topic="Bikes") == Say("Im Hof.", "de")
    assert say(rig, "Post?", intent="topic", topic="Post").text == "Diese Auskunft habe ich leider nur auf Englisch."
    assert Say("Second floor.", "en") in rig.sent(Say)


@pytest.mark.parametrize("voices", [("en", "fr"), ()])
def test_without_their_voice_the_robot_says_in_its_own_what_the_kiosk_shows_in_theirs(desk_with, voices):
    spoken = say(rig := desk_with("en", "de", voices=voices), **GERMAN)
    assert spoken == Say("What is your name, and whom have you come to see?", "en")
    assert [text for moment in rig.moments for text in moment.said][-1] == "Wie heißen Sie, und zu wem möchten Sie?"
    say(rig, "Fahrrad?", intent="topic", topic="Bikes")
    say(rig, "Wie bitte?", intent="repeat")
    assert not any("Hof" in one.text for one in rig.sent(Say))


def test_a_site_that_lists_no_language_leaves_the_voice_alone_and_follows_nobody(desk_with):
    say(rig := desk_with(voices=("de",)), **GERMAN)
    assert {one.language for one in rig.sent(Say)} == {""} and "your" in rig.sent(Say)[-1].text.lower()


def test_emergency_advice_is_in_the_reporters_language_and_the_alert_in_the_sites(desk_with):
    rig = desk_with("de", emergency={"way_out": {"de": "hinter Ihnen", "fr": "derrière vous"}})
    advice = say(rig, **FIRE)
    assert advice.language == "fr" and advice.text.startswith("Quittez") and "derrière vous" in advice.text
    assert rig.sent(Alert)[-1].title == "NOTFALL am Empfang: Feuer oder Rauch"
    rig.tick(AllClear())
    rig.run(1, person())
    assert rig.sent(Say)[-1].language == "de"


def test_the_advice_keeps_its_language_through_a_restart(desk_with):
    say(before := desk_with("en"), **FIRE)
    kept = EMERGENCY.load(EMERGENCY.dump(before.engine.state.board[EMERGENCY.name]))
    (rig := desk_with("en")).engine.desk.board[EMERGENCY] = replace(kept, advised=False)
    rig.run(0.5)
    assert rig.sent(Say)[-1].text.startswith("Quittez")


def test_news_comes_in_the_guests_language_after_their_visit_has_ended(desk_with):
    say(rig := desk_with("en", "fr"), "Bye", intent="cancel")
    rig.engine.desk.board[WAITING] = (Guest(1, "Ida Holm", rig.t, None, True, answer="coming", language="fr"),)
    rig.run(2)
    assert rig.sent(Say)[-1] == Say("Ida Holm arrive.", "fr")
    assert rig.engine.desk.language == "en"
