"""What hosts, staff and visitors are told when messages are slow, refused or many: the real tree, office and server."""

import asyncio
import sqlite3
import threading
from contextlib import closing
from itertools import product

import pytest
from sqlalchemy import NullPool, create_engine

from behaviours.commands.base import Outcome, Start
from behaviours.commands.office import Alert, AlertDelivered, CheckIn, OfficeTrouble
from deploy.office import acknowledgements, delivery, visitor_log
from deploy.office.sources import staff_of
from knowledge.receiving.directory import Match
from knowledge.storage.migrations import revise
from perception.percepts.speech import Heard

TOM, STAFF = "tom.bell@example.com", "porter@example.org"
DOWN = "451 Try again later"


@pytest.fixture
def site(site_with, mail):
    return site_with(f'mail = "{mail.address}"\nstaff = ["{STAFF}"]\nreply_url = "http://desk.test"')


@pytest.fixture
def desk(open_desk, site):
    return open_desk(site)


def check_in(desk, name="Eve Stone"):
    return " ".join(desk.say(words) for words in (f"I'm {name}, here to see Tom Bell", "yes", "thanks"))


def wait(desk, seconds, step_s=5.0):
    return " ".join(text for _ in range(round(seconds / step_s)) for text in desk.tick(step_s).said)


def order(desk, command):
    desk.office.send(Start(0, command))


def inputs(desk, kind):
    return [one for moment in desk.moments for one in moment.inputs if isinstance(one, kind)]


def test_a_refused_address_is_tried_once_and_named_to_staff_and_the_visitor_hears_the_truth(desk, site, mail):
    tries = []
    mail.refuse = lambda address: address == TOM and (tries.append(address) or "550 5.1.1 No such user")
    said = check_in(desk) + wait(desk, 400)
    assert "my message has not reached Tom Bell" in said
    assert "reminder" not in said
    (alert,) = mail.to(STAFF)
    assert all(words in alert.get_content() for words in (f"Tom Bell at {TOM}", "550", "find this host"))
    assert len(tries) == 1
    with visitor_log.opened(site) as log:
        assert TOM in delivery.refused(log.outbox, site.settings.office, staff_of(site))[0]
    mail.refuse = lambda address: None
    assert "asking a colleague to find Tom Bell" in check_in(desk, "Max Frost")
    assert "letting Tom Bell know" in check_in(desk, "Ida Snow")


def test_staff_are_asked_to_find_the_recipient_of_a_parcel_whose_address_is_refused(desk, mail):
    mail.refuse = {TOM: "550 No such user"}.get
    desk.say(Heard("I have a parcel for Tom Bell", "kiosk"))
    desk.say("yes")
    wait(desk, 20)
    assert mail.subjects(STAFF) == ["A delivery is waiting for Tom Bell"]


def test_nobody_is_said_to_have_been_told_while_mail_is_down(desk, mail):
    mail.refuse = lambda address: DOWN
    said = check_in(desk) + wait(desk, 700, 10) + desk.say("check in") + desk.say(Heard("Call a person", "kiosk"))
    assert "Sorry to keep you waiting" in said
    assert "have not been able to reach a colleague" in said
    assert "I have asked" not in said
    assert "I have sent" not in said
    assert "451 Try again later" in inputs(desk, OfficeTrouble)[-1].text


@pytest.mark.parametrize("signs_out", [True, False])
def test_what_is_no_longer_true_when_mail_comes_back_is_not_sent(desk, site, mail, signs_out):
    mail.refuse = lambda address: DOWN
    check_in(desk)
    wait(desk, 700, 20)
    if signs_out:
        visitor_log.check_out(site, 1, desk.setup.now(desk.t))
    mail.refuse = lambda address: None
    desk.tick(40 if signs_out else 3 * 86_400)
    wait(desk, 100)
    assert mail.envelopes == []


def test_a_sign_out_that_is_undone_costs_no_message(desk, site, mail):
    mail.refuse = lambda address: DOWN
    check_in(desk)
    visitor_log.check_out(site, 1, desk.setup.now(desk.t))
    mail.refuse = lambda address: None
    wait(desk, 30)
    with visitor_log.opened(site) as log:
        assert log.undo_check_out(1)
    wait(desk, 330)
    assert mail.subjects(TOM) == ["Eve Stone is at reception", "Eve Stone is still waiting"]


def test_a_greylisted_arrival_still_comes_before_its_reminder(desk, mail):
    mail.refuse = {TOM: "450 Greylisted"}.get
    check_in(desk)
    wait(desk, 330)
    mail.refuse = lambda address: None
    wait(desk, 40)
    assert mail.subjects(TOM) == ["Eve Stone is at reception", "Eve Stone is still waiting"]


def test_staff_are_not_sent_to_find_a_host_whose_message_has_arrived_meanwhile(desk, mail):
    mail.refuse = lambda address: DOWN
    check_in(desk)
    wait(desk, 100)
    for refusals in ({STAFF: DOWN}, {}):
        mail.refuse = refusals.get
        wait(desk, 40)
    assert (len(mail.to(TOM)), mail.subjects(STAFF)) == (1, [])


def test_a_message_keeps_its_id_over_tries_and_is_not_repeated_to_a_server_that_hangs_up(desk, mail):
    async def defer_then_hang_up(server):
        return DOWN if len(mail.envelopes) == 1 else server.transport.close()

    mail.on_data = defer_then_hang_up
    check_in(desk)
    wait(desk, 200)
    first, second = mail.to(TOM)
    assert first["Message-ID"] == second["Message-ID"]
    assert "never confirmed" in mail.to(STAFF)[0].get_content()


def test_each_parcel_is_announced_and_those_that_queue_are_counted(desk, mail):
    for refusal in (None, None, DOWN, DOWN):
        mail.refuse = {TOM: refusal}.get
        desk.say(Heard("I have a parcel for Tom Bell", "kiosk"))
        desk.say("yes")
    mail.refuse = lambda address: None
    wait(desk, 20)
    assert mail.subjects(TOM) == ["A delivery for you", "A delivery for you", "A delivery for you (2 messages)"]


def test_two_hundred_arrivals_for_one_host_make_a_few_messages_that_name_them_all(desk, mail):
    names = [f"Guest {a}{b}{c}" for a, b, c in product("BCDFGHJK", "aeiou", "lmnrs")]
    said = []
    for name in names:
        order(desk, CheckIn(Match(name, "Tom Bell", TOM)))
        said += desk.tick(5.0).said
    said += [text for _ in range(100) for text in desk.tick(10.0).said]
    arrivals = " ".join(one.get_content() for one in mail.to(TOM) if "at reception" in one["Subject"])
    assert [arrivals.count(name) for name in names] == [1] * 200
    assert (len(mail.to(TOM)) <= 20, 1 <= len(mail.to(STAFF)) <= 8, len(said) <= 14) == (True, True, True)
    assert not desk.engine.state.personal


def test_an_urgent_alert_passes_a_slow_message_and_a_locked_database_and_is_never_gathered(desk, site, mail, until):
    released = threading.Event()

    async def hold_the_first(server):
        if len(mail.envelopes) == 1:
            await asyncio.to_thread(released.wait, 60)

    mail.on_data = hold_the_first
    order(desk, Alert("Routine", "No hurry."))
    until(lambda: mail.envelopes, desk)
    with closing(sqlite3.connect(site.database)) as other:
        other.execute("BEGIN EXCLUSIVE")
        for count in range(1, 8):
            order(desk, Alert("Fire", "Come.", urgent=True, subject="fire", acknowledge=True))
            until(lambda count=count: inputs(desk, AlertDelivered).count(AlertDelivered("fire")) == count, desk)
    released.set()
    wait(desk, 20)
    assert mail.subjects(STAFF) == ["Routine"] + ["Fire"] * 7
    assert f"http://desk.test/acknowledge/{acknowledgements.token(site, 'fire')}" in mail.to(STAFF)[1].get_content()


def test_an_alert_replaces_an_unsent_one_on_its_subject(desk, mail):
    mail.refuse = lambda address: DOWN
    for title in ("Smoke", "Fire"):
        order(desk, Alert(title, "Come.", urgent=True, subject="emergency"))
        wait(desk, 5)
    assert not inputs(desk, AlertDelivered)
    mail.refuse = lambda address: None
    wait(desk, 20)
    assert (mail.subjects(STAFF), inputs(desk, AlertDelivered)) == (["Fire"], [AlertDelivered("emergency")])


def test_a_check_in_waits_out_a_short_lock(desk, site):
    with closing(sqlite3.connect(site.database)) as other:
        other.execute("BEGIN EXCLUSIVE")
        order(desk, CheckIn(Match("Eve Stone", "Tom Bell", TOM)))
        wait(desk, 2, 1)
    desk.tick()
    assert [one for one in inputs(desk, Outcome) if one.handle == 0] == [Outcome(0)]


def test_a_webhook_that_is_gone_is_not_tried_again(site_with, open_desk, web):
    site, web.down, web.refusal = site_with(f'staff = ["json://{web.place}/secret-token"]'), True, 404
    desk = open_desk(site)
    order(desk, Alert("Routine", "No hurry."))
    wait(desk, 120)
    trouble = "Messages do not reach address 1 of office.staff: the service answered with HTTP status 404."
    assert (web.refused, inputs(desk, OfficeTrouble)[-1].text) == (2, trouble)


def test_messages_queued_in_format_1_are_sent_in_order(open_desk, site, mail):
    with create_engine(f"sqlite:///{site.database}", poolclass=NullPool).begin() as old:
        revise(old, 1)
        old.exec_driver_sql("DROP TABLE alembic_version")
        old.exec_driver_sql("PRAGMA user_version = 1")
        rows = [(TOM, "First", 9), (TOM, "Second", 0), ("staff 1", "Third", 0)]
        old.exec_driver_sql("INSERT INTO outbox VALUES (NULL, ?, ?, 'Text', 0, unixepoch(), ?, NULL)", rows)
    wait(open_desk(site), 10, 1)
    assert mail.subjects(TOM) == ["First", "Second"]
    assert mail.subjects(STAFF)[0] == "Third"


def test_an_answer_given_while_the_office_was_down_is_passed_on_once(open_desk, site):
    with closing(first := open_desk(site)):
        check_in(first)
    visitor_log.reply(site, 1, "coming", first.setup.now(first.t))
    for expected in (["Tom Bell is on the way."], []):
        wait(desk := open_desk(site), 10, 1)
        assert [text for moment in desk.moments for text in moment.said] == expected


def test_a_restart_brings_no_second_reminder(open_desk, site, mail):
    with closing(first := open_desk(site)):
        check_in(first)
        wait(first, 330, 10)
    wait(open_desk(site), 360, 10)
    assert mail.subjects(TOM) == ["Eve Stone is at reception", "Eve Stone is still waiting"]


def test_a_refused_address_is_reported_once_whoever_comes_next_and_however_often_the_desk_restarts(
    open_desk, site, mail
):
    mail.refuse = lambda address: "550 No such user" if address == TOM else None
    desk = open_desk(site)
    said = check_in(desk) + wait(desk, 10, 1)
    for _ in range(2):
        said += desk.say("Where are the toilets?") + desk.say("goodbye") + wait(desk, 10, 1)
    alerts = mail.subjects(STAFF)
    for _ in range(2):
        said += wait(open_desk(site), 10, 1)
    assert said.count("has not reached Tom Bell") == 1
    assert mail.subjects(STAFF) == alerts != []
