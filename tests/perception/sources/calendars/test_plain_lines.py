"""The quick reading of plain lines gives what the library gives."""

from datetime import date
from random import Random
from zoneinfo import ZoneInfo

import pytest

from perception.sources.calendars import calendar, events, plain
from perception.sources.calendars.appointment import Notes
from perception.sources.calendars.reading import read_appointments

STARTS = (
    *(":20270104T093000Z", ":20270104T093000", ";VALUE=DATE:20270104", ":20270104", ";VALUE=DATE:20270230"),
    *(";TZID=Europe/Berlin:20270328T023000", ";TZID=Europe/London:20271031T013000", ":20270104T240000Z"),
    *(";TZID=Pacific Standard Time:20270104T233000", ";TZID=Nowhere:20270104T093000", ":20270104T093060Z"),
    *(";TZID=Asia/Tokyo:20270104T093000Z", ";VALUE=DATE:20270107", ";TZID=Europe/London:20270328T013000"),
)
LINES = (
    'ORGANIZER;CN="Bell, Tom";SENT-BY="mailto:pa@example.com":mailto:tom@example.com',
    "ATTENDEE;ROLE=REQ-PARTICIPANT;PARTSTAT=ACCEPTED;CN=Zoë O'Neill:MAILTO:zoe@example.org",
    "ATTENDEE;CUTYPE=ROOM;CN=Room 2.14:mailto:room@example.com",
    'ATTENDEE;RSVP=TRUE;CN="King, Bob";X-NUM-GUESTS=0;EMAIL="bob@example.net":mailto:bob@example.net',
    "ATTENDEE:mailto:li.wei@example.net",
    "SUMMARY;LANGUAGE=en:Visitor: Ana Ruiz\\, Bob King to see Tom Bell",
    "LOCATION:Lab\\; first floor\\nleft",
)
EXTRAS = ("DURATION:P3D", "X-MICROSOFT-CDO-ALLDAYEVENT:TRUE", "SEQUENCE:3", "DTSTAMP:soon")


def invented(chance):
    def spoilt(line):
        at = chance.randrange(len(line) + 1)
        return line[:at] + chance.choice(' \t";:,=\\^%x\u00a0') + line[at + chance.randrange(2) :]

    lines = [spoilt(line) if chance.random() < 0.15 else line for line in LINES if chance.random() < 0.85]
    lines += [f"DTEND{chance.choice(STARTS)}"] * chance.randrange(2) + chance.sample(EXTRAS, chance.randrange(2))
    return "\n".join(
        ["BEGIN:VEVENT", f"UID:{chance.random()}", f"DTSTART{chance.choice(STARTS)}", *lines, "END:VEVENT\n"]
    )


@pytest.mark.parametrize("heading", ["", "X-WR-TIMEZONE:America/New_York\n"])
def test_appointments_and_warnings_are_those_that_the_libraries_alone_give(heading, monkeypatch):
    chance = Random(heading)
    content = f"BEGIN:VCALENDAR\n{heading}{''.join(invented(chance) for _ in range(400))}END:VCALENDAR\n".encode()

    def read():
        found = read_appointments(
            content, "a.ics", ZoneInfo("Europe/London"), since=date(2027, 1, 1), notes=(notes := Notes())
        )
        return [(repr(one), one.start.isoformat()) for one in found], sorted(notes.warnings)

    quick = read()
    for module, name in ((events, "plain_line"), (events, "plain_date"), (calendar, "plain_date")):
        monkeypatch.setattr(module, name, lambda _: None)
    assert quick == read()
    assert len(quick[0]) > 100


def test_what_calendar_programs_write_is_plain():
    assert all(map(plain.plain_line, LINES))
    assert plain.plain_date('DTSTART;TZID="Europe/Berlin":20270104T093000').isoformat() == "2027-01-04T09:30:00+01:00"
