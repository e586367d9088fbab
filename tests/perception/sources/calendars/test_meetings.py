"""Who is expected, and by whom, from what calendars really export."""

from datetime import UTC

import pytest

from perception.sources.calendars.appointment import Attendee, KnownStaff, Notes
from perception.sources.calendars.reading import read_appointments
from tests.perception.sources.calendars.test_calendar import ANA, MONDAY, TOM, calendar

PRIYA = "ATTENDEE;CN=Priya Nair:mailto:priya@example.com"
STAFF = KnownStaff([("Tom Bell", "tom@example.com"), ("Priya Nair", "priya@example.com")])


def read(content, **options):
    return read_appointments(content.encode() if isinstance(content, str) else content, "book", UTC, **options)


def who(*lines, **options):
    return [(one.visitor, one.host) for one in read(calendar([MONDAY, *lines]), **options)]


@pytest.mark.parametrize(
    "title",
    [
        "Visitor: Ana Ruiz to see Tom Bell",
        "FW: Guest - Ana Ruiz from Acme\\, here to meet Tom Bell at 9:30",
        "Visitor: Ana Ruiz (host: Tom Bell)",
        "Visit: Ana Ruiz meeting with Tom Bell",
        "Visitor: Ana Ruiz - Tom Bell",
        "Ana Ruiz visiting Tom Bell",
        "Besuch: Ana Ruiz bei Tom Bell",
        "Besuch von Ana Ruiz bei Tom Bell",
        "Visiteur : Ana Ruiz pour Tom Bell",
        "Visite d'Ana Ruiz chez Tom Bell",
    ],
)
def test_a_title_is_enough_where_no_people_are_listed(title):
    for staff in (None, STAFF):
        assert who(f"SUMMARY:{title}", staff=staff) == [("Ana Ruiz", "Tom Bell")]


@pytest.mark.parametrize("title", ["Visit to London", "Guest lecture with Tom Bell", "Time to see Doctor Who", "Busy"])
def test_other_titles_bring_nobody_and_the_cause_is_given(title):
    notes = Notes()
    assert not who(f"SUMMARY:{title}", notes=notes)
    assert "list no people" in notes.barren


def test_the_titles_host_comes_before_the_assistant_who_organises():
    (one,) = read(calendar([MONDAY, TOM, "SUMMARY:Visitor: Ana Ruiz to see Priya Nair"]))
    assert (one.visitor, one.host, one.colleagues) == (
        "Ana Ruiz",
        "Priya Nair",
        (Attendee("Tom Bell", "tom@example.com"),),
    )
    assert who(TOM, "SUMMARY:Visitor: Ana Ruiz for Onboarding") == [("Ana Ruiz", "Tom Bell")]


@pytest.mark.parametrize(
    ("location", "room"),
    [
        ("Microsoft Teams-Besprechung", None),
        ("Réunion Microsoft Teams", None),
        ("Zoom: https://zoom.us/j/1?pwd=x\\, Passcode: hush", None),
        ("meet.google.com/abc-defg-hij", None),
        ("Google Meet (instructions in description)", None),
        ("Phone call", None),
        ("+49 30 901820\\,\\,4711#", None),
        ("Hauptstraße 12 10115 Berlin", "Hauptstraße 12 10115 Berlin"),
        ("Microsoft Teams Meeting\\; Oak Room", "Oak Room"),
        ("2.14 (Zoom)", "2.14"),
        ("Oak Room https://zoom.us/j/1?pwd=x", "Oak Room"),
        ("Teams Room 3", "Teams Room 3"),
        ("Weber", "Weber"),
    ],
)
def test_a_meeting_that_is_only_online_brings_nobody(location, room):
    assert [one.room for one in read(calendar([MONDAY, TOM, ANA, f"LOCATION:{location}"]))] == [room] * bool(room)


def test_a_booked_room_makes_an_online_meeting_a_visit():
    room = "ATTENDEE;CUTYPE=ROOM;CN=Oak:mailto:oak@example.com"
    assert [one.room for one in read(calendar([MONDAY, TOM, ANA, room, "LOCATION:Microsoft Teams Meeting"]))] == ["Oak"]


@pytest.mark.parametrize("kind", ["PRIVATE", "confidential", "X-PERSONAL"])
def test_a_private_series_brings_nobody_even_when_moved(kind):
    series = ["UID:1", MONDAY, "RRULE:FREQ=DAILY;COUNT=2", f"CLASS:{kind}", TOM, ANA]
    moved = ["UID:1", "RECURRENCE-ID:20270105T083000Z", "DTSTART:20270105T120000Z", TOM, ANA]
    assert not read(calendar(series, moved))


@pytest.mark.parametrize(
    "organiser",
    [
        "CN=Unknown Organiser:mailto:unknownorganizer@calendar.google.com",
        "CN=Front desk:mailto:c_1a2b@group.calendar.google.com",
        "CN=Bookings:mailto:no-reply@bookings.test",
    ],
)
def test_an_organiser_that_is_no_person_is_neither_visitor_nor_host(organiser):
    assert who(f"ORGANIZER;{organiser}", PRIYA, ANA, staff=STAFF) == [("Ana Ruiz", "Priya Nair")]
    assert not who(f"ORGANIZER;{organiser}", PRIYA, ANA, notes=(notes := Notes()))
    assert "has no host" in notes.warnings[0]


@pytest.mark.parametrize("mail", ["info@acme.test", "kbrown@acme.test", "k.brown@acme.test", "sales.team@acme.test"])
def test_an_address_that_spells_no_name_is_not_made_into_one(mail):
    for called in ("", f";CN={mail}", f";CN={mail.partition('@')[0]}"):
        assert who(TOM, f"ATTENDEE{called}:mailto:{mail}") == [(mail, "Tom Bell")]


def test_a_leavers_visitor_goes_to_a_colleague_or_else_to_staff():
    staff, notes = KnownStaff([("Priya Nair", "priya@example.com")], [Attendee("Tom Bell", "tom@example.com")]), Notes()
    assert who(TOM, PRIYA, ANA, staff=staff) == [("Ana Ruiz", "Priya Nair")]
    assert read(calendar([MONDAY, TOM, ANA]), staff=staff, notes=notes)[0].host_email == ""
    assert "Tom Bell has left" in notes.warnings[0]


@pytest.mark.parametrize(
    ("cell", "visitors"),
    [
        ("Eve Stone\nBo Li", ["Eve Stone", "Bo Li"]),
        ("- Stone, Eve\r\n\r\n- Li, Bo", ["Stone, Eve", "Li, Bo"]),
        ("Eve Stone\neve@acme.test\nBo Li\nbo@acme.test", ["Eve Stone", "Bo Li"]),
        ("eve.stone@acme.test, info@acme.test", ["Eve Stone", "info@acme.test"]),
        ("Eve\nStone", ["Eve Stone"]),
        ("Eve Stone\nAcme Widgets Ltd", ["Eve Stone"]),
    ],
)
def test_each_line_of_a_cell_is_a_visitor_unless_it_goes_on_from_the_last(cell, visitors):
    assert [one.visitor for one in read(f'Visitor,Host,Date\n"{cell}",Tom Bell,2027-01-14\n')] == visitors


@pytest.mark.parametrize(
    ("header", "no", "yes", "day"),
    [
        (
            "Betreff,Beginnt am,Beginnt um,Endet am,Ganztägiges Ereignis,Besprechungsplanung,"
            "Erforderliche Teilnehmer,Ort,Privat",
            *("Aus", "Ein", "4.2.2027"),
        ),
        (
            "Objet,Début,Début,Fin,Journée entière,Organisateur d'une réunion,Participants obligatoires,"
            "Emplacement,Privé",
            *("Faux", "Vrai", "04/02/2027"),
        ),
    ],
)
def test_outlooks_export_is_read_in_german_and_french(header, no, yes, day):
    rows = [
        f"Plan,{day},09:30:00,{day},{no},Tom Bell,Priya Nair;Eve Stone,Oak,{no}",
        f"Messe,{day},00:00:00,{day},{yes},Tom Bell,Bo Li,,{no}",
        f"Anwalt,{day},11:00:00,{day},{no},Tom Bell,Ana Ruiz,,{yes}",
        f"Call,{day},12:00:00,{day},{no},Tom Bell,Ana Ruiz,Microsoft Teams-Besprechung,{no}",
        f"Abgesagt: Plan,{day},13:00:00,{day},{no},Tom Bell,Ana Ruiz,,{no}",
    ]
    found = read("\r\n".join([header, *rows]).encode("cp1252"), staff=STAFF)
    assert [(one.visitor, f"{one.start:%m-%d %H:%M}", one.all_day, one.colleagues) for one in found] == [
        ("Bo Li", "02-04 00:00", True, ()),
        ("Eve Stone", "02-04 09:30", False, (Attendee("Priya Nair"),)),
    ]


@pytest.mark.parametrize("cell", ["Donnerstag, 4. März 2027 um 9:30 Uhr", "jeudi 4 mars 2027 à 9h30"])
def test_a_date_may_be_in_german_or_french_words(cell):
    assert f"{read(f'Besucher;Gastgeber;Termin{chr(10)}Bo Li;Tom;{cell}')[0].start:%F %R}" == "2027-03-04 09:30"
