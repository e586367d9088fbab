"""Appointments from a file of any of the kinds, which is told by its content."""

import re
from collections.abc import Iterable
from datetime import date, tzinfo
from itertools import islice

from perception.diaries.appointment import Appointment, Staff
from perception.diaries.dates import Order
from perception.errors import InputError
from perception.tables import MOST_ROWS, decoded

_CALENDAR = re.compile(rb"\W{0,80}BEGIN:VCALENDAR", re.IGNORECASE)
_FOLD = re.compile(rb"(?:\r\n?|\n)[ \t]")


def read_appointments(
    content: bytes,
    source: str,
    zone: tzinfo,
    *,
    day: date | None = None,
    since: date | None = None,
    order: Order | None = None,
    staff: Staff | None = None,
) -> list[Appointment]:
    """By start time: those of that day in `zone`, or else all, or all from the day `since`."""
    if (first := day or since) and not 1970 < first.year < 2200:
        raise InputError(f"the day {first} cannot be meant.")
    # Each reader's libraries take a while to import, so only the one that is needed is.
    if _CALENDAR.match(content[:200].replace(b"\0", b"")):
        from perception.diaries.calendar import read_calendar

        # Lines are folded by the byte, which may be in the middle of a letter.
        text = decoded(_FOLD.sub(b"", content), source)
        found: Iterable[Appointment] = read_calendar(text, source, zone, first, day, staff or Staff())
    elif source.lower().endswith(".ics") and content.strip():
        raise InputError(f"{source}: not a calendar, since it does not start with BEGIN:VCALENDAR.")
    else:
        from perception.diaries.sheet import read_sheet

        found = read_sheet(content, source, zone, order, staff or Staff())
    within = (one for one in found if (first or date.min) <= one.start.date() <= (day or date.max))
    if len(wanted := list(islice(within, MOST_ROWS + 1))) > MOST_ROWS:
        raise InputError(f"{source}: more than the limit of {MOST_ROWS:,} appointments.")
    return sorted(dict.fromkeys(wanted), key=lambda one: one.start.timestamp())
