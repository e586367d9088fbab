"""Searching the visitor log, and its figures over time. An index covers each query, so the log may be long."""

from collections.abc import Iterator
from dataclasses import dataclass
from datetime import date, datetime, time, timedelta
from itertools import pairwise
from typing import Literal

from sqlalchemy import ColumnElement, bindparam, false, func, select

from knowledge.receiving.visitor_log import VisitorLog
from knowledge.receiving.visits import LoggedVisit, inside_since
from knowledge.storage.tables import visits
from perception.text import fold

MOST_WORDS, MOST_DAYS = 8, 92
"""Beyond `MOST_DAYS`, figures are by the month."""
Condition = ColumnElement[bool]
Unit = Literal["hour", "day", "month"]


@dataclass(frozen=True)
class Filter:
    words: str = ""
    """All are in the names, the company or the site's own fields. "#12" is that visit."""
    first: date | None = None
    last: date | None = None
    status: str = ""
    """As `LoggedVisit.status` gives it."""
    kind: str = ""


@dataclass(frozen=True)
class Period:
    start: datetime
    end: datetime
    visits: int
    answered: int
    """Of those, how many had an answer from their host."""
    waited_s: float
    """For those answers, in all, from the arrival or from the appointment's time if that was later."""


def holding(words: str) -> list[Condition]:
    """Whatever the case and the accents."""
    if (number := words.strip().removeprefix("#")) != words.strip() and number.isdecimal() and len(number) < 19:
        return [visits.c.id == int(number)]
    found = [func.instr(visits.c.search, word) > 0 for word in fold(words[:200]).split()[:MOST_WORDS]]
    return [*found] if found or not words.strip() else [false()]


def newest(log: VisitorLog, *conditions: Condition, most: int, skip: int = 0) -> list[LoggedVisit]:
    chosen = select(visits.c.id).where(*conditions).order_by(visits.c.arrived.desc()).offset(skip).limit(most)
    return sorted(log.among(log.database.scalars(chosen)), key=lambda one: one.arrived.timestamp(), reverse=True)


def count(log: VisitorLog, *conditions: Condition) -> int:
    return log.database.execute(select(func.count()).select_from(visits).where(*conditions)).scalar_one()


def periods(log: VisitorLog, wanted: Filter, now: datetime) -> tuple[Unit, list[Period]]:
    """Oldest first."""
    first, last = _days(log, wanted, now)
    unit: Unit = "hour" if first == last else "day" if (last - first).days < MOST_DAYS else "month"
    arrived, due, answered = visits.c.arrived, visits.c.due, visits.c.answered
    # SQLite's max() of several values is the greatest of them, or NULL if any is.
    waited = func.max(answered - func.max(arrived, func.coalesce(due, 0)), 0)
    figures = select(func.count(), func.count(answered), func.total(waited)).where(
        arrived >= bindparam("start"), arrived < bindparam("end"), *_conditions(wanted, now)
    )
    return unit, [
        Period(start, end, *log.database.execute(figures, {"start": start.timestamp(), "end": end.timestamp()}).one())
        for start, end in pairwise(_edges(first, last, unit, now))
    ]


def page(
    log: VisitorLog, wanted: Filter, now: datetime, found: list[Period], skip: int, most: int
) -> list[LoggedVisit]:
    """Newest first. Only the periods that were `found` to hold these visits are searched again."""
    entries: list[LoggedVisit] = []
    for period in reversed(found):
        if skip < period.visits and len(entries) < most:
            within = visits.c.arrived >= period.start.timestamp(), visits.c.arrived < period.end.timestamp()
            entries += newest(log, *within, *_conditions(wanted, now), most=most - len(entries), skip=skip)
        skip = max(0, skip - period.visits)
    return entries


def numbers(log: VisitorLog, wanted: Filter, now: datetime) -> list[int]:
    """Of all the visits that fit, oldest first."""
    first, last = _days(log, wanted, now)
    if first > last:
        return []
    start, end = (_midnight(day, now).timestamp() for day in (first, last + timedelta(1)))
    fitting = select(visits.c.id).where(visits.c.arrived >= start, visits.c.arrived < end, *_conditions(wanted, now))
    return list(log.database.scalars(fitting.order_by(visits.c.arrived)))


def _conditions(wanted: Filter, now: datetime) -> list[Condition]:
    # The sum keeps SQLite on the index of arrivals, which has these columns too.
    is_in, is_today = (visits.c.left + 0).is_(None), visits.c.noted + 0 >= inside_since(now)
    by_status: dict[str, list[Condition]] = {
        "in the building": [is_in, is_today],
        "not signed out": [is_in, ~is_today],
        "signed out": [~is_in],
    }
    by_kind = [visits.c.kind == wanted.kind] if wanted.kind else []
    return [*holding(wanted.words), *by_status.get(wanted.status, []), *by_kind]


def _days(log: VisitorLog, wanted: Filter, now: datetime) -> tuple[date, date]:
    """An open end, or one that is far beyond the log's, is drawn in to the log's."""
    ends = (log.database.scalar(select(end(visits.c.arrived))) or now.timestamp() for end in (func.min, func.max))
    oldest, latest = (datetime.fromtimestamp(at, now.tzinfo).date() for at in ends)
    oldest, latest, margin = min(oldest, now.date()), max(latest, now.date()), timedelta(MOST_DAYS)
    first = wanted.first if wanted.first and wanted.first > oldest - margin else oldest
    last = wanted.last if wanted.last and wanted.last < latest + margin else latest
    return first, last


def _midnight(day: date, now: datetime) -> datetime:
    return datetime.combine(day, time(), now.tzinfo)


def _edges(first: date, last: date, unit: Unit, now: datetime) -> Iterator[datetime]:
    if first > last:
        return
    start, end = _midnight(first, now), _midnight(last + timedelta(1), now)
    if unit == "hour":
        # By timestamps, since a day on which the clocks change has 23 or 25.
        hours = range(int(start.timestamp()), int(end.timestamp()), 3600)
        yield from (datetime.fromtimestamp(at, now.tzinfo) for at in hours)
    else:
        days = (first + timedelta(later) for later in range((last - first).days + 1))
        yield from (_midnight(day, now) for day in days if unit == "day" or day.day == 1 or day == first)
    yield end
