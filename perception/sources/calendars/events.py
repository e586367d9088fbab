"""The events of an iCalendar file, and the time zones that it names without defining.

Each event is parsed by itself, so that a bad one spoils no other.
"""

import contextlib
import re
from collections.abc import Iterator
from dataclasses import dataclass, field
from datetime import date, datetime, timedelta
from functools import cache, cached_property, lru_cache
from typing import Any
from zoneinfo import ZoneInfo, available_timezones

from icalendar import Component, Event, Timezone
from icalendar.timezone import tzp

from perception.sources.calendars.appointment import Attendee, KnownStaff, mail_in, meeting_key, name_in, name_key
from perception.sources.calendars.meeting import Meeting, NoVisit, is_cancelled, meeting, titled
from perception.sources.calendars.plain import MOST_REMEMBERED, PlainLine, plain_date, plain_line
from perception.text import fold

_CAPTION = re.compile(r"\(? ?(?:UTC|GMT) ?(?:([+-]) ?(\d\d?)(?:[:.]?(\d\d))?)? ?\)?(.*)")
_CITIES = {
    "bruxelles": "brussels",
    "brussel": "brussels",
    "londres": "london",
    "wien": "vienna",
    "warschau": "warsaw",
    "varsovie": "warsaw",
    "athen": "athens",
    "athenes": "athens",
    "moskau": "moscow",
    "moscou": "moscow",
    "tokio": "tokyo",
    "beijing": "shanghai",
    "new delhi": "kolkata",
    "abu dhabi": "dubai",
    "brasilia": "sao paulo",
    "arizona": "phoenix",
    "hawaii": "honolulu",
    "alaska": "anchorage",
    "utc": "utc",
    "coordinated universal time": "utc",
    "koordinierte weltzeit": "utc",
    "temps universel coordonne": "utc",
    "mitteleuropaische zeit": "berlin",
    "eastern time": "new york",
    "central time": "chicago",
    "mountain time": "denver",
    "pacific time": "los angeles",
    "atlantic time": "halifax",
}
"""Where Windows' captions name a zone by something other than its city in the IANA database."""
MISREAD = ValueError, TypeError, LookupError, AttributeError, ArithmeticError, RecursionError, OSError
"""What the calendar libraries raise at bad input."""
ALL_DAY = "X-MICROSOFT-CDO-ALLDAYEVENT"
_WORDED = ("ORGANIZER", "ATTENDEE", "LOCATION", "SUMMARY")
INHERITED = (*_WORDED, "CLASS")
RECURRING = ("RRULE", "RDATE", "EXDATE", "RECURRENCE-ID")
_DATED = ("DTSTART", "DTEND", "RDATE", "EXDATE", "RECURRENCE-ID")
KEY = "X-USHER-MEETING"
"""Stands in for the `meeting_key` of an event whose UID or organiser has been rewritten."""
TIMING = (*_DATED, "RRULE", "DURATION", ALL_DAY)
_USED = {*INHERITED, *TIMING, "UID", "SEQUENCE", "DTSTAMP", "STATUS", KEY}
_NAME = re.compile(r"[\w-]*")
_ZONE = re.compile(r";TZID=(.*?)((?:;VALUE=[\w-]+)?:[^:]*)$", re.IGNORECASE)
_PLACES = ("resource.calendar.google.com",)
_MACHINES = re.compile(
    r"@(group\.(v\.)?|import\.)?calendar\.google\.com$|^(no[-_.]?reply|do[-_.]?not[-_.]?reply|(calendar-)?notifications?)\b"
)
"""Such as Google's "Unknown Organizer", a shared calendar, and a booking service."""


@cache
def zone_name(name: str) -> str | None:
    """A name that `tzp` knows. A caption such as "(UTC+01:00) Amsterdam, Berlin" gives that of its first city.

    The offset is that of winter, so it is not enough alone; it only keeps a city from being taken for its namesake.
    """
    with contextlib.suppress(OSError, ValueError, LookupError):
        if tzp.timezone(name):
            return name
    if windows := re.fullmatch(r"(.* Standard Time) ?\d+", name):
        return zone_name(windows[1])
    caption = _CAPTION.fullmatch(name.strip())
    sign, hours, minutes, places = caption.groups("") if caption else ("", "", "", name)
    offset = int(f"{sign}1") * timedelta(hours=int(hours or 0), minutes=int(minutes or 0))
    if caption and not places.strip():
        # The IANA database writes a fixed offset with the opposite sign.
        return None if int(minutes or 0) else _by_city().get(f"gmt{-offset // timedelta(hours=1):+}")
    for place in map(fold, re.split(r"[,/;:(]| - ", places)):
        found = _by_city().get(_CITIES.get(place, place))
        if found and (offset == _winter_offset(found) if caption else place in _CITIES or fold(found) == fold(name)):
            return found
    return None


@cache
def _by_city() -> dict[str, str]:
    cities = {name: name.rpartition("/")[2] for name in sorted(available_timezones()) if "/" in name}
    return {city.lower() if city.startswith("GMT") else fold(city): name for name, city in cities.items()}


def _winter_offset(name: str) -> timedelta:
    year = datetime.now().year
    return min(datetime(year, month, 1, tzinfo=ZoneInfo(name)).utcoffset() or timedelta() for month in (1, 7))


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
    def sequence(self) -> int:
        return int(number) if re.fullmatch(r"[0-9]{1,18}", number := self.value("SEQUENCE")) else 0

    @property
    def organiser(self) -> "Party | None":
        return next(iter(self.parties("ORGANIZER")), None)

    @property
    def key(self) -> str:
        """Empty where another source's copy of the meeting could not be told for certain."""
        if KEY in self.lines or "UID" not in self.lines or not (organiser := self.organiser):
            return self.value(KEY).lower()
        return meeting_key(self.uid, organiser.person.mail)

    @property
    def is_private(self) -> bool:
        """RFC 5545 has a class that is not known treated as private."""
        return self.value("CLASS") not in ("", "PUBLIC")

    @property
    def unread(self) -> set[str]:
        """Which of the lines that tell of people and places cannot be read."""
        return set() if self._plain is not None else {str(name) for name, _ in self.parsed.errors} & {*_WORDED}

    @cached_property
    def _plain(self) -> dict[str, list[PlainLine]] | None:
        """Those lines, unless one of them needs the parser."""
        found = {name: [plain_line(line) for line in self._mended(name)] for name in _WORDED if name in self.lines}
        return None if any(None in lines for lines in found.values()) else found  # type: ignore[return-value]

    @property
    def only_start(self) -> date | None:
        """The start of an event that happens once, unless that needs the parser."""
        if len(self.lines.get("DTSTART", ())) != 1 or not self.lines.keys().isdisjoint(RECURRING):
            return None
        return plain_date(self._mended("DTSTART")[0])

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
        """Of SUMMARY or LOCATION."""
        if name not in self.lines:
            return ""
        texts = (
            map(str, each(self.parsed.get(name))) if self._plain is None else (one.text for one in self._plain[name])
        )
        return " ".join("; ".join(one.replace("\n", "; ") for one in texts).split())

    def parties(self, name: str) -> list["Party"]:
        """Of ORGANIZER or ATTENDEE."""
        if self._plain is None:
            return list(map(party, each(self.parsed.get(name))))
        return [_party(one.value, one.params) for one in self._plain.get(name, ())]

    def meeting(self, staff: KnownStaff) -> Meeting | NoVisit:
        if self.is_private:
            return NoVisit.PRIVATE
        title = self.text("SUMMARY")
        if self.value("STATUS") == "CANCELLED" or self.calendar.get("METHOD") == "CANCEL" or is_cancelled(title):
            return NoVisit.CANCELLED
        invited = self.parties("ATTENDEE")
        coming = [one for one in invited if one.is_person and not one.stays_away]
        leaders = [*self.parties("ORGANIZER"), *(one for one in coming if one.is_chair)]
        organiser = next((one.person for one in leaders if one.is_person), None)
        booked = next((one.person.name for one in invited if one.is_place and not one.stays_away), "")
        away = {name_key(one.person.name) for one in invited if one.stays_away}
        if away and not away.isdisjoint(map(name_key, titled(title).visitors)):
            title = ""
        return meeting(organiser, [one.person for one in coming], title, self.text("LOCATION"), booked, staff)


@dataclass(frozen=True)
class Party:
    person: Attendee
    is_person: bool
    is_place: bool
    stays_away: bool
    is_chair: bool


def party(address: Any) -> Party:
    params = tuple((name, ", ".join(map(str, each(value)))) for name, value in address.params.items())
    return _party(str(address), params)


@lru_cache(MOST_REMEMBERED)
def _party(address: str, params: tuple[tuple[str, str], ...]) -> Party:
    given = dict(params)
    mail = mail_in(given.get("EMAIL", "")) or mail_in(address)
    called = given.get("CN", "").strip("'\" ")
    name = name_in(called if "@" in called or not mail else f"{called} <{mail}>")
    is_place = given.get("CUTYPE", "").upper() in ("ROOM", "RESOURCE") or mail.endswith(_PLACES)
    return Party(
        Attendee(name, mail),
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


def zones_in(text: str) -> list[str]:
    return re.findall(r"^BEGIN:VTIMEZONE\n(?:(?!END:VTIMEZONE|BEGIN:V).*\n)*+END:VTIMEZONE", text, re.I | re.M)


def define_zones(text: str) -> None:
    """Parsing a zone makes it known to the library, for the rest of this process."""
    for zone in zones_in(text):
        with contextlib.suppress(*MISREAD):
            Timezone.from_ical(zone)
    zone_name.cache_clear()


def each(value: Any) -> list[Any]:
    return value if isinstance(value, list) else [] if value is None else [value]


def _parsed(lines: list[str]) -> Any:
    return Event.from_ical("\n".join(["BEGIN:VEVENT", *lines, "END:VEVENT"]).encode())


def _known_zone(found: re.Match[str]) -> str:
    name = found[1].strip('" ').replace("\\,", ",")
    return f';TZID="{zone_name(name) or name}"{found[2]}'
