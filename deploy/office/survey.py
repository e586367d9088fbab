"""Reading every source of appointments afresh, for a command. Nothing is stored."""

from collections import Counter
from contextlib import closing, suppress
from dataclasses import dataclass, field
from datetime import date

from deploy.office.fetching import is_address
from deploy.office.last_good import MAILBOX, REGISTERED, CalendarCopy, LastGood, MailboxCopy, stored_calendars
from deploy.office.settings import MailboxSettings
from deploy.office.sources import DAY, Place, appointments_in, directory_of, listed, places_of, registered
from deploy.site.folder import Site
from knowledge.receiving.names import is_same
from knowledge.storage.database import snapshot
from perception.errors import InputError
from perception.sources.calendars import appointment
from perception.sources.calendars.appointment import Appointment, KnownStaff, Notes
from perception.sources.calendars.notices import with_added

LATEST_MAILS = 50
"""These are looked at again, to say what became of them."""


@dataclass
class Survey:
    coming: list[Appointment] = field(default_factory=list)
    warnings: list[str] = field(default_factory=list)
    barren: str = ""
    """Why a calendar can never yield a visitor, if so."""
    faults: list[str] = field(default_factory=list)
    """One for each source that cannot be read."""
    mailbox: str = ""
    """What it holds, if it can be read."""


def survey(site: Site, today: date) -> Survey:
    """A staff list that cannot be read counts as empty. If no source can be read, that is raised."""
    notes, directory, found, kept = Notes(), None, Survey(), LastGood()
    with suppress(InputError):
        directory = directory_of(site, notes)
    staff, last = listed(site, directory), today + 800 * DAY
    if site.database.exists():
        with suppress(InputError), closing(snapshot(site.database)) as database:
            kept.mailbox = stored_calendars(site, database, today, today).mailbox
            kept.calendars[REGISTERED] = registered(site, database, today, last)
    if site.table(MailboxSettings).server:
        try:
            kept.calendars[MAILBOX] = CalendarCopy(_mailbox(site, kept, today, staff, notes, found), last)
        except InputError as error:
            found.faults.append(str(error))
    else:
        kept.mailbox = MailboxCopy()
        notes.warnings += ["the mailbox: it is not read; set mailbox.server."] * bool(site.table(MailboxSettings).user)
    for place in places_of(site):
        try:
            kept.calendars[place.key] = CalendarCopy(_calendar(site, place, today, staff, notes, found), last)
        except InputError as error:
            found.faults.append(str(error))
    found.coming, found.warnings = kept.appointments, notes.warnings
    if found.faults and not found.coming and kept.calendars.keys() <= {REGISTERED}:
        raise InputError(" ".join(found.faults))
    return found


def next_appointment(site: Site, visitor: str, host: str | None, since: date, *, only_then: bool) -> Appointment:
    found = survey(site, since)
    theirs = [
        one
        for one in found.coming
        if not appointment.is_address(one.visitor)
        and is_same(visitor, one.visitor)
        and is_same(host or one.host, one.host)
        and (one.start.date() == since or not only_then)
    ]
    if not theirs:
        missing = f'{site.folder}: no appointment for "{visitor}" {"on" if only_then else "from"} {since}.'
        raise InputError(" ".join([missing, *found.faults]))
    hosts = sorted({one.host for one in theirs if one.start.date() == theirs[0].start.date()})
    if len(hosts) > 1:
        raise InputError(f'"{visitor}" has more than one host; choose with --host from {", ".join(hosts)}.')
    return theirs[0]


def _calendar(
    site: Site, place: Place, today: date, staff: KnownStaff, notes: Notes, found: Survey
) -> list[Appointment]:
    content, source = place.fetch(site)
    if coming := appointments_in(site, content, source, today, None, staff, notes):
        return coming
    ever = appointments_in(site, content, source, None, today, staff, whole := Notes())
    # A live calendar that is empty, or that has had visitors, may have one tomorrow.
    has_ended = ever and not is_address(place.given)
    ended = f"{source}: its last appointment was on {ever[-1].start:%Y-%m-%d}. Export it again." if has_ended else ""
    found.barren = f"{found.barren} {whole.barren or ended}".strip()
    return []


def _mailbox(
    site: Site, kept: LastGood, today: date, staff: KnownStaff, notes: Notes, found: Survey
) -> list[Appointment]:
    from deploy.office.mailbox import appointments_of, read_mailbox

    reading = read_mailbox(site, kept.mailbox.position, most=None, again=LATEST_MAILS)
    kept.mailbox = MailboxCopy(reading.position, with_added(kept.mailbox.notices, reading.notices))
    coming = appointments_of(site, kept.mailbox.notices, today, None, staff, notes)
    notes.warnings += reading.warnings(today)
    domains = ", ".join(sorted(site.table(MailboxSettings).own_domains))
    causes = Counter(one.why for one in reading.passed_over)
    found.mailbox = f"It can be read, and takes invitations from {domains}. Coming appointments: {len(coming)}."
    found.mailbox += "".join(f" Passed over, as it {why.value}: {count} of its mails." for why, count in causes.items())
    return coming
