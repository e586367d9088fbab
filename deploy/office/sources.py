"""The staff list and the appointments, kept up to date. A broken one leaves the last good one in use."""

import csv
import io
import time
from collections.abc import Callable, Iterable
from contextlib import closing, suppress
from datetime import date, datetime
from typing import Generic, TypeVar

from deploy.office.fetching import fetch, is_address
from deploy.site.folder import Site
from knowledge.desk.book import Book
from knowledge.desk.names import is_same
from knowledge.memory.database import connect
from perception.diaries.appointment import Appointment, Staff
from perception.diaries.reading import read_appointments
from perception.errors import InputError
from perception.staff_list import Colleague, read_staff

T = TypeVar("T")
RETRY_S, DAY_S = 30.0, 86_400
_STAFF, _DIARY = "staff list", "appointments"


def staff_of(site: Site) -> list[Colleague]:
    place = site.settings.office.directory
    return read_staff(*fetch(site.folder, place)) if place else []


def appointments_in(
    site: Site, content: bytes, source: str, day: date | None, staff: list[Colleague], since: date | None = None
) -> list[Appointment]:
    listed = Staff((one.name, one.email) for one in staff)
    order = site.settings.office.dates
    return read_appointments(content, source, site.zone, day=day, since=since, order=order, staff=listed)


def staleness(site: Site) -> str:
    """What to tell staff if nobody has saved the appointments file lately. The built-in example never ages."""
    office = site.settings.office
    if not office.appointments or is_address(office.appointments) or site.state != site.folder:
        return ""
    path = site.folder / office.appointments
    if path.exists() and time.time() - path.stat().st_mtime > office.stale_after_days * DAY_S:
        return f"{path}: not saved for over {office.stale_after_days:g} days; export it again."
    return ""


def erase_from_copy(site: Site, visitors: set[str], today: date) -> bool:
    """Cut the last good appointments down to those of other people, from today. Whether any of theirs were in it."""
    with closing(connect(site.database)) as database, database:
        kept = dict(database.execute("SELECT name, content FROM sources"))
        booked: list[Appointment] = []
        with suppress(InputError, KeyError):
            staff = read_staff(kept[_STAFF], _STAFF) if _STAFF in kept else []
            booked = appointments_in(site, kept[_DIARY], _DIARY, None, staff)
        others = [one for one in booked if not any(is_same(name, one.visitor) for name in visitors)]
        database.execute("DELETE FROM sources WHERE name = ?", [_DIARY])
        if _DIARY in kept:
            coming = _as_table(one for one in others if one.start.date() >= today)
            database.execute("INSERT INTO sources VALUES (?, ?)", [_DIARY, coming])
    return len(others) < len(booked)


def _as_table(appointments: Iterable[Appointment]) -> bytes:
    text = io.StringIO()
    table = csv.writer(text, quoting=csv.QUOTE_ALL)
    table.writerow(("Visitor", "Host", "Host email", "Room", "Start"))
    for one in appointments:
        start = one.start.date() if one.all_day else one.start
        # The semicolon shows that a comma is part of the name.
        table.writerow((f"{one.visitor};", one.host, one.host_email, one.room, start.isoformat()))
    return text.getvalue().encode("utf-8-sig")


class _Source(Generic[T]):
    """Its last good content is also in the database, so that it outlasts a restart."""

    def __init__(self, site: Site, name: str, place: str | None, read: Callable[[bytes, str], list[T]]) -> None:
        self._site, self._name, self._place, self._read = site, name, place, read
        self._version: object = None
        self.items: list[T] = []
        self.trouble = ""
        with closing(connect(site.database)) as database:
            kept = database.execute("SELECT content FROM sources WHERE name = ?", [name]).fetchone()
        self.content: bytes | None = kept[0] if kept and place else None

    def refresh(self, *, again: bool) -> bool:
        """Whether the items were read anew. `again` has that done even for the same content."""
        if not self._place:
            return False
        version = self._current_version(self._place)
        if version != self._version:
            self._version = version
            try:
                content, source = fetch(self._site.folder, self._place)
                is_new, self.trouble = content != self.content, ""
                if is_new or again:
                    self.items = self._read(content, source)
                    self._keep(content)
                return is_new or again
            except (InputError, OSError) as error:
                self.trouble = str(error)
        if again and self.content:
            try:
                self.items = self._read(self.content, f"the last good {self._name}")
            except InputError as error:
                self.items, self.trouble = [], str(error)
        return again

    def _current_version(self, place: str) -> object:
        if is_address(place):
            every_s = self._site.settings.office.poll_s
            return time.monotonic() // (min(RETRY_S, every_s) if self.trouble else every_s)
        try:
            status = (self._site.folder / place).stat()
        except OSError:
            return "missing"
        return status.st_ctime_ns, status.st_size

    def _keep(self, content: bytes) -> None:
        if content != self.content:
            with closing(connect(self._site.database)) as database, database:
                database.execute("REPLACE INTO sources VALUES (?, ?)", [self._name, content])
            self.content = content


class Sources:
    """Refuses a site whose file has never been readable. `refresh` may be slow, and may run on another thread."""

    def __init__(self, site: Site, now: datetime) -> None:
        office, self._site = site.settings.office, site
        self._day: date | None = None
        self._staff = _Source(site, _STAFF, office.directory, read_staff)
        self._diary = _Source(
            site,
            _DIARY,
            office.appointments,
            lambda content, source: appointments_in(site, content, source, self._day, self._staff.items),
        )
        self.refresh(now)
        for source, place in ((self._staff, office.directory), (self._diary, office.appointments)):
            if place and source.content is None and not is_address(place):
                raise InputError(source.trouble)

    def refresh(self, now: datetime) -> None:
        first, new_day, self._day = self._day is None, self._day != now.date(), now.date()
        new_staff = self._staff.refresh(again=first)
        if self._diary.refresh(again=new_day or new_staff) or new_day or new_staff:
            self.book = Book(self._staff.items, self._diary.items)
        broken = [f"{one.trouble} The last good one stays in use." for one in (self._staff, self._diary) if one.trouble]
        self.trouble = " ".join(broken) or staleness(self._site)
