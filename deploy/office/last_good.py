"""The database's copy of the staff list and of the coming appointments, which outlasts a broken file and a restart."""

import hmac
import json
import secrets
from collections.abc import Iterable, Iterator
from contextlib import closing, contextmanager
from dataclasses import dataclass, field
from datetime import date, datetime
from typing import Any

from sqlalchemy import Connection

from deploy.site.folder import Site
from knowledge.receiving.names import sorted_words
from knowledge.storage.database import connect, data_version, transaction, wait_for_locks, wipe_journal
from knowledge.storage.tables import sources
from perception.sources.calendars.appointment import Appointment, Attendee
from perception.sources.staff_list import Colleague

_STAFF, _COMING, _ERASED = "staff", "coming", "erased"


@dataclass(frozen=True)
class StaffCopy:
    colleagues: list[Colleague] = field(default_factory=list)
    leavers: list[Attendee] = field(default_factory=list)


@dataclass(frozen=True)
class CalendarCopy:
    appointments: list[Appointment]
    until: date
    """The last day that was read."""


@dataclass
class ErasedAppointments:
    """The appointments of erased people that a calendar still holds, as keyed hashes. Later ones are not among them."""

    key: str = field(default_factory=lambda: secrets.token_hex(16))
    people: dict[str, list[str] | None] = field(default_factory=dict)
    """None while the calendar has not been read since the erasure."""

    @property
    def is_unsettled(self) -> bool:
        return None in self.people.values()

    def add(self, visitors: Iterable[str]) -> None:
        """Every appointment of theirs counts as erased, until `settle` is told which ones there are."""
        self.people.update(dict.fromkeys(map(self._who, visitors)))

    def settle(self, appointments: Iterable[Appointment]) -> None:
        found: dict[str, set[str]] = {who: set() for who, marks in self.people.items() if marks is None}
        for one in appointments if found else ():
            found.get(self._who(one.visitor), set()).update(self._marks(one))
        self.people = {who: list(kept) for who, marks in self.people.items() if (kept := marks or sorted(found[who]))}

    def without(self, calendar: CalendarCopy) -> CalendarCopy:
        return CalendarCopy(
            [one for one in calendar.appointments if not (self.people and self._covers(one))], calendar.until
        )

    def _covers(self, one: Appointment) -> bool:
        marks = self.people.get(self._who(one.visitor), [])
        return marks is None or (bool(marks) and not self._marks(one).isdisjoint(marks))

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
    calendar: CalendarCopy | None = None
    erased: ErasedAppointments = field(default_factory=ErasedAppointments)
    whole_files: dict[str, bytes] = field(default_factory=dict)
    """What an earlier version kept, under "staff list" and "appointments". It is never written back."""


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


def _rows(database: Connection) -> dict[str, bytes]:
    return {row.name: row.content for row in database.execute(sources.select())}


def _wipe(database: Connection) -> None:
    """Without waiting for a reader, since check-ins would wait too."""
    wait_for_locks(database, 0)
    wipe_journal(database)


def _loaded(site: Site, rows: dict[str, bytes]) -> LastGood:
    kept = LastGood(whole_files={name: rows[name] for name in rows.keys() - {_STAFF, _COMING, _ERASED}})
    if _STAFF in rows:
        colleagues, leavers = json.loads(rows[_STAFF])
        kept.directory = StaffCopy([Colleague(*one) for one in colleagues], [Attendee(*one) for one in leavers])
    if _COMING in rows:
        until, appointments = json.loads(rows[_COMING])
        kept.calendar = CalendarCopy([_appointment(site, *one) for one in appointments], date.fromisoformat(until))
    if _ERASED in rows:
        kept.erased = ErasedAppointments(*json.loads(rows[_ERASED]))
    return kept


def _appointment(site: Site, visitor: str, host: str, start: str, *more: Any) -> Appointment:
    room, host_email, all_day, colleagues, *company = more
    when = datetime.fromisoformat(start).astimezone(site.zone)
    invited = tuple(Attendee(*one) for one in colleagues)
    return Appointment(visitor, host, when, room, host_email, all_day, invited, company="".join(company))


def _dumped(kept: LastGood) -> dict[str, bytes]:
    rows: dict[str, object] = {}
    if staff := kept.directory:
        rows[_STAFF] = [(x.name, x.email, x.notify, x.room, x.department) for x in staff.colleagues], staff.leavers
    if calendar := kept.calendar:
        fields = [
            (x.visitor, x.host, x.start.isoformat(), x.room, x.host_email, x.all_day, x.colleagues, x.company)
            for x in calendar.appointments
        ]
        rows[_COMING] = calendar.until.isoformat(), fields
    if kept.erased.people:
        rows[_ERASED] = kept.erased.key, kept.erased.people
    return {name: json.dumps(value, ensure_ascii=False).encode() for name, value in rows.items()}
