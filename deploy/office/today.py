"""Who is expected, waiting and inside."""

from collections.abc import Sequence
from dataclasses import dataclass
from datetime import datetime, time

from sqlalchemy import func, or_, select

from deploy.office import visitor_log
from deploy.office.sources import expected
from deploy.site.folder import Site
from knowledge.receiving import history
from knowledge.receiving.names import as_spoken, is_same, sorted_words
from knowledge.receiving.visitor_log import NOT_LEFT, VisitorLog
from knowledge.receiving.visits import LINK_LASTS, LoggedVisit, inside_since
from knowledge.storage.tables import visits
from perception.sources.calendars.appointment import Appointment
from perception.sources.staff_list import Colleague
from perception.text import fold

MOST_SIGNED_OUT = 5


@dataclass(frozen=True)
class Visits:
    """The newest of those that fit the search."""

    shown: list[LoggedVisit]
    fitting: int
    total: int
    """Whatever the search."""


@dataclass(frozen=True)
class Day:
    expected: list[Appointment]
    """Those that fit the search, and whose visitor has not come yet."""
    still_expected: int
    waiting: Visits
    """Inside, and their host can still answer but has not said that they are coming."""
    met: Visits
    """The others who are inside."""
    earlier: Visits
    """They came on an earlier day, and never signed out."""
    signed_out: Visits


def fits(words: str, *texts: str) -> bool:
    """Whether the texts hold all the words, whatever the case and the accents."""
    if not words.strip():
        return True
    wanted, held = fold(words).split(), fold(" ".join(texts))
    return bool(wanted) and all(word in held for word in wanted)


def day_of(site: Site, now: datetime, words: str, most_inside: int, most_earlier: int) -> Day:
    midnight, column = datetime.combine(now, time(), now.tzinfo).timestamp(), visits.c
    is_today, search = column.noted >= inside_since(now), history.holding(words)
    since = func.max(column.arrived, func.coalesce(column.due, 0))
    is_waiting = (func.coalesce(column.answer, "") != "coming") & (since > (now - LINK_LASTS).timestamp())
    with visitor_log.opened(site) as log:

        def found(most: int, *conditions: history.Condition) -> Visits:
            total = history.count(log, *conditions)
            fitting = history.count(log, *conditions, *search) if search else total
            return Visits(history.newest(log, *conditions, *search, most=most), fitting, total)

        coming = _yet_to_come(log, expected(site, now.date(), now.date()), now)
        gone = select(column.id).where(column.left >= midnight, *search).order_by(column.left.desc())
        last = log.among(log.database.scalars(gone.limit(MOST_SIGNED_OUT)))
        return Day(
            [one for one in coming if fits(words, one.visitor, one.host, one.company)],
            len(coming),
            found(most_inside, NOT_LEFT, is_today, is_waiting),
            found(most_inside, NOT_LEFT, is_today, ~is_waiting),
            found(most_earlier, NOT_LEFT, ~is_today),
            Visits(
                sorted(last, key=lambda one: one.left or now, reverse=True),
                len(last),
                history.count(log, column.left >= midnight),
            ),
        )


def inside_to_see(log: VisitorLog, visitor: str, host: str, now: datetime) -> int | None:
    """The number of the visit, if they have come today to see that host and not left."""
    inside = select(visits.c.id, visits.c.visitor, visits.c.host).where(NOT_LEFT, visits.c.noted >= inside_since(now))
    rows = log.database.execute(inside)
    return next((number for number, one, theirs in rows if is_same(one, visitor) and is_same(theirs, host)), None)


def booked_for(site: Site, log: VisitorLog, visitor: str, host: Colleague, now: datetime) -> Appointment | None:
    """The nearest of today's appointments between the two that the visitor has not come for."""
    theirs = [
        one
        for one in expected(site, now.date(), now.date())
        if is_same(one.visitor, visitor)
        and (
            one.host_email.lower() == host.email.lower()
            if one.host_email and host.email
            else is_same(one.host, host.name)
        )
    ]
    return min(_yet_to_come(log, theirs, now), key=lambda one: abs(one.start - now), default=None)


def _yet_to_come(log: VisitorLog, appointments: Sequence[Appointment], now: datetime) -> list[Appointment]:
    """A visitor has come for an appointment if they were checked in for it, or walked in to see its host."""
    names = {name for one in appointments for name in (one.visitor, as_spoken(one.visitor))}
    came = select(visits.c.visitor, visits.c.host, visits.c.due).where(
        visits.c.noted >= inside_since(now), or_(visits.c.visitor.in_(names), NOT_LEFT)
    )
    seen = {(sorted_words(visitor), due or sorted_words(host)) for visitor, host, due in log.database.execute(came)}
    return [
        one
        for one in appointments
        if seen.isdisjoint(
            (sorted_words(one.visitor), mark) for mark in (one.start.timestamp(), sorted_words(one.host))
        )
    ]
