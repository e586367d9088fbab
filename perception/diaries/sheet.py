"""Appointments from a CSV file or a workbook."""

import contextlib
import logging
import re
from collections.abc import Iterator
from datetime import date, datetime, time, tzinfo

from icalendar.timezone import tzp

from perception.diaries.appointment import Appointment, Staff, mail_in, name_in
from perception.diaries.dates import Order, day_and_time, numeric_order
from perception.tables import Row, read_rows
from perception.wording import fold

log = logging.getLogger(__name__)
_COLUMNS = {
    "visitor": "visitor, visitor name, guest, name, visitors name, visitor full name, name of visitor, visitors, "
    "guest name, guests, guest full name, full name, invitee, invitee name, attendee, attendee name, attendees, "
    "required attendees, client, client name, customer, customer name, candidate, candidate name, who, besucher, gast, "
    "visiteur, nom du visiteur, visitante, bezoeker, visitor email, guest email",
    "first": "visitor first name, guest first name, invitee first name, first name, given name, forename, vorname, "
    "prenom, voornaam",
    "last": "visitor last name, visitor surname, guest last name, invitee last name, last name, surname, family name, "
    "nachname, nom, achternaam",
    "optional": "optional attendees",
    "host": "host, host name, visiting, organiser, hosts name, host full name, name of host, hosts, hosted by, "
    "organizer, meeting organizer, meeting organiser, to see, here to see, meeting with, appointment with, with, "
    "person visited, person to see, person to visit, employee, employee name, staff, staff member, staff name, "
    "interviewer, contact person, contact, user name, gastgeber, ansprechpartner, hote, anfitrion, gastheer",
    "host_first": "host first name",
    "host_last": "host last name, host surname",
    "host_email": "host email, host email address, hosts email, host mail, organiser email, organizer email",
    "start": "start, date and time, start date time, start date and time, date time, starts, starts at, start at, "
    "when, begin, begins, appointment, appointment start, appointment date time, scheduled, scheduled for, expected, "
    "expected arrival, arrival, from, dtstart, beginn, termin",
    "date": "date, start date, visit date, date of visit, appointment date, meeting date, arrival date, expected date, "
    "day, datum, fecha",
    "time": "time, start time, visit time, time of visit, appointment time, meeting time, arrival time, expected time, "
    "expected arrival time, time in, time slot, slot, eta, hour, uhrzeit, zeit, heure, hora, tijd",
    "zone": "time zone, tz",
    "all_day": "all day event, all day",
    "room": "room, meeting room, room number, room no, room name, conference room, location, meeting location, venue, "
    "where, place, raum, ort, salle, sala",
    "status": "status, state, booking status, appointment status",
    "cancelled": "cancelled, canceled",
    "subject": "subject",
}
_NEEDS = {
    "visitor": [{"visitor"}, {"first", "last"}],
    "host": [{"host"}, {"host_email"}, {"host_first", "host_last"}],
    "date": [{"date"}, {"start"}, {"time"}],
}
_WHEN = ("date", "time", "start")
_BETWEEN_PEOPLE = re.compile(r"(?:,? (?:and|&|\+|und|et) |[,/])(?![^(]*\))")
_SURNAME_FIRST = re.compile(r"[^\s,;@]+, ?[^\s,;@]{2,}(?: [^\s,;@]+)?(?<!Jr)(?<!Jr\.)(?<!PhD)")
_TRUE = ("true", "yes", "y", "x", "1")


def read_sheet(content: bytes, source: str, zone: tzinfo, order: Order | None, staff: Staff) -> Iterator[Appointment]:
    rows = [row for row in read_rows(content, source, _COLUMNS, _NEEDS) if _is_wanted(row)]
    nameless = [row for row in rows if row.cells.keys().isdisjoint(("visitor", "first", "last", "subject"))]
    if nameless and len(nameless) == len(rows):
        raise nameless[0].refusal("neither this row nor any other names a visitor")
    if nameless:
        log.warning("%s", nameless[0].refusal(f"passed over, as it names no visitor ({len(nameless)} such in all)"))
    proved = numeric_order(row.cells.get(column) for row in rows for column in _WHEN)
    # With both proved, the first row that breaks one of them is named.
    order = order or min(proved, default=None)
    surname_first = any(_SURNAME_FIRST.fullmatch(row.text("visitor")) for row in rows)
    for row in rows:
        host = row.name("host", "host_first", "host_last") or row.text("host_email")
        # A calendar's export lists everyone who is invited, so it also holds meetings of staff alone.
        is_export = "subject" in row.cells
        invited = _people_in(row, surname_first or is_export)
        visitors = [
            name
            for one in invited
            if (name := name_in(one))
            and not (is_export and (staff.has(name, mail_in(one), mail_in(host)) or name == name_in(host)))
        ]
        if visitors and not host:
            raise row.refusal("the visitor has no host")
        if visitors:
            start, all_day = _start(row, zone, order)
            mail = mail_in(row.text("host_email")) or mail_in(host)
            for visitor in visitors:
                yield Appointment(visitor, name_in(host), start, row.text("room"), mail, all_day)


def _people_in(row: Row, surname_first: bool) -> Iterator[str]:
    """ "Ana Ruiz & Bob King" are two, and "Ruiz, Ana" is one. "Garcia Lopez, Ana Maria" is one among such names."""
    for cell in (row.name("visitor", "first", "last"), row.text("optional")):
        for listed in cell.split(";"):
            parts = _BETWEEN_PEOPLE.split(listed)
            are_several = len(parts) > 1 and all(len(part.split()) > 1 for part in parts)
            if are_several and len(parts) == 2 and listed == ",".join(parts):
                are_several = not (surname_first or ";" in cell)
                if are_several:
                    log.warning("%s", row.refusal(f'"{listed[:80]}" is read as two visitors; end one name with ;'))
            yield from parts if are_several else [listed]


def _is_wanted(row: Row) -> bool:
    """Not cancelled, and not a note or a heading between rows."""
    if len(row.cells) == 1:
        return False
    status = row.text("status").lower()
    return not (
        status.startswith(("cancel", "declin", "reject", "delet", "abgesagt", "annul"))
        or row.text("subject").lower().startswith(("canceled:", "cancelled:"))
        or row.text("cancelled").lower() in _TRUE
    )


def _start(row: Row, zone: tzinfo, order: Order | None) -> tuple[datetime, bool]:
    day: date | None = None
    clock: time | None = None
    for column in _WHEN:
        if column in row.cells and not (day and clock):
            try:
                its_day, its_clock = day_and_time(row.cells[column], order)
            except (ValueError, OverflowError) as error:
                raise row.refusal(f'"{row.text(column)[:40]}" {error}') from None
            # Spreadsheets write a date alone as its midnight.
            is_bare = its_day and its_clock == time() and column == "date"
            day, clock = day or its_day, clock or (None if is_bare else its_clock)
    if day is None:
        raise row.refusal("the appointment has no date; give each row one, as in 2027-01-04")
    if not 1970 < day.year < 2200:
        raise row.refusal(f"the year {day.year} cannot be meant")
    if clock is None or ("all_day" in row.cells and fold(row.text("all_day")) in _TRUE):
        return datetime.combine(day, time(), zone), True
    own = _zone(row.text("zone")) if "zone" in row.cells else zone
    if own is None:
        raise row.refusal(f'the time zone "{row.text("zone")[:40]}" is not known; write it as Europe/London')
    return datetime.combine(day, clock, clock.tzinfo or own).astimezone(zone), False


def _zone(name: str) -> tzinfo | None:
    with contextlib.suppress(OSError, ValueError):
        return tzp.timezone(name)
    return None
