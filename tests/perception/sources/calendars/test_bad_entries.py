"""One bad event or row costs only itself, and its warning names no visitor."""

from datetime import UTC, date

import pytest

from perception.errors import InputError
from perception.sources.calendars import calendar as reader
from perception.sources.calendars.appointment import Notes
from perception.sources.calendars.reading import read_appointments
from tests.perception.sources.calendars.test_calendar import ANA, MONDAY, TOM, calendar

BO = "ATTENDEE;CN=Bo Lindqvist:mailto:bo@example.net"
GOOD = ["UID:good", MONDAY, TOM, ANA]


def read(content, **options):
    notes = Notes()
    content = content.encode() if isinstance(content, str) else content
    found = read_appointments(content, "book", UTC, notes=notes, **{"day": date(2027, 1, 4)} | options)
    return [(one.visitor, f"{one.start:%H:%M}") for one in found], notes.warnings


@pytest.mark.parametrize(
    ("lines", "cause"),
    [
        (["DTSTART;TZID=Our Own Zone:20270104T100000"], '"Our Own Zone"'),
        (["DTSTART;TZID=Europe:20270104T100000"], "DTSTART"),
        (["DTSTART:after lunch"], "DTSTART"),
        (["DTSTART:20270230T100000Z"], "DTSTART"),
        ([], "no DTSTART"),
        ([MONDAY, "RRULE:FREQ=FORTNIGHTLY"], "RRULE"),
        ([MONDAY, "RRULE:BYDAY=MO"], "cannot be followed"),
        ([MONDAY, "RRULE:FREQ=MINUTELY"], "once an hour"),
        ([MONDAY, "RRULE:FREQ=HOURLY;BYSETPOS=3"], "within the limit"),
        ([MONDAY, "RRULE:FREQ=DAILY", "EXDATE:sometimes"], "EXDATE"),
    ],
)
def test_a_bad_event_is_named_and_the_rest_are_read(lines, cause, monkeypatch):
    monkeypatch.setattr(reader, "SERIES_S", 0.3)
    found, warnings = read(
        calendar(["UID:bad", "SUMMARY:Tender", *lines, TOM, BO], GOOD),
        day=None,
        since=date(2027, 1, 4),
        until=date(2027, 3, 1),
    )
    assert found == [("Ana Ruiz", "08:30")]
    assert len(warnings) == 1
    assert '"Tender"' in warnings[0]
    assert cause in warnings[0]


@pytest.mark.parametrize(
    "lines",
    [
        ['DTSTART;TZID="(UTC+02:00) Helsinki, Kyiv, Riga, Sofia":20270705T130000'],
        ["DTSTART;TZID=(UTC+01:00) Bruxelles, Copenhague, Madrid, Paris:20270705T120000"],
        ['DTSTART;TZID="(GMT-05:00) Eastern Time (US & Canada)":20270705T060000'],
        ['DTSTART;TZID="(UTC) Dublin, Edinburgh, Lisbon, London":20270705T110000'],
        ["DTSTART;TZID=GMT+0300:20270705T130000"],
        ["DTSTART:20270628T100000Z", "RRULE:FREQ=WEEKLY; BYDAY=SU, MO;"],
        ["DTSTART:20270705T100000Z", "DTEND:later"],
        ["DTSTART:20270705T100000Z", "DTEND:20270705T090000Z"],
        ["DTSTART:20270705T100000Z", "DESCRIPTION:a line", "that was never folded"],
        ["DTSTART:20270705T100000Z", "BEGIN:VALARM", "TRIGGER:soon", "ATTENDEE:mailto:x.y@other.test", "END:VALARM"],
    ],
)
def test_a_slip_whose_meaning_is_plain_costs_nothing(lines):
    assert read(calendar([*lines, TOM, BO]), day=date(2027, 7, 5)) == ([("Bo Lindqvist", "10:00")], [])


def test_a_missing_end_a_broken_zone_and_a_broken_guest_spoil_nothing_else():
    zone = "BEGIN:VTIMEZONE\nTZID:Odd\nBEGIN:STANDARD\nTZOFFSETTO:much\nEND:STANDARD\nEND:VTIMEZONE"
    content = calendar(["DTSTART:20270104T100000Z", TOM, 'ATTENDEE;CN="Eve Stone', BO], GOOD, head=zone)
    found, (warning,) = read(content.replace(b"END:VEVENT\r\n", b"", 1))
    assert found == [("Ana Ruiz", "08:30"), ("Bo Lindqvist", "10:00")]
    assert "ATTENDEE" in warning
    assert "Eve" not in warning


def test_a_bad_or_private_occurrence_leaves_the_rest_of_its_series():
    series = ["UID:1", MONDAY, "RRULE:FREQ=DAILY;COUNT=3", TOM, ANA]
    bad = ["UID:1", "RECURRENCE-ID:20270105T083000Z", "DTSTART:tbc"]
    private = ["UID:1", "RECURRENCE-ID:20270106T083000Z", "DTSTART:20270106T083000Z", "CLASS:PRIVATE"]
    found, warnings = read(calendar(series, bad, private), day=None)
    assert (found, len(warnings)) == ([("Ana Ruiz", "08:30")], 1)


def test_no_warning_quotes_a_private_event_or_a_guests_name_or_tells_of_the_past():
    bad = "DTSTART;TZID=Nowhere:20270104T100000"
    events = [
        [bad, "SUMMARY:Clinic", "CLASS:CONFIDENTIAL", TOM, BO],
        [bad, "SUMMARY:Lunch with Mr Lindqvist", TOM, BO],
        [bad, "SUMMARY:Visitor: Eve Stone to see Tom Bell"],
        [bad.replace("2027", "2025"), TOM, BO],
    ]
    _, warnings = read(calendar(*events, GOOD))
    assert len(warnings) == 2
    assert not [word for word in ("Clinic", "Lindqvist", "Eve") if word in str(warnings)]


@pytest.mark.parametrize(
    "row",
    [
        "Eve Stone,Tom Bell,2027-02-30 10:00",
        "Eve Stone,Tom Bell,2027-01-04 25:00",
        "Eve Stone,Tom Bell,05/01/2027 10:00",
        "Eve Stone,,2027-01-04 10:00",
        "Tom Bell,2027-01-04 10:00,Eve Stone",
        ",Tom Bell,2027-01-04 10:00",
        '"Eve Stone,Tom Bell,2027-01-04 10:00',
        f"Eve{'e' * 3000},Tom Bell,2027-01-04 10:00",
    ],
    ids=lambda row: row[-40:],
)
def test_a_bad_row_is_named_and_the_rest_are_read(row):
    found, (warning,) = read(
        f'Visitor,Host,Start\n{row}\nAna Ruiz,Tom Bell,2027-01-04 09:30\n"Bo Li",Tom,2027-01-04 11:00'
    )
    assert found == [("Ana Ruiz", "09:30"), ("Bo Li", "11:00")]
    assert "row 2" in warning
    assert "Eve" not in warning


def test_one_date_in_the_other_order_does_not_turn_the_rest():
    dates = ("01/04/2027", "01/25/2027", "01/26/2027", "27/01/2027", "31/02/2027", "30/02/2027")
    found, warnings = read("Visitor,Host,Date\n" + "".join(f"V{n},Tom,{day}\n" for n, day in enumerate(dates)))
    assert (found, len(warnings)) == ([("V0", "00:00")], 3)


def test_a_table_without_its_header_is_refused_without_quoting_anyone():
    with pytest.raises(InputError, match="no known heading"):
        read("Ana Ruiz,Tom Bell,2027-01-04\n")
