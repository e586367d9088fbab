"""Invitations, updates and cancellations in iCalendar (iTIP, RFC 5546), and the calendar that they add up to."""

import hashlib
import re
from collections.abc import Sequence, Set
from contextlib import suppress
from dataclasses import replace
from datetime import UTC, date, datetime, time, timedelta, tzinfo

from dateutil.rrule import rrulestr
from icalendar import Event, vCalAddress, vText

from perception.capped import OverrunError, within
from perception.sources.calendars.appointment import Attendee, meeting_key
from perception.sources.calendars.events import (
    KEY,
    MISREAD,
    TIMING,
    Party,
    RawEvent,
    define_zones,
    each,
    party,
    raw_events,
    zone_name,
    zones_in,
)
from perception.sources.calendars.meeting import is_cancelled, room_in, titled
from perception.sources.calendars.notices import Notice, views
from perception.sources.calendars.redacting import CalendarRedactor, redacted_calendar

MOST_EVENTS = 500
"""In one mail. More than that is an export, which belongs among the files."""


def notices_in(calendar: str, sender: Attendee, desk: str, domains: Set[str], received: datetime) -> list[Notice]:
    """`desk` is the mailbox's address, and `received` is in the site's zone. Raises `ValueError` if it is broken."""
    calendar, zones = _with_own_zones(calendar)
    events, zone = [event for event, _ in raw_events(calendar.split("\n"))], received.tzinfo or UTC
    if not calendar.rstrip().upper().endswith("END:VCALENDAR") or len(events) > MOST_EVENTS:
        raise ValueError("not a whole invitation")
    notices = []
    for event in events:
        method = event.calendar.get("METHOD", "PUBLISH")
        organiser = event.organiser.person.mail if event.organiser else sender.mail
        if method not in ("REQUEST", "PUBLISH", "CANCEL") or organiser == desk:
            continue
        cancelled = "CANCEL" in (method, event.value("STATUS")[:6]) or is_cancelled(event.text("SUMMARY"))
        needed = {"UID", *(["RECURRENCE-ID"] if "RECURRENCE-ID" in event.lines else [] if cancelled else ["DTSTART"])}
        if not needed <= event.lines.keys() & event.parsed.keys():
            raise ValueError("an event that cannot be placed")
        due = _instant(event.parsed.decoded("RECURRENCE-ID"), zone) if "RECURRENCE-ID" in needed else None
        notice = Notice(
            meeting_key(event.uid, organiser),
            "" if organiser == sender.mail else _digest(sender.mail),
            due.astimezone(UTC).isoformat() if due else "",
            event.sequence,
            event.value("DTSTAMP")[:16] or f"{received.astimezone(UTC):%Y%m%dT%H%M%SZ}",
            cancelled,
            _digest(repr(event.lines)),
            max(_last_day(event, zone), received.date()).isoformat(),
        )
        if due or not (cancelled or event.is_private):
            lines = ["STATUS:CANCELLED"] if cancelled or event.is_private else _details(event, sender, desk, domains)
            notice = replace(notice, text=_written(event, lines, zones))
        notices.append(notice)
    return notices


def redacted(notice: Notice, redactor: CalendarRedactor) -> Notice:
    """Without the erased people. An occurrence that was for them alone still takes its place in the series."""
    if not notice.text:
        return notice
    text = redacted_calendar(notice.text.encode(errors="replace"), "the mailbox", redactor).decode().replace("\n ", "")
    if "BEGIN:VEVENT" not in text:
        text = _written(_event(notice), ["STATUS:CANCELLED"], zones_in(text)) if notice.occurrence else ""
    return replace(notice, text=text)


def calendar_of(notices: Sequence[Notice], zone: tzinfo) -> bytes:
    """For `read_appointments`. It follows recurrence rules, so it belongs inside `capped`."""
    zones = dict.fromkeys(zone for one in notices for zone in zones_in(one.text))
    define_zones("\n".join(zones))
    lines = ["BEGIN:VCALENDAR", *zones]
    for view in views(notices):
        whole = next((one for one in view if not one.occurrence), None)
        series = _event(whole) if whole and whole.text else None
        uid = view[0].meeting + next((one.forwarder for one in view if one.forwarder), "")
        for one in (one for one in view if one.text):
            event = _event(one)
            if one.occurrence and whole and series and not _fitted(event, series, one.version < whole.version, zone):
                continue
            lines += ["BEGIN:VEVENT", f"UID:{uid}", f"{KEY}:{uid}", f"SEQUENCE:{(whole or one).sequence}"]
            lines += [*(line for group in event.lines.values() for line in group), "END:VEVENT"]
    return "\n".join([*lines, "END:VCALENDAR"]).encode(errors="replace")


def _fitted(event: RawEvent, series: RawEvent, is_older: bool, zone: tzinfo) -> bool:
    """Tie an occurrence to its series. False if the series has been moved since, and left it behind."""
    with suppress(OverrunError, *MISREAD), within(1):
        start, due = series.parsed.decoded("DTSTART"), event.parsed.decoded("RECURRENCE-ID")
        first, at = _instant(start, zone), _instant(due, zone)
        if isinstance(start, datetime) and at.time() == time() and at.astimezone(first.tzinfo).time() != first.time():
            # Exchange may give only the day of the occurrence.
            at = datetime.combine(at.date(), first.timetz())
            event.lines["RECURRENCE-ID"] = [f"RECURRENCE-ID:{at.astimezone(UTC):%Y%m%dT%H%M%SZ}"]
        if is_older and "RDATE" not in series.lines:
            rule = series.parsed.get("RRULE")
            return bool(rule) and at in rrulestr(each(rule)[0].to_ical().decode(), dtstart=first)
    return True


def _event(notice: Notice) -> RawEvent:
    return next(raw_events(notice.text.split("\n")))[0]


def _with_own_zones(calendar: str) -> tuple[str, list[str]]:
    """The calendar, and the zones that only it defines. Those are renamed, as Outlook gives them all the same name."""
    own = []
    for zone in zones_in(calendar):
        line = re.search(r"(?im)^TZID[^:\n]*:(.*)", zone)
        if line and not zone_name(name := line[1].replace("\\", "")):
            own.append(zone.replace(line[0], f"TZID:{(new := f'Zone {_digest(zone)}')}"))
            calendar = re.sub(rf'TZID="?{re.escape(name)}"?(?=[;:])', f"TZID={new}", calendar)
    define_zones("\n".join(own))
    return calendar, own


def _written(event: RawEvent, details: list[str], zones: list[str]) -> str:
    timing = [line for name in TIMING for line in event.lines.get(name, ())]
    if "DTSTART" not in event.lines:
        timing.append("DTSTART" + re.sub(r"(?i)^RECURRENCE-ID|;RANGE=\w+", "", event.lines["RECURRENCE-ID"][0]))
    return "\n".join(["BEGIN:VCALENDAR", *zones, "BEGIN:VEVENT", *timing, *details, "END:VEVENT", "END:VCALENDAR"])


def _details(event: RawEvent, sender: Attendee, desk: str, domains: Set[str]) -> list[str]:
    """Its people and its room. To invite the desk is to announce a visit, even with an online meeting as its place."""

    def is_ours(one: Party) -> bool:
        return one.is_person and not one.stays_away and one.person.mail.partition("@")[2] in domains

    people = [one for one in each(event.parsed.get("ATTENDEE")) if party(one).person.mail != desk]
    organiser = event.parsed.get("ORGANIZER")
    if organiser is None or not is_ours(party(organiser)):
        # A visitor's own meeting, or a shared calendar's. The colleague who passes it on may be only an assistant.
        ours = [one.person for one in map(party, people) if is_ours(one)]
        host = min(ours, key=lambda one: one.mail != sender.mail, default=sender)
        people += each(organiser)
        organiser = vCalAddress(f"mailto:{host.mail}", params={"CN": host.name})
    kept = Event({"ORGANIZER": organiser})
    for one in people:
        kept.add("ATTENDEE", one)
    if titled(event.text("SUMMARY")).visitors:
        kept["SUMMARY"] = vText(event.text("SUMMARY"))
    if "LOCATION" in event.lines:
        kept["LOCATION"] = vText(room_in(event.text("LOCATION")) or "")
    return [str(line) for line in kept.content_lines()[1:] if line and line != "END:VEVENT"]


def _last_day(event: RawEvent, zone: tzinfo) -> date:
    """A late estimate, and never for what cannot be worked out."""
    with suppress(OverrunError, *MISREAD), within(1):
        dated = "\n".join(line.rpartition(":")[2] for name in TIMING for line in event.lines.get(name, ()))
        days = [date(*map(int, day)) for day in re.findall(r"(?<!\d)(\d{4})(\d\d)(\d\d)", dated)]
        rule = event.value("RRULE")
        length: timedelta = event.parsed.decoded("DURATION", timedelta())
        if "COUNT=" in rule:
            days.append(rrulestr(rule, dtstart=_instant(event.parsed.decoded("DTSTART"), zone))[-1].date())
        elif (rule and "UNTIL=" not in rule) or "THISANDFUTURE" in str(event.lines.get("RECURRENCE-ID")):
            return date.max
        return max(days, default=date.min) + length
    return date.max


def _instant(when: date, zone: tzinfo) -> datetime:
    moment = when if isinstance(when, datetime) else datetime.combine(when, time())
    return moment if moment.tzinfo else moment.replace(tzinfo=zone)


def _digest(text: str) -> str:
    return hashlib.sha256(text.encode(errors="replace")).hexdigest()[:12]
