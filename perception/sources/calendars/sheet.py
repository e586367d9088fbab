"""Appointments from a CSV file or a workbook."""

import re
from collections import Counter
from dataclasses import replace
from datetime import date, datetime, time, tzinfo

from icalendar.timezone import tzp

from perception.errors import InputError
from perception.sources.calendars.appointment import (
    ERASED,
    Appointment,
    Attendee,
    KnownStaff,
    Notes,
    is_doubtful,
    mail_in,
    name_in,
    on_lines,
    several,
)
from perception.sources.calendars.dates import Order, day_and_time, numeric_order
from perception.sources.calendars.events import zone_name
from perception.sources.calendars.meeting import Meeting, NoVisit, barren, is_cancelled, meeting, person, room_in
from perception.sources.tables import Row, read_rows
from perception.text import fold

_COLUMNS = {
    "visitor": "visitor, visitor name, guest, name, visitors name, visitor full name, name of visitor, visitors, "
    "guest name, guests, guest full name, full name, invitee, invitee name, attendee, attendee name, attendees, "
    "required attendees, client, client name, customer, customer name, candidate, candidate name, who, besucher, gast, "
    "erforderliche teilnehmer, teilnehmer, besuchername, name des besuchers, gaste, visiteur, visiteurs, invite, "
    "invites, nom du visiteur, participants obligatoires, participants requis, participants, visitante, bezoeker, "
    "visitor email, guest email",
    "first": "visitor first name, guest first name, invitee first name, first name, given name, forename, vorname, "
    "prenom, voornaam",
    "last": "visitor last name, visitor surname, guest last name, invitee last name, last name, surname, family name, "
    "nachname, nom, achternaam",
    "optional": "optional attendees, optionale teilnehmer, participants facultatifs",
    "host": "host, host name, visiting, organiser, hosts name, host full name, name of host, hosts, hosted by, "
    "organizer, meeting organizer, meeting organiser, to see, here to see, meeting with, appointment with, with, "
    "person visited, person to see, person to visit, employee, employee name, staff, staff member, staff name, "
    "interviewer, contact person, contact, user name, gastgeber, ansprechpartner, "
    "besprechungsplanung, besprechungsorganisator, organisator, hote, personne visitee, organisateur dune reunion, "
    "organisateur de la reunion, organisateur, anfitrion, gastheer",
    "company": "company, visitor company, guest company, company name, visitors company, organisation, organization, "
    "organisation name, organization name, firm, employer, business, representing, firma, unternehmen, "
    "societe, entreprise, organisme, bedrijf, empresa",
    "host_first": "host first name",
    "host_last": "host last name, host surname",
    "host_email": "host email, host email address, hosts email, host mail, organiser email, organizer email",
    "start": "start, date and time, start date time, start date and time, date time, starts, starts at, start at, "
    "when, begin, begins, appointment, appointment start, appointment date time, scheduled, scheduled for, expected, "
    "expected arrival, arrival, from, dtstart, beginn, termin, debut",
    "date": "date, start date, visit date, date of visit, appointment date, meeting date, arrival date, expected date, "
    "day, datum, beginnt am, startdatum, besuchsdatum, date de debut, date de visite, jour, fecha",
    "time": "time, start time, visit time, time of visit, appointment time, meeting time, arrival time, expected time, "
    "expected arrival time, time in, time slot, slot, eta, hour, uhrzeit, zeit, beginnt um, "
    "startzeit, heure, heure de debut, debut, hora, tijd",
    "zone": "time zone, tz, zeitzone, fuseau horaire",
    "all_day": "all day event, all day, ganztagiges ereignis, ganztaegiges ereignis, ganztagig, journee entiere",
    "room": "room, meeting room, room number, room no, room name, conference room, location, meeting location, venue, "
    "where, place, raum, ort, salle, lieu, emplacement, sala",
    "booked": "meeting resources, besprechungsressourcen, ressources de la reunion",
    "status": "status, state, booking status, appointment status, statut",
    "cancelled": "cancelled, canceled",
    "private": "private, privat, prive",
    "sensitivity": "sensitivity, vertraulichkeit, critere de diffusion",
    "subject": "subject, betreff, objet",
}
_NEEDS = {
    "visitor": [{"visitor"}, {"first", "last"}, {"subject"}],
    "host": [{"host"}, {"host_email"}, {"host_first", "host_last"}, {"subject"}],
    "date": [{"date"}, {"start"}, {"time"}],
}
_WHEN = ("date", "time", "start")
_SURNAME_FIRST = re.compile(r"[^\s,;@]+, ?[^\s,;@]{2,}(?: [^\s,;@]+)?(?<!Jr)(?<!Jr\.)(?<!PhD)")
_DAY_FIRST = {"beginntam", "datum", "startdatum", "besuchsdatum", "beginn", "termin", "debut", "datededebut", "heure"}
"""Headings in German or French, where the day always comes first."""
_CALLED_OFF = ("cancel", "declin", "reject", "delet", "abgesagt", "abgelehnt", "storn", "annul", "refus")
_SENSITIVE = ("priv", "pers", "confid", "vertraul")


def rows_of(content: bytes, source: str, warnings: list[str]) -> list[Row]:
    """Without the notes and headings between them."""
    return [row for row in read_rows(content, source, _COLUMNS, _NEEDS, warnings) if len(row.cells) > 1]


def read_sheet(
    content: bytes,
    source: str,
    zone: tzinfo,
    first: date | None,
    last: date | None,
    order: Order | None,
    staff: KnownStaff,
    notes: Notes,
) -> list[Appointment]:
    """Those from the first day to the last, either of which may be left open."""
    flaws: list[str] = []
    rows = rows_of(content, source, flaws)
    order = order or numeric_order(row.cells.get(column) for row in rows for column in _WHEN)
    if not order and any(not _DAY_FIRST.isdisjoint(row.header.headings.values()) for row in rows):
        order = "day-first"
    surname_first, causes, found, is_any_good = has_surnames_first(rows), Counter[NoVisit](), list[Appointment](), False
    for row in rows:
        start = None
        try:
            booked = _no_visit(row) or _meeting(row, surname_first, staff)
            if isinstance(booked, NoVisit) and booked is not NoVisit.NO_HOST:
                causes[booked] += 1
                continue
            start, all_day = _start(row, zone, order)
            company = row.text("company")
            if booked is NoVisit.NO_HOST:
                raise row.refusal("the visitor has no host")
            if not booked.visitors:
                raise row.refusal("no cell names a visitor")
        except InputError as flaw:
            if not start or (first or date.min) <= start.date() <= (last or date.max):
                flaws.append(str(flaw))
            continue
        is_any_good = True
        if (first or date.min) <= start.date() <= (last or date.max):
            found += (replace(one, company=company) for one in booked.appointments(start, all_day))
            if len(booked.visitors) == 2 and "subject" not in row.cells and is_doubtful(row.text("visitor")):
                flaws.append(str(row.refusal("its comma is read as parting two visitors; if it is one, end it with ;")))
    if flaws and not is_any_good and not causes:
        raise InputError(flaws[0])
    notes.warnings += flaws
    notes.barren = barren(source, causes) if causes and not is_any_good else ""
    return found


def has_surnames_first(rows: list[Row]) -> bool:
    return any(_SURNAME_FIRST.fullmatch(str(row.cells.get("visitor"))) for row in rows)


def invited_in(row: Row, surname_first: bool) -> dict[str, list[str]]:
    """Each person as they are written, under the column that lists them."""
    surname_first = surname_first or "subject" in row.cells
    given, family = row.lines("first"), row.lines("last")
    if len(given) == len(family) > 1:
        lines = list(map(" ".join, zip(given, family, strict=True)))
    else:
        lines = [row.name("visitor", "first", "last")] if given or family else on_lines(row.lines("visitor"))
    return {
        column: [one for line in listed for one in several(line, surname_first=surname_first) if one != ERASED]
        for column, listed in (("visitor", lines), ("optional", on_lines(row.lines("optional"))))
    }


def _meeting(row: Row, surname_first: bool, staff: KnownStaff) -> Meeting | NoVisit:
    invited = [person(one) for listed in invited_in(row, surname_first).values() for one in listed]
    hosts = hosts_in(row, surname_first)
    if "subject" in row.cells:
        # A calendar's export lists everyone who is invited, so it also holds meetings of staff alone.
        if invited and not hosts and not any(staff.lists(*one) for one in invited):
            return NoVisit.NO_HOST
        booked = row.text("booked").split(";")[0]
        people = [*(one for one in invited if one.name != booked), *hosts[1:]]
        return meeting(hosts[0] if hosts else None, people, row.text("subject"), row.text("room"), booked, staff)
    if (room := room_in("; ".join(row.lines("room")))) is None:
        return NoVisit.ONLINE
    visitors = tuple(one.name for one in invited if one.name)
    if visitors and not hosts:
        return NoVisit.NO_HOST
    return Meeting(hosts[0] if hosts else Attendee(""), visitors, tuple(hosts[1:]), room)


def hosts_in(row: Row, surname_first: bool) -> list[Attendee]:
    is_split = not row.cells.keys().isdisjoint(("host_first", "host_last"))
    lines = [row.name("host", "host_first", "host_last")] if is_split else on_lines(row.lines("host"))
    hosts = [person(one) for line in lines for one in several(line, surname_first=surname_first or is_doubtful(line))]
    if mail := mail_in(row.text("host_email")):
        return [Attendee(hosts[0].name if hosts else name_in(mail), mail), *hosts[1:]]
    return hosts


def _no_visit(row: Row) -> NoVisit | None:
    if row.says("private") or fold(row.text("sensitivity")).startswith(_SENSITIVE):
        return NoVisit.PRIVATE
    if row.text("status").lower().startswith(_CALLED_OFF) or row.says("cancelled") or is_cancelled(row.text("subject")):
        return NoVisit.CANCELLED
    return None


def _start(row: Row, zone: tzinfo, order: Order | None) -> tuple[datetime, bool]:
    day: date | None = None
    clock: time | None = None
    for column in _WHEN:
        if column in row.cells and not (day and clock):
            try:
                its_day, its_clock = day_and_time(row.cells[column], order)
            except (ValueError, OverflowError) as error:
                # In a row whose cells have slipped, this one may hold a name.
                text = row.text(column)[:40]
                cell = f'"{text}"' if re.search(r"\d", text) and "@" not in text else f"the {column}"
                raise row.refusal(f"{cell} {error}") from None
            # Spreadsheets write a date alone as its midnight.
            is_bare = its_day and its_clock == time() and column == "date"
            day, clock = day or its_day, clock or (None if is_bare else its_clock)
    if day is None:
        raise row.refusal("the appointment has no date; give each row one, as in 2027-01-04")
    if not 1970 < day.year < 2200:
        raise row.refusal(f"the year {day.year} cannot be meant")
    if clock is None or row.says("all_day"):
        return datetime.combine(day, time(), zone), True
    if "zone" not in row.cells:
        return datetime.combine(day, clock, clock.tzinfo or zone).astimezone(zone), False
    if (own := zone_name(row.text("zone"))) is None:
        quoted = f' "{row.text("zone")[:40]}"' if re.fullmatch(r"[\w/+:-]+", row.text("zone")) else ""
        raise row.refusal(f"the time zone{quoted} is not known; write it as Europe/London")
    return datetime.combine(day, clock, clock.tzinfo or tzp.timezone(own)).astimezone(zone), False
