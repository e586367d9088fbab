"""Changing cells of a CSV file or an XLSX workbook, which otherwise stays as it is."""

import csv
import io
import posixpath
import zipfile
from collections.abc import Callable, Iterator, Mapping, Sequence
from copy import copy
from functools import reduce
from xml.dom.minidom import Document, Element, Text, parseString

from perception.errors import InputError
from perception.sources.tables import WORKBOOKS, Row, detected, records, sheet_place

Parts = dict[str, Document]
"""A workbook's XML files, by name."""


def with_row(content: bytes, source: str, row: Row, cells: Mapping[int, str] | None, *, is_new: bool = False) -> bytes:
    """With these cells of that row changed, by column from 0, or with None the row removed.

    If it `is_new`, the cells make a row of their own at the end of that row's table.
    """
    if not content.startswith(WORKBOOKS):
        return _with_line(content, source, row, cells, is_new)
    if not (content.startswith(WORKBOOKS[0]) and "xl/workbook.xml" in zipfile.ZipFile(io.BytesIO(content)).namelist()):
        raise InputError(f"{source}: only a CSV or XLSX file can be changed from here; save it as one of those.")

    def edit(parts: Parts) -> None:
        sheet = next(sheet for name, sheet in worksheets(parts) if sheet_place(source, name) == row.source)
        _change_row(sheet, None if is_new else row.number, cells)

    return edited_workbook(content, edit)


def _with_line(content: bytes, source: str, row: Row, cells: Mapping[int, str] | None, is_new: bool) -> bytes:
    encoding, separator = encoding_of(content, source), row.header.separator
    text = content.decode(encoding)
    mark = "\ufeff" * text.startswith("\ufeff")
    found = list(records(text[len(mark) :], separator, source))
    lines, (old, written) = [line for _, line in found], found[row.number - 1]
    if cells is None:
        del lines[row.number - 1]
    else:
        padded = [*([""] * len(old) if is_new else old), *[""] * (max(cells, default=0) + 1 - len(old))]
        line = line_like(written, [cells.get(at, cell) for at, cell in enumerate(padded)], separator)
        if is_new:
            ending = _ending(lines[0]) or "\n"
            lines += [ending * (not _ending(lines[-1])), line.rstrip("\r\n"), ending]
        else:
            lines[row.number - 1] = line
    try:
        return "".join([mark, *lines]).encode(encoding)
    except UnicodeEncodeError:
        # Such as a Polish name in a file from an English Excel, which takes UTF-8 by its mark.
        return "".join(lines).encode("utf-8-sig")


def encoding_of(content: bytes, source: str) -> str:
    """One that leaves a byte order mark in the text."""
    encoding = detected(content, source).encoding
    return encoding + ("_be" if content.startswith(b"\xfe\xff") else "_le") * (encoding == "utf_16")


def line_like(written: str, cells: Sequence[object], separator: str) -> str:
    """These cells, quoted and ended as that line is."""
    quoting = csv.QUOTE_ALL if written.startswith('"') and written.rstrip().endswith('"') else csv.QUOTE_MINIMAL
    csv.writer(line := io.StringIO(), delimiter=separator, quoting=quoting).writerow(cells)  # type: ignore[arg-type]
    return line.getvalue().removesuffix("\r\n") + _ending(written)


def _ending(line: str) -> str:
    return line[len(line.rstrip("\r\n")) :]


def edited_workbook(content: bytes, edit: Callable[[Parts], None]) -> bytes:
    """The XML is edited in place, since openpyxl would drop the formulas' values, and whatever it does not know."""
    with zipfile.ZipFile(io.BytesIO(content)) as book:
        parts = {name: parseString(book.read(name)) for name in book.namelist() if name.endswith((".xml", ".rels"))}
        before = {name: part.toxml() for name, part in parts.items()}
        edit(parts)
        changed = {name: part.toxml("UTF-8") for name, part in parts.items() if part.toxml() != before[name]}
        with zipfile.ZipFile(written := io.BytesIO(), "w") as new:
            for entry in book.infolist():
                original = book.read(entry)
                new.writestr(copy(entry), changed.get(entry.filename, original))
    return written.getvalue() if changed else content


def _change_row(sheet: Document, number: int | None, cells: Mapping[int, str] | None) -> None:
    """A removed row is only emptied, so that formulas, merged cells and formats keep their places."""
    lines, last = dict[int, Element](), 0
    for line in elements(sheet, "row"):
        lines[last := int(line.getAttribute("r") or last + 1)] = line
    if number is None:
        number = 1 + max(at for at, line in lines.items() if text_of(line).strip())
        # The sheet's stated extent is optional, and would be too small.
        for extent in elements(sheet, "dimension"):
            elements(sheet, "worksheet")[0].removeChild(extent)
    line = _child(elements(sheet, "sheetData")[0], lines, number, "row", str(number))
    present, last = dict[int, Element](), -1
    for cell in elements(line, "c"):
        present[last := position_of(cell.getAttribute("r"))[1] if cell.hasAttribute("r") else last + 1] = cell
    for column, text in (dict.fromkeys(present, "") if cells is None else cells).items():
        set_cell(_child(line, present, column, "c", f"{_letters(column)}{number}"), text)


def _child(parent: Element, children: dict[int, Element], place: int, name: str, reference: str) -> Element:
    """That at this place, which is made if there is none."""
    if place not in children:
        assert parent.ownerDocument
        made = parent.ownerDocument.createElementNS(parent.namespaceURI, f"{parent.prefix or ''}:{name}".lstrip(":"))
        made.setAttribute("r", reference)
        parent.insertBefore(made, next((children[at] for at in sorted(children) if at > place), None))
        children[place] = made
    return children[place]


def _letters(column: int) -> str:
    return (_letters(column // 26 - 1) if column >= 26 else "") + chr(ord("A") + column % 26)


def set_cell(cell: Element, text: str) -> None:
    if elements(cell, "f"):
        # Excel calls a workbook damaged if a formula that it has listed is missing.
        cell.setAttribute("t", "str")
        for value in elements(cell, "v"):
            set_text(value, text)
    else:
        cell.setAttribute("t", "inlineStr" if text else "n")
        set_text(cell, text, *(("is", "t") if text else ()))


def elements(within: Document | Element, name: str) -> list[Element]:
    return within.getElementsByTagNameNS("*", name)


def text_of(element: Element) -> str:
    return "".join(node.data if isinstance(node, Text) else text_of(node) for node in element.childNodes)  # type: ignore[arg-type]


def set_text(element: Element, text: str, *wrappers: str) -> None:
    for child in list(element.childNodes):
        element.removeChild(child)
    document, prefix = element.ownerDocument, f"{element.prefix}:" if element.prefix else ""
    assert document
    for name in wrappers:
        element = element.appendChild(document.createElementNS(element.namespaceURI, prefix + name))
    if text:
        element.appendChild(document.createTextNode(text))


def worksheets(parts: Parts) -> Iterator[tuple[str, Document]]:
    links = elements(parts["xl/_rels/workbook.xml.rels"], "Relationship")
    targets = {link.getAttribute("Id"): link.getAttribute("Target") for link in links}
    for sheet in elements(parts["xl/workbook.xml"], "sheet"):
        link = next(value for name, value in sheet.attributes.items() if name.endswith(":id"))
        yield sheet.getAttribute("name"), parts[posixpath.join("xl", targets[link]).lstrip("/")]


def position_of(reference: str) -> tuple[int, int]:
    """ "B3" is row 2 and column 1."""
    letters = reference.rstrip("0123456789")
    return int(reference[len(letters) :]) - 1, reduce(lambda n, letter: 26 * n + ord(letter) - 64, letters, 0) - 1
