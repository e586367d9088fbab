"""The staff list and the appointments, from files or a calendar's address, kept up to date.

A broken one leaves the last good one in use.
"""

import hashlib
import os
import re
import ssl
import time
from collections.abc import Callable, Iterator
from contextlib import contextmanager, suppress
from dataclasses import dataclass, replace
from datetime import date, datetime, timedelta
from datetime import time as time_of_day
from http.client import HTTPException, IncompleteRead
from pathlib import Path
from typing import Generic, TypeVar
from urllib.error import HTTPError
from urllib.request import Request, urlopen

from deploy.office.last_good import CalendarCopy, LastGood, StaffCopy, last_good
from deploy.office.settings import OfficeSettings
from deploy.site.erasures import Erasures
from deploy.site.folder import Site
from knowledge.receiving.directory import ACROSS_MIDNIGHT, Directory
from perception import limits
from perception.errors import InputError
from perception.sources.calendars.appointment import Appointment, KnownStaff, Notes
from perception.sources.calendars.reading import read_appointments
from perception.sources.staff_list import Colleague, read_staff

FETCH_WITHIN_S = 10.0
_HEADERS = {
    # Microsoft 365 answers 500 to any agent that it does not take for a browser, and Cloudflare turns Python's away.
    "User-Agent": "Mozilla/5.0 (X11; Linux x86_64) AppleWebKit/537.36 (KHTML, like Gecko) Chrome/139.0.0.0 "
    "Safari/537.36 Usher",
    "Accept": "text/calendar, */*;q=0.8",
}
_ADDRESS = re.compile(r"\s*(?:http|(https|webcals?))://(.*?)\s*", re.IGNORECASE | re.DOTALL)
_LIKE_AN_ADDRESS = re.compile(r"[:?@=%]|//|^\W*([\w-]+(\.[\w-]+)+|ht+ps?\W?|webcals?\W?)[/\\]|[\w-]{32}", re.I)
T = TypeVar("T")
RETRY_S, DAY_S = 30.0, 86_400
DAY = timedelta(days=1)
KEPT_AHEAD = 14 * DAY
"""For how long the desk can do without its calendar."""
MOST_WARNINGS = 5
"""In one message to staff."""


def is_address(place: str) -> bool:
    return bool(_ADDRESS.fullmatch(place))


def fetch(folder: Path, place: str) -> tuple[bytes, str]:
    """The content, and what to call it. A calendar's address is a secret, so it is never quoted, even if mistyped."""
    source = "the calendar's address"
    if not (address := _ADDRESS.fullmatch(place)):
        if _LIKE_AN_ADDRESS.search(place) and not os.path.exists(folder / place):
            raise InputError(f"{source}: it names no file, and does not start with https:// or webcal://.")
        return limits.TABLE.read(folder / place), str(folder / place)
    try:
        request = Request(f"{'https' if address[1] else 'http'}://{address[2].replace(' ', '%20')}", headers=_HEADERS)
        with urlopen(request, timeout=FETCH_WITHIN_S) as response:
            content = limits.TABLE.take(response, source)
            if response.length:
                raise IncompleteRead(b"")
            return content, source
    except (OSError, HTTPException, ValueError) as error:
        raise InputError(f"{source}: no answer ({_cause(error)}).") from None


def _cause(error: Exception) -> str:
    """In words of our own or the system's. Those of urllib and of the server may repeat the address."""
    match getattr(error, "reason", error) if isinstance(error, OSError) and type(error) is not HTTPError else error:
        case HTTPError(code=code):
            advice = "; check that it is whole, still published and needs no login" if 400 <= code < 500 else ""
            return f"HTTP status {code}{advice}"
        case ssl.SSLCertVerificationError():
            return "its certificate is not trusted"
        case TimeoutError():
            return f"silent for {FETCH_WITHIN_S:g} s"
        case OSError(strerror=str(words)):
            return words
        case IncompleteRead():
            return "the download was cut short"
    return "it is mistyped, or its server speaks no HTTP"


def staff_of(site: Site) -> list[Colleague]:
    return directory_of(site, Notes()).colleagues


def directory_of(site: Site, notes: Notes) -> StaffCopy:
    place = site.table(OfficeSettings).directory
    return _directory_in(*fetch(site.folder, place), notes) if place else StaffCopy()


def _directory_in(content: bytes, source: str, notes: Notes) -> StaffCopy:
    return StaffCopy(read_staff(content, source, notes), notes.leavers)


def listed(directory: StaffCopy | None) -> KnownStaff:
    return (
        KnownStaff(((one.name, one.email) for one in directory.colleagues), directory.leavers)
        if directory
        else KnownStaff()
    )


def appointments_in(
    site: Site, content: bytes, source: str, since: date | None, until: date | None, staff: KnownStaff, notes: Notes
) -> list[Appointment]:
    order = site.table(OfficeSettings).dates
    return read_appointments(
        content, source, site.zone, since=since, until=until, order=order, staff=staff, notes=notes
    )


@dataclass(frozen=True)
class Survey:
    coming: list[Appointment]
    warnings: list[str]
    barren: str = ""
    """Why the appointments can never yield a visitor, if so."""


def survey(site: Site, today: date) -> Survey:
    """Read the site's appointments afresh, and store nothing. A staff list that cannot be read counts as empty."""
    notes, directory, place = Notes(), None, site.table(OfficeSettings).appointments
    with suppress(InputError):
        directory = directory_of(site, notes)
    if not place:
        return Survey([], notes.warnings)
    content, source = fetch(site.folder, place)
    if coming := appointments_in(site, content, source, today, None, listed(directory), notes):
        return Survey(coming, notes.warnings)
    ever = appointments_in(site, content, source, None, today, listed(directory), whole := Notes())
    # A live calendar that is empty, or that has had visitors, may have one tomorrow.
    ended = "" if is_address(place) or not ever else f"{source}: its last appointment was on {ever[-1].start:%Y-%m-%d}."
    return Survey([], notes.warnings, whole.barren or (ended and f"{ended} Export it again."))


def staleness(site: Site) -> str:
    """What to tell staff if nobody has saved the appointments file lately. The built-in example never ages."""
    office = site.table(OfficeSettings)
    if not office.appointments or is_address(office.appointments) or site.state != site.folder:
        return ""
    path = site.folder / office.appointments
    if os.path.exists(path) and time.time() - path.stat().st_mtime > office.stale_after_days * DAY_S:
        return f"{path}: not saved for over {office.stale_after_days:g} days; export it again."
    return ""


@contextmanager
def kept_copy(site: Site, today: date) -> Iterator[LastGood]:
    """The database's copy, with any whole file of an earlier version cut down to what the desk needs."""
    with last_good(site) as kept:
        with suppress(InputError, KeyError):
            kept.directory = _directory_in(kept.whole_files["staff list"], "staff list", Notes())
        with suppress(InputError, KeyError):
            content, until = kept.whole_files["appointments"], today + KEPT_AHEAD
            found = appointments_in(site, content, "appointments", today - DAY, until, listed(kept.directory), Notes())
            kept.calendar = _from_day(site, CalendarCopy(found, until), today)
        yield kept


def _from_day(site: Site, calendar: CalendarCopy, day: date) -> CalendarCopy:
    """Without earlier days, but for the evening before."""
    since = datetime.combine(day, time_of_day(), site.zone) - ACROSS_MIDNIGHT
    return replace(calendar, appointments=[one for one in calendar.appointments if one.start >= since])


class _Source(Generic[T]):
    """A file, which is read when it changes, or an address, which is fetched every so often."""

    def __init__(self, site: Site, place: str | None, read: Callable[[bytes, str, Notes], T]) -> None:
        self._site, self.place, self._read = site, place, read
        self._version: object = None
        self._digest = b""
        self.trouble = ""
        self.notes = Notes()

    def news(self, *, again: bool) -> T | None:
        """What it holds, if that has changed and can be read. `again` has it read even if it is the same."""
        if not self.place or (self._version == (version := self._current_version(self.place)) and not again):
            return None
        self._version, known, self._digest = version, b"" if again else self._digest, b""
        try:
            content, source = fetch(self._site.folder, self.place)
            digest, found = hashlib.sha256(content).digest(), None
            if digest != known:
                found = self._read(content, source, notes := Notes())
                self.notes = notes
        except (InputError, OSError) as error:
            self.trouble = str(error)
            return None
        self._digest, self.trouble = digest, ""
        return found

    def _current_version(self, place: str) -> object:
        if is_address(place):
            every_s = self._site.table(OfficeSettings).poll_s
            return time.monotonic() // (min(RETRY_S, every_s) if self.trouble else every_s)
        try:
            status = (self._site.folder / place).stat()
        except OSError:
            return "missing"
        return status.st_ctime_ns, status.st_size


class Sources:
    """Refuses a site whose file has never been readable. `refresh` may be slow, and may run on another thread."""

    def __init__(self, site: Site, now: datetime) -> None:
        office, self._site, self._today = site.table(OfficeSettings), site, now.date()
        self._erasures = Erasures(site)
        self._staff = _Source(site, office.directory, _directory_in)
        self._calendar = _Source(site, office.appointments, self._calendar_in)
        self._is_unsaved = False
        self._warned: set[str] = set()
        self._warning = ""
        """The events and rows that were last found to be bad, without those that staff had been told of before."""
        self._kept = self._recalled()
        self._read_again(now, again=True)
        for source, kept in ((self._staff, self._kept.directory), (self._calendar, self._kept.calendar)):
            if source.place and kept is None and not is_address(source.place):
                raise InputError(source.trouble)

    @property
    def trouble(self) -> str:
        """A line for each thing that staff should hear of."""
        broken = [
            f"{one.trouble} The last good one stays in use." for one in (self._staff, self._calendar) if one.trouble
        ]
        return "\n".join(filter(None, (*(broken or [self._staleness]), self._warning)))

    def refresh(self, now: datetime) -> None:
        if is_erased := self._erasures.happened():
            self._kept = self._recalled()
        self._read_again(now, again=is_erased or self._today != now.date())

    def _recalled(self) -> LastGood:
        with kept_copy(self._site, self._today) as kept:
            directory, calendar = (
                kept.directory if self._staff.place else None,
                kept.calendar if self._calendar.place else None,
            )
            return LastGood(directory, calendar, kept.erased)

    def _read_again(self, now: datetime, *, again: bool) -> None:
        kept = self._kept
        if kept.calendar and now.date() == self._today + DAY:
            # For a calendar that stays broken. A leap of the clock takes nothing away.
            kept.calendar = _from_day(self._site, kept.calendar, self._today)
        self._today = now.date()
        directory = self._staff.news(again=False)
        kept.directory = directory or kept.directory
        calendar = self._calendar.news(again=again or directory is not None)
        if again or directory or calendar:
            kept.calendar = _from_day(self._site, calendar, self._today) if calendar else kept.calendar
            self.directory, self._is_unsaved = self._directory(kept), True
        self._staleness = staleness(self._site)
        self._note_warnings()
        if self._is_unsaved:
            with last_good(self._site) as stored:
                stored.directory = kept.directory
                stored.calendar = stored.erased.without(kept.calendar) if kept.calendar else None
            self._is_unsaved = False

    def _calendar_in(self, content: bytes, source: str, notes: Notes) -> CalendarCopy:
        kept, until = self._kept, self._today + KEPT_AHEAD
        last = None if kept.erased.is_unsettled else until
        found = appointments_in(self._site, content, source, self._today - DAY, last, listed(kept.directory), notes)
        if last is None:
            with last_good(self._site) as stored:
                stored.erased.settle(found)
            kept.erased = stored.erased
        return kept.erased.without(CalendarCopy([one for one in found if one.start.date() <= until], until))

    def _directory(self, kept: LastGood) -> Directory:
        midnight = datetime.combine(self._today, time_of_day(), self._site.zone)
        since, until = midnight - ACROSS_MIDNIGHT, midnight + DAY + ACROSS_MIDNIGHT
        near = [
            one
            for one in (kept.calendar.appointments if kept.calendar else ())
            if (one.start.date() == self._today if one.all_day else since <= one.start < until)
        ]
        return Directory(kept.directory.colleagues if kept.directory else [], near)

    def _note_warnings(self) -> None:
        standing = dict.fromkeys([*self._staff.notes.warnings, *self._calendar.notes.warnings])
        if (new := [warning for warning in standing if warning not in self._warned]) or not standing:
            more = f" There are {len(new) - MOST_WARNINGS} more, which `usher doctor` lists."
            self._warning = " ".join(new[:MOST_WARNINGS]) + more * (len(new) > MOST_WARNINGS)
        self._warned = set(standing)
