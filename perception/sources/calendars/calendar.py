"""Appointments from iCalendar: each event's recurrences are followed, and a bad one costs only itself."""

import contextlib
import re
import warnings
from collections import Counter, defaultdict
from collections.abc import Iterator
from dataclasses import dataclass, field
from datetime import date, datetime, time, timedelta, tzinfo

import recurring_ical_events
from icalendar import Calendar, Component, Event

from perception.capped import OverrunError, capped, within
from perception.errors import InputError
from perception.sources.calendars.appointment import Appointment, KnownStaff, Notes, name_key
from perception.sources.calendars.events import (
    ALL_DAY,
    INHERITED,
    MISREAD,
    RECURRING,
    RawEvent,
    define_zones,
    each,
    raw_events,
    zone_name,
)
from perception.sources.calendars.meeting import Meeting, NoVisit, barren, titled
from perception.sources.calendars.plain import plain_date

HORIZON = timedelta(days=366)
"""How far recurrences are followed when no last day is asked for."""
MARGIN = timedelta(days=2)
"""Over the widest gap between two zones."""
LONGEST_STAY_DAYS = 366
SERIES_S, OPEN_SERIES_S = 1, 4
"""Processor time for the recurrences of one event: between two days, and with either left open."""
_WHEN = ("DTSTART", *RECURRING)
_NUMBER = "X-USHER-NUMBER"


def read_calendar(
    text: str, source: str, zone: tzinfo, first: date | None, last: date | None, staff: KnownStaff, notes: Notes
) -> list[Appointment]:
    """At least those from the first day to the last, either of which may be left open."""
    if text.rstrip()[-13:].upper() != "END:VCALENDAR":
        raise InputError(f"{source}: the calendar is cut short, with no END:VCALENDAR; export it again.")

    def read() -> tuple[list[Appointment], list[str], str]:
        warnings.simplefilter("ignore")
        lines = [line.strip() for line in text.replace("\r", "\n").split("\n") if line]
        define_zones("\n".join(lines))
        versions = defaultdict(list)
        for event, _ in raw_events(lines):
            versions[event.uid].append(event)
        reader = _Reader(source, zone, first, last, staff)
        found = [one for series in versions.values() for one in reader.appointments(series)]
        if versions and not found and len(reader.lost) == sum(map(len, versions.values())):
            raise InputError(reader.warnings[0])
        is_barren = reader.causes and not reader.has_visit
        return found, reader.warnings, barren(source, reader.causes) if is_barren else ""

    advice = "mend any recurrence rule that never comes round" + ("" if last else ", or ask for one day")
    found, flaws, notes.barren = capped(read, len(text), source, advice)
    notes.warnings += flaws
    return found


@dataclass
class _Reader:
    source: str
    zone: tzinfo
    first: date | None
    last: date | None
    staff: KnownStaff
    warnings: list[str] = field(default_factory=list)
    lost: set[int] = field(default_factory=set)
    causes: Counter[NoVisit] = field(default_factory=Counter)
    has_visit: bool = False

    def appointments(self, series: list[RawEvent]) -> list[Appointment]:
        """From the events of one UID. Following recurrences is slow, and most meetings have no visitor."""
        if len(series) == 1 and self._is_far(series[0]):
            return []
        whole = next((event for event in reversed(series) if "RECURRENCE-ID" not in event.lines), series[0])
        for event in series:
            if "RECURRENCE-ID" in event.lines:
                # Outlook writes into a moved occurrence only what has changed.
                inherited = {name: whole.lines[name] for name in INHERITED if name in whole.lines}
                event.lines = inherited | event.lines | ({"CLASS": inherited["CLASS"]} if whole.is_private else {})
        starts = self._plain_starts(whole) if len(series) == 1 else None
        meetings = {event.number: self._meeting(event, is_sound=bool(starts)) for event in series}
        if not any(meetings.values()):
            return []
        key, sequence = ("", 0) if "RECURRENCE-ID" in whole.lines else (whole.key, whole.sequence)
        if starts and (found := meetings[whole.number]):
            return [one for start in starts for one in found.appointments(*start, "", key, sequence)]
        try:
            with within(seconds := SERIES_S if self.first and self.last else OPEN_SERIES_S):
                return list(self._followed(series, meetings, key, sequence))
        except OverrunError:
            self._lose(whole, f"has a recurrence rule that cannot be followed within the limit of {seconds} s")
        except MISREAD:
            self._lose(whole, "has dates or a recurrence rule that cannot be followed")
        return []

    def _is_far(self, event: RawEvent) -> bool:
        """Told without parsing it, since years of single events would take most of the time."""
        days = [event.value(name)[:8] for name in ("DTSTART", "DTEND") if name in event.lines]
        if not self.first or not days or not all(re.fullmatch(r"(19|20)\d{6}", day) for day in days):
            return False
        earliest = self.first - MARGIN - timedelta(LONGEST_STAY_DAYS * ("D" in event.value("DURATION")))
        is_single = event.lines.keys().isdisjoint(RECURRING)
        is_later = self.last is not None and days[0] > f"{self.last + MARGIN:%Y%m%d}"
        return is_single and (is_later or max(days) < f"{earliest:%Y%m%d}")

    def _plain_starts(self, event: RawEvent) -> list[tuple[datetime, bool]] | None:
        """Of an event that happens once, as most do, and has no need of the library that follows recurrences."""
        if (start := event.only_start) is None or event.value(ALL_DAY) == "TRUE":
            return None
        if isinstance(start, datetime):
            return None if start.tzinfo is None and "X-WR-TIMEZONE" in event.calendar else [_timed(start, self.zone)]
        ends = [plain_date(line) for line in event.lines.get("DTEND", ())] or [start]
        is_plain = len(ends) == 1 and "DURATION" not in event.lines and type(end := ends[0]) is date and end >= start
        return _days(start, end, self.zone) if is_plain and end else None

    def _meeting(self, event: RawEvent, *, is_sound: bool) -> Meeting | None:
        found = event.meeting(self.staff)
        if found not in (NoVisit.PRIVATE, NoVisit.CANCELLED):
            for name in event.unread:
                self._warn(event, f"has a {name} line that cannot be read; that line is left out")
        if isinstance(found, NoVisit):
            self.causes[found] += 1
            if found is NoVisit.NO_HOST:
                self._warn(event, found.value)
            return None
        self.has_visit = True
        if not is_sound and (flaw := _flaw(event.parsed)):
            self._lose(event, flaw)
            return None
        return found

    def _followed(
        self, series: list[RawEvent], meetings: dict[int, Meeting | None], key: str, sequence: int
    ) -> Iterator[Appointment]:
        calendar = Calendar()
        if own_zone := zone_name(series[0].calendar.get("X-WR-TIMEZONE", "?")):
            calendar["X-WR-TIMEZONE"] = own_zone
        for event in filter(None, map(_timing, series)):
            calendar.add_component(event)
        starts = [_day_of(event.decoded("DTSTART")) for event in calendar.subcomponents]
        first = self.first or min(starts)
        last = self.last or max(*starts, date.today(), self.first or date.min) + HORIZON
        span = (datetime.combine(edge, time(), self.zone) for edge in (first - MARGIN, last + MARGIN + timedelta(1)))
        uid = series[0].uid if any("RRULE" in event.lines and "UID" in event.lines for event in series) else ""
        for occurrence in recurring_ical_events.of(calendar).between(*span):
            if found := meetings[int(occurrence[_NUMBER])]:
                for start, all_day in _starts(occurrence, self.zone):
                    yield from found.appointments(start, all_day, uid, key, sequence)

    def _lose(self, event: RawEvent, flaw: str) -> None:
        self.lost.add(event.number)
        self._warn(event, f"{flaw}, so its visitors are not expected")

    def _warn(self, event: RawEvent, flaw: str) -> None:
        self.warnings.append(f"{self.source}: {_described(event)} {flaw}.")


def _described(event: RawEvent) -> str:
    """Enough to find it by. Its title is left out if that may name a guest."""
    title = event.text("SUMMARY")
    guests = [one.person for name in ("ATTENDEE", "ORGANIZER") for one in event.parties(name)]
    words = {word for one in guests for word in name_key(one.name.partition("@")[0])}
    is_unsure = "ATTENDEE" in event.unread
    is_safe = title and not is_unsure and not titled(title).visitors and words.isdisjoint(name_key(title))
    start = re.fullmatch(r"(\d{4})(\d\d)(\d\d)(?:T(\d\d)(\d\d)\d\d(Z?))?", event.value("DTSTART"))
    parts = ["the event", f'"{title[:60]}"' if is_safe else ""]
    if start:
        parts += [f"of {'-'.join(start.groups()[:3])}", start[4] and f"{start[4]}:{start[5]}", start[6] and "UTC"]
    parts.append(f'with UID "{event.uid[-40:]}"' if "UID" in event.lines else f"(number {event.number} in the file)")
    return " ".join(filter(None, parts))


def _flaw(event: Component) -> str:
    """What the libraries would pass over, read as local time, or never finish."""
    for name, _ in event.errors:
        if name in _WHEN:
            return f"has a {name} that cannot be read"
    if "DTSTART" not in event:
        return "has no DTSTART"
    for start in each(event["DTSTART"]):
        if "TZID" in start.params and isinstance(start.dt, datetime) and start.dt.tzinfo is None:
            return f'is in the time zone "{start.params["TZID"][:80]}", which the file does not define'
    for rule in each(event.get("RRULE")):
        within_the_hour = any(len(rule.get(part, ())) > 1 for part in ("BYMINUTE", "BYSECOND"))
        if within_the_hour or {"SECONDLY", "MINUTELY"} & set(rule.get("FREQ", ())):
            return "recurs more often than the limit of once an hour"
        if min(rule.get("INTERVAL", [1])) < 1:
            return "recurs with an INTERVAL below 1"
    return ""


def _timing(raw: RawEvent) -> Event | None:
    """When it happens, and nothing else. A flawed occurrence still takes the place of the one that it replaces."""
    event, parsed = Event({"UID": raw.uid, _NUMBER: raw.number}), raw.parsed
    if not _flaw(parsed):
        event.update({name: parsed[name] for name in (*_WHEN, "SEQUENCE", ALL_DAY) if name in parsed})
        if _is_all_day(event):
            event.update({name: parsed[name] for name in ("DTEND", "DURATION") if name in parsed})
    elif "RECURRENCE-ID" in parsed:
        with contextlib.suppress(KeyError):
            event.update({"RECURRENCE-ID": parsed["RECURRENCE-ID"], "DTSTART": parsed["RECURRENCE-ID"]})
            event["SEQUENCE"] = parsed["SEQUENCE"]
    return event if "DTSTART" in event else None


def _starts(occurrence: Component, zone: tzinfo) -> list[tuple[datetime, bool]]:
    start, end = occurrence.decoded("DTSTART"), occurrence.decoded("DTEND")
    return _days(start, end, zone) if _is_all_day(occurrence) else [_timed(start, zone)]


def _timed(start: datetime, zone: tzinfo) -> tuple[datetime, bool]:
    return start.astimezone(zone) if start.tzinfo else start.replace(tzinfo=zone), False


def _days(start: date, end: date, zone: tzinfo) -> list[tuple[datetime, bool]]:
    days = range(min(LONGEST_STAY_DAYS, max(1, (_day_of(end) - _day_of(start)).days)))
    return [(datetime.combine(_day_of(start) + timedelta(count), time(), zone), True) for count in days]


def _is_all_day(event: Component) -> bool:
    return not isinstance(event.decoded("DTSTART"), datetime) or str(event.get(ALL_DAY)).upper() == "TRUE"


def _day_of(when: date) -> date:
    return when.date() if isinstance(when, datetime) else when
