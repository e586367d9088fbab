"""Appointments from iCalendar. The organiser is the host, and each guest from outside is a visitor."""

import logging
import re
import warnings
from collections import Counter, defaultdict
from collections.abc import Iterator
from dataclasses import dataclass
from datetime import date, datetime, time, timedelta, tzinfo
from typing import Any

import recurring_ical_events
from icalendar import Calendar, Component

from perception.capped import capped
from perception.diaries.appointment import Appointment, Staff, mail_in, name_in
from perception.errors import InputError

log = logging.getLogger(__name__)
HORIZON = timedelta(days=366)
"""How far recurrences are followed when no day is asked for."""
MARGIN = timedelta(days=2)
"""Over the widest gap between two zones."""
LONGEST_STAY_DAYS = 366
_UNNAMED = {None, "ATTENDEE", "ORGANIZER"}
_WHEN = {"DTSTART", "DTEND", "RRULE", "RDATE", "EXDATE", "RECURRENCE-ID"}
_INHERITED = ("ORGANIZER", "ATTENDEE", "LOCATION", "SUMMARY")
_EVENT = re.compile(r"\nBEGIN:VEVENT(?:\n(?!END:VEVENT|BEGIN:VEVENT).*)*+\nEND:VEVENT")
_UID, _RECURS = re.compile(r"\nUID:(.*)"), re.compile(r"\n(?:RRULE|RDATE|RECURRENCE-ID)", re.IGNORECASE)
_CANCELLED = re.compile(r"cancell?ed( event)?:|abgesagt:|annul[ée]+ ?:", re.IGNORECASE)
_TITLED = re.compile(r"(?:visit|visitor|guest) ?: ?(.+)", re.IGNORECASE)
_NOT_PEOPLE = ("resource.calendar.google.com", "group.calendar.google.com")


@dataclass(frozen=True)
class _Party:
    name: str
    mail: str
    is_place: bool = False
    stays_away: bool = False
    is_chair: bool = False


def read_calendar(
    text: str, source: str, zone: tzinfo, first: date | None, last: date | None, staff: Staff
) -> list[Appointment]:
    """At least those from the first day to the last, either of which may be left open."""
    if text.rstrip()[-13:].upper() != "END:VCALENDAR":
        raise InputError(f"{source}: the calendar is cut short, with no END:VCALENDAR; export it again.")

    def read() -> tuple[list[Appointment], list[str]]:
        warnings.simplefilter("ignore")
        try:
            tidy = "\n".join(line.rstrip() for line in text.replace("\r", "\n").split("\n") if line).lstrip()
            calendars = Calendar.from_ical(_near(tidy, first, last) if first else tidy, multiple=True)
            events = [event for calendar in calendars for event in calendar.walk("VEVENT")]
            wanted = _with_visitors(calendars, source, staff)
            found = [one for series in wanted for one in _followed(series, zone, first, last, staff)]
        except (ValueError, TypeError, LookupError, AttributeError, OverflowError, RecursionError) as error:
            raise InputError(f"{source}: not a valid calendar: {str(error)[:200]}.") from error
        return found, [str(event["UID"]) for event in events if _UNNAMED & {name for name, _ in event.errors}]

    advice = "mend any recurrence rule that never comes round" + ("" if last else ", or ask for one day")
    found, flawed = capped(read, len(text), source, advice)
    for uid in flawed:
        log.warning('%s: a line of the event with UID "%s" cannot be read, and is left out.', source, uid)
    return found


def _near(text: str, first: date, last: date | None) -> str:
    """Without the single events that are far from these days. Parsing years of them would take most of the time."""
    earliest, latest = f"{first - MARGIN:%Y%m%d}", f"{last + MARGIN if last else date.max:%Y%m%d}"
    versions = Counter(_UID.findall(text))

    def kept(event: re.Match[str]) -> str:
        days = [found[1] for name in ("START", "END") if (found := re.search(rf"\nDT{name}.*:(\d{{8}})", event[0]))]
        is_far = len(days) == 2 and (days[0] > latest or max(days) < earliest)
        is_single = not _RECURS.search(event[0]) and all(versions[uid] == 1 for uid in _UID.findall(event[0]))
        return "" if is_far and is_single else event[0]

    return _EVENT.sub(kept, text)


def _with_visitors(calendars: list[Calendar], source: str, staff: Staff) -> list[Calendar]:
    """Each series that ever has a visitor, since following recurrences is slow and most meetings have none."""
    merged, events = Calendar(), list[Component]()
    for calendar in calendars:
        merged.update(calendar)
        for event in calendar.walk("VEVENT"):
            event.setdefault("UID", f"unnamed-{len(events)}")
            if str(calendar.get("METHOD")).upper() == "CANCEL":
                event["STATUS"] = "CANCELLED"
            events.append(event)
    series = {str(event["UID"]): event for event in events if "RECURRENCE-ID" not in event}
    for event in events:
        # Outlook writes into a moved occurrence only what has changed.
        if "RECURRENCE-ID" in event and (whole := series.get(str(event["UID"]))):
            event.update({name: whole[name] for name in _INHERITED if name in whole and name not in event})
    wanted = {str(event["UID"]) for event in events if _people(event, staff)[1]}
    apart: dict[str, Calendar] = defaultdict(merged.copy)
    for event in events:
        if str(event["UID"]) in wanted:
            _vet(event, source)
            apart[str(event["UID"])].add_component(event)
    return list(apart.values())


def _vet(event: Component, source: str) -> None:
    """Refuse what the libraries would pass over, read as local time, or never finish."""
    where = f'{source}: the event with UID "{str(event["UID"])[:40]}"'
    for name, cause in event.errors:
        if name in _WHEN:
            raise InputError(f"{where} has a {name} that cannot be read: {cause}.")
    if "DTSTART" not in event:
        raise InputError(f"{where} has no DTSTART.")
    start: Any = event["DTSTART"]
    if "TZID" in start.params and isinstance(start.dt, datetime) and start.dt.tzinfo is None:
        raise InputError(f'{where} is in the time zone "{start.params["TZID"]}", which the file does not define.')
    for rule in _each(event.get("RRULE")):
        within_the_hour = any(len(rule.get(part, ())) > 1 for part in ("BYMINUTE", "BYSECOND"))
        if within_the_hour or {"SECONDLY", "MINUTELY"} & set(rule.get("FREQ", ())):
            raise InputError(f"{where} recurs more often than the limit of once an hour.")
        if min(rule.get("INTERVAL", [1])) < 1:
            raise InputError(f"{where} recurs with an INTERVAL below 1.")


def _followed(
    series: Calendar, zone: tzinfo, first: date | None, last: date | None, staff: Staff
) -> Iterator[Appointment]:
    starts = [_day_of(event.decoded("DTSTART")) for event in series.subcomponents]
    first, last = first or min(starts), last or max(*starts, date.today(), first or date.min) + HORIZON
    span = (datetime.combine(edge, time(), zone) for edge in (first - MARGIN, last + MARGIN + timedelta(1)))
    people: dict[tuple[int, ...], tuple[_Party, list[str], str]] = {}
    for event in recurring_ical_events.of(series).between(*span):
        # Occurrences share their values with the event that they came from.
        if (origin := tuple(id(event.get(name)) for name in _INHERITED)) not in people:
            people[origin] = _people(event, staff)
        yield from _appointments(event, zone, *people[origin])


def _appointments(
    event: Component, zone: tzinfo, host: _Party, visitors: list[str], place: str
) -> Iterator[Appointment]:
    if _text(event, "STATUS").upper() == "CANCELLED" or _CANCELLED.match(_text(event, "SUMMARY")):
        return
    start, end = event.decoded("DTSTART"), event.decoded("DTEND")
    all_day = not isinstance(start, datetime) or _text(event, "X-MICROSOFT-CDO-ALLDAYEVENT").upper() == "TRUE"
    if all_day:
        days = range(min(LONGEST_STAY_DAYS, max(1, (_day_of(end) - _day_of(start)).days)))
        starts = [datetime.combine(_day_of(start) + timedelta(count), time(), zone) for count in days]
    else:
        starts = [start.astimezone(zone) if start.tzinfo else start.replace(tzinfo=zone)]
    room = _text(event, "LOCATION") or place
    for visitor in visitors:
        yield from (Appointment(visitor, host.name, start, room, host.mail, all_day) for start in starts)


def _people(event: Component, staff: Staff) -> tuple[_Party, list[str], str]:
    """The host, the visitors, and the room that was booked."""
    invited = list(map(_party, _each(event.get("ATTENDEE"))))
    people = [one for one in invited if not one.is_place and not one.stays_away]
    organisers = [one for one in map(_party, _each(event.get("ORGANIZER"))) if not one.is_place]
    listed = [one for one in people if staff.lists(one.name, one.mail)]
    host = next(iter([*organisers, *(one for one in people if one.is_chair), *listed]), None)
    if host is None:
        return _Party("", ""), [], ""
    if listed and not staff.has(host.name, host.mail, listed[0].mail):
        # The visitor sent the invitation.
        host, people = listed[0], [host, *people]
    guests = [one for one in people if one != host and not staff.has(one.name, one.mail, host.mail)]
    visitors = list({one.mail or one.name: one.name for one in guests if one.name not in ("", host.name)}.values())
    if (
        not visitors
        and (titled := _TITLED.match(_text(event, "SUMMARY")))
        and not any(one.stays_away for one in invited)
    ):
        visitors = [titled[1]]
    return host, visitors, next((one.name for one in invited if one.is_place), "")


def _party(address: Any) -> _Party:
    given = {name: ", ".join(map(str, _each(value))) for name, value in address.params.items()}
    mail = mail_in(given.get("EMAIL", "")) or mail_in(str(address))
    return _Party(
        name_in(given.get("CN", "").strip("'\" ") or mail),
        mail,
        is_place=given.get("CUTYPE", "").upper() in ("ROOM", "RESOURCE") or mail.endswith(_NOT_PEOPLE),
        stays_away=given.get("PARTSTAT", "").upper() in ("DECLINED", "DELEGATED")
        or (given.get("ROLE", "").upper() == "NON-PARTICIPANT" and "CUTYPE" not in given),
        is_chair=given.get("ROLE", "").upper() == "CHAIR",
    )


def _text(event: Component, name: str) -> str:
    return " ".join(" ".join(map(str, _each(event.get(name)))).split())


def _each(value: Any) -> list[Any]:
    return value if isinstance(value, list) else [] if value is None else [value]


def _day_of(when: date) -> date:
    return when.date() if isinstance(when, datetime) else when
