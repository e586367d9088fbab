from datetime import date
from zoneinfo import ZoneInfo

import pytest

from perception.errors import InputError
from perception.sources.calendars.appointment import KnownStaff
from perception.sources.calendars.reading import read_appointments

TOM = "ORGANIZER;CN=Tom Bell:mailto:tom@example.com"
ANA = "ATTENDEE;ROLE=REQ-PARTICIPANT;CN=Ana Ruiz:mailto:ana@example.org"
MONDAY = "DTSTART:20270104T083000Z"
CUSTOM_ZONE = """BEGIN:VTIMEZONE
TZID:(UTC+01:00) Amsterdam\\, Berlin
BEGIN:STANDARD
DTSTART:16010101T030000
TZOFFSETFROM:+0200
TZOFFSETTO:+0100
RRULE:FREQ=YEARLY;INTERVAL=1;BYDAY=-1SU;BYMONTH=10
END:STANDARD
BEGIN:DAYLIGHT
DTSTART:16010101T020000
TZOFFSETFROM:+0100
TZOFFSETTO:+0200
RRULE:FREQ=YEARLY;INTERVAL=1;BYDAY=-1SU;BYMONTH=3
END:DAYLIGHT
END:VTIMEZONE"""


def calendar(*events, head="VERSION:2.0"):
    body = [line for event in events for line in ("BEGIN:VEVENT", *event, "END:VEVENT")]
    return "\r\n".join(["BEGIN:VCALENDAR", head, *body, "END:VCALENDAR", ""]).encode()


def read(content, **options):
    return read_appointments(content, "book.ics", ZoneInfo("Europe/Berlin"), **options)


def starts(content, **options):
    return [one.start.isoformat(timespec="minutes") for one in read(content, **options)]


@pytest.mark.parametrize(
    ("start", "head"),
    [
        ("DTSTART:20270705T073000Z", "VERSION:2.0"),
        ("DTSTART:20270705T073000Z", "X-WR-TIMEZONE:America/New_York"),
        ("DTSTART:20270705T093000", "VERSION:2.0"),
        ("DTSTART;TZID=America/New_York:20270705T033000", "VERSION:2.0"),
        ("DTSTART;TZID=GMT Standard Time:20270705T083000", "VERSION:2.0"),
        ('DTSTART;TZID="Hawaiian Standard Time":20270704T213000', "VERSION:2.0"),
        ('DTSTART;TZID="(UTC+01:00) Amsterdam, Berlin":20270705T093000', CUSTOM_ZONE),
    ],
)
def test_each_way_of_naming_a_zone_gives_the_same_instant(start, head):
    assert starts(calendar([start, TOM, ANA], head=head), day=date(2027, 7, 5)) == ["2027-07-05T09:30+02:00"]


def test_a_series_keeps_its_clock_time_and_honours_exceptions_moves_and_cancellations():
    zone = "TZID=W. Europe Standard Time"
    series = [f"DTSTART;{zone}:20270301T093000", "RRULE:FREQ=WEEKLY;COUNT=5", f"EXDATE;{zone}:20270308T093000"]
    moved = [f"RECURRENCE-ID;{zone}:20270315T093000", f"DTSTART;{zone}:20270316T140000"]
    cancelled = [f"RECURRENCE-ID;{zone}:20270322T093000", f"DTSTART;{zone}:20270322T093000", "STATUS:CANCELLED"]
    content = calendar(["UID:1", *series, TOM, ANA], ["UID:1", *moved, TOM, ANA], ["UID:1", *cancelled])
    assert starts(content) == ["2027-03-01T09:30+01:00", "2027-03-16T14:00+01:00", "2027-03-29T09:30+02:00"]


def test_a_moved_occurrence_that_names_nobody_keeps_the_people_of_its_series():
    series = ["UID:1", MONDAY, "RRULE:FREQ=DAILY;COUNT=2", "LOCATION:Oak", TOM, ANA]
    moved = ["UID:1", "RECURRENCE-ID:20270105T083000Z", "DTSTART:20270105T120000Z"]
    (one,) = read(calendar(series, moved), day=date(2027, 1, 5))
    assert (one.visitor, one.host, one.start.hour, one.room) == ("Ana Ruiz", "Tom Bell", 13, "Oak")


def test_a_later_version_of_an_event_replaces_the_earlier():
    old = ["UID:1", "SEQUENCE:0", MONDAY, "DTEND:20270104T093000Z", TOM, ANA]
    new = ["UID:1", "SEQUENCE:1", "DTSTART:20270204T083000Z", "DTEND:20270204T093000Z", TOM, ANA]
    content = calendar(old, new, ["UID:2", *new[2:]], ["UID:3", *old[2:5], ANA.replace("Ana Ruiz", "Bo Li")])
    assert [one.visitor for one in read(content, day=date(2027, 1, 4))] == ["Bo Li"]


def test_an_all_day_event_covers_each_day_before_its_end():
    content = calendar(["DTSTART;VALUE=DATE:20270104", "DTEND;VALUE=DATE:20270106", TOM, ANA])
    assert starts(content) == ["2027-01-04T00:00+01:00", "2027-01-05T00:00+01:00"]
    assert read(content, day=date(2027, 1, 5))[0].all_day


def test_staff_rooms_and_those_who_declined_are_no_visitors():
    others = [
        "ATTENDEE;CN=Tom Bell:mailto:TOM@example.com",
        "ATTENDEE;CN=Priya Nair:mailto:priya@uk.example.com",
        "ATTENDEE;CUTYPE=ROOM;CN=Oak:mailto:oak@rooms.test",
        "ATTENDEE;PARTSTAT=DECLINED;CN=Bo Li:mailto:bo@example.org",
    ]
    unnamed = "ATTENDEE;CN=lucy.webb@example.org:mailto:lucy.webb@example.org"
    found = read(calendar([MONDAY, TOM, *others, ANA, unnamed], [MONDAY, TOM, *others], [MONDAY, "SUMMARY:Lunch"]))
    assert [(one.visitor, one.host, one.room) for one in found] == [
        ("Ana Ruiz", "Tom Bell", "Oak"),
        ("Lucy Webb", "Tom Bell", "Oak"),
    ]


def test_a_shared_public_mail_domain_makes_nobody_a_colleague():
    content = calendar([MONDAY, TOM, ANA]).replace(b"example.com", b"gmail.com").replace(b"example.org", b"gmail.com")
    assert len(read(content)) == 1


def test_the_staff_list_shows_who_is_the_host_when_the_visitor_sent_the_invitation():
    event = [MONDAY, "ORGANIZER;CN=Ana Ruiz:mailto:ana@example.org", "ATTENDEE;CN=Tom Bell:mailto:tom@example.com"]
    (one,) = read(calendar(event), staff=KnownStaff([("Tom Bell", "tom@example.com")]))
    assert (one.visitor, one.host) == ("Ana Ruiz", "Tom Bell")


def test_every_form_of_cancellation_is_passed_over():
    assert not read(calendar([MONDAY, TOM, ANA, "SUMMARY:Canceled: Review"], [MONDAY, TOM, ANA, "STATUS:CANCELLED"]))
    assert not read(calendar([MONDAY, TOM, ANA], head="METHOD:CANCEL"))


@pytest.mark.parametrize("ending", [b"\n", b"\r", b" \r\n", b"\r\n\r\n"])
def test_any_line_ending_reads_alike(ending):
    assert starts(calendar([MONDAY, TOM, ANA]).replace(b"\r\n", ending)) == ["2027-01-04T09:30+01:00"]


def test_a_line_folded_inside_a_letter_is_whole_again():
    content = calendar([MONDAY, TOM, ANA]).replace(b"Ruiz", b"Ru\xc3\r\n \xadz")
    assert read(b"\xef\xbb\xbf" + content)[0].visitor == "Ana Ruíz"


@pytest.mark.parametrize(
    ("content", "cause"),
    [
        (calendar(["DTSTART;TZID=Nowhere Time:20270104T093000", TOM, ANA]), "Nowhere Time"),
        (calendar(["DTSTART:soon", TOM, ANA]), "DTSTART"),
        (calendar([MONDAY, "RRULE:FREQ=SECONDLY", TOM, ANA]), "limit"),
        (calendar([MONDAY, TOM, ANA])[:-30], "cut short"),
        (b"<html>Please sign in</html>", "not a calendar"),
    ],
)
def test_a_faulty_calendar_is_refused_with_its_cause(content, cause):
    with pytest.raises(InputError, match=cause):
        read(content)
