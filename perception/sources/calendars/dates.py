"""Dates and times as people type them and spreadsheets store them. Each refusal is a `ValueError` with its cause."""

import contextlib
import re
from collections import Counter
from collections.abc import Iterable
from datetime import UTC, date, datetime, time, timedelta, timezone, tzinfo
from functools import lru_cache
from typing import Literal

from dateutil import parser

from perception.text import fold

Order = Literal["day-first", "month-first"]

_EXCEL_EPOCH = datetime(1899, 12, 30)
_NUMERIC = re.compile(r"(?<![\d:])(\d{1,4}) ?([./-]) ?(\d{1,2}) ?\2 ?(\d{4}|\d{1,2})(?![\d:])\.?")
_NOON = r"[ap]\.? ?m\b\.?"
_CLOCK = rf"(\d\d?)(?:[:.h](\d\d)(?::(\d\d)(?:[.,]\d+)?)?|h|(?= ?(?:{_NOON}|uhr|(?:-|to) ?\d)))? ?({_NOON})?"
_TIME = re.compile(rf"{_CLOCK}(?: ?(?:-|to) ?{_CLOCK})?(?: ?(?:uhr|hrs|h))? ?(?P<zone>[a-z]{{0,4}} ?(?:[+-][\d:]+)?)")
_TIME_BEGINS = re.compile(rf"(?<![\d.:])\d\d?(?:[:.h]\d\d(?![\d./])| ?{_NOON})")
_ALL_DAY = ("all day", "all-day", "allday", "tbc", "tbd", "any time", "-")
_WORD = re.compile(r"[^\W\d]{2,}\.?|à")
_IN_ENGLISH = {
    word: english
    for english, words in {
        "jan": "januar janner janvier janv",
        "feb": "februar fevrier fevr",
        "mar": "marz maerz mrz mars",
        "apr": "avril avr",
        "may": "mai",
        "jun": "juni juin",
        "jul": "juli juillet juil",
        "aug": "aout",
        "sep": "septembre",
        "oct": "oktober okt octobre",
        "nov": "novembre",
        "dec": "dezember dez decembre",
        "all day": "ganztagig ganztags",
        "-": "bis",
        "": "montag dienstag mittwoch donnerstag freitag samstag sonntag den um "
        "lundi mardi mercredi jeudi vendredi samedi dimanche le er a",
    }.items()
    for word in words.split()
}
"""German and French words in dates."""


def numeric_order(cells: Iterable[object]) -> Order | None:
    """The order that most of these dates prove, as 25/01/2027 proves day-first. One slip must not turn the rest."""
    proved = Counter[Order]()
    for cell, count in Counter(cells).items():
        if isinstance(cell, str) and (found := _NUMERIC.search(cell)) and len(found[1]) <= 2:
            first, second = int(found[1]), int(found[3])
            if min(first, second) <= 12 < max(first, second):
                order: Order = "day-first" if first > 12 else "month-first"
                with contextlib.suppress(ValueError):
                    _numeric_day(found[1], found[3], found[4], order)
                    proved[order] += count
    best = proved.most_common()
    return best[0][0] if len(best) == 1 or (best and best[0][1] > best[1][1]) else None


@lru_cache(1 << 16, typed=True)
def day_and_time(cell: object, order: Order | None) -> tuple[date | None, time | None]:
    """Whichever of the two the cell holds."""
    match cell:
        case datetime():
            cell += timedelta(microseconds=500_000)
            return cell.date() if cell.year > 1904 else None, cell.time().replace(microsecond=0)
        case date():
            return cell, None
        case time():
            return None, day_and_time(datetime.combine(_EXCEL_EPOCH, cell), order)[1]
        case timedelta():
            return day_and_time(_EXCEL_EPOCH + cell, order)
        case int() | float():
            return _from_number(cell, order)
    return _from_text(str(cell), order)


def _from_number(number: float, order: Order | None) -> tuple[date | None, time | None]:
    """A spreadsheet's count of days that has lost its format, or digits that were typed as a time."""
    if 0 <= number < 1 or 20_000 < number < 80_000:
        day, clock = day_and_time(_EXCEL_EPOCH + timedelta(number), order)
        return day, clock if number % 1 or not day else None
    if not 0 < number < 10_000 and not 19_000_000 < number < 22_000_000:
        raise ValueError("is not a date or time that can be read; write it as 2027-01-04 09:30")
    if number % 1 and round(number % 1, 2) in (0.25, 0.5, 0.75):
        raise ValueError("could be hours and minutes or a decimal; write it with a colon")
    return _from_text(f"{number:.2f}" if number % 1 else f"{number:.0f}", order)


def _from_text(cell: str, order: Order | None) -> tuple[date | None, time | None]:
    text = re.sub("[\u2010-\u2015]", "-", cell).lower().replace("\n", " ").strip("' ")
    text = _WORD.sub(lambda word: _IN_ENGLISH.get(fold(word[0]), word[0]), text).strip(" ,")
    text = re.sub(r"\b(12(:00)? ?)?(noon|midday)\b", "12:00", text)
    if text in _ALL_DAY:
        return None, None
    if re.fullmatch(r"\d{5}([.,]\d+)?|0[.,]\d{1,}", text) and not re.fullmatch(r"0\.[0-5]\d", text):
        return _from_number(float(text.replace(",", ".")), order)
    if re.fullmatch(r"\d{3,4}", text):
        return None, _time(f"{text[:-2]}:{text[-2:]}")
    # With a space and no seconds, "09:30-10:30" is a span and not an offset.
    if re.match(r"\d{4}-?\d\d-?\d\d(t|$| \d\d:\d\d:\d\d)", text):
        with contextlib.suppress(ValueError):
            found = datetime.fromisoformat(text.upper())
            return found.date(), found.timetz() if len(text) > 10 else None
    if numeric := _NUMERIC.search(text):
        rest = f"{text[: numeric.start()]} {text[numeric.end() :]}"
        rest = re.sub(r"^[^\d]*", "", rest).strip()
        return _numeric_day(numeric[1], numeric[3], numeric[4], order), _time(rest) if rest else None
    if _TIME.fullmatch(text) and not re.search(r"\d ?(jan|feb|mar|apr|may|jun|jul|aug|sep|oct|nov|dec)", text):
        return None, _time(text)
    begins = _TIME_BEGINS.search(text)
    return _worded_day(text[: begins.start()] if begins else text), _time(text[begins.start() :]) if begins else None


def _numeric_day(first: str, second: str, last: str, order: Order | None) -> date:
    if len(first) == 4:
        return date(int(first), int(second), int(last))
    if len(last) == 1 or len(first) == 3:
        raise ValueError("is not a date; write it as 2027-01-04")
    day, month, year = int(first), int(second), int(last) + (2000 if len(last) == 2 else 0)
    if order is None and day != month and max(day, month) <= 12:
        raise ValueError(
            'could be day-first or month-first; set dates = "day-first" or "month-first" under [office] in site.toml '
            "(on the command line, --dates), or write it as 2027-01-04"
        )
    if order == "month-first" or (order is None and month > 12):
        day, month = month, day
    try:
        return date(year, month, day)
    except ValueError:
        raise ValueError(f"is not a {order or 'real'} date") from None


def _worded_day(text: str) -> date:
    """Such as "Mon 4th Jan 2027". What the parser would fill in shows as a difference between two defaults."""
    try:
        one, other = (parser.parse(text.strip(" ,-@").removesuffix(" at"), default=datetime(*day)) for day in _DEFAULTS)
    except (ValueError, ArithmeticError):
        raise ValueError("is not a date or time that can be read; write it as 2027-01-04 09:30") from None
    if one != other or not re.search("[a-z]{3}", text):
        raise ValueError("lacks a day, a month or a year; write it as 2027-01-04")
    return date(one.year, one.month, one.day)


_DEFAULTS = ((2000, 1, 1), (2004, 3, 3))


def _time(text: str) -> time:
    found = _TIME.fullmatch(text)
    if not found:
        raise ValueError("is not a time that can be read; write it as 09:30")
    hour, noon = int(found[1]), found[4]
    if not noon and found[8] and hour <= 12:
        # "11:30-1pm" starts in the morning, and "2-3pm" does not.
        noon = found[8] if hour % 12 <= int(found[5]) % 12 else "am"
    if noon and hour <= 12:
        hour = hour % 12 + 12 * noon.startswith("p")
    if hour > 23 or int(found[2] or 0) > 59:
        raise ValueError("is not a time of day")
    return time(hour, int(found[2] or 0), int(found[3] or 0), tzinfo=_offset(found["zone"].replace(" ", "")))


def _offset(text: str) -> tzinfo | None:
    if found := re.fullmatch(r"(?:utc|gmt)?([+-])(\d\d?):?(\d\d)?", text):
        return timezone(int(f"{found[1]}1") * timedelta(hours=int(found[2]), minutes=int(found[3] or 0)))
    if text not in ("", "z", "utc", "gmt"):
        raise ValueError(f'has "{text.upper()}", which is no offset; leave it out for local time, or write +01:00')
    return UTC if text else None
