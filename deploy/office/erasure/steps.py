"""The steps of an erasure. Each can be taken again, and the log goes last, so one that was cut short can be redone."""

import math
import sqlite3
import time
from collections.abc import Collection
from dataclasses import dataclass, field
from datetime import date
from itertools import pairwise
from pathlib import Path

from sqlalchemy import false, or_, select

from deploy.office import sources, visitor_log
from deploy.office.erasure import files, stored
from deploy.office.erasure.appointments import erase_appointments
from deploy.office.sharing import standing
from deploy.office.sharing.session import refresh
from deploy.runtime.progress import progress
from deploy.site.erasures import Erasures, Request
from deploy.site.folder import Site
from knowledge.receiving.directory import SPELT
from knowledge.receiving.names import NameIndex, is_same, words_of
from knowledge.receiving.visits import LoggedVisit
from knowledge.storage.redaction import Redactor
from knowledge.storage.tables import registrations, visits
from perception.errors import InputError
from trees.recording import index
from trees.recording.erasing import Eraser
from trees.recording.writer import is_being_written

MOST_OTHERS = 10_000
"""The newest visits, and the newest that share a word with the name, show whom the person must be told apart from."""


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
    """`who` is a name, or the number of one visit. Other desks do the same as soon as they hear of it."""
    refresh(site)
    with visitor_log.reading(site) as log:
        numbered = log.among([int(who)]) if who.isascii() and who.isdecimal() and len(who) < 19 else []
        theirs = numbered + [entry for entry in log.named(who) if entry not in numbered]
    if not theirs and not any(word.isalpha() for word in words_of(who)):
        raise InputError(f'{site.folder}: no visit has the name or number "{who}".')
    name = theirs[0].visitor if theirs else who
    if standing.server_url(site):
        stored.tell_other_desks(site, name, numbered[0].uid if numbered else "", time.time())
    report = erase_named(site, name, theirs, today)
    if standing.server_url(site):
        report.notes.append(f"Each other desk erases them as soon as it hears of this. {refresh(site)}".strip())
    return report


def erase_named(
    site: Site, name: str, theirs: list[LoggedVisit], today: date, asked: float = math.inf
) -> ErasureReport:
    """At this desk. Someone who has been pre-registered since the erasure was `asked` for keeps their appointments."""
    report, others = ErasureReport(len(theirs)), _others(site, name, theirs)
    with visitor_log.reading(site) as log:
        invited = log.database.scalars(select(registrations.c.visitor).where(registrations.c.changed > asked)).all()
    staff = {entry.host for entry in (*theirs, *others)} | _staff_names(site)
    person = Redactor(name, staff | {one.visitor for one in others}, colleague=any(is_same(name, one) for one in staff))
    try:
        if not any(is_same(name, other) for other in (*invited, *(entry.visitor for entry in others))):
            removal = erase_appointments(site, {name}, today)
            report.in_appointments, report.notes = removal.found, [removal.advice] if removal.advice else []
        _erase_recordings(site, person, report)
        report.exports = files.erase_from_exports(site, name, {entry.id for entry in others})
        if site.database.exists():
            report.messages = stored.erase(site, person, theirs, others)
            report.faults += stored.wipe(site)
    except sqlite3.Error as error:
        raise InputError(f"{site.database}: {error}. The erasure is not complete; run it again.") from error
    finally:
        index.prune(site.recordings)
        Erasures(site).announce()
    report.notes += _left(site, person, others)
    return report


def _others(site: Site, name: str, theirs: Collection[LoggedVisit]) -> list[LoggedVisit]:
    newest = select(visits.c.id).order_by(visits.c.arrived.desc()).limit(MOST_OTHERS)
    alike = newest.where(or_(false(), *(visits.c.search.contains(word, autoescape=True) for word in words_of(name))))
    with visitor_log.reading(site) as log:
        found = {
            one.uid: one for one in (*log.where(visits.c.id.in_(newest) | visits.c.id.in_(alike)), *log.named(name))
        }
    gone = {one.uid for one in theirs}
    return [entry for uid, entry in found.items() if uid not in gone]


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


def _left(site: Site, person: Redactor, others: list[LoggedVisit]) -> list[str]:
    notes = []
    fits = NameIndex(entry.visitor for entry in others).search(person.name)
    if alike := [f"{others[place].id} ({others[place].visitor})" for score, place in fits[:5] if score >= SPELT]:
        notes.append(f"These visits have a similar name, and were kept: {', '.join(alike)}.")
    if named := files.naming(site, person):
        notes.append(f"Your own files still name them, and were not changed: {', '.join(map(str, named))}.")
    return notes
