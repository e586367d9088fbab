"""The roll call changes only on purpose."""

from datetime import timedelta

import pytest

from deploy.office import visitor_log
from knowledge.receiving.directory import code_of
from perception.percepts.speech import Heard
from perception.sources.calendars.appointment import Appointment


@pytest.fixture
def desk(open_desk):
    return open_desk(rehearsal=True)


def log_in(desk, visitor, host="Tom Bell", hours_ago=1):
    at = desk.setup.began - timedelta(hours=hours_ago)
    with visitor_log.opened(desk.setup.site) as log:
        return log.check_in(visitor, host, host.lower(), "", at, at)


def inside(desk):
    return [(entry.visitor, entry.host) for entry in visitor_log.roll_call(desk.setup.site)]


def test_a_similar_name_is_read_back_with_nothing_else_and_a_no_changes_nothing(desk):
    log_in(desk, "Catherine Meyer")
    assert desk.say("Please sign me out, I'm Katherine Mayer") == "Signing out Catherine Meyer. Is that right?"
    assert "not signed anyone out" in desk.say("no")
    desk.say("yes")
    assert len(inside(desk)) == 1


@pytest.mark.parametrize(
    "answer",
    [
        "Is it OK if I'm leaving my coat here?",
        "is it okay if I'm leaving my bag on the right",
        "don't sign me out",
        "I'm not sure",
        "yes, no",
        "bye",
        "yes, check me in",
        "No, Nora Blake",
    ],
)
def test_nothing_but_a_yes_to_the_read_back_signs_anyone_out(desk, answer):
    log_in(desk, "Nina Vogel")
    assert "Is that right?" in desk.say("I'm Nina Vogel, and I'm leaving")
    desk.say(answer)
    assert len(inside(desk)) == 1


def test_a_yes_to_a_check_in_is_no_yes_to_a_sign_out(desk):
    log_in(desk, "Nina Vogel")
    desk.say("I'm Nina Vogel, here to see Grace Okafor")
    desk.say("yes, and I'm leaving at five")
    assert ("Nina Vogel", "Tom Bell") in inside(desk)


@pytest.mark.parametrize("answer", ["Yes", "um, yes, that's me, thank you", "Yes. Where are the toilets?"])
def test_the_kiosk_and_speech_sign_out_after_a_yes(desk, answer):
    log_in(desk, "Nina Vogel")
    for words in (Heard("Sign out", "kiosk"), Heard("Nina Vogel", "kiosk"), answer):
        said = desk.say(words)
    assert ("signed out" in said, inside(desk)) == (True, [])


@pytest.mark.parametrize(
    "turns", [("I'm Wei Zhang, signing out", "Priya Nair"), ("Sign me out, I'm Wei Zhang, I came to see Priya Nair",)]
)
def test_namesakes_are_told_apart_by_their_host_whom_the_robot_never_names(desk, turns):
    log_in(desk, "Wei Zhang", "Priya Nair")
    log_in(desk, "Wei Zhang")
    said = " ".join(desk.say(words) for words in (*turns, "yes", "thanks"))
    assert inside(desk) == [("Wei Zhang", "Tom Bell")]
    assert not [host for host in ("Tom", "Priya") if host in said]
    assert "can't tell" in desk.say("Sign me out, I'm Wei Zhang, I came to see Priya Nair")


@pytest.mark.parametrize("by_code", [False, True])
@pytest.mark.parametrize("hours_ago", [10, 60])
def test_a_visit_from_an_earlier_day_can_be_signed_out(desk, hours_ago, by_code):
    entry = log_in(desk, "Nina Vogel", hours_ago=hours_ago)
    code = code_of(Appointment(entry.visitor, entry.host, entry.due))
    for words in ("I'd like to sign out", code if by_code else "Nina Vogel", "yes"):
        desk.say(words)
    assert inside(desk) == []


def test_todays_visit_is_meant_and_not_one_that_was_left_open_last_week(desk):
    log_in(desk, "Nina Vogel", "Priya Nair", hours_ago=170)
    log_in(desk, "Nina Vogel")
    for words in ("I'm Nina Vogel, signing out", "yes"):
        desk.say(words)
    assert inside(desk) == [("Nina Vogel", "Priya Nair")]
