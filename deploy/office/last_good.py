"""The database's copy of the staff list and of the coming appointments, which outlasts a broken file and a restart."""

import hmac
import json
import secrets
from collections.abc import Iterable, Iterator, Sequence
from contextlib import closing, contextmanager
from dataclasses import astuple, dataclass, field
from datetime import date, datetime
from typing import Any

from sqlalchemy import ColumnElement, Connection

from deploy.site.folder import Site
from knowledge.receiving.merging import merged
from knowledge.receiving.names import sorted_words
from knowledge.storage.database import connect, data_version, transaction, wait_for_locks, wipe_journal
from knowledge.storage.tables import sources
from perception.sources.calendars.appointment import Appointment, Attendee
from perception.sources.calendars.notices import Notice, withdrawn
from perception.sources.staff_list import Colleague

REGISTERED, MAILBOX, UNNAMED = "registered", "mailbox", ""
"""Keys of sources. An earlier version had one calendar, and no key for it."""
_STAFF, _COMING, _ERASED, _HEARD = "staff", "coming", "erased", "mailbox"
"""Rows. Each source's appointments are under `_COMING`, its rank and its key."""
_UNREAD = "?"


@dataclass(frozen=True)
class StaffCopy:
    colleagues: list[Colleague] = field(default_factory=list)
    leavers: list[Attendee] = field(default_factory=list)


@dataclass(frozen=True)
class CalendarCopy:
    appointments: list[Appointment]
    until: date
    """The last day that was read."""


@dataclass(frozen=True)
class Position:
    """How far a desk has read its mailbox."""

    folder: str = ""
    """A hash of its UIDVALIDITY and of the settings. When either changes, the folder is read again from the start."""
    uid: int = 0


@dataclass(frozen=True)
class MailboxCopy:
    position: Position = Position()
    notices: list[Notice] = field(default_factory=list)


@dataclass
class ErasedAppointments:
    """The appointments of erased people that a source still holds, as keyed hashes. Later ones are not among them."""

    key: str = field(default_factory=lambda: secrets.token_hex(16))
    people: dict[str, list[str]] = field(default_factory=dict)
    """The marks of their appointments, and `_UNREAD` with the key of each source not read since the erasure."""

    def is_unsettled(self, source: str) -> bool:
        return any(_UNREAD + source in marks for marks in self.people.values())

    def add(self, source: str, visitors: Iterable[str]) -> None:
        """Every appointment of theirs in that source counts as erased, until `settle` is told which ones there are."""
        for who in map(self._who, visitors):
            self.people[who] = sorted({*self.people.get(who, ()), _UNREAD + source})

    def settle(self, source: str, appointments: Iterable[Appointment]) -> None:
        found = {
            who: set(marks) - {_UNREAD + source} for who, marks in self.people.items() if _UNREAD + source in marks
        }
        for one in appointments if found else ():
            found.get(self._who(one.visitor), set()).update(self._marks(one))
        self.people = {who: kept for who, marks in self.people.items() if (kept := sorted(found.get(who, marks)))}

    def expect_only(self, sources: Sequence[str]) -> None:
        """What was awaited from a source that has gone, such as a mistyped address, is awaited from the others."""
        wanted = {_UNREAD + source for source in sources}
        for who, marks in self.people.items():
            if gone := {mark for mark in marks if mark.startswith(_UNREAD)} - wanted:
                self.people[who] = sorted(set(marks) - gone | wanted)

    def without(self, source: str, calendar: CalendarCopy) -> CalendarCopy:
        """A registration is deleted when it is erased, so one that is there is a new one."""
        if not self.people or source == REGISTERED:
            return calendar
        return CalendarCopy([one for one in calendar.appointments if not self._covers(source, one)], calendar.until)

    def _covers(self, source: str, one: Appointment) -> bool:
        marks = self.people.get(self._who(one.visitor), [])
        return bool(marks) and (_UNREAD + source in marks or not self._marks(one).isdisjoint(marks))

    def _who(self, visitor: str) -> str:
        return self._hash(" ".join(sorted_words(visitor)))

    def _marks(self, one: Appointment) -> set[str]:
        """Some feeds change their UIDs at each fetch, and a series runs on past any list of its times."""
        return {self._hash(text) for text in (str(one.start.timestamp()), one.series) if text}

    def _hash(self, text: str) -> str:
        return hmac.digest(self.key.encode(), text.encode(), "sha256")[:8].hex()


@dataclass
class LastGood:
    directory: StaffCopy | None = None
    calendars: dict[str, CalendarCopy] = field(default_factory=dict)
    """By the key of the source."""
    mailbox: MailboxCopy = field(default_factory=MailboxCopy)
    erased: ErasedAppointments = field(default_factory=ErasedAppointments)
    whole_files: dict[str, bytes] = field(default_factory=dict)
    """What an earlier version kept, under "staff list" and "appointments". It is never written back."""

    @property
    def appointments(self) -> list[Appointment]:
        """Where sources differ, pre-registration counts before the mailbox, and that before the site's list."""
        keys = sorted(self.calendars, key=lambda key: (key != REGISTERED, key != MAILBOX))
        return merged([self.calendars[key].appointments for key in keys], withdrawn(self.mailbox.notices))


@contextmanager
def last_good(site: Site) -> Iterator[LastGood]:
    """To read or change. An erasure cannot come in between, and what is replaced leaves no trace in the files."""
    with closing(connect(site.database)) as database:
        with transaction(database, lock=True):
            before = _rows(database)
            yield (kept := _loaded(site, before))
            if is_changed := (after := _dumped(kept)) != before:
                database.execute(sources.delete())
                for name, content in after.items():
                    database.execute(sources.insert().values(name=name, content=content))
        if is_changed:
            _wipe(database)


def stored_staff(site: Site) -> StaffCopy | None:
    with closing(connect(site.database)) as database:
        return _loaded(site, _rows(database, sources.c.name == _STAFF)).directory


def stored_calendars(site: Site, database: Connection, first: date, last: date) -> LastGood:
    """With only the appointments of those days, and without the staff list."""
    return _loaded(site, _rows(database, sources.c.name != _STAFF), first, last)


class CopyReader:
    """Follows the copy that the office keeps, for a process that needs the names and must not fetch them again."""

    def __init__(self, site: Site) -> None:
        self._site, self._database = site, connect(site.database)
        self._version: object = None
        self._rows: dict[str, bytes] = {}

    def news(self) -> LastGood | None:
        """The copy, if it has changed since the last call."""
        if (version := data_version(self._database)) == self._version:
            return None
        last, self._rows = self._rows, _rows(self._database)
        self._version = version
        return _loaded(self._site, self._rows) if self._rows != last else None

    def close(self) -> None:
        self._database.close()


def _rows(database: Connection, *where: ColumnElement[bool]) -> dict[str, bytes]:
    return {row.name: row.content for row in database.execute(sources.select().where(*where))}


def _wipe(database: Connection) -> None:
    """Without waiting for a reader, since check-ins would wait too."""
    wait_for_locks(database, 0)
    wipe_journal(database)


def _loaded(site: Site, rows: dict[str, bytes], first: date = date.min, last: date = date.max) -> LastGood:
    kept = LastGood(whole_files={name: rows[name] for name in rows.keys() & {"staff list", "appointments"}})
    if _STAFF in rows:
        colleagues, leavers = json.loads(rows[_STAFF])
        kept.directory = StaffCopy([Colleague(*one) for one in colleagues], [Attendee(*one) for one in leavers])
    since, until = first.isoformat(), last.isoformat()
    for name in sorted(name for name in rows if name.startswith(_COMING)):
        end, appointments = json.loads(rows[name])
        found = [_appointment(site, *one) for one in appointments if since <= one[2][:10] <= until]
        kept.calendars["".join(name.split()[2:])] = CalendarCopy(found, date.fromisoformat(end))
    if _HEARD in rows:
        position, notices = json.loads(rows[_HEARD])
        kept.mailbox = MailboxCopy(Position(*position), [Notice(*one) for one in notices])
    if _ERASED in rows:
        key, people = json.loads(rows[_ERASED])
        kept.erased = ErasedAppointments(key, {who: marks or [_UNREAD + UNNAMED] for who, marks in people.items()})
    return kept


def _appointment(site: Site, visitor: str, host: str, start: str, *more: Any) -> Appointment:
    room, host_email, all_day, colleagues, *later = more
    when = datetime.fromisoformat(start).astimezone(site.zone)
    invited = tuple(Attendee(*one) for one in colleagues)
    return Appointment(visitor, host, when, room, host_email, all_day, invited, "", *later)


def _fields(one: Appointment) -> tuple[object, ...]:
    known = one.visitor, one.host, one.start.isoformat(), one.room, one.host_email, one.all_day, one.colleagues
    return *known, one.company, one.meeting, one.sequence, one.kind, one.booking, one.guest


def _dumped(kept: LastGood) -> dict[str, bytes]:
    rows: dict[str, object] = {}
    if staff := kept.directory:
        rows[_STAFF] = [(x.name, x.email, x.notify, x.room, x.department) for x in staff.colleagues], staff.leavers
    for rank, (key, calendar) in enumerate(kept.calendars.items()):
        rows[f"{_COMING} {rank:03} {key}"] = calendar.until.isoformat(), list(map(_fields, calendar.appointments))
    if kept.mailbox != MailboxCopy():
        rows[_HEARD] = astuple(kept.mailbox.position), [list(vars(one).values()) for one in kept.mailbox.notices]
    if people := {who: marks for who, marks in kept.erased.people.items() if marks}:
        rows[_ERASED] = kept.erased.key, people
    return {name: json.dumps(value, ensure_ascii=False).encode(errors="replace") for name, value in rows.items()}
