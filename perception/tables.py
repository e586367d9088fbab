"""CSV files and workbooks, as people save them: the header is wherever the wanted columns are."""

import csv
import io
import re
import unicodedata
import zipfile
from collections.abc import Iterable, Iterator, Mapping, Sequence
from dataclasses import dataclass
from itertools import islice

from charset_normalizer import from_bytes
from python_calamine import CalamineSheet, CalamineWorkbook, SheetVisibleEnum

from perception import limits
from perception.capped import capped
from perception.errors import InputError
from perception.wording import fold

MOST_ROWS, MOST_COLUMNS = 200_000, 16_384
MOST_LINES = 2_000_000
"""With the empty ones, of which a spreadsheet may export a million."""
HEADER_WITHIN_ROWS = 30
LONGEST_CELL = 2000
_WORKBOOKS = (b"PK\x03\x04", b"\xd0\xcf\x11\xe0")
_TOTAL = re.compile(r" *((grand |sub)?totals?( visitors| staff)?|sum):? *", re.IGNORECASE)
_INVISIBLE = re.compile("[\x00-\x1f\x7f\u200b\u200e\u200f\u202a-\u202e\ufeff]")

Cells = Sequence[object]
Needs = Mapping[str, Sequence[set[str]]]
"""For each thing that a table must have, the sets of columns that can give it."""


@dataclass(frozen=True, slots=True)
class Row:
    source: str
    number: int
    cells: dict[str, object]
    """Those that are filled, by column."""

    def text(self, column: str) -> str:
        cell = self.cells.get(column, "")
        text = f"{cell:.15g}" if isinstance(cell, float) else str(cell)
        if len(text) > LONGEST_CELL:
            raise self.refusal(f"the {column} is longer than the limit of {LONGEST_CELL} characters")
        return text

    def name(self, whole: str, first: str, last: str) -> str:
        """From one column or two. Beside a first name or a surname alone, "Name" is the other half."""
        if first in self.cells and last in self.cells:
            return f"{self.text(first)} {self.text(last)}"
        name, given, family = self.text(whole), self.text(first), self.text(last)
        is_whole = not set(fold(name).split()).isdisjoint(fold(given + family).split())
        return name if is_whole else f"{given} {name} {family}".strip()

    def refusal(self, problem: str) -> InputError:
        return InputError(f"{self.source}, row {self.number}: {problem}.")


def decoded(content: bytes, source: str) -> str:
    if not content or content.isspace():
        raise InputError(f"{source}: the file is empty.")
    text = from_bytes(content, threshold=1, cp_isolation=["utf_8", "utf_16", "cp1252"]).best()
    if text is None:
        raise InputError(f"{source}: not text in a known encoding; save it as UTF-8.")
    return str(text).removeprefix("\ufeff")


def read_rows(content: bytes, source: str, columns: Mapping[str, str], needs: Needs) -> Iterator[Row]:
    """The rows under the header, from every visible sheet that has one.

    `columns` gives each column's usual headings, folded, best first and separated by commas.
    """
    headings = {
        heading.replace(" ", ""): (column, rank)
        for column, usual in columns.items()
        for rank, heading in enumerate(usual.split(","))
    }
    is_workbook = content.startswith(_WORKBOOKS)
    nearest: tuple[int, int, list[str], Cells] = (0, 0, list(needs), [])
    found = False
    try:
        for place, rows in _workbook(content, source) if is_workbook else _dialects(content, source):
            numbered = enumerate(rows, 1)
            for _, cells in islice(numbered, HEADER_WITHIN_ROWS):
                header = _header(cells, headings)
                missing = [need for need, ways in needs.items() if not any(way <= header.keys() for way in ways)]
                if not missing:
                    found = True
                    yield from _body(numbered, place, header, cells)
                    break
                nearest = max(nearest, (len(header), len(cells), missing, cells), key=lambda near: near[:2])
            if found and not is_workbook:
                return
    except csv.Error as error:
        raise InputError(f"{source}: cannot be read ({error}); save it again as CSV or XLSX.") from error
    if not found:
        _, _, missing, cells = nearest
        usual = ", ".join(columns[min(needs[missing[0]][0])].split(", ")[:4])
        seen = ", ".join(str(_clean(cell))[:30] for cell in cells[:12] if cell != "") or "nothing"
        raise InputError(f"{source}: no column for the {missing[0]}; head one with any of: {usual}. Found: {seen}.")


def _header(cells: Cells, headings: Mapping[str, tuple[str, int]]) -> dict[str, int]:
    """Each column's place. A note in brackets is no part of a heading."""
    plain = (fold(re.sub(r"[(\[].*?[)\]]", "", str(cell)[:100])).replace(" ", "") for cell in cells)
    known = sorted(((*headings[text], at) for at, text in enumerate(plain) if text in headings), reverse=True)
    return {column: at for column, _, at in known}


def _body(rows: Iterable[tuple[int, Cells]], source: str, header: dict[str, int], headings: Cells) -> Iterator[Row]:
    first = min(header.values())
    for number, cells in rows:
        if cells.count("") == len(cells):
            continue
        if number > MOST_ROWS:
            raise InputError(f"{source}: more than the limit of {MOST_ROWS:,} rows.")
        filled = {
            column: cell for column, at in header.items() if at < len(cells) and (cell := _clean(cells[at])) != ""
        }
        lead = next((str(cell) for cell in cells if cell != ""), "")
        if filled and not _TOTAL.fullmatch(lead) and not (len(cells) > first and cells[first] == headings[first]):
            yield Row(source, number, filled)


def _clean(cell: object) -> object:
    if not isinstance(cell, str):
        return cell
    return " ".join(unicodedata.normalize("NFC", cell if cell.isprintable() else _INVISIBLE.sub(" ", cell)).split())


def _dialects(content: bytes, source: str) -> Iterator[tuple[str, Iterable[Cells]]]:
    """The text split by each separator in turn, starting with the one that its first lines use most."""
    text = decoded(content, source)
    if max(map(text.count, "\r\n")) > MOST_LINES:
        raise InputError(f"{source}: more than the limit of {MOST_ROWS:,} rows.")
    limits.LINE.hold(max(map(len, text.splitlines()), default=0), f"{source}, a line")
    for separator in sorted(",;\t|", key=text[:4000].count, reverse=True):
        yield source, _lines(text, separator, source)


def _lines(text: str, separator: str, source: str) -> Iterator[Cells]:
    reader = csv.reader(io.StringIO(text, newline=None), delimiter=separator, skipinitialspace=True)
    has_odd_quote = text.count('"') % 2
    for cells in reader:
        if len(cells) > MOST_COLUMNS:
            raise InputError(f"{source}, line {reader.line_num}: more than the limit of {MOST_COLUMNS:,} columns.")
        if has_odd_quote and cells and cells[-1].endswith("\n"):
            raise InputError(f"{source}: a quotation mark is never closed, so the rows after it cannot be read.")
        yield cells


def _workbook(content: bytes, source: str) -> list[tuple[str, Iterable[Cells]]]:
    advice = "save it again as CSV, or without any cells that lie far from the table"
    return capped(lambda: list(_sheets(content, source)), len(content), source, advice)


def _sheets(content: bytes, source: str) -> Iterator[tuple[str, Iterable[Cells]]]:
    if content.startswith(_WORKBOOKS[0]):
        unpacked = sum(part.file_size for part in zipfile.ZipFile(io.BytesIO(content)).infolist())
        limits.UNPACKED_WORKBOOK.hold(unpacked, f"{source}, unpacked")
    workbook = CalamineWorkbook.from_filelike(io.BytesIO(content))
    can_merge = b"opendocument" not in content[:200]
    for sheet in workbook.sheets_metadata:
        if sheet.visible == SheetVisibleEnum.Visible:
            cells = workbook.get_sheet_by_name(sheet.name, load_merged_cells=can_merge)
            merged = cells.merged_cell_ranges if can_merge else None
            yield f'{source}, sheet "{sheet.name}"', _unmerged(cells, merged or ())


def _unmerged(sheet: CalamineSheet, merged: Iterable[tuple[tuple[int, int], tuple[int, int]]]) -> list[list[object]]:
    """A cell merged down several rows, such as a day's date, counts in each."""
    rows: list[list[object]] = sheet.to_python(skip_empty_area=False)  # type: ignore[assignment]
    for (top, left), (bottom, _) in merged:
        for row in rows[top + 1 : bottom + 1]:
            if left < len(row):
                row[left] = rows[top][left]
    return rows
