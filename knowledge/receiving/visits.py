"""The visitors' log."""

import secrets
import sqlite3
from collections.abc import Callable, Iterable
from dataclasses import dataclass, fields
from datetime import datetime, time, timedelta, tzinfo
from pathlib import Path
from typing import Literal

from knowledge.receiving import outbox
from knowledge.storage.database import connect

Answer = Literal["coming", "five minutes", "cannot come"]
LINK_LASTS = timedelta(hours=2)
OVERNIGHT = timedelta(hours=8)
SAME_ANSWER_S = 5.0


def _inside_since(now: datetime) -> float:
    """Today's visitors count as in the building, and so do those of a visit that runs past midnight."""
    return min(datetime.combine(now, time(), now.tzinfo), now - OVERNIGHT).timestamp()


@dataclass(frozen=True)
class LoggedVisit:
    id: int
    visitor: str
    host: str
    host_key: str
    """Tells the host from a namesake."""
    room: str
    token: str
    """The secret in the host's reply link."""
    answer: Answer | None
    arrived: datetime
    due: datetime | None
    """None for a walk-in."""
    answered: datetime | None
    left: datetime | None

    @property
    def waiting_since(self) -> datetime:
        """An early visitor is not being kept waiting."""
        return max(self.arrived, self.due or self.arrived)

    def status(self, now: datetime) -> Literal["in the building", "signed out", "not signed out"]:
        if self.left:
            return "signed out"
        return "in the building" if self.arrived.timestamp() >= _inside_since(now) else "not signed out"


_COLUMNS = ", ".join(field.name for field in fields(LoggedVisit))


class VisitorLog:
    """One thread's connection to the log and its outbox. Changes are made inside `with log.database`."""

    def __init__(self, path: Path, zone: tzinfo, opener: Callable[[Path], sqlite3.Connection] = connect) -> None:
        self.database, self._zone = opener(path), zone
        self.outbox = outbox.Outbox(self.database)

    def close(self) -> None:
        self.database.close()

    def entries(self) -> list[LoggedVisit]:
        return self._select("1")

    def entry(self, visit: int) -> LoggedVisit | None:
        return next(iter(self.among([visit])), None)

    def among(self, visits: Iterable[int]) -> list[LoggedVisit]:
        return self._select("id IN (SELECT value FROM json_each(?))", str(list(visits)))

    def not_left(self) -> list[LoggedVisit]:
        return self._select("left IS NULL")

    def inside(self, now: datetime) -> list[LoggedVisit]:
        return self._select("left IS NULL AND arrived >= ?", _inside_since(now))

    def last_to_leave(self, most: int) -> list[LoggedVisit]:
        return self._select("id IN (SELECT id FROM visits WHERE left IS NOT NULL ORDER BY left DESC LIMIT ?)", most)

    def linked(self, token: str, now: datetime) -> LoggedVisit | None:
        """The visit that a reply link stands for, while the link lasts."""
        found = self._select("token = ? AND left IS NULL", token)
        return next((entry for entry in found if now <= entry.waiting_since + LINK_LASTS), None)

    def check_in(
        self, visitor: str, host: str, host_key: str, room: str, due: datetime | None, now: datetime
    ) -> LoggedVisit:
        added = self.database.execute(
            "INSERT INTO visits (visitor, host, host_key, room, token, arrived, due) VALUES (?, ?, ?, ?, ?, ?, ?)",
            (visitor, host, host_key, room, secrets.token_urlsafe(18), now.timestamp(), due and due.timestamp()),
        )
        return self._select("id = ?", added.lastrowid)[0]

    def check_out(self, visit: int, now: datetime) -> bool:
        return self._changed("UPDATE visits SET left = ? WHERE id = ? AND left IS NULL", now.timestamp(), visit)

    def undo_check_out(self, visit: int) -> bool:
        return self._changed("UPDATE visits SET left = NULL WHERE id = ? AND left IS NOT NULL", visit)

    def answer(self, visit: int, answer: Answer, now: datetime) -> bool:
        """The same button pressed twice in a row is one answer."""
        change = """UPDATE visits SET relayed = relayed AND answer IS ?1 AND abs(?2 - answered) < ?3,
            answer = ?1, answered = ?2, reminded = 0 WHERE id = ?4 AND left IS NULL"""
        return self._changed(change, answer, now.timestamp(), SAME_ANSWER_S, visit)

    def note_reminder(self, visit: int) -> bool:
        """False if the visitor has left, or their host has had one since last answering."""
        return self._changed("UPDATE visits SET reminded = 1 WHERE id = ? AND left IS NULL AND NOT reminded", visit)

    def take_answers(self) -> list[LoggedVisit]:
        """The visits whose host has answered since the last call, whether or not a desk was running then."""
        answered = self._select("left IS NULL AND NOT relayed")
        change = "UPDATE visits SET relayed = 1 WHERE id = ? AND answer = ?"
        return [entry for entry in answered if self._changed(change, entry.id, entry.answer)]

    def erase(self, entries: Iterable[LoggedVisit]) -> None:
        """With any message about them that has not gone yet."""
        self.database.executemany("DELETE FROM visits WHERE id = ?", [(entry.id,) for entry in entries])

    def _changed(self, change: str, *values: object) -> bool:
        return self.database.execute(change, values).rowcount > 0

    def _select(self, where: str, *values: object) -> list[LoggedVisit]:
        rows: sqlite3.Cursor = self.database.execute(f"SELECT {_COLUMNS} FROM visits WHERE {where} ORDER BY id", values)
        return [
            LoggedVisit(*row[:7], *(at and datetime.fromtimestamp(at, self._zone) for at in row[7:])) for row in rows
        ]
