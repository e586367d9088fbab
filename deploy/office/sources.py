"""The staff list, and the appointments from every source, kept up to date.

A source that breaks leaves its last good content in use, and holds up no other.
"""

import hashlib
import os
import time
from collections.abc import Callable, Iterator
from contextlib import closing, contextmanager, suppress
from dataclasses import dataclass, replace
from datetime import date, datetime, timedelta
from datetime import time as time_of_day
from functools import partial

from sqlalchemy import Connection

from deploy.office.fetching import ADDRESS, FETCH_WITHIN_S, Followed, fetch, is_address
from deploy.office.last_good import (
    MAILBOX,
    REGISTERED,
    UNNAMED,
    CalendarCopy,
    LastGood,
    MailboxCopy,
    StaffCopy,
    last_good,
    stored_calendars,
)
from deploy.office.settings import MailboxSettings, OfficeSettings
from deploy.site.erasures import Erasures
from deploy.site.folder import Site
from knowledge.receiving.directory import ACROSS_MIDNIGHT, Directory
from knowledge.receiving.registrations import Register
from knowledge.storage.database import UNUSABLE, connect
from perception.errors import InputError
from perception.sources.calendars.appointment import Appointment, KnownStaff, Notes
from perception.sources.calendars.reading import read_appointments
from perception.sources.staff_list import Colleague, read_staff

DAY_S = 86_400
DAY = timedelta(days=1)
KEPT_AHEAD = 14 * DAY
"""For how long the desk can do without its calendar."""
FIRST_WAIT_S = FETCH_WITHIN_S + 2
"""For all the servers together, when the desk starts."""
MOST_WARNINGS = 5
"""In one message to staff."""


@dataclass(frozen=True)
class Place:
    """A file or an address in `office.appointments`."""

    given: str
    name: str
    """What to call it if it is an address."""

    @property
    def key(self) -> str:
        """What its copy is stored under."""
        return hashlib.sha256(self.given.encode()).hexdigest()[:16]

    def fetch(self, site: Site) -> tuple[bytes, str]:
        return fetch(site.folder, self.given, self.name)


def places_of(site: Site) -> list[Place]:
    given = site.table(OfficeSettings).calendars
    name = "{} (number {} of office.appointments)" if given[1:] else "{}"
    return [Place(one, name.format(ADDRESS, number)) for number, one in enumerate(given, 1)]


def staff_of(site: Site) -> list[Colleague]:
    return directory_of(site, Notes()).colleagues


def directory_of(site: Site, notes: Notes) -> StaffCopy:
    place = site.table(OfficeSettings).directory
    return _directory_in(*fetch(site.folder, place), notes) if place else StaffCopy()


def _directory_in(content: bytes, source: str, notes: Notes) -> StaffCopy:
    return StaffCopy(read_staff(content, source, notes), notes.leavers)


def listed(site: Site, directory: StaffCopy | None) -> KnownStaff:
    box, staff = site.table(MailboxSettings), directory or StaffCopy()
    own = {box.own_address, *box.own_domains} - {""}
    return KnownStaff(((one.name, one.email) for one in staff.colleagues), staff.leavers, own)


def appointments_in(
    site: Site, content: bytes, source: str, since: date | None, until: date | None, staff: KnownStaff, notes: Notes
) -> list[Appointment]:
    order = site.table(OfficeSettings).dates
    return read_appointments(
        content, source, site.zone, since=since, until=until, order=order, staff=staff, notes=notes
    )


def registered(site: Site, database: Connection, first: date, last: date) -> CalendarCopy:
    since, until = (datetime.combine(day, time_of_day(), site.zone).timestamp() for day in (first, last + DAY))
    return CalendarCopy([one.appointment(site.zone) for one in Register(database).between(since, until)], last)


def expected(site: Site, first: date, last: date) -> list[Appointment]:
    """From every source, as the desk last read them, and from pre-registration as it stands. Nothing is fetched."""
    with closing(connect(site.database)) as database:
        kept = stored_calendars(site, database, first, last)
        kept.calendars[REGISTERED] = registered(site, database, first, last)
    return kept.appointments


def staleness(site: Site, place: Place) -> str:
    """What to tell staff if nobody has saved this file lately. The built-in example never ages."""
    days, path = site.table(OfficeSettings).stale_after_days, site.folder / place.given
    if is_address(place.given) or site.state != site.folder:
        return ""
    if os.path.exists(path) and time.time() - path.stat().st_mtime > days * DAY_S:
        return f"{path}: not saved for over {days:g} days; export it again."
    return ""


@contextmanager
def kept_copy(site: Site, today: date) -> Iterator[LastGood]:
    """The database's copy, with any whole file of an earlier version cut down to what the desk needs."""
    with last_good(site) as kept:
        with suppress(InputError, KeyError):
            kept.directory = _directory_in(kept.whole_files["staff list"], "staff list", Notes())
        with suppress(InputError, KeyError):
            content, until, staff = kept.whole_files["appointments"], today + KEPT_AHEAD, listed(site, kept.directory)
            found = appointments_in(site, content, "appointments", today - DAY, until, staff, Notes())
            kept.calendars[UNNAMED] = _from_day(site, CalendarCopy(found, until), today)
        if UNNAMED in kept.calendars and (places := places_of(site)):
            kept.calendars[places[0].key] = kept.calendars.pop(UNNAMED)
        yield kept


def _from_day(site: Site, calendar: CalendarCopy, day: date) -> CalendarCopy:
    """Without earlier days, but for the evening before."""
    since = datetime.combine(day, time_of_day(), site.zone) - ACROSS_MIDNIGHT
    return replace(calendar, appointments=[one for one in calendar.appointments if one.start >= since])


def directory_on(site: Site, kept: LastGood, day: date) -> Directory:
    midnight = datetime.combine(day, time_of_day(), site.zone)
    since, until = midnight - ACROSS_MIDNIGHT, midnight + DAY + ACROSS_MIDNIGHT
    near = [
        one for one in kept.appointments if (one.start.date() == day if one.all_day else since <= one.start < until)
    ]
    return Directory(kept.directory.colleagues if kept.directory else [], near)


class Sources:
    """Refuses a site whose staff list, or whose only calendar, is a file that has never been readable.

    `refresh` may be slow, and may run on another thread.
    """

    def __init__(self, site: Site, now: datetime) -> None:
        office, box, self._site, self._today = site.table(OfficeSettings), site.table(MailboxSettings), site, now.date()
        self._erasures, self._places = Erasures(site), places_of(site)
        follow = partial(Followed, site.folder, every_s=office.poll_s)
        self._staff = follow(office.directory, ADDRESS, read=_directory_in) if office.directory else None
        self._calendars = {
            one.key: follow(one.given, one.name, read=partial(self._calendar_in, one.key)) for one in self._places
        }
        self._mailbox = None
        if box.server:
            # Its libraries take a while to import.
            from deploy.office.mailbox import Mailbox

            self._mailbox = Mailbox(site)
        self._is_unsaved = False
        self._warned: set[str] = set()
        self._warning = ""
        """The events and rows that were last found to be bad, without those that staff had been told of before."""
        self._kept = self._recalled()
        self._read_again(now, time.monotonic() + FIRST_WAIT_S, again=True)
        if self._staff and self._kept.directory is None and not is_address(self._staff.place):
            raise InputError(self._staff.trouble)
        for key, one in self._calendars.items() if len(self._places) == 1 and not box.server else ():
            if key not in self._kept.calendars and not is_address(one.place):
                raise InputError(one.trouble)

    @property
    def trouble(self) -> str:
        """A line for each thing that staff should hear of."""
        broken = [f"{one.trouble} The last good one stays in use." for one in self._followed if one.trouble]
        broken += [self._mailbox.trouble] if self._mailbox else []
        return "\n".join(filter(None, (*broken, *self._stale, self._warning)))

    def refresh(self, now: datetime, *, patiently: bool = True) -> None:
        """Unless `patiently`, what a server has yet to answer is left for a later call."""
        if is_erased := self._erasures.happened():
            self._kept = self._recalled()
        self._read_again(now, None if patiently else 0.0, again=is_erased or self._today != now.date())

    @property
    def _followed(self) -> list[Followed[StaffCopy] | Followed[CalendarCopy]]:
        return [*filter(None, [self._staff]), *self._calendars.values()]

    def _recalled(self) -> LastGood:
        """Less the sources that the site has given up."""
        keys = [REGISTERED, *[MAILBOX] * bool(self._site.table(MailboxSettings).server), *self._calendars]
        with kept_copy(self._site, self._today) as kept:
            kept.directory = kept.directory if self._staff else None
            kept.calendars = {key: kept.calendars[key] for key in keys if key in kept.calendars}
            kept.mailbox = kept.mailbox if MAILBOX in keys else MailboxCopy()
            kept.erased.expect_only(keys[1:])
        return kept

    def _read_again(self, now: datetime, until: float | None, *, again: bool) -> None:
        kept, site = self._kept, self._site
        if now.date() == self._today + DAY:
            # For a calendar that stays broken. A leap of the clock takes nothing away.
            kept.calendars = {key: _from_day(site, one, self._today) for key, one in kept.calendars.items()}
        self._today = now.date()
        if self._staff:
            self._staff.start(again=False)
            if directory := self._staff.news(until):
                kept.directory, again = directory, True
        for one in self._calendars.values():
            one.start(again=again)
        if self._mailbox:
            self._mailbox.start(kept.mailbox)
        news = {key: one.news(until) for key, one in self._calendars.items()}
        with suppress(*UNUSABLE):
            news[REGISTERED] = self._registered_news()
        self._take(news, again=again)
        self._take({MAILBOX: self._mail(until, again=again)})
        self._stale = [staleness(site, one) for one in self._places if not self._calendars[one.key].trouble]
        self._note_warnings()
        if self._is_unsaved:
            with last_good(site) as stored:
                stored.directory = kept.directory
                stored.calendars = {key: stored.erased.without(key, one) for key, one in kept.calendars.items()}
            self._is_unsaved = False

    def _take(self, news: dict[str, CalendarCopy | None], *, again: bool = False) -> None:
        if again or any(news.values()):
            fresh = {key: _from_day(self._site, one, self._today) for key, one in news.items() if one}
            both = self._kept.calendars | fresh
            self._kept.calendars = {key: both[key] for key in (REGISTERED, MAILBOX, *self._calendars) if key in both}
            self.directory, self._is_unsaved = directory_on(self._site, self._kept, self._today), True

    def _registered_news(self) -> CalendarCopy | None:
        with closing(connect(self._site.database)) as database:
            found = registered(self._site, database, self._today - DAY, self._today + KEPT_AHEAD)
        return None if _from_day(self._site, found, self._today) == self._kept.calendars.get(REGISTERED) else found

    def _mail(self, until: float | None, *, again: bool) -> CalendarCopy | None:
        kept, mailbox = self._kept, self._mailbox
        if not mailbox:
            return None
        if heard := mailbox.news(kept.mailbox, self._today, until):
            kept.mailbox = heard
        is_settling = kept.erased.is_unsettled(MAILBOX) and mailbox.is_up_to_date
        if not (heard or again or is_settling):
            return None
        staff = listed(self._site, kept.directory)

        def read(last: date | None) -> list[Appointment]:
            return mailbox.appointments(kept.mailbox, self._today, last, staff)

        try:
            whole = self._settled(MAILBOX, read, is_whole=mailbox.is_up_to_date)
        except InputError as error:
            mailbox.warnings = [str(error)]
            return None
        left = kept.erased.without(MAILBOX, whole)
        if erased := set(whole.appointments) - set(left.appointments):
            kept.mailbox = mailbox.forget(erased, staff)
        return left

    def _calendar_in(self, key: str, content: bytes, source: str, notes: Notes) -> CalendarCopy:
        def read(last: date | None) -> list[Appointment]:
            staff = listed(self._site, self._kept.directory)
            return appointments_in(self._site, content, source, self._today - DAY, last, staff, notes)

        whole = self._settled(key, read)
        return self._kept.erased.without(key, whole)

    def _settled(
        self, key: str, read: Callable[[date | None], list[Appointment]], is_whole: bool = True
    ) -> CalendarCopy:
        """The first reading since an erasure has no last day, to find all that was erased."""
        until = self._today + KEPT_AHEAD
        if not (is_whole and self._kept.erased.is_unsettled(key)):
            return CalendarCopy(read(until), until)
        found = read(None)
        with last_good(self._site) as stored:
            stored.erased.settle(key, found)
        self._kept.erased = stored.erased
        return CalendarCopy([one for one in found if one.start.date() <= until], until)

    def _note_warnings(self) -> None:
        noted = (warning for one in self._followed for warning in one.notes.warnings)
        standing = dict.fromkeys([*noted, *(self._mailbox.warnings if self._mailbox else ())])
        if (new := [warning for warning in standing if warning not in self._warned]) or not standing:
            more = f" There are {len(new) - MOST_WARNINGS} more, which `usher doctor` lists."
            self._warning = " ".join(new[:MOST_WARNINGS]) + more * (len(new) > MOST_WARNINGS)
        self._warned = set(standing)
