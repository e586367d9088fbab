"""The visitor log."""

import secrets
from collections.abc import Callable, Iterable, Sequence
from dataclasses import fields
from datetime import datetime, timedelta, tzinfo
from pathlib import Path
from typing import Any

from sqlalchemy import ColumnElement, Connection, Row, and_, case, func, select

from knowledge.receiving.names import is_same, words_of
from knowledge.receiving.outbox import Outbox
from knowledge.receiving.visits import LINK_LASTS, Answer, LoggedVisit, inside_since
from knowledge.storage.database import connect
from knowledge.storage.sharing.numbering import next_number
from knowledge.storage.tables import roll_marks, unique_key, visits
from perception.text import fold

SAME_ANSWER_S = 5.0
NOT_LEFT = visits.c.left.is_(None)
_TIMES = ("arrived", "due", "answered", "left", "agreed_at")
_STORED = [field.name for field in fields(LoggedVisit) if field.name in visits.c]


def logged(row: Row[Any], zone: tzinfo) -> LoggedVisit:
    """From a row of `select(visits)`."""
    stored = row._mapping
    values = {name: stored[name] for name in _STORED}
    values |= {name: datetime.fromtimestamp(values[name], zone) for name in _TIMES if values[name] is not None}
    values["details"] = tuple(map(tuple, row.details))
    return LoggedVisit(**values, skew_s=row.noted - row.arrived)


def search_words(visitor: str, host: str, company: str, details: Iterable[Sequence[str]]) -> str:
    return fold(" ".join([visitor, host, company, *(value for _, value in details)]))


class VisitorLog:
    """One thread's connection to the log and its outbox. Changes are made inside `transaction(log.database)`."""

    def __init__(self, path: Path, zone: tzinfo, opener: Callable[[Path], Connection] = connect) -> None:
        self.database, self.zone = opener(path), zone
        self.outbox = Outbox(self.database)

    def close(self) -> None:
        self.database.close()

    def where(self, *conditions: ColumnElement[bool]) -> list[LoggedVisit]:
        """In the order of their arrival."""
        rows = sorted(self.database.execute(select(visits).where(*conditions)), key=lambda row: row.id)
        # One desk's numbers are in order even if its clock was set, but each desk has numbers of its own.
        if not all(row.here for row in rows):
            rows.sort(key=lambda row: row.noted)
        return [logged(row, self.zone) for row in rows]

    def entries(self) -> list[LoggedVisit]:
        """The whole log, which may be long."""
        return self.where()

    def entry(self, visit: int) -> LoggedVisit | None:
        return next(iter(self.among([visit])), None)

    def among(self, numbers: Iterable[int]) -> list[LoggedVisit]:
        return self.where(visits.c.id.in_(list(numbers)))

    def named(self, name: str, *conditions: ColumnElement[bool]) -> list[LoggedVisit]:
        """Every visit of this person, whatever the accents, case and order of their name."""
        words = (visits.c.search.contains(word, autoescape=True) for word in words_of(name))
        return [entry for entry in self.where(*words, *conditions) if is_same(entry.visitor, name)]

    def not_left(self) -> list[LoggedVisit]:
        return self.where(NOT_LEFT)

    def signed_in_here(self, *conditions: ColumnElement[bool]) -> set[int]:
        """Only their numbers, since the office asks twice a second."""
        return set(self.database.scalars(select(visits.c.id).where(NOT_LEFT, visits.c.here, *conditions)))

    def inside(self, now: datetime, *conditions: ColumnElement[bool]) -> list[LoggedVisit]:
        return self.where(NOT_LEFT, visits.c.noted >= inside_since(now), *conditions)

    def linked(self, token: str, now: datetime) -> LoggedVisit | None:
        """The visit that a reply link stands for, while the link lasts."""
        found = self.where(visits.c.token == token, NOT_LEFT)
        return next(
            (one for one in found if now - timedelta(seconds=one.skew_s) <= one.waiting_since + LINK_LASTS), None
        )

    def check_in(
        self,
        visitor: str,
        host: str,
        host_key: str,
        room: str,
        due: datetime | None,
        now: datetime,
        *,
        desk: str = "",
        kind: str = "",
        company: str = "",
        details: tuple[tuple[str, str], ...] = (),
        agreement: str = "",
        agreed_at: datetime | None = None,
    ) -> LoggedVisit:
        added = visits.insert().values(
            id=next_number(self.database),
            uid=(uid := unique_key()),
            visitor=visitor,
            host=host,
            host_key=host_key,
            room=room,
            token=secrets.token_urlsafe(18),
            arrived=now.timestamp(),
            noted=now.timestamp(),
            due=due and due.timestamp(),
            desk=desk,
            kind=kind,
            company=company,
            details=details,
            agreement=agreement,
            agreed_at=agreed_at and agreed_at.timestamp(),
            search=search_words(visitor, host, company, details),
        )
        self.database.execute(added)
        return self.where(visits.c.uid == uid)[0]

    def check_out(self, visit: int, now: datetime) -> bool:
        return self._changed(visit, NOT_LEFT, left=now.timestamp())

    def undo_check_out(self, visit: int) -> bool:
        return self._changed(visit, ~NOT_LEFT, left=None)

    def answer(self, visit: int, answer: Answer, now: datetime) -> bool:
        """The same button pressed twice in a row is one answer."""
        is_repeat = and_(visits.c.answer == answer, func.abs(visits.c.answered - now.timestamp()) < SAME_ANSWER_S)
        return self._changed(
            visit,
            NOT_LEFT,
            answer=answer,
            answered=now.timestamp(),
            answer_key=case((is_repeat, visits.c.answer_key), else_=unique_key()),
            relayed=case((is_repeat, visits.c.relayed), else_=False),
            reminded=False,
        )

    def note_reminder(self, visit: int) -> bool:
        """False if the visitor has left, or their host has had one since last answering."""
        return self._changed(visit, NOT_LEFT & ~visits.c.reminded, reminded=True)

    def take_answers(self) -> list[LoggedVisit]:
        """This desk's visits whose host has answered since the last call, whether or not it was running then."""
        answered = self.where(NOT_LEFT, visits.c.here, ~visits.c.relayed)
        return [one for one in answered if self._changed(one.id, visits.c.answer == one.answer, relayed=True)]

    def erase(self, entries: Iterable[LoggedVisit]) -> None:
        """With any message about them that has not gone yet."""
        for entry in entries:
            self.database.execute(visits.delete().where(visits.c.uid == entry.uid))
            self.database.execute(roll_marks.delete().where(roll_marks.c.visit == entry.uid))

    def _changed(self, visit: int, condition: ColumnElement[bool], **values: object) -> bool:
        return self.database.execute(visits.update().where(visits.c.id == visit, condition).values(values)).rowcount > 0
