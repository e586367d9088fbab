"""Appointments from a file of any of the kinds, which is told by its content."""

import re
from datetime import date, tzinfo
from pathlib import Path

from perception.diaries.appointment import Appointment, Staff
from perception.diaries.dates import Order
from perception.errors import InputError
from perception.tables import LARGEST_BYTES, decoded

_CALENDAR = re.compile(rb"\W{0,80}BEGIN:VCALENDAR", re.IGNORECASE)
_FOLD = re.compile(rb"(?:\r\n?|\n)[ \t]")


def content_of(path: Path) -> bytes:
    if not path.is_file():
        raise InputError(f"{path}: there is no such file.")
    with path.open("rb") as file:
        return within_limit(file.read(LARGEST_BYTES + 1), str(path))


def within_limit(content: bytes, source: str) -> bytes:
    if len(content) > LARGEST_BYTES:
        raise InputError(f"{source}: larger than the limit of {LARGEST_BYTES >> 20} MB.")
    if not content.strip():
        raise InputError(f"{source}: the file is empty.")
    return content


def read_appointments(
    content: bytes,
    source: str,
    zone: tzinfo,
    *,
    day: date | None = None,
    order: Order | None = None,
    staff: Staff | None = None,
) -> list[Appointment]:
    """By start time: those of that day in `zone`, or else all."""
    # Each reader's libraries take a while to import, so only the one that is needed is.
    if _CALENDAR.match(content[:200].replace(b"\0", b"")):
        from perception.diaries.calendar import read_calendar

        # Lines are folded by the byte, which may be in the middle of a letter.
        text = decoded(_FOLD.sub(b"", content), source)
        text = "\n".join(line.rstrip() for line in text.replace("\r", "\n").split("\n") if line)
        found = read_calendar(text, source, zone, day, staff or Staff())
    elif source.lower().endswith(".ics"):
        raise InputError(f"{source}: not a calendar, since it does not start with BEGIN:VCALENDAR.")
    else:
        from perception.diaries.sheet import read_sheet

        found = read_sheet(content, source, zone, order, staff or Staff())
    wanted = dict.fromkeys(one for one in found if day in (None, one.start.date()))
    return sorted(wanted, key=lambda one: one.start.timestamp())
