"""Evacuations as the log holds them, and who has been accounted for.

Two desks that are out of touch may each begin one. Those that overlap count as one, with one list, and end together.
"""

import hmac
from dataclasses import dataclass
from datetime import datetime, timedelta
from typing import Any

from sqlalchemy import Row, select

from knowledge.receiving.visitor_log import NOT_LEFT, VisitorLog
from knowledge.receiving.visits import LoggedVisit, inside_since
from knowledge.storage.tables import evacuations, roll_marks, unique_key, visits
from perception.text import fold

LINK_OUTLASTS = timedelta(hours=1)
"""A warden who is still counting when it is ended keeps the list for this long."""
EARLIER_DAYS = timedelta(days=7)
_UNDER_WAY = evacuations.c.ended.is_(None)


@dataclass(frozen=True)
class LoggedEvacuation:
    keys: tuple[str, ...]
    """Of its rows, oldest first."""
    began: datetime
    ended: datetime | None
    drill: bool


@dataclass(frozen=True)
class Tick:
    at: datetime
    who: str


@dataclass(frozen=True)
class Listed:
    visit: LoggedVisit
    tick: Tick | None
    counted: bool
    """False for someone from an earlier day who never signed out, and has most likely gone home."""
    late: bool
    """They were checked in after it began, at a desk that had not heard of it."""
    left_during: bool


class RollCall:
    """The caller commits. A change first reads, so its transaction takes the lock."""

    def __init__(self, log: VisitorLog) -> None:
        self._log, self._database = log, log.database

    def under_way(self) -> LoggedEvacuation | None:
        """A real one goes before a drill."""
        rows = self._database.execute(select(evacuations).where(_UNDER_WAY)).all()
        return self._merged([row for row in rows if not row.drill] or list(rows))

    def latest(self) -> LoggedEvacuation | None:
        if current := self.under_way():
            return current
        last = self._database.execute(select(evacuations).order_by(evacuations.c.began.desc())).first()
        if last is None:
            return None
        overlaps = (evacuations.c.ended > last.began) & (evacuations.c.drill == last.drill)
        return self._merged(list(self._database.execute(select(evacuations).where(overlaps))) or [last])

    def begin(self, now: datetime, *, drill: bool) -> str | None:
        """Returns the secret of its links, or None if it is under way already. A real one ends a drill."""
        if (current := self.under_way()) and (drill or not current.drill):
            return None
        self.end(now)
        secret = unique_key()
        self._database.execute(evacuations.insert().values(began=now.timestamp(), drill=drill, secret=secret))
        return secret

    def end(self, now: datetime) -> None:
        self._database.execute(evacuations.update().where(_UNDER_WAY).values(ended=now.timestamp()))

    def opens(self, secret: str, now: datetime) -> bool:
        """Whether a link with this secret still shows the list."""
        lasting = _UNDER_WAY | (evacuations.c.ended >= (now - LINK_OUTLASTS).timestamp())
        known = self._database.scalars(select(evacuations.c.secret).where(lasting)).all()
        return any(hmac.compare_digest(one.encode(), secret.encode(errors="replace")) for one in known)

    def roll(self, evacuation: LoggedEvacuation) -> list[Listed]:
        """By name. It is read from the log each time, so a check-in that arrives late from another desk joins it.

        Signing out after the start takes nobody off it, since that does not show that they got out.
        """
        began, today = evacuation.began.timestamp(), inside_since(evacuation.began)
        when = [visits.c.noted >= today - EARLIER_DAYS.total_seconds()]
        when += [visits.c.noted < evacuation.ended.timestamp()] if evacuation.ended else []
        entries = self._log.where(NOT_LEFT, *when) + self._log.where(visits.c.left > began, *when)
        marks = select(roll_marks).where(roll_marks.c.evacuation.in_(evacuation.keys)).order_by(roll_marks.c.at)
        ticks = {
            mark.visit: Tick(self._date(mark.at), mark.who) if mark.safe else None
            for mark in self._database.execute(marks)
        }
        listed = []
        for entry in sorted(entries, key=lambda one: (fold(one.visitor), one.uid)):
            noted = entry.arrived.timestamp() + entry.skew_s
            left_during = bool(entry.left and (not evacuation.ended or entry.left < evacuation.ended))
            listed.append(Listed(entry, ticks.get(entry.uid), noted >= today, noted > began, left_during))
        return listed

    def mark(self, key: str, visit: str, now: datetime, who: str, *, safe: bool) -> bool:
        """Tick a visit off, or take that back. False if that evacuation is not under way, or the visit is unknown."""
        current = self.under_way()
        if not current or key not in current.keys or not self._log.where(visits.c.uid == visit):
            return False
        values = {"evacuation": current.keys[0], "visit": visit, "safe": safe, "at": now.timestamp(), "who": who}
        row = f"{current.keys[0]} {visit}"
        if not self._database.execute(roll_marks.update().where(roll_marks.c.id == row).values(values)).rowcount:
            self._database.execute(roll_marks.insert().values(id=row, **values))
        return True

    def _merged(self, rows: list[Row[Any]]) -> LoggedEvacuation | None:
        if not rows:
            return None
        rows = sorted(rows, key=lambda row: (row.began, row.id))
        first, ends = rows[0], [self._date(row.ended) for row in rows if row.ended is not None]
        keys = tuple(row.id for row in rows)
        return LoggedEvacuation(keys, self._date(first.began), max(ends, default=None), first.drill)

    def _date(self, timestamp: float) -> datetime:
        return datetime.fromtimestamp(timestamp, self._log.zone)
