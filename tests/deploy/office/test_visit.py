"""The dialogue, through the real tree and office."""

import pytest

from behaviours.commands.base import Start
from behaviours.commands.office import Alert
from behaviours.commands.robot import PointAt, Say
from behaviours.helping.things import WatchDesk
from behaviours.perceiving.robot import StaffStop
from behaviours.receiving.screen import screen
from behaviours.receiving.visit import Touched
from deploy.office import visitor_log
from deploy.office.sources import Sources
from knowledge.receiving.directory import code_of
from perception.percepts.objects import CodeShown
from perception.percepts.people import Engagement, Person
from perception.percepts.speech import Heard
from trees.engine.forking import explainer_for

ANA = "I'm Ana Ruiz, here to see Tom Bell"
VISITOR = Person(1, (1.2, 0.0, 1.6), 1.2, 0.0, Engagement.ENGAGED)


@pytest.fixture
def desk(open_desk):
    return open_desk(rehearsal=True)


def commands(desk, kind):
    started = (order.command for moment in desk.moments for order in moment.orders if isinstance(order, Start))
    return [command for command in started if isinstance(command, kind)]


def logged(desk):
    return [(entry.visitor, entry.host) for entry in visitor_log.roll_call(desk.setup.site)]


def wait(desk, seconds):
    return " ".join(text for _ in range(seconds) for text in desk.tick(1.0).said)


def test_nobody_is_checked_in_until_they_confirm(desk):
    assert desk.say(ANA) == "Checking in Ana Ruiz, to see Tom Bell. Is that right?"
    assert "try again" in desk.say("yes, no, that's wrong")
    assert logged(desk) == []
    desk.say(ANA)
    assert "you're checked in" in desk.say("yes")
    desk.say("yes")
    assert logged(desk) == [("Ana Ruiz", "Tom Bell")]


@pytest.mark.parametrize(
    ("words", "told"),
    [
        ("I'm Sofia Rossi, here to see Jonas Mueller", "You're early: your appointment is at 11:00"),
        ("I'm David Chen, here to see Grace", "Your appointment was at 9:00"),
        ("I'm Eve Stone, here to see Leila", "no appointment"),
    ],
)
def test_early_late_and_unexpected_visitors_are_told_so(desk, words, told):
    desk.say(words)
    assert told in desk.say("yes")


@pytest.mark.parametrize(
    "words", ["that isn't right", "I don't think that's right", "not exactly", "right, hang on", "is that right?"]
)
def test_a_denial_that_holds_a_word_for_yes_checks_nobody_in(desk, words):
    desk.say(ANA)
    desk.say(words)
    assert logged(desk) == []


@pytest.mark.parametrize(
    "turns",
    [
        ("Tom Bell", "Ana Ruiz"),
        ("Tom Bell", "Tom Bell", "Ana Ruiz"),
        ("I'm Ana Ruiz, here to see Leila", "no, Tom Bell"),
        ("Is Tom Bell in?", "Ana Ruiz", "Tom Bell"),
        ("I'm Ana Ruiz, here to see Tom Bell about a delivery",),
    ],
)
def test_a_visitor_who_does_not_answer_by_the_book_is_checked_in(desk, turns):
    for words in ("check in", *turns, "no problem, yes, I'm Ana"):
        desk.say(words)
    assert logged(desk) == [("Ana Ruiz", "Tom Bell")]


def test_parting_words_call_nobody_and_start_no_second_visit(desk):
    for words in (ANA, "yes"):
        desk.say(words)
    assert "colleague" in desk.say("I'm waiting for Tom")
    assert desk.visit.purpose == "nothing"
    assert "name" not in desk.say("I'm thirsty")
    assert desk.say("thanks for your help") == "Enjoy your visit."
    desk.say("check in")
    desk.say("Eve Stone")
    assert desk.say("bye") == "Goodbye."
    assert not commands(desk, Alert)


@pytest.mark.parametrize("words", ["We're Omar Farouk and Lucy Webb", "Omar Farouk and Lucy Webb"])
def test_a_companion_who_is_named_in_passing_is_asked_for(desk, words):
    desk.say("check in")
    desk.say(f"{words}, here to see Priya Nair")
    assert "Who else" in desk.say("yes")


def test_a_sign_out_that_failed_is_not_explained_as_done(desk):
    desk.say("I'm Eve Stone, sign me out")
    answer = explainer_for(desk.engine.desk.config, desk.moments).answer("why can't you sign me out?")
    assert answer.text.startswith("I did not sign")


def test_two_who_fit_are_told_apart_by_a_spelling_and_never_read_out(desk):
    asked = desk.say("I'm John Smith, here to see Mei Tanaka")
    assert "spell" in asked
    assert "Sm" not in asked + str(screen(desk.visit, desk.engine.desk.config))
    assert desk.say("S M Y T H").startswith("Checking in John Smyth, to see Mei Tanaka")


def test_a_name_alone_or_a_question_reveals_no_appointment(desk):
    said = desk.say(Heard("Ana Ruiz", "kiosk")) + desk.say("Who is visiting Priya Nair today?")
    assert said.startswith("Whom have you come to see?")
    assert not [word for word in ("Tom", "Omar", "Lucy", "9:30") if word in said]


def test_an_invitation_held_up_needs_only_a_yes(desk):
    booked = Sources(desk.setup.site, desk.setup.began).directory.appointments
    code = code_of(next(one for one in booked if one.visitor == "Ana Ruiz"))
    assert "can't find that code" in desk.say(CodeShown("00000000"))
    assert desk.say(CodeShown(code)).startswith("Checking in Ana Ruiz, to see Tom Bell")


def test_misunderstandings_lead_to_the_tablet_and_then_a_human(desk):
    desk.say("I'd like to check in")
    assert "screen" not in desk.say("")
    assert "screen" in desk.say("I'm Eve Stone, here to see Xavier Quince")
    assert "a colleague" in desk.say("")
    assert [alert.title for alert in commands(desk, Alert)] == ["A visitor needs help"]


@pytest.mark.parametrize("words", ["", "I'm hungry", "yes", "I had a meeting with Bob", "is the lift open yet"])
def test_chatter_starts_nothing(desk, words):
    assert desk.say(words) + wait(desk, 6) == ""
    assert not desk.engine.state.personal


def test_a_question_interrupts_the_visit_which_then_goes_on(desk):
    desk.say(ANA)
    said = desk.say("Where is the loo?")
    assert said.startswith("The toilets")
    assert said.endswith("Is that right?")
    assert commands(desk, PointAt)[0].target[1] > 0
    desk.say("yes")
    assert "first floor" in desk.say("Where is my meeting?")


def test_the_question_is_put_again_after_an_explanation(desk):
    desk.say(ANA)
    desk.tick()
    assert (desk.say("Why did you ask me to confirm?") + wait(desk, 4)).endswith("Is that right?")
    assert "you're checked in" in desk.say("yes")


def test_the_kiosk_checks_people_in_while_the_robot_is_stopped(desk):
    desk.say(StaffStop())
    for text, choice in (("Check in", "Check in"), ("Ana Ruiz", None), ("Tom Bell", None), ("Yes", "Yes")):
        shown = screen(desk.visit, desk.engine.desk.config)
        assert choice in [one.label for one in shown.choices] if choice else shown.entry
        desk.say(Heard(text, "kiosk"))
    assert "you're checked in" in " ".join(desk.visit.lines)
    assert logged(desk) == [("Ana Ruiz", "Tom Bell")]
    assert not commands(desk, Say)


def test_touch_keeps_a_visit_alive_when_the_camera_has_lost_them(desk):
    desk.lobby.people = (VISITOR,)
    wait(desk, 2)
    desk.lobby.people = ()
    for _ in range(10):
        desk.say(Touched())
        wait(desk, 5)
    assert desk.visit
    assert "Goodbye" in wait(desk, 35)
    assert not desk.engine.state.personal


def test_someone_who_never_answers_is_greeted_once_and_let_go(desk):
    desk.lobby.people = (VISITOR,)
    said = wait(desk, 90)
    assert (said.count("welcome"), said.count("Take your time"), said.count("Goodbye")) == (1, 1, 1)


def test_a_party_is_logged_by_name_and_one_of_them_can_sign_out(desk):
    desk.say("There are two of us. I'm Omar Farouk, here to see Priya Nair")
    assert "Who else" in desk.say("yes")
    for words in ("Lucy Web", "yes", "that's all", "I'm leaving"):
        desk.say(words)
    assert "can't tell" in desk.say("Eve Stone")
    assert desk.say("Omar Faruk") == "Signing out Omar Farouk. Is that right?"
    assert "signed out" in desk.say("yes")
    assert logged(desk) == [("Lucy Webb", "Priya Nair")]


def test_a_delivery_for_nobody_known_goes_to_staff(desk):
    assert desk.say(Heard("Delivery", "kiosk")) == "Who is the delivery for?"
    assert desk.say("I don't know").startswith("Shall I ask a colleague")
    assert not commands(desk, Alert)
    assert "leave it at the desk" in desk.say("yes")
    assert [alert.title for alert in commands(desk, Alert)] == ["A delivery at reception"]


def test_a_long_wait_brings_a_reminder_and_then_staff_and_names_no_visitor(desk):
    for words in ("I'm David Chen, here to see Grace Okafor", "yes", "thanks"):
        desk.say(words)

    def after(minutes):
        return "".join(desk.tick(60 * minutes).said) + wait(desk, 5)

    assert after(4) == ""
    assert "sent a reminder" in after(1)
    visitor_log.reply(desk.setup.site, 1, "five minutes", desk.setup.now(desk.t))
    assert after(0.1) == "Grace Okafor will be with you in five minutes."
    assert after(9) == ""
    assert "have not heard from Grace Okafor" in after(6)
    assert "David" not in str(commands(desk, Alert))
    assert not desk.engine.state.personal


@pytest.mark.parametrize("words", ["Do I need to sign out?", "I don't need help", "No, I do not need any help, thanks"])
def test_naming_an_errand_is_not_asking_for_it(desk, words):
    desk.say(ANA)
    desk.say("yes")
    assert "shall I sign out" not in desk.say(words)
    assert logged(desk) == [("Ana Ruiz", "Tom Bell")]
    assert not commands(desk, Alert)


def test_nobody_is_seen_off_for_silence_while_something_goes_on_at_the_desk(desk):
    desk.say(ANA)
    desk.say("yes")
    desk.say(WatchDesk(15))
    assert "Enjoy your visit" not in wait(desk, 14)
    assert "Enjoy your visit" in wait(desk, 4)
