"""Erasing people from the appointments: from the site's own file, from the database's copy, and from later fetches."""

import os
import shutil
from contextlib import closing, suppress
from dataclasses import dataclass, replace
from datetime import date
from pathlib import Path
from tempfile import NamedTemporaryFile
from xml.parsers.expat import ExpatError
from zipfile import BadZipFile

from deploy.office.fetching import is_address
from deploy.office.last_good import MAILBOX, LastGood, MailboxCopy
from deploy.office.settings import MailboxSettings
from deploy.office.sources import DAY, Place, appointments_in, directory_of, kept_copy, listed, places_of
from deploy.site.folder import Site
from knowledge.receiving.names import words_of
from knowledge.receiving.registrations import Register
from knowledge.storage.database import connect, transaction
from perception.errors import InputError
from perception.sources.calendars.appointment import Appointment, Notes
from perception.sources.calendars.notices import with_added
from perception.sources.calendars.reading import is_calendar
from perception.sources.calendars.redacting import CalendarRedactor, redacted_calendar
from perception.sources.calendars.redacting_tables import redacted_csv, redacted_workbook
from perception.sources.tables import WORKBOOKS

_UNCHANGED = "{}: Usher cannot change it, so remove them there too. The desk passes them over."
_UNREAD = "{} If they are in the appointments, remove them there too. The desk passes them over."


@dataclass(frozen=True)
class Removal:
    found: bool
    """Whether they were in the appointments, or in the database's copy."""
    advice: str = ""
    """What is left for staff to do."""


@dataclass(frozen=True)
class _Outcome:
    """For one source."""

    found: bool
    advice: str
    """Empty if they are gone from it."""
    standing: list[Appointment] | None
    """What it held, if it could be read."""


def erase_appointments(site: Site, visitors: set[str], today: date) -> Removal:
    """A colleague of the same name stays, as a host and on the staff list."""
    directory, heard = None, MailboxCopy()
    if site.database.exists():
        with kept_copy(site, today) as kept:
            directory, heard = kept.directory, kept.mailbox
    with suppress(InputError, OSError):
        directory = directory_of(site, Notes())
    redactor = CalendarRedactor(visitors, words_of, listed(site, directory))
    found = site.database.exists() and _erase_registrations(site, redactor)
    outcomes = {place.key: _from_place(site, place, redactor, today) for place in places_of(site)}
    if site.table(MailboxSettings).server:
        outcomes[MAILBOX] = _from_mailbox(site, heard, redactor, today)
    advice = " ".join(one.advice for one in outcomes.values() if one.advice)
    if site.database.exists() or advice:
        with kept_copy(site, today) as kept:
            found |= _from_copy(kept, visitors, outcomes, redactor)
    return Removal(found or any(one.found for one in outcomes.values()), advice)


def _erase_registrations(site: Site, redactor: CalendarRedactor) -> bool:
    """Their addresses then find them in the other sources too."""
    with closing(connect(site.database)) as database, transaction(database, lock=True):
        theirs = [one for one in Register(database).everyone() if redactor.is_one(one.visitor)]
        Register(database).erase(theirs)
    redactor.mails.update(one.email for one in theirs if one.email)
    return bool(theirs)


def _from_place(site: Site, place: Place, redactor: CalendarRedactor, today: date) -> _Outcome:
    standing = None
    try:
        content, source = place.fetch(site)
        with suppress(InputError):
            standing = appointments_in(site, content, source, today - DAY, None, redactor.staff, Notes())
        redacted = _redacted(content, source, redactor)
        found = redacted != content or bool(_theirs(standing, redactor))
        is_gone = not found if redacted == content else _replace_own(site, place.given, redacted)
    except (InputError, OSError) as error:
        return _Outcome(False, _UNREAD.format(error), standing)
    return _Outcome(found, "" if is_gone else _UNCHANGED.format(source), standing)


def _from_mailbox(site: Site, heard: MailboxCopy, redactor: CalendarRedactor, today: date) -> _Outcome:
    """With the mail that the desk has yet to read."""
    from deploy.office.mailbox import SOURCE, appointments_of, read_mailbox

    try:
        notices = with_added(heard.notices, read_mailbox(site, heard.position, most=None).notices)
        standing = appointments_of(site, notices, today - DAY, None, redactor.staff, Notes())
    except InputError as error:
        return _Outcome(False, _UNREAD.format(error), None)
    # The copy forgets past meetings, so there may be mail about them in any case.
    advice = f"{SOURCE}: Usher changes nothing in it, so delete any mail about them there. The desk passes them over."
    return _Outcome(bool(_theirs(standing, redactor)), advice, standing)


def _from_copy(kept: LastGood, visitors: set[str], outcomes: dict[str, _Outcome], redactor: CalendarRedactor) -> bool:
    """Whether they were in it."""
    theirs = _theirs([one for calendar in kept.calendars.values() for one in calendar.appointments], redactor)
    for key, calendar in kept.calendars.items():
        others = [one for one in calendar.appointments if one.visitor not in theirs]
        kept.calendars[key] = replace(calendar, appointments=others)
    if kept.mailbox.notices:
        from perception.sources.calendars.itip import redacted

        kept.mailbox = replace(kept.mailbox, notices=[redacted(one, redactor) for one in kept.mailbox.notices])
    for key, outcome in outcomes.items():
        if outcome.advice:
            kept.erased.add(key, visitors | theirs | _theirs(outcome.standing, redactor))
        if outcome.standing is not None:
            kept.erased.settle(key, outcome.standing)
    return bool(theirs)


def _theirs(appointments: list[Appointment] | None, redactor: CalendarRedactor) -> set[str]:
    """Their names, as these appointments write them."""
    return set(filter(redactor.is_one, {one.visitor for one in appointments or ()}))


def _redacted(content: bytes, source: str, redactor: CalendarRedactor) -> bytes:
    """A file that cannot be rewritten, such as XLS and ODS, comes back as it is."""
    if is_calendar(content):
        return redacted_calendar(content, source, redactor)
    if not content.startswith(WORKBOOKS):
        return redacted_csv(content, source, redactor)
    with suppress(BadZipFile, KeyError, ExpatError, ValueError):
        return redacted_workbook(content, source, redactor)
    return content


def _replace_own(site: Site, place: str, content: bytes) -> bool:
    """Whole or not at all, if the file is in the site's folder. It keeps its date, so a stale export stays stale."""
    if is_address(place) or not (path := (site.folder / place).resolve()).is_relative_to(site.state):
        return False
    with NamedTemporaryFile(dir=path.parent, prefix=f".{path.name}.", delete=False) as file:
        try:
            file.write(content)
            file.flush()
            shutil.copystat(path, file.name)
            with suppress(PermissionError):
                os.chown(file.name, path.stat().st_uid, path.stat().st_gid)
            os.fsync(file.fileno())
            os.replace(file.name, path)
        finally:
            Path(file.name).unlink(missing_ok=True)
    folder = os.open(path.parent, os.O_RDONLY)
    try:
        os.fsync(folder)
    finally:
        os.close(folder)
    return True
