"""Each answer of a host reaches the right visitor, or else staff. The real tree and office, in a rehearsal."""

import pytest

from behaviours.commands.base import Start
from behaviours.commands.office import Alert, HostReplied, Remind
from behaviours.commands.robot import Say
from behaviours.perceiving.robot import StaffStop
from deploy.office import visitor_log
from perception.percepts.people import Engagement, Person


@pytest.fixture
def desk(open_desk):
    return open_desk(rehearsal=True)


def check_in(desk, name, *last):
    for words in (f"I'm {name}, here to see Tom Bell", "yes", *(last or ["thanks"])):
        desk.say(words)


def wait(desk, seconds, step_s=1.0):
    return " ".join(text for _ in range(round(seconds / step_s)) for text in desk.tick(step_s).said)


def reply(desk, visit, answer):
    assert visitor_log.reply(desk.setup.site, visit, answer, desk.setup.now(desk.t))
    return wait(desk, 6)


def sent(desk, kind):
    started = (order.command for moment in desk.moments for order in moment.orders if isinstance(order, Start))
    return [command for command in started if isinstance(command, kind)]


def person(id_, engagement=Engagement.PASSING, distance=4.0):
    return Person(id_, (distance, 0.0, 1.6), distance, 0.0, engagement)


def check_in_seen(desk):
    desk.lobby.people = (person(1, Engagement.ENGAGED, 1.2),)
    wait(desk, 2)
    check_in(desk, "Eve Stone")
    desk.lobby.people = (person(1),)


@pytest.mark.parametrize("scripted", [False, True])
def test_a_host_who_was_coming_and_then_cannot_is_heard_by_the_visitor_and_staff(desk, scripted):
    check_in(desk, "Eve Stone")
    assert reply(desk, 1, "coming") == "Tom Bell is on the way."
    said = desk.say(HostReplied(1, "cannot come")) + wait(desk, 6) if scripted else reply(desk, 1, "cannot come")
    assert "Tom Bell cannot come" in said
    assert [alert.title for alert in sent(desk, Alert)] == ["Tom Bell cannot come to their visitor"]


def test_an_answer_after_staff_have_taken_over_reaches_both(desk):
    check_in(desk, "Eve Stone")
    assert "have not heard from Tom Bell" in wait(desk, 660, 10)
    assert reply(desk, 1, "coming") == "Tom Bell is on the way."
    assert "Tom Bell is on the way" in sent(desk, Alert)[-1].text


def test_news_for_one_of_a_hosts_visitors_is_not_given_to_the_other(desk):
    check_in(desk, "Eve Stone")
    wait(desk, 120, 10)
    check_in(desk, "Max Frost", "what are your hours?")
    assert reply(desk, 1, "cannot come") == ""
    assert "cannot come" not in " ".join(desk.visit.lines)
    said = desk.say("thanks") + wait(desk, 3)
    assert "This is for the visitor who checked in at 9:25. I'm sorry, Tom Bell cannot come." in said
    assert "checked in at 9:27" in reply(desk, 2, "cannot come")
    first, second = sent(desk, Alert)
    assert ("Visit 1," in first.text, "Visit 2," in second.text) == (True, True)


def test_two_who_checked_in_within_a_minute_are_told_apart_by_their_order(desk):
    for name in ("Eve Stone", "Max Frost"):
        check_in(desk, name)
    assert reply(desk, 2, "coming") == "This is for the second visitor who checked in at 9:25. Tom Bell is on the way."


def test_one_answer_serves_a_whole_party(desk):
    for words in ("There are two of us. I'm Eve Stone, here to see Tom Bell", "yes", "Max Frost", "yes", "no", "bye"):
        desk.say(words)
    assert reply(desk, 2, "coming") + wait(desk, 700, 20) == "Tom Bell is on the way."
    assert not sent(desk, Alert | Remind)


@pytest.mark.parametrize(("stopped_s", "spoken", "alerts"), [(0, True, 0), (30, True, 1), (300, False, 1)])
def test_an_answer_waits_for_a_stopped_robot_while_it_is_fresh_and_goes_to_staff(desk, stopped_s, spoken, alerts):
    check_in(desk, "Eve Stone")
    desk.say(StaffStop())
    assert reply(desk, 1, "coming") + wait(desk, stopped_s, 5) == ""
    desk.say(StaffStop(False))
    wait(desk, 5)
    assert (Say("Tom Bell is on the way.") in sent(desk, Say)) == spoken
    assert [alert.title for alert in sent(desk, Alert)] == ["Please pass on an answer from Tom Bell"] * alerts


def test_an_answer_for_someone_out_of_view_is_spoken_and_also_goes_to_staff(desk):
    check_in_seen(desk)
    desk.lobby.people = ()
    wait(desk, 20)
    assert "five minutes" in reply(desk, 1, "five minutes")
    assert len(sent(desk, Alert)) == 1


def test_nobody_apologises_or_is_alerted_once_the_lobby_has_emptied_though_others_cross_it(desk):
    check_in_seen(desk)
    said = wait(desk, 60, 5)
    for passer_by in range(2, 30):
        desk.lobby.people = ()
        said += wait(desk, 20, 5)
        desk.lobby.people = (person(passer_by),)
        said += wait(desk, 10, 5)
    assert (said.strip(), sent(desk, Alert), sent(desk, Remind)) == ("", [], [Remind(1, in_view=False)])


def test_a_visitor_whom_the_camera_lost_for_a_while_is_still_looked_after(desk):
    check_in_seen(desk)
    desk.lobby.people = ()
    wait(desk, 120, 10)
    desk.lobby.people = (person(7),)
    said = wait(desk, 540, 5)
    assert ("sent a reminder" in said, "have not heard" in said, len(sent(desk, Alert))) == (True, True, 1)
