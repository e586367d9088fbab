"""CSV files and workbooks, as people save them: the header is wherever the wanted columns are."""

import csv
import io
import re
import unicodedata
import zipfile
from collections.abc import Iterable, Iterator, Mapping, Sequence
from contextlib import suppress
from dataclasses import dataclass
from itertools import islice

from charset_normalizer import CharsetMatch, from_bytes
from python_calamine import CalamineSheet, CalamineWorkbook, SheetVisibleEnum

from perception import limits
from perception.capped import capped
from perception.errors import InputError
from perception.text import fold

MOST_ROWS, MOST_COLUMNS = 200_000, 16_384
MOST_LINES = 2_000_000
"""With the empty ones, of which a spreadsheet may export a million."""
HEADER_WITHIN_ROWS = 30
LONGEST_CELL = 2000
WORKBOOKS = (b"PK\x03\x04", b"\xd0\xcf\x11\xe0")
_TOTAL = re.compile(r" *((grand |sub)?totals?( visitors| staff)?|sum):? *", re.IGNORECASE)
_INVISIBLE = re.compile("[\x00-\x1f\x7f\u200b\u200e\u200f\u202a-\u202e\ufeff]")
_YES = ("true", "yes", "y", "x", "1", "on", "wahr", "ja", "ein", "vrai", "oui")
_NO = ("false", "no", "n", "0", "off", "falsch", "nein", "aus", "faux", "non")

Cells = Sequence[object]
Needs = Mapping[str, Sequence[set[str]]]
"""For each thing that a table must have, the sets of columns that can give it."""
UNCLOSED: Cells = ("\0",)
"""Stands for a line on which a quotation mark is never closed."""


@dataclass(frozen=True, slots=True)
class TableHeader:
    places: dict[str, int]
    """Of each column that was found, from 0."""
    headings: dict[str, str]
    """What each is called in this table, folded and without spaces."""
    separator: str
    """Empty in a workbook."""


@dataclass(frozen=True, slots=True)
class Row:
    source: str
    number: int
    cells: dict[str, object]
    """Those that are filled, by column."""
    header: TableHeader

    def text(self, column: str) -> str:
        return " ".join(self.lines(column))

    def lines(self, column: str) -> list[str]:
        cell = self.cells.get(column, "")
        text = f"{cell:.15g}" if isinstance(cell, float) else str(cell)
        if len(text) > LONGEST_CELL:
            raise self.refusal(f"the {column} is longer than the limit of {LONGEST_CELL} characters")
        return text.splitlines()

    def says(self, column: str) -> bool | None:
        """Yes or no, if the cell holds one of them."""
        word = fold(self.text(column)) if column in self.cells else ""
        return True if word in _YES else False if word in _NO else None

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
    return str(detected(content, source)).removeprefix("\ufeff")


def detected(content: bytes, source: str) -> CharsetMatch:
    if not content or content.isspace():
        raise InputError(f"{source}: the file is empty.")
    text = from_bytes(content, threshold=1, cp_isolation=["utf_8", "utf_16", "cp1252"]).best()
    if text is None:
        raise InputError(f"{source}: not text in a known encoding; save it as UTF-8.")
    return text


def read_rows(
    content: bytes, source: str, columns: Mapping[str, str], needs: Needs, warnings: list[str] | None = None
) -> Iterator[Row]:
    """The rows under the header, from every visible sheet that has one.

    `columns` gives each column's usual headings, folded, best first and separated by commas. A heading that two columns
    share goes to them in turn. A line that is no row is named in `warnings`; without those, it has the file refused.
    """
    headings: dict[str, list[tuple[str, int]]] = {}
    for column, usual in columns.items():
        for rank, heading in enumerate(usual.split(",")):
            headings.setdefault(heading.replace(" ", ""), []).append((column, rank))
    is_workbook = content.startswith(WORKBOOKS)
    nearest: tuple[int, int, list[str], Cells] = (0, 0, list(needs), [])
    found = False
    tables = [(*sheet, "") for sheet in sheets(content, source)] if is_workbook else _dialects(content, source)
    for place, rows, separator in tables:
        numbered = enumerate(rows, 1)
        for _, cells in islice(numbered, HEADER_WITHIN_ROWS):
            header = _header(cells, headings, separator)
            missing = [need for need, ways in needs.items() if not any(way <= header.places.keys() for way in ways)]
            if not missing:
                found = True
                yield from _body(numbered, place, header, cells, warnings)
                break
            if header.places:
                # A row with no known heading is likely someone's data, which no message may quote.
                nearest = max(nearest, (len(header.places), len(cells), missing, cells), key=lambda near: near[:2])
        if found and not is_workbook:
            return
    if not found:
        _, _, missing, cells = nearest
        usual = ", ".join(columns[min(needs[missing[0]][0])].split(", ")[:4])
        seen = ", ".join(str(_clean(cell))[:30] for cell in cells[:12] if cell != "") or "no known heading"
        raise InputError(f"{source}: no column for the {missing[0]}; head one with any of: {usual}. Found: {seen}.")


def _header(cells: Cells, headings: Mapping[str, list[tuple[str, int]]], separator: str) -> TableHeader:
    """A note in brackets is no part of a heading."""
    plain = [fold(re.sub(r"[(\[].*?[)\]]", "", str(cell)[:100])).replace(" ", "") for cell in cells]
    turns = {text: iter(headings[text]) for text in plain if text in headings}
    known = [(*turn, at) for at, text in enumerate(plain) if text in turns and (turn := next(turns[text], None))]
    places = {column: at for column, _, at in sorted(known, reverse=True)}
    return TableHeader(places, {column: plain[at] for column, at in places.items()}, separator)


def _body(
    rows: Iterable[tuple[int, Cells]], source: str, header: TableHeader, headings: Cells, warnings: list[str] | None
) -> Iterator[Row]:
    first, places = min(header.places.values()), header.places.items()
    for number, cells in rows:
        if cells is UNCLOSED:
            flaw = f"{source}, row {number}: a quotation mark is never closed, so the row cannot be read."
            if warnings is None:
                raise InputError(flaw)
            warnings.append(flaw)
            continue
        if cells.count("") == len(cells):
            continue
        if number > MOST_ROWS:
            raise InputError(f"{source}: more than the limit of {MOST_ROWS:,} rows.")
        filled = {column: cell for column, at in places if at < len(cells) and (cell := _clean(cells[at])) != ""}
        lead = next((str(cell) for cell in cells if cell != ""), "")
        if filled and not _TOTAL.fullmatch(lead) and not (len(cells) > first and cells[first] == headings[first]):
            yield Row(source, number, filled, header)


def _clean(cell: object) -> object:
    """With single spaces, and no empty line."""
    if not isinstance(cell, str):
        return cell
    if cell.isprintable():
        return " ".join(unicodedata.normalize("NFC", cell).split())
    lines = (" ".join(_INVISIBLE.sub(" ", line).split()) for line in cell.splitlines())
    return unicodedata.normalize("NFC", "\n".join(filter(None, lines)))


def separators(text: str) -> list[str]:
    """Starting with the one that the first lines use most."""
    return sorted(",;\t|", key=text[:4000].count, reverse=True)


def _dialects(content: bytes, source: str) -> Iterator[tuple[str, Iterable[Cells], str]]:
    """The text split by each separator in turn."""
    text = decoded(content, source)
    if max(map(text.count, "\r\n")) > MOST_LINES:
        raise InputError(f"{source}: more than the limit of {MOST_ROWS:,} rows.")
    limits.LINE.hold(max(map(len, text.splitlines()), default=0), f"{source}, a line")
    for separator in separators(text):
        yield source, (cells for cells, _ in records(text, separator, source)), separator


def records(text: str, separator: str, source: str) -> Iterator[tuple[Cells, str]]:
    """The cells of each row, and its text. A stray quotation mark spoils its own line, and not those after it."""
    lines, at = io.StringIO(text, newline="").readlines(), 0
    while at < len(lines):
        rest = map(lines.__getitem__, range(at, len(lines)))
        reader, start = csv.reader(rest, delimiter=separator, skipinitialspace=True, strict=True), at
        try:
            for cells in reader:
                if len(cells) > MOST_COLUMNS:
                    raise InputError(f"{source}, line {at + 1}: more than the limit of {MOST_COLUMNS:,} columns.")
                yield cells, "".join(lines[at : start + reader.line_num])
                at = start + reader.line_num
        except csv.Error:
            # Text after a closing quotation mark is common, and harmless within one line.
            alone = UNCLOSED
            with suppress(csv.Error):
                if lines[at].count('"') % 2 == 0:
                    alone = next(csv.reader([lines[at]], delimiter=separator, skipinitialspace=True))
            yield alone, lines[at]
            at += 1


def sheets(content: bytes, source: str, *, hidden_too: bool = False) -> list[tuple[str, list[list[object]]]]:
    """Each sheet of a workbook, in order, with what to call it."""
    advice = "save it again as CSV, or without any cells that lie far from the table"
    return capped(lambda: list(_sheets(content, source, hidden_too)), len(content), source, advice)


def sheet_place(source: str, name: str) -> str:
    return f'{source}, sheet "{name}"'


def _sheets(content: bytes, source: str, hidden_too: bool) -> Iterator[tuple[str, list[list[object]]]]:
    if content.startswith(WORKBOOKS[0]):
        unpacked = sum(part.file_size for part in zipfile.ZipFile(io.BytesIO(content)).infolist())
        limits.UNPACKED_WORKBOOK.hold(unpacked, f"{source}, unpacked")
    workbook = CalamineWorkbook.from_filelike(io.BytesIO(content))
    can_merge = b"opendocument" not in content[:200]
    for sheet in workbook.sheets_metadata:
        if hidden_too or sheet.visible == SheetVisibleEnum.Visible:
            cells = workbook.get_sheet_by_name(sheet.name, load_merged_cells=can_merge)
            merged = cells.merged_cell_ranges if can_merge else None
            yield sheet_place(source, sheet.name), _unmerged(cells, merged or ())


def _unmerged(sheet: CalamineSheet, merged: Iterable[tuple[tuple[int, int], tuple[int, int]]]) -> list[list[object]]:
    """A cell merged down several rows, such as a day's date, counts in each."""
    rows: list[list[object]] = sheet.to_python(skip_empty_area=False)  # type: ignore[assignment]
    for (top, left), (bottom, _) in merged:
        for row in rows[top + 1 : bottom + 1]:
            if left < len(row):
                row[left] = rows[top][left]
    return rows
