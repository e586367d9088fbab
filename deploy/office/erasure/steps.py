"""The steps of an erasure. Each can be taken again, and the log goes last, so one that was cut short can be redone."""

import json
import sqlite3
from collections.abc import Collection
from contextlib import closing
from dataclasses import dataclass, field
from datetime import date
from itertools import pairwise
from pathlib import Path

from sqlalchemy import Connection

from deploy.office import sources, visitor_log
from deploy.office.erasure import files
from deploy.office.erasure.appointments import erase_appointments
from deploy.runtime.progress import progress
from deploy.site.erasures import Erasures, Request
from deploy.site.folder import Site
from knowledge.receiving.directory import SPELT
from knowledge.receiving.names import NameIndex, is_same, words_of
from knowledge.receiving.visits import LoggedVisit
from knowledge.storage.database import connect, wipe_journal
from knowledge.storage.redaction import Redactor
from perception.errors import InputError
from trees.recording.erasing import Eraser, redacted
from trees.recording.writer import is_being_written

_PEOPLE = {"visitor", "host", "host_key", "recipient", "token", "search"}
"""Columns that say whose a row is. A row that is the person's goes as a whole."""


@dataclass
class ErasureReport:
    visits: int = 0
    recordings: int = 0
    messages: int = 0
    """Stored alerts and unsent messages that named them, besides those about their own visits."""
    exports: int = 0
    in_appointments: bool = False
    notes: list[str] = field(default_factory=list)
    """What was left on purpose, or is not the desk's to change."""
    faults: list[str] = field(default_factory=list)
    """Why the erasure is not complete."""

    @property
    def found(self) -> bool:
        return any((self.visits, self.recordings, self.messages, self.exports, self.in_appointments))


def erase(site: Site, who: str, today: date) -> ErasureReport:
    """`who` is a name, or the number of one visit."""
    with visitor_log.reading(site) as log:
        entries = log.entries()
    theirs = [entry for entry in entries if who == str(entry.id) or is_same(who, entry.visitor)]
    if not theirs and not any(word.isalpha() for word in words_of(who)):
        raise InputError(f'{site.folder}: no visit has the name or number "{who}".')
    name, report = theirs[0].visitor if theirs else who, ErasureReport(len(theirs))
    others = [entry for entry in entries if entry not in theirs]
    staff = {entry.host for entry in entries} | _staff_names(site)
    person = Redactor(name, staff | {one.visitor for one in others}, colleague=any(is_same(name, one) for one in staff))
    try:
        if not any(is_same(name, entry.visitor) for entry in others):
            removal = erase_appointments(site, {name}, today)
            report.in_appointments, report.notes = removal.found, [removal.advice] if removal.advice else []
        _erase_recordings(site, person, report)
        report.exports = files.erase_from_exports(site, name, {entry.id for entry in others})
        if site.database.exists():
            _erase_stored(site, person, theirs, report)
    except sqlite3.Error as error:
        raise InputError(f"{site.database}: {error}. The erasure is not complete; run it again.") from error
    finally:
        Erasures(site).announce()
    report.notes += _left(site, person, others)
    return report


def _staff_names(site: Site) -> set[str]:
    """A broken staff list must not stand in the way. The recordings show who the hosts in them are."""
    try:
        return {colleague.name for colleague in sources.staff_of(site)}
    except (InputError, OSError):
        return set()


def _erase_recordings(site: Site, person: Redactor, report: ErasureReport) -> None:
    """A running desk first forgets the name and starts a new file, and again once their own words are known."""
    files.remove_drafts(site)
    eraser, changed = Eraser(person), dict[Path, bool]()
    quotes, obeyed = None, True
    while obeyed and quotes != person.quotes:
        quotes, earlier = dict(person.quotes), set(files.recordings(site))
        if not (obeyed := Request(site).make(person)):
            report.faults.append("The running desk did not answer, and may record them again; stop it and erase again.")
        due = [path for path in files.recordings(site) if path not in changed]
        due = [path for path in due if path in earlier or not is_being_written(path)]
        for path in progress(due, "searching recordings"):
            changed[path] = _erase_recording(site, path, eraser, report)
        for later, path in pairwise(reversed(due)):
            # It may hold the words that led up to their name.
            if changed[later] and not changed[path]:
                changed[path] = _erase_recording(site, path, eraser, report)
    report.recordings = sum(changed.values())


def _erase_recording(site: Site, path: Path, eraser: Eraser, report: ErasureReport) -> bool:
    """Whether they were in it. One that expired meanwhile needs no erasing."""
    try:
        outcome = eraser.erase(path) if path.exists() else "untouched"
        if outcome == "unreadable" and path.parent == site.recordings:
            path.unlink()
            report.notes.append(f"{path} was deleted, since nothing in it could be read.")
    except (InputError, OSError) as error:
        fault = f"{path}: {error.strerror}." if isinstance(error, OSError) else str(error)
        report.faults += [fault] if fault not in report.faults else []
        return False
    return outcome == "redacted"


def _erase_stored(site: Site, person: Redactor, theirs: Collection[LoggedVisit], report: ErasureReport) -> None:
    with visitor_log.opened(site) as log:
        log.database.exec_driver_sql("BEGIN IMMEDIATE")
        log.erase(theirs)
        for (table,) in log.database.exec_driver_sql(
            "SELECT quote(name) FROM sqlite_master WHERE type = 'table'"
        ).fetchall():
            report.messages += _redact_table(log.database, table, person)
    with closing(connect(site.database)) as database:
        # Another program may have left deleted rows in free pages.
        database.exec_driver_sql("PRAGMA temp_store = MEMORY")
        database.exec_driver_sql("VACUUM")
        if not wipe_journal(database):
            cause = "another program is reading it, and keeps the old pages from being wiped"
            report.faults.append(f"{site.database}: {cause}; close that program and erase again.")


def _redact_table(database: Connection, table: str, person: Redactor) -> int:
    rows, changed = database.exec_driver_sql(f"SELECT rowid, * FROM {table}"), set()
    columns = list(rows.keys())[1:]
    for row, *values in rows.fetchall():
        for column, value in zip(columns, values, strict=True):
            if isinstance(value, str) and column not in _PEOPLE and (left := _redact_cell(value, person)) != value:
                database.exec_driver_sql(f'UPDATE {table} SET "{column}" = ? WHERE rowid = ?', (left, row))
                changed.add(row)
    return len(changed)


def _redact_cell(text: str, person: Redactor) -> str:
    try:
        plain = json.loads(text)
    except ValueError:
        return person.anywhere(text)
    return text if (left := redacted(plain, person, theirs=False)) == plain else json.dumps(left)


def _left(site: Site, person: Redactor, others: list[LoggedVisit]) -> list[str]:
    notes = []
    fits = NameIndex(entry.visitor for entry in others).search(person.name)
    if alike := [f"{others[place].id} ({others[place].visitor})" for score, place in fits[:5] if score >= SPELT]:
        notes.append(f"These visits have a similar name, and were kept: {', '.join(alike)}.")
    if named := files.naming(site, person):
        notes.append(f"Your own files still name them, and were not changed: {', '.join(map(str, named))}.")
    return notes
