from datetime import UTC, datetime, timedelta

import pytest

from knowledge.receiving.directory import Claim, Directory, Match, code_of
from knowledge.receiving.names import as_spoken, is_same, respelt
from perception.sources.calendars.appointment import Appointment, Attendee
from perception.sources.staff_list import Colleague

NINE, THREE = (datetime(2027, 1, 4, hour, tzinfo=UTC) for hour in (9, 15))
STAFF = [
    Colleague(name, f"{n}@example.com") for n, name in enumerate(["Tom Bell", "Jonas Müller", "Sam Lee", "Sam Lee"])
]
DIARY = [
    Appointment("Ruiz, Ana", "Bell, Tom", NINE),
    Appointment("Ruiz, Ana", "Bell, Tom", THREE),
    Appointment("Katherine O'Neill", "Jonas Müller", NINE),
    Appointment("Jon Smith", "Tom Bell", NINE),
    Appointment("John Smyth", "Tom Bell", NINE),
    Appointment("Bo Li", "Sam Lee", NINE, host_email="3@example.com"),
]
BOOK = Directory(STAFF, DIARY)


@pytest.mark.parametrize(
    ("name", "host", "visitor", "key"),
    [
        ("anna ruis", "Mr Bell", "Ana Ruiz", "0@example.com"),
        ("Ruiz Ana", "Thomas Bell", "Ana Ruiz", "0@example.com"),
        ("Ana Maria Ruiz", "Tom", "Ana Ruiz", "0@example.com"),
        ("Catherine O Neil", "Mueller Jonas", "Katherine O'Neill", "1@example.com"),
        ("Bo Lee", "Sam Lee", "Bo Li", "3@example.com"),
    ],
)
def test_an_appointment_is_found_despite_spelling_accents_and_order(name, host, visitor, key):
    found = BOOK.find(Claim(name, host), NINE)
    assert (found.visitor, found.host_key, found.due) == (visitor, key, NINE)


@pytest.mark.parametrize(
    ("claim", "finding"),
    [
        (Claim("John Smith", "Tom Bell"), "visitor"),
        (Claim("Ana", "Tom Bell"), "full name"),
        (Claim("Eve", "Tom Bell"), "full name"),
        (Claim("Eve Stone", "Sam Lee"), "host"),
        (Claim("Ana Ruiz", "Xavier Quince"), "unknown host"),
        (Claim(code="00000000"), "unknown code"),
    ],
)
def test_a_doubtful_claim_names_nobody(claim, finding):
    assert BOOK.find(claim, NINE) == finding


def test_a_walk_in_is_never_given_the_name_of_someone_who_is_booked():
    for claim in (Claim("Ana", "Tom Bell", spelt=("visitor",)), Claim("Ana Diaz", "Tom Bell", spelt=("visitor",))):
        assert BOOK.find(claim, NINE) == Match(claim.name, "Tom Bell", "0@example.com")


def test_a_code_gives_the_nearer_of_two_appointments():
    assert BOOK.find(Claim(code=code_of(DIARY[0])), THREE).due == THREE


@pytest.mark.parametrize(
    ("name", "spelling", "result"),
    [("John Smith", "Smyth", "John Smyth"), ("Sam", "Lee", "Sam Lee"), ("Bel Tim", "Tombell", "Tom Bell")],
)
def test_a_spelling_replaces_the_part_that_it_spells(name, spelling, result):
    assert respelt(name, spelling) == result


@pytest.mark.parametrize("name", ["Ana Ruiz | Acme", "Ana Ruiz [EXT]", "Ruiz, Ana (Acme)", "Ana Ruiz - Acme"])
def test_a_mail_programs_additions_are_no_part_of_a_name(name):
    assert as_spoken(name) == "Ana Ruiz"
    assert is_same(name, "ana ruiz")


def test_any_invited_colleague_can_be_asked_for_and_a_code_gives_the_organiser():
    booked = Appointment("Eve Stone", "Tom Bell", NINE, "Oak", colleagues=(Attendee("J. Müller", "1@example.com"),))
    directory = Directory(STAFF, [booked])
    assert directory.find(Claim("Eve Stone", "Jonas Müller"), NINE) == Match(
        "Eve Stone", "Jonas Müller", "1@example.com", "Oak", NINE
    )
    assert directory.find(Claim(code=code_of(booked)), NINE).host == "Tom Bell"


@pytest.mark.parametrize(
    ("mail", "name", "host", "now", "is_expected"),
    [
        ("kbrown@acme.test", "Kate Brown", "Tom Bell", THREE, True),
        ("brown.k2@acme.test", "Kate Brown", "Tom Bell", NINE, True),
        ("kbrown@acme.test", "Eve Stone", "Tom Bell", NINE, False),
        ("kbrown@acme.test", "Kate Brown", "Jonas Müller", NINE, False),
        ("info@acme.test", "Eve Stone", "Tom Bell", NINE, True),
        ("info@acme.test", "Eve Stone", "Tom Bell", THREE, False),
    ],
)
def test_a_bare_address_goes_to_whoever_fits_under_their_own_name(mail, name, host, now, is_expected):
    directory = Directory(STAFF, [Appointment(mail, "Tom Bell", NINE)])
    found = directory.find(Claim(name, host), now)
    assert (found.visitor, found.due) == (name, NINE if is_expected else None)
    assert not directory.spoken_names()[0]


def test_yesterdays_appointment_counts_only_just_after_midnight():
    late = NINE.replace(hour=23, minute=55)
    directory, claim = Directory(STAFF, [Appointment("Eve Stone", "Tom Bell", late)]), Claim("Eve Stone", "Tom Bell")
    assert [directory.find(claim, late + timedelta(hours=hours)).due for hours in (0.2, 10)] == [late, None]
