"""Messages that have yet to get through. One leaves the table only once it has been accepted, so none is lost."""

import sqlite3
from collections.abc import Iterable
from dataclasses import dataclass

LONGEST_PAUSE_S = 30.0


@dataclass(frozen=True)
class Message:
    id: int
    recipient: str
    title: str
    text: str
    urgent: bool
    made: float
    tries: int

    @property
    def pause_s(self) -> float:
        """How long to leave its recipient alone if this try fails."""
        return min(LONGEST_PAUSE_S, 2.0 ** min(self.tries, 10))


class Outbox:
    """The caller commits, so that a visit and the message about it are stored together or not at all."""

    def __init__(self, database: sqlite3.Connection) -> None:
        self._database = database

    def post(
        self, to: Iterable[str], title: str, text: str, made: float, *, urgent: bool = False, visit: int | None = None
    ) -> None:
        self._database.executemany(
            "INSERT INTO outbox (recipient, title, text, urgent, made, visit) VALUES (?, ?, ?, ?, ?, ?)",
            [(recipient, title, text, urgent, made, visit) for recipient in to],
        )

    def pending(self) -> list[Message]:
        """Urgent ones first. One that keeps being refused falls behind the others, and so never blocks them."""
        query = "SELECT id, recipient, title, text, urgent, made, tries FROM outbox ORDER BY tries, urgent DESC, id"
        return [Message(*row) for row in self._database.execute(query)]

    def settle(self, message: Message, *, sent: bool) -> None:
        change = "DELETE FROM outbox" if sent else "UPDATE outbox SET tries = tries + 1"
        self._database.execute(f"{change} WHERE id = ?", [message.id])

    def expire(self, before: float) -> None:
        self._database.execute("DELETE FROM outbox WHERE made < ?", [before])
