"""Questions that the desk could not answer, kept without names so that staff can turn them into topics."""

import re
from collections.abc import Callable, Iterable
from dataclasses import dataclass
from datetime import date, datetime, time, tzinfo

from sqlalchemy import Connection, func, select

from knowledge.receiving.names import TITLES
from knowledge.storage.tables import questions
from perception.sources.calendars.appointment import MAIL
from perception.text import fold

GAP = "\u2026"
MOST_KEPT = 2000
_WORD = re.compile(r"[^\W\d_]+")
_NUMBER = re.compile(r"\+?\d(?:[ ./-]?\d){4,}")
"""Long enough for a code or a telephone number."""


@dataclass(frozen=True)
class Unanswered:
    text: str
    times: int
    last_asked: date


def without(text: str, names: Iterable[str]) -> str:
    """The text with a gap for each word of these names, and for any mail address or long number."""
    words = {fold(word) for name in names for word in _WORD.findall(name)}
    text = _NUMBER.sub(GAP, MAIL.sub(GAP, text))
    text = _WORD.sub(lambda word: GAP if fold(word[0]) in words else word[0], text)
    return re.sub(rf"{GAP}(?:[ '\u2019-]*{GAP})+", GAP, " ".join(text.split()))


def keep(database: Connection, text: str, is_name: Callable[[str], bool], now: datetime) -> None:
    """Only the day is stored, since the time would lead to a visit in the log."""
    day = datetime.combine(now, time(), now.tzinfo).timestamp()
    database.execute(questions.insert().values(text=without(text, _names(text, is_name)), day=day))
    newest = select(func.max(questions.c.id)).correlate(None).scalar_subquery()
    database.execute(questions.delete().where(questions.c.id <= newest - MOST_KEPT))


def _names(text: str, is_name: Callable[[str], bool]) -> list[str]:
    """Many names are also words, so in text with capitals one without them counts only beside another."""
    words = _WORD.findall(text)
    known, has_capitals = [False, *map(is_name, words), False], text[1:] != text[1:].lower()
    return [
        word
        for at, word in enumerate(words)
        if (at and fold(words[at - 1]) in TITLES and (word[0].isupper() or not has_capitals))
        or (known[at + 1] and (word[0].isupper() or not has_capitals or known[at] or known[at + 2]))
    ]


def listed(database: Connection, zone: tzinfo) -> list[Unanswered]:
    """The most frequent first."""
    alike: dict[str, list[tuple[str, float]]] = {}
    for text, day in database.execute(select(questions.c.text, questions.c.day).order_by(questions.c.id.desc())):
        alike.setdefault(fold(text), []).append((text, day))
    found = (
        Unanswered(rows[0][0], len(rows), datetime.fromtimestamp(rows[0][1], zone).date()) for rows in alike.values()
    )
    return sorted(found, key=lambda one: -one.times)


def clear(database: Connection) -> int:
    return database.execute(questions.delete()).rowcount
