"""The events of an iCalendar file, each parsed by itself so that a bad one spoils no other."""

import contextlib
import re
from collections.abc import Iterator
from dataclasses import dataclass, field
from functools import cached_property
from typing import Any

from icalendar import Component, Event, Timezone

from perception.sources.calendars.appointment import Person, Staff, name_key
from perception.sources.calendars.meeting import Meeting, NoVisit, meeting
from perception.sources.calendars.people import mail_in, name_in
from perception.sources.calendars.titles import is_cancelled, titled
from perception.sources.calendars.zones import zone_name

MISREAD = ValueError, TypeError, LookupError, AttributeError, ArithmeticError, RecursionError, OSError
"""What the calendar libraries raise at bad input."""
ALL_DAY = "X-MICROSOFT-CDO-ALLDAYEVENT"
INHERITED = ("ORGANIZER", "ATTENDEE", "LOCATION", "SUMMARY", "CLASS")
_DATED = ("DTSTART", "DTEND", "RDATE", "EXDATE", "RECURRENCE-ID")
_USED = {*INHERITED, *_DATED, "UID", "SEQUENCE", "STATUS", "RRULE", "DURATION", ALL_DAY}
_NAME = re.compile(r"[\w-]*")
_ZONE = re.compile(r";TZID=(.*?)((?:;VALUE=[\w-]+)?:[^:]*)$", re.IGNORECASE)
_PLACES = ("resource.calendar.google.com",)
_MACHINES = re.compile(
    r"@(group\.(v\.)?|import\.)?calendar\.google\.com$|^(no[-_.]?reply|do[-_.]?not[-_.]?reply|(calendar-)?notifications?)\b"
)
"""Such as Google's "Unknown Organizer", a shared calendar, and a booking service."""


@dataclass
class RawEvent:
    """The lines that the desk has a use for, by name."""

    number: int
    calendar: dict[str, str]
    """The METHOD and X-WR-TIMEZONE of the calendar that it is in."""
    lines: dict[str, list[str]] = field(default_factory=dict)

    def value(self, name: str) -> str:
        """Of a line that has no colon in its value."""
        return self.lines.get(name, [""])[0].rpartition(":")[2].strip().upper()

    @property
    def uid(self) -> str:
        return self.lines.get("UID", [""])[0].partition(":")[2] or f"unnamed-{self.number}"

    @property
    def is_private(self) -> bool:
        """RFC 5545 has a class that is not known treated as private."""
        return self.value("CLASS") not in ("", "PUBLIC")

    @cached_property
    def parsed(self) -> Component:
        """Each line that cannot be read is named in its `errors`."""
        event = Event()
        with contextlib.suppress(*MISREAD):
            event = _parsed([line for name in self.lines for line in self._mended(name)])
        if len(event) == 0 or event.errors:
            event = self._line_by_line()
        event["UID"] = self.uid
        return event

    def _line_by_line(self) -> Event:
        event = Event()
        for name in self.lines:
            for line in self._mended(name):
                try:
                    if (alone := _parsed([line])).errors:
                        raise ValueError(name)
                    event.add(name, alone[name], encode=False)
                except MISREAD:
                    event.errors.append((name, ""))
        return event

    def _mended(self, name: str) -> list[str]:
        if name == "RRULE":
            return [re.sub(r"\s+|[;,]+\s*$", "", line).upper() for line in self.lines[name]]
        if name in _DATED:
            return [_ZONE.sub(_known_zone, line) for line in self.lines[name]]
        return self.lines[name] if name in ("ATTENDEE", "LOCATION") else self.lines[name][:1]

    def text(self, name: str) -> str:
        return " ".join("; ".join(str(one).replace("\n", "; ") for one in each(self.parsed.get(name))).split())

    def meeting(self, staff: Staff) -> Meeting | NoVisit:
        if self.is_private:
            return NoVisit.PRIVATE
        title = self.text("SUMMARY")
        if self.value("STATUS") == "CANCELLED" or self.calendar.get("METHOD") == "CANCEL" or is_cancelled(title):
            return NoVisit.CANCELLED
        invited = list(map(party, each(self.parsed.get("ATTENDEE"))))
        coming = [one for one in invited if one.is_person and not one.stays_away]
        leaders = [*map(party, each(self.parsed.get("ORGANIZER"))), *(one for one in coming if one.is_chair)]
        organiser = next((one.person for one in leaders if one.is_person), None)
        booked = next((one.person.name for one in invited if one.is_place and not one.stays_away), "")
        away = {name_key(one.person.name) for one in invited if one.stays_away}
        if not away.isdisjoint(map(name_key, titled(title).visitors)):
            title = ""
        return meeting(organiser, [one.person for one in coming], title, self.text("LOCATION"), booked, staff)


@dataclass(frozen=True)
class Party:
    person: Person
    is_person: bool
    is_place: bool
    stays_away: bool
    is_chair: bool


def party(address: Any) -> Party:
    given = {name: ", ".join(map(str, each(value))) for name, value in address.params.items()}
    mail = mail_in(given.get("EMAIL", "")) or mail_in(str(address))
    called = given.get("CN", "").strip("'\" ")
    name = name_in(called if "@" in called or not mail else f"{called} <{mail}>")
    is_place = given.get("CUTYPE", "").upper() in ("ROOM", "RESOURCE") or mail.endswith(_PLACES)
    return Party(
        Person(name, mail),
        is_person=bool(name) and not is_place and not _MACHINES.search(mail),
        is_place=is_place and not mail_in(name),
        stays_away=given.get("PARTSTAT", "").upper() in ("DECLINED", "DELEGATED")
        or (given.get("ROLE", "").upper() == "NON-PARTICIPANT" and "CUTYPE" not in given),
        is_chair=given.get("ROLE", "").upper() == "CHAIR",
    )


def raw_events(lines: list[str]) -> Iterator[tuple[RawEvent, slice]]:
    """Each event, and where its lines are. One whose END is missing stops where the next begins."""
    calendar: dict[str, str] = {}
    event, start, count, within = None, 0, 0, ""
    for at, line in enumerate(lines):
        name = _NAME.match(line)[0].upper()  # type: ignore[index]
        kind = line.partition(":")[2].strip().upper() if name in ("BEGIN", "END") else ""
        if kind in ("VEVENT", "VCALENDAR", "VTODO", "VJOURNAL", "VTIMEZONE"):
            if event:
                yield event, slice(start, at + (name == "END" and kind == "VEVENT"))
            event, start, within = None, at, ""
            if name == "BEGIN" and kind == "VEVENT":
                event = RawEvent(count := count + 1, calendar)
            elif name == "BEGIN" and kind == "VCALENDAR":
                calendar = {}
        elif kind:
            # An alarm has attendees and a title of its own.
            within = kind if name == "BEGIN" else ""
        elif event and name in _USED and (not within or name == "CLASS"):
            event.lines.setdefault(name, []).append(line)
        elif name in ("METHOD", "X-WR-TIMEZONE"):
            value = line.partition(":")[2].strip()
            calendar[name] = value.upper() if name == "METHOD" else value
    if event:
        yield event, slice(start, len(lines))


def define_zones(text: str) -> None:
    """Parsing a zone makes it known to the library, for the rest of this process."""
    for zone in re.finditer(r"^BEGIN:VTIMEZONE\n(?:(?!END:VTIMEZONE|BEGIN:V).*\n)*+END:VTIMEZONE", text, re.I | re.M):
        with contextlib.suppress(*MISREAD):
            Timezone.from_ical(zone[0])
    zone_name.cache_clear()


def each(value: Any) -> list[Any]:
    return value if isinstance(value, list) else [] if value is None else [value]


def _parsed(lines: list[str]) -> Any:
    return Event.from_ical("\n".join(["BEGIN:VEVENT", *lines, "END:VEVENT"]).encode())


def _known_zone(found: re.Match[str]) -> str:
    name = found[1].strip('" ').replace("\\,", ",")
    return f';TZID="{zone_name(name) or name}"{found[2]}'
