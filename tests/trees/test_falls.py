from dataclasses import replace

import pytest

from behaviours.commands.office import Alert
from behaviours.commands.robot import Freeze, Say
from behaviours.emergency.reports import EMERGENCY, AllClear
from behaviours.falls.answers import judge
from behaviours.perceiving.robot import StaffStop
from deploy.services.kiosk.display import Captioner
from deploy.site.folder import open_site
from perception.percepts.people import Engagement, Fall
from perception.percepts.speech import Heard, Meaning
from tests.rig import Rig, person

FALL = Fall(1, 0.0, down_s=2.0)
LYING = person(engagement=Engagement.PASSING)


def asked(*before):
    rig = Rig()
    rig.tick(*before)
    rig.tick(FALL)
    rig.run(2)
    return rig


def alerts(rig):
    return [alert for alert in rig.sent(Alert) if alert.urgent]


@pytest.mark.parametrize("stopped", [False, True])
def test_silence_after_two_questions_raises_a_medical_emergency_even_while_stopped(stopped):
    rig = asked(StaffStop(stopped))
    rig.run(8)
    assert not alerts(rig) and rig.holding(Freeze)
    rig.run(6)
    (alert,) = alerts(rig)
    assert "ill or hurt" in alert.title and "saw someone fall" in alert.text and '"' not in alert.text
    assert len(rig.decided("ask if all right")) == 2 and bool(rig.sent(Say)) != stopped


@pytest.mark.parametrize("words", ["No.", "I can't get up", "Yes, but my hip hurts", "Call an ambulance!"])
def test_a_bad_answer_raises_it_at_once_and_is_quoted(words):
    rig = asked()
    rig.tick(Heard(words, "microphone"))
    rig.run(0.2)
    assert words in alerts(rig)[-1].text and "saw someone fall" in alerts(rig)[-1].text


@pytest.mark.parametrize(
    "reply", [Heard("I fell, but I'm not hurt", "microphone"), replace(FALL, risen=True), AllClear()]
)
def test_the_desk_goes_back_to_work_if_they_are_all_right(reply):
    rig = asked()
    rig.tick(reply)
    rig.run(20)
    rig.run(1, person(2))
    assert not alerts(rig) and rig.decided("greet")


@pytest.mark.parametrize(("button", "alerted"), [(0, False), (1, True)])
def test_the_kiosk_shows_the_question_and_takes_the_answer(button, alerted):
    rig, captioner = asked(StaffStop(True)), Captioner(open_site(None))
    captioner.follow(rig.moments[-1])
    assert captioner.display.caption.startswith("Are you all right?")
    rig.tick(Heard(captioner.display.choices[button], "kiosk"))
    rig.run(0.2)
    captioner.follow(rig.moments[-1])
    assert bool(alerts(rig)) == captioner.display.emergency == alerted
    assert not captioner.display.caption.startswith("Are you all right?")


def test_neither_a_bystanders_yes_nor_endless_chatter_holds_the_alert_back():
    rig = asked()
    rig.tick(Heard("Yes", "microphone", person=2))
    for _ in range(5):
        rig.run(3)
        rig.tick(Heard("Is he okay?", "microphone"))
    assert alerts(rig)


def test_each_of_two_is_asked_and_a_fall_during_an_emergency_is_added_to_it():
    rig = asked(Fall(2, 0.0))
    rig.tick(Heard("I'm fine", "microphone"))
    rig.run(3)
    assert [one.person for one in rig.decided("ask if all right")] == [2, 1]
    rig.tick(Heard("There is a fire!", "microphone"))
    rig.run(0.2)
    assert rig.engine.state.board[EMERGENCY.name].kinds == ("fire", "medical")


def test_whoever_is_still_down_long_after_saying_yes_is_asked_afresh(monkeypatch):
    monkeypatch.setattr("behaviours.falls.checking.ASK_AFRESH_AFTER_S", 3.0)
    rig = asked()
    rig.tick(Heard("Yes", "microphone"))
    rig.run(20, LYING)
    assert alerts(rig)


@pytest.fixture(scope="module")
def config(tmp_path_factory):
    folder = tmp_path_factory.mktemp("site")
    (folder / "site.toml").write_text('languages = ["en", "de", "fr"]')
    return open_site(folder).config


ANSWERS = {
    "all right": "Yes; Yeah, thanks; No, I'm fine; OK; Yes, I just dropped my keys; I don't need help; No problem; "
    "Ja; Danke, mir geht's gut; Nein, nichts passiert; Oui; Ça va, merci; Non, je n'ai pas mal",
    "needs help": "I'm not fine; I'm not OK; I am dizzy; Yes, call someone; I'm fine but I can't stand; Ow; "
    "I'm fine, but; Mir geht es nicht gut; Ja, aber mein Bein tut weh; Ça ne va pas; Ça va pas; Oui, mais j'ai mal",
    "unclear": "; Are you OK?; OK so where is the lift; I am Ana Ruiz; Ça va ?; Alles gut?",
}


@pytest.mark.parametrize("expected", ANSWERS)
def test_only_plain_words_count_as_all_right(config, expected):
    judged = {words: judge(Meaning(Heard(words, "microphone")), config) for words in ANSWERS[expected].split("; ")}
    assert {words: answer for words, answer in judged.items() if answer != expected} == {}
