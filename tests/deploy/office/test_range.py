"""What a receptionist is asked for besides a check-in by two full names: the real tree, interpreter and office."""

import json
from datetime import datetime, timedelta

import pytest
from typer.testing import CliRunner

from behaviours.commands.base import Start
from behaviours.commands.office import Alert, AnnounceParcel
from behaviours.receiving.screen import screen
from deploy import cli
from deploy.office import visitor_log
from deploy.office.retention import expire_by_date
from deploy.site.folder import open_site
from knowledge.receiving import question_log
from perception.percepts.speech import Heard, Meaning

STAFF = """Name,Email,Abteilung
Noor Aziz,noor@example.com,Legal
Kit Lund,kit.l@example.com,Sales
Kit Varga,kit.v@example.com,IT
Bram van der Hoek,bram@example.com,Sales
"""
TOPICS = """
[[reception.topics]]
title = "Lost property"
answer = "We keep lost things in the safe."
calls_staff = true
[[reception.topics]]
title = "Fern room"
answer = "Fern is behind the stairs."
"""


@pytest.fixture
def site(tmp_path):
    day = f"{datetime.now():%Y-%m-%d}"
    (tmp_path / "staff.csv").write_text(STAFF)
    (tmp_path / "booked.csv").write_text(
        "Visitor,Organisation,Host,Start,Room\n"
        f"Ilse Maron,Quillworks,Kit Varga,{day} 09:30,Fern\nOtto Ferris,Tarn Ltd,Bram van der Hoek,{day} 09:30,\n"
    )
    (tmp_path / "site.toml").write_text(f'[office]\ndirectory = "staff.csv"\nappointments = "booked.csv"\n{TOPICS}')
    return open_site(tmp_path)


@pytest.fixture
def desk(open_desk, site):
    desk = open_desk(site, rehearsal=True)
    desk.approach()
    return desk


def talk(desk, *turns):
    return [desk.say(words) for words in turns][-1]


def meant(intent, **fields):
    """A meaning as the interpreter might give it, for a case that no sentence brings about reliably."""
    return Meaning(
        Heard(fields.pop("text", "some words"), "scripted", listed=fields.pop("listed", None)), intent, **fields
    )


def sent(desk, kind):
    started = (order.command for moment in desk.moments for order in moment.orders if isinstance(order, Start))
    return [command for command in started if isinstance(command, kind)]


def said(desk):
    return " ".join(words for moment in desk.moments for words in moment.said)


def logged(desk):
    return [(entry.visitor, entry.host) for entry in visitor_log.roll_call(desk.setup.site)]


@pytest.mark.parametrize(
    ("turns", "visit"),
    [
        (["I'm Ilse Maron, here to see Kit"], ("Ilse Maron", "Kit Varga")),
        (["My name is Otto Ferris", "Someone in sales"], ("Otto Ferris", "Bram van der Hoek")),
        (["I'm Eve Stone", "Mr van der Hoek"], ("Eve Stone", "Bram van der Hoek")),
        (["I'm Eve Stone", "The legal department"], ("Eve Stone", "Noor Aziz")),
        (["I'm Eve Stone", "Someone in sales", "Mr Lund"], ("Eve Stone", "Kit Lund")),
        (
            ["I'm Eve Stein, here to see Kit Lund", "No", Heard("My name", "kiosk"), "S T O N E"],
            ("Eve Stone", "Kit Lund"),
        ),
        (["I'm Eve Stone, here to see Kit", "IT"], ("Eve Stone", "Kit Varga")),
        (["I'm Eve Stone, here to see Kit", "the second one"], ("Eve Stone", "Kit Lund")),
        (["I'm Eve, here to see Noor Aziz", "Eve Stone"], ("Eve Stone", "Noor Aziz")),
        (["I'm Eve Stone, here to see Kit Lund", "No, Noor Aziz"], ("Eve Stone", "Noor Aziz")),
        (
            ["I'm Eve Stone, here to see Kit Lund", "No", Heard("My name", "kiosk"), "Ada Stone"],
            ("Ada Stone", "Kit Lund"),
        ),
        (["I'm Eve Stone, here to see Kit Lund", "No, I was here first", "Yes"], ("Eve Stone", "Kit Lund")),
    ],
)
def test_any_mix_of_details_leads_to_a_read_back_and_only_a_yes_logs_it(desk, turns, visit):
    assert talk(desk, *turns).endswith("{}, to see {}. Is that right?".format(*visit))
    assert logged(desk) == []
    desk.say("yes")
    assert logged(desk) == [visit]


def test_namesakes_are_offered_by_department_and_not_by_name(desk):
    assert desk.say("I'm Eve Stone, here to see Kit").startswith("Which Kit: IT or Sales?")
    assert [one.label for one in screen(desk.visit, desk.engine.desk.config).choices[:2]] == ["IT", "Sales"]


@pytest.mark.parametrize(
    ("turns", "unsaid"),
    [
        ([meant("check_in", name="Maron", host="Kit Varga")], "Ilse"),
        ([meant("check_in", name="Ilse", host="Kit Varga", company="Quillworks")], "Maron"),
        ([meant("check_in", name="Ilse Maron", time="09:30"), meant("unsure")], "Varga"),
    ],
)
def test_a_part_of_the_details_checks_in_and_draws_out_no_other(desk, turns, unsaid):
    talk(desk, *turns, "yes")
    assert logged(desk) == [("Ilse Maron", "Kit Varga")]
    assert unsaid not in said(desk)


def test_a_near_namesake_hears_no_other_name_and_checks_in_as_themselves(desk):
    assert "spell" in desk.say("I'm Otto Harris, here to see Bram van der Hoek") + desk.say("H A R R I S")
    desk.say("yes")
    assert logged(desk) == [("Otto Harris", "Bram van der Hoek")]
    assert "Ferris" not in said(desk)
    assert "Harris" not in talk(desk, Heard("Sign out", "kiosk"), "Otto Parris")


def test_a_name_that_was_refused_is_not_offered_again(desk):
    assert desk.say("I'm Otto Feris, here to see Bram van der Hoek").startswith("Checking in Otto Ferris")
    assert talk(desk, "No", Heard("My name", "kiosk"), "Otto Feris").startswith("Checking in Otto Feris,")


def test_a_first_name_is_answered_alike_whether_or_not_it_is_expected(open_desk, site):
    replies = {open_desk(site).say(meant("check_in", name=name, host="Kit Varga")) for name in ("Ilse", "Edda")}
    assert replies == {"What is your full name?"}


def test_a_name_that_was_only_heard_is_spelt_and_never_matched_or_spoken(desk):
    assert "spell" in desk.say(meant("check_in", name="Ilse Marron", host="Kit Varga", listed=("Kit Varga",)))
    assert "first name" in desk.say("S T O N E")
    assert desk.say("E V E").startswith("Checking in Eve Stone, to see Kit Varga")
    assert "Ilse" not in said(desk)


@pytest.mark.parametrize("answer", ["the second", Heard("Sign out", "kiosk")])
def test_of_two_meanings_they_choose_one_and_keep_their_details(desk, answer):
    talk(desk, "I'm Eve Stone, here to see Noor Aziz", "yes", "goodbye")
    asked = desk.say(meant("check_in", rival="sign_out", name="Eve Stone", text="Eve Stone again"))
    assert asked == "Would you like to check in, or to sign out?"
    assert desk.say(answer).startswith("Signing out Eve Stone")


@pytest.mark.parametrize(("answer", "alarms"), [("yes", 1), ("no", 0)])
def test_a_doubtful_emergency_is_asked_about(desk, answer, alarms):
    assert desk.say(meant("human", rival="emergency.medical", text="She looks pale")) == "Is this an emergency?"
    desk.say(answer)
    assert ["She looks pale" in alert.text for alert in sent(desk, Alert)] == [True] * alarms


def test_a_doubtful_emergency_that_gets_no_answer_goes_to_staff(desk):
    desk.say(meant("human", rival="emergency.medical", text="She looks pale"))
    for _ in range(30):
        desk.tick(0.5)
    assert ["She looks pale" in alert.text for alert in sent(desk, Alert)] == [True]


@pytest.mark.parametrize(
    ("words", "title"),
    [
        ("My name is Eve Stone and I want to speak to a real person", "asks for a person"),
        ("I use a wheelchair and need a hand with the door", "access"),
        ("I work here and left my badge at home", "badge"),
        ("I have been waiting for ages and nobody has fetched me", "waited"),
        ("Where is lost property?", "Lost property"),
    ],
)
def test_staff_are_called_after_a_yes_and_told_why_without_the_name(desk, words, title):
    assert "Shall I call" in desk.say(words)
    assert not sent(desk, Alert)
    assert "I have asked a colleague" in desk.say("yes please")
    (alert,) = sent(desk, Alert)
    assert title in alert.title
    assert "Stone" not in alert.text


def test_a_no_to_a_person_goes_back_to_the_check_in(desk):
    talk(desk, "I'm Eve Stone", "Can I talk to a human?", "no")
    assert desk.say("Noor Aziz").startswith("Checking in Eve Stone, to see Noor Aziz")
    assert not sent(desk, Alert)


def test_a_delivery_is_read_back_and_its_kind_passed_on(desk):
    talk(desk, "I have a parcel that needs a signature", "It is for Kit", "Sales")
    assert not sent(desk, AnnounceParcel)
    assert "sign for it" in desk.say("yes")
    assert [(one.recipient, one.kind) for one in sent(desk, AnnounceParcel)] == [("Kit Lund", "signature")]


def test_staff_are_told_whom_a_delivery_is_for_when_the_list_has_nobody_so_called(desk):
    talk(desk, "I have a parcel for Xavier Quince", "yes")
    assert "Xavier Quince" in sent(desk, Alert)[0].text


def test_no_long_question_comes_twice_and_more_help_is_offered_once(desk):
    talk(desk, "Hello", "How are you today?", "I'm Ilse Maron, here to see Kit Varga", "yes")
    talk(desk, "Where is the Fern room?", "Are you recording me?", "What is your name?")
    assert (said(desk).count("whom have you come to see"), said(desk).count("anything else")) == (1, 1)


def test_someone_who_comes_back_is_told_their_room_only_for_both_names(open_desk, site):
    talk(open_desk(site, rehearsal=True), "I'm Ilse Maron, here to see Kit Varga", "yes")
    desk = open_desk(site, rehearsal=True)
    talk(desk, Heard("Which room is my meeting in?", "kiosk"), "Ilse Maron", "Xavier Quince")
    assert "Fern" not in said(desk)
    talk(desk, "cancel", Heard("Which room is my meeting in?", "kiosk"), "Ilse Maron")
    assert desk.say("Kit Varga").startswith("Fern is behind the stairs")


def test_a_second_unanswered_question_brings_an_offer_and_both_are_kept_without_names(desk, site):
    desk.say(meant("topic", text="Can Ilse Maron bring a parrot? Ring 07700 900123"))
    assert "Shall I call" in desk.say(meant("topic", text="does mr quince keep bees"))
    lines = CliRunner().invoke(cli.build(), ["questions", str(site.folder), "--json"]).stdout.splitlines()
    assert {json.loads(line).get("text") for line in lines} == {
        "Can … bring a parrot? Ring …",
        "does mr … keep bees",
        None,
    }
    expire_by_date(site, desk.setup.began + timedelta(days=31))
    with visitor_log.reading(site) as log:
        assert not question_log.listed(log.database, site.zone)


@pytest.mark.parametrize(
    "turns",
    [
        ("I'm Eve Stone, here to see Noor Aziz", "yes"),
        ("I have a parcel for Noor Aziz", "yes"),
        (Heard("Call a person", "kiosk"),),
    ],
)
def test_a_desk_that_can_reach_nobody_does_not_say_that_it_has(open_desk, site, turns):
    desk = open_desk(site)
    desk.approach()
    talk(desk, *turns)
    for _ in range(20):
        desk.tick(0.5)
    assert "look for a member of staff" in said(desk)
    assert not [words for words in ("I'm asking", "I have asked", "I'm letting") if words in said(desk)]


def test_talk_holds_a_conversation_and_leaves_the_site_as_it_was(site):
    before = sorted(site.folder.rglob("*"))
    lines = "I'm Ilse Maron, here to see Kit Varga\nyes\nWhy did you check me in?\n"
    shown = CliRunner().invoke(cli.build(), ["talk", str(site.folder)], input=lines).stdout
    assert "you're checked in" in shown
    assert "because" in shown
    assert sorted(site.folder.rglob("*")) == before
