"""Visits as a CSV file for a spreadsheet."""

import csv
import io
from collections.abc import Iterable
from datetime import datetime

from knowledge.receiving.visits import LoggedVisit

FIELDS = (
    *("id", "visitor", "host", "room", "due", "arrived", "left", "status"),
    *("company", "kind", "details", "agreement", "agreed_at", "desk", "answer", "answered"),
)


def fields_of(entry: LoggedVisit, now: datetime) -> dict[str, object]:
    worded = {"status": entry.status(now), "details": "; ".join(f"{label}: {text}" for label, text in entry.details)}
    values = {name: worded[name] if name in worded else getattr(entry, name) for name in FIELDS}
    return {name: x.isoformat(timespec="seconds") if isinstance(x, datetime) else x for name, x in values.items()}


def heading() -> bytes:
    """With the mark by which Excel knows UTF-8."""
    return _lines([FIELDS]).encode("utf-8-sig")


def rows(entries: Iterable[LoggedVisit], now: datetime) -> bytes:
    return _lines(map(inert, fields_of(entry, now).values()) for entry in entries).encode()


def _lines(cells: Iterable[Iterable[object]]) -> str:
    csv.writer(text := io.StringIO(), quoting=csv.QUOTE_ALL).writerows(cells)
    return text.getvalue()


def inert(value: object) -> object:
    """A leading apostrophe keeps a spreadsheet from taking the text for a formula."""
    return f"'{value}" if isinstance(value, str) and value.lstrip().startswith(("=", "+", "-", "@")) else value
