"""Taking erased people out of a CSV file or an XLSX workbook, which otherwise stays as it is."""

from collections.abc import Iterator, Sequence
from contextlib import suppress
from itertools import pairwise
from xml.dom.minidom import Document, Text

from perception.errors import InputError
from perception.sources.calendars.appointment import ERASED
from perception.sources.calendars.meeting import person, titled
from perception.sources.calendars.redacting import CalendarRedactor
from perception.sources.calendars.sheet import has_surnames_first, hosts_in, invited_in, rows_of
from perception.sources.table_editing import (
    Parts,
    edited_workbook,
    elements,
    encoding_of,
    line_like,
    position_of,
    set_cell,
    set_text,
    text_of,
    worksheets,
)
from perception.sources.tables import UNCLOSED, Row, records, separators, sheet_place, sheets

Changes = dict[tuple[int, int], str]
"""New text by row and column, both from 0."""
_WORDED_ATTRIBUTES = ("display", "tooltip", "descr", "displayName", "v")


class _RowFilter:
    """Decides what becomes of each row. Those that the desk does not read, such as notes, are only scrubbed."""

    def __init__(self, content: bytes, source: str, redactor: CalendarRedactor) -> None:
        self._redactor, rows = redactor, list[Row]()
        with suppress(InputError):
            rows = rows_of(content, source, [])
        self._surname_first = has_surnames_first(rows)
        self.read = {(row.source, row.number): row for row in rows}

    def edited(self, place: str, number: int, cells: Sequence[object]) -> dict[int, str] | None:
        """The cells that change, or None if the row was for them alone."""
        with suppress(InputError, KeyError):
            return self._of_appointment(self.read[place, number], cells)
        return self._scrubbed(cells, [], is_theirs=False)

    def of_sheet(self, place: str, grid: list[list[object]]) -> Changes:
        changes = Changes()
        for row, cells in enumerate(grid):
            if (edited := self.edited(place, row + 1, cells)) is None:
                edited = dict.fromkeys(range(len(cells)), "")
            changes |= {(row, column): text for column, text in edited.items()}
        return changes

    def _of_appointment(self, row: Row, cells: Sequence[object]) -> dict[int, str] | None:
        redactor, invited = self._redactor, invited_in(row, self._surname_first)
        hosts, people = (
            hosts_in(row, self._surname_first),
            {x: person(x) for column in invited.values() for x in column},
        )
        guests = people
        if "subject" in row.cells:
            mail = hosts[0].mail if hosts else ""
            guests = {
                text: one for text, one in people.items() if one not in hosts and not redactor.staff.has(*one, mail)
            }
            guests |= {name: person(name) for name in titled(row.text("subject")).visitors}
        theirs = {text for text, one in guests.items() if redactor.is_one(one.name)}
        redactor.mails.update(filter(None, (guests[text].mail for text in theirs)))
        if theirs and theirs == guests.keys():
            return None
        others = [one.name for one in (*hosts, *(one for text, one in (people | guests).items() if text not in theirs))]
        others += titled(row.text("subject")).hosts
        changes, places = self._scrubbed(cells, others, is_theirs=bool(theirs)), row.header.places
        for column, listed in invited.items():
            if not theirs.isdisjoint(listed) and column in row.cells:
                rest = [text for text in listed if text not in theirs]
                ending = ";" if len(rest) == 1 and "," in rest[0] else ""
                changes[places[column]] = ("\n" if len(row.lines(column)) > 1 else "; ").join(rest) + ending
        if theirs and len(row.lines("first")) == len(row.lines("last")) == len(invited["visitor"]):
            for column in ("first", "last"):
                pairs = zip(row.lines(column), invited["visitor"], strict=True)
                changes[places[column]] = "\n".join(line for line, whole in pairs if whole not in theirs)
        return {at: text for at, text in changes.items() if at != places.get("host_email")}

    def _scrubbed(self, cells: Sequence[object], others: list[str], *, is_theirs: bool) -> dict[int, str]:
        texts = {at: cell for at, cell in enumerate(cells) if isinstance(cell, str) and cell}
        changes = {at: self._redactor.scrubbed(text, others, is_theirs=is_theirs) for at, text in texts.items()}
        for (left, one), (right, other) in () if others else pairwise(texts.items()):
            if self._redactor.is_one(f"{one} {other}") and changes[left] == one and changes[right] == other:
                changes |= {left: ERASED, right: ""}
        return {at: text for at, text in changes.items() if text != texts[at]}


def redacted_csv(content: bytes, source: str, redactor: CalendarRedactor) -> bytes:
    encoding = encoding_of(content, source)
    text, rows = content.decode(encoding), _RowFilter(content, source, redactor)
    mark = "\ufeff" * text.startswith("\ufeff")
    separator = next((row.header.separator for row in rows.read.values()), separators(text)[0])
    kept = [mark]
    for number, (cells, written) in enumerate(records(text[len(mark) :], separator, source), 1):
        if cells is UNCLOSED:
            kept.append(redactor.scrubbed(written))
        elif changes := rows.edited(source, number, cells):
            kept.append(line_like(written, [changes.get(at, cell) for at, cell in enumerate(cells)], separator))
        elif changes is not None:
            kept.append(written)
    return "".join(kept).encode(encoding)


def redacted_workbook(content: bytes, source: str, redactor: CalendarRedactor) -> bytes:
    """Their rows are emptied and not removed, so that formulas, merged cells and formats keep their places."""
    rows, grids = _RowFilter(content, source, redactor), dict(sheets(content, source, hidden_too=True))

    def edit(parts: Parts) -> None:
        used: set[str] = set()
        for name, sheet in worksheets(parts):
            changes = rows.of_sheet(place := sheet_place(source, name), grids.get(place, []))
            used.update(_change_cells(sheet, changes))
        for name, part in parts.items():
            _scrub_part(name, part, used, redactor)

    return edited_workbook(content, edit)


def _change_cells(sheet: Document, changes: Changes) -> Iterator[str]:
    """Gives the shared strings that are still in use."""
    for merged in elements(sheet, "mergeCell"):
        (top, left), (bottom, _) = (position_of(merged.getAttribute("ref").split(":")[end]) for end in (0, -1))
        # Such as a day's date, which the rows below still need.
        if any((row, left) not in changes for row in range(top, bottom + 1)):
            changes.pop((top, left), None)
    for link in elements(sheet, "hyperlink"):
        if position_of(link.getAttribute("ref").split(":")[0]) in changes:
            link.setAttribute("display", "")
    row = -1
    for line in elements(sheet, "row"):
        row, column = int(line.getAttribute("r") or row + 2) - 1, -1
        for cell in elements(line, "c"):
            column = position_of(cell.getAttribute("r"))[1] if cell.hasAttribute("r") else column + 1
            if (text := changes.get((row, column))) is None:
                if cell.getAttribute("t") == "s":
                    yield text_of(cell).strip()
            else:
                set_cell(cell, text)


def _scrub_part(name: str, part: Document, used: set[str], redactor: CalendarRedactor) -> None:
    """What lies outside the cells: text that no cell shows any longer, comments, links, and a pivot table's cache."""
    if name.endswith("sharedStrings.xml"):
        for number, shared in enumerate(elements(part, "si")):
            if str(number) not in used and text_of(shared):
                set_text(shared, "", "t")
        return
    for element in elements(part, "*"):
        is_link = element.getAttribute("TargetMode") == "External"
        for attribute in (*_WORDED_ATTRIBUTES, *("Target",) * is_link, *("name",) * (element.localName == "sheet")):
            if (old := element.getAttribute(attribute)) and (new := redactor.scrubbed(old)) != old:
                element.setAttribute(attribute, new)
        # The cells have been dealt with, and a host among them may have the same name.
        if "worksheets/" not in name or element.localName not in ("t", "v"):
            for node in element.childNodes:
                if isinstance(node, Text):
                    node.data = redactor.scrubbed(node.data)
