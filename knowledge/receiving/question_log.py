"""Questions that the desk could not answer, kept without names so that staff can turn them into topics."""

from collections.abc import Callable
from dataclasses import dataclass
from datetime import date, datetime, time, tzinfo

from sqlalchemy import Connection, func, select

from knowledge.receiving.unanswered import names_in, without
from knowledge.storage.tables import questions
from perception.text import fold

MOST_KEPT = 2000


@dataclass(frozen=True)
class Unanswered:
    text: str
    times: int
    last_asked: date


def keep(database: Connection, text: str, is_name: Callable[[str], bool], now: datetime) -> None:
    """Only the day is stored, since the time would lead to a visit in the log."""
    day = datetime.combine(now, time(), now.tzinfo).timestamp()
    database.execute(questions.insert().values(text=without(text, names_in(text, is_name)), day=day))
    newest = select(func.max(questions.c.id)).correlate(None).scalar_subquery()
    database.execute(questions.delete().where(questions.c.id <= newest - MOST_KEPT))


def listed(database: Connection, zone: tzinfo) -> list[Unanswered]:
    """The most frequent first."""
    alike: dict[str, list[tuple[str, float]]] = {}
    for text, day in database.execute(select(questions.c.text, questions.c.day).order_by(questions.c.id.desc())):
        alike.setdefault(fold(text), []).append((text, day))
    found = (
        Unanswered(rows[0][0], len(rows), datetime.fromtimestamp(rows[0][1], zone).date()) for rows in alike.values()
    )
    return sorted(found, key=lambda one: -one.times)


def forget(database: Connection, text: str) -> None:
    """Each time that it was asked."""
    asked = database.execute(select(questions.c.id, questions.c.text))
    database.execute(questions.delete().where(questions.c.id.in_([x.id for x in asked if fold(x.text) == fold(text)])))


def clear(database: Connection) -> int:
    return database.execute(questions.delete()).rowcount
