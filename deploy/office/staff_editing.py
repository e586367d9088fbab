"""Changing the staff list's file. Its other rows and columns stay as they are, and the desk reads it within seconds."""

import re
import threading
from collections.abc import Iterator, Mapping
from contextlib import suppress
from dataclasses import replace
from functools import lru_cache
from pathlib import Path

from deploy.office.settings import OfficeSettings
from deploy.site.editing import replace_file, why_fixed
from deploy.site.folder import Site
from perception import limits
from perception.errors import FormError, InputError
from perception.sources.calendars.appointment import MAIL, Notes
from perception.sources.staff_list import Colleague, colleague_in, read_staff, staff_rows
from perception.sources.table_editing import with_row
from perception.sources.tables import WORKBOOKS, Row

COLUMNS = "name", "first", "last", "email", "room", "department"
"""Those that can be changed, where the file has them."""
LONGEST = 200
_FORMULA = re.compile(r"[=@]|[+-](?![\d. ]+$)")
_one_at_a_time = threading.Lock()


def colleagues(site: Site) -> list[Colleague]:
    """As the file has them now."""
    return _read(*_file(site))


def cells_of(site: Site, colleague: Colleague | None) -> dict[str, str]:
    """By column, as they are written. For None, those of a new row."""
    row = _rows_of(*_file(site), colleague)[0]
    return {column: row.text(column) if colleague else "" for column in COLUMNS if column in row.header.places}


def save(site: Site, colleague: Colleague | None, typed: Mapping[str, str]) -> Colleague:
    """Change their row, or with None add one."""
    cells = {column: " ".join(text.split()) for column, text in typed.items()}
    with _one_at_a_time:
        content, source = _file(site)
        row = _rows_of(content, source, colleague)[0]
        changed = {name: text for name, text in cells.items() if text != (row.text(name) if colleague else "")}
        filled = {name: cell for name, cell in ((row.cells if colleague else {}) | cells).items() if cell != ""}
        faults = dict(_faults(changed))
        one = None if faults else colleague_in(replace(row, cells=filled))
        if not filled.keys() & {"name", "first", "last"} or not (one or faults):
            faults[next(iter(cells))] = "Give their name."
        elif one and one.key in {other.key for other in _read(content, source) if other != colleague}:
            is_new_key = not colleague or one.key != colleague.key
            faults |= (
                {"email" if one.email else next(iter(cells)): "They are on the list already."} if is_new_key else {}
            )
        if faults or not one:
            raise FormError(faults)
        places = {row.header.places[name]: text for name, text in changed.items()}
        _write(site, with_row(content, source, row, places, is_new=colleague is None))
    return one


def remove(site: Site, colleague: Colleague) -> None:
    with _one_at_a_time:
        content, source = _file(site)
        if _read(content, source) == [colleague]:
            raise InputError("The list cannot be empty. Add someone else first.")
        for row in reversed(_rows_of(content, source, colleague)):
            content = with_row(content, source, row, None)
        _write(site, content)


def replace_all(site: Site, content: bytes, name: str) -> int:
    """With a file of that name, such as a fresh export. Returns how many people it lists."""
    path = _path(site)
    if content.startswith(WORKBOOKS) != path.suffix.lower().startswith((".xls", ".ods")):
        raise InputError(f"The list is kept as {path.name}. Save yours as the same kind of file.")
    count = len(read_staff(content, name, Notes()))
    with _one_at_a_time:
        _write(site, content)
    return count


def _faults(cells: Mapping[str, str]) -> Iterator[tuple[str, str]]:
    for column, text in cells.items():
        if len(text) > LONGEST or not text.isprintable():
            yield column, f"Use at most {LONGEST} characters, and no invisible ones."
        elif column == "email" and text and not MAIL.fullmatch(text):
            yield column, "Write one mail address, such as ana@example.com."
        elif _FORMULA.match(text):
            yield column, f"A spreadsheet would take this for a formula. Leave out the first {text[0]}."


def _path(site: Site) -> Path:
    if not (place := site.table(OfficeSettings).directory):
        raise InputError("This site has no staff list. Name a CSV or XLSX file as office.directory in site.toml.")
    if "://" in place:
        raise InputError("The staff list is fetched from an address, so it has to be changed there.")
    return site.folder / place


def _file(site: Site) -> tuple[bytes, str]:
    return limits.TABLE.read(path := _path(site)), str(path)


@lru_cache(1)
def _read(content: bytes, source: str) -> list[Colleague]:
    return read_staff(content, source, Notes())


def _rows_of(content: bytes, source: str, colleague: Colleague | None) -> list[Row]:
    """Theirs, or for None the table's first."""
    rows = []
    for row in staff_rows(content, source, []):
        if colleague is None:
            return [row]
        with suppress(InputError):
            rows += [row] if colleague_in(row) == colleague else []
    if not rows:
        raise InputError("The list has been changed meanwhile. Look at it again.")
    return rows


def _write(site: Site, content: bytes) -> None:
    """Only what the desk can read."""
    if reason := why_fixed(site):
        raise InputError(reason)
    _read(content, str(path := _path(site)))
    replace_file(path, content)
