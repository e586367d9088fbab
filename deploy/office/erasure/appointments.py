"""Erasing people from the appointments: from the site's own file, from the database's copy, and from later fetches."""

import os
import shutil
from contextlib import suppress
from dataclasses import dataclass, replace
from datetime import date
from pathlib import Path
from tempfile import NamedTemporaryFile
from xml.parsers.expat import ExpatError
from zipfile import BadZipFile

from deploy.office.settings import OfficeSettings
from deploy.office.sources import DAY, appointments_in, directory_of, fetch, is_address, kept_copy, listed
from deploy.site.folder import Site
from knowledge.receiving.names import words_of
from perception.errors import InputError
from perception.sources.calendars.appointment import Appointment, Notes
from perception.sources.calendars.reading import is_calendar
from perception.sources.calendars.redacting import CalendarRedactor, redacted_calendar
from perception.sources.calendars.redacting_tables import redacted_csv, redacted_workbook
from perception.sources.tables import WORKBOOKS


@dataclass(frozen=True)
class Removal:
    found: bool
    """Whether they were in the appointments, or in the database's copy."""
    advice: str = ""
    """What is left for staff to do."""


def erase_appointments(site: Site, visitors: set[str], today: date) -> Removal:
    """A colleague of the same name stays, as a host and on the staff list."""
    directory, place = None, site.table(OfficeSettings).appointments
    if site.database.exists():
        with kept_copy(site, today) as kept:
            directory = kept.directory
    with suppress(InputError, OSError):
        directory = directory_of(site, Notes())
    redactor = CalendarRedactor(visitors, words_of, listed(directory))
    is_gone, found, advice, standing = not place, False, "", None
    if place:
        try:
            content, source = fetch(site.folder, place)
            with suppress(InputError):
                standing = appointments_in(site, content, source, today - DAY, None, redactor.staff, Notes())
            redacted = _redacted(content, source, redactor)
            found = redacted != content or bool(_theirs(standing, redactor))
            is_gone = not found if redacted == content else _replace_own(site, place, redacted)
            if found and not is_gone:
                advice = f"{source}: Usher cannot change it, so remove them there too. The desk passes them over."
        except (InputError, OSError) as error:
            advice = f"{error} If they are in the appointments, remove them there too. The desk passes them over."
    if site.database.exists() or advice:
        with kept_copy(site, today) as kept:
            theirs = _theirs(kept.calendar.appointments if kept.calendar else None, redactor)
            if kept.calendar:
                others = [one for one in kept.calendar.appointments if one.visitor not in theirs]
                kept.calendar = replace(kept.calendar, appointments=others)
            if not is_gone:
                kept.erased.add(visitors | theirs | _theirs(standing, redactor))
            if standing is not None:
                kept.erased.settle(standing)
        found = found or bool(theirs)
    return Removal(found, advice)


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
