"""Appointments from a file of any of the kinds, which is told by its content."""

import re
from dataclasses import replace
from datetime import date, tzinfo
from itertools import islice

from perception.errors import InputError
from perception.sources.calendars.appointment import Appointment, Attendee, KnownStaff, Notes, noting
from perception.sources.calendars.dates import Order
from perception.sources.tables import MOST_ROWS, decoded

_CALENDAR = re.compile(rb"\W{0,80}BEGIN:VCALENDAR", re.IGNORECASE)
_WEB_PAGE = re.compile(rb"\W{0,80}(doctype html|html)\b", re.IGNORECASE)
FOLD = re.compile(rb"(?:\r\n?|\n)[ \t]")


def is_calendar(content: bytes) -> bool:
    return bool(_CALENDAR.match(content[:200].replace(b"\0", b"")))


def read_appointments(
    content: bytes,
    source: str,
    zone: tzinfo,
    *,
    day: date | None = None,
    since: date | None = None,
    until: date | None = None,
    order: Order | None = None,
    staff: KnownStaff | None = None,
    notes: Notes | None = None,
) -> list[Appointment]:
    """By start time: those of that day in `zone`, or else from `since` to `until`, either of which may be left open.

    A bad event or row is passed over, with a warning in `notes` or else in the log. A file of nothing else is refused.
    """
    first, last = day or since, day or until
    if first and not 1970 < first.year < 2200:
        raise InputError(f"the day {first} cannot be meant.")
    # Each reader's libraries take a while to import, so only the one that is needed is.
    with noting(notes) as notes:
        if is_calendar(content):
            from perception.sources.calendars.calendar import read_calendar

            # Lines are folded by the byte, which may be in the middle of a letter.
            text = decoded(FOLD.sub(b"", content), source)
            if b"\0" in content:
                # In UTF-16 the folds are not found among the bytes.
                text = re.sub(FOLD.pattern.decode(), "", text)
            found = read_calendar(text, source, zone, first, last, staff or KnownStaff(), notes)
        elif source.lower().endswith(".ics") and content.strip():
            raise InputError(f"{source}: not a calendar, since it does not start with BEGIN:VCALENDAR.")
        elif _WEB_PAGE.match(content):
            raise InputError(
                f"{source}: a web page, not a calendar; use the link that ends in .ics and needs no login."
            )
        else:
            from perception.sources.calendars.sheet import read_sheet

            found = read_sheet(content, source, zone, first, last, order, staff or KnownStaff(), notes)
        within = (one for one in found if (first or date.min) <= one.start.date() <= (last or date.max))
        if len(wanted := list(islice(within, MOST_ROWS + 1))) > MOST_ROWS:
            raise InputError(f"{source}: more than the limit of {MOST_ROWS:,} appointments.")
        if staff:
            wanted = [_without_leavers(one, source, staff, notes) for one in wanted]
        notes.warnings = list(dict.fromkeys(notes.warnings))
    return sorted(dict.fromkeys(wanted), key=lambda one: one.start.timestamp())


def _without_leavers(one: Appointment, source: str, staff: KnownStaff, notes: Notes) -> Appointment:
    """Another colleague takes a leaver's visitor. Failing that the host has no address, and so staff are told."""
    hosts = [Attendee(one.host, one.host_email), *one.colleagues]
    if len(staying := [host for host in hosts if not staff.has_left(host)]) == len(hosts):
        return one
    if not staying:
        notes.warnings.append(f"{source}: {one.host} has left, by the staff list, and is still a visitor's only host.")
    host = staying[0] if staying else Attendee(one.host)
    return replace(one, host=host.name, host_email=host.mail, colleagues=tuple(staying[1:]))
