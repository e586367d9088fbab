"""Messages that have yet to get through, and the addresses that have refused them."""

import json
import sqlite3
from collections.abc import Iterable
from dataclasses import asdict, dataclass, fields, replace


@dataclass(frozen=True)
class Message:
    recipient: str
    title: str
    text: str
    made: float
    urgent: bool = False
    kind: str = ""
    """Those of one kind for one recipient may be gathered into one."""
    subject: str = ""
    """It replaces an unsent one to the same recipient on this subject."""
    host: str = ""
    """The recipient's name, unless it is for staff."""
    visit: int | None = None
    """The visitor whom it names. It holds until they sign out, and is erased with them."""
    waiting: tuple[int, ...] = ()
    """If given, it holds only while one of these visitors is signed in, and their host has not answered since."""
    until: float | None = None
    """When it stops being true in any case."""
    tries: int = 0
    cause: str = ""
    """Why the last try failed."""
    id: int = 0


_COLUMNS = [field.name for field in fields(Message)]
_STILL_TRUE = """(visit IS NULL OR EXISTS (SELECT 1 FROM visits WHERE id = visit AND left IS NULL))
    AND (waiting = '[]' OR EXISTS (
        SELECT 1 FROM json_each(waiting) JOIN visits ON visits.id = value
        WHERE left IS NULL AND coalesce(answered, made) <= made))
    AND coalesce(until >= ?, 1)"""


class Outbox:
    """The caller commits, so that a visit and the message about it are stored together or not at all."""

    def __init__(self, database: sqlite3.Connection) -> None:
        self._database = database

    def post(self, message: Message) -> Message:
        """Returns it with its id."""
        if message.subject:
            same = message.recipient, message.subject
            self._database.execute("DELETE FROM outbox WHERE recipient = ? AND subject = ?", same)
        row = asdict(message) | {"waiting": json.dumps(message.waiting), "id": None}
        insert = f"INSERT INTO outbox ({', '.join(row)}) VALUES ({', '.join('?' * len(row))})"
        return replace(message, id=self._database.execute(insert, list(row.values())).lastrowid or 0)

    def pending(self, now: float | None = None) -> list[Message]:
        """Those that are still true, oldest first. The others stay, since a sign-out or a date may be a mistake."""
        rows = self._database.execute(
            f"SELECT {', '.join(_COLUMNS)} FROM outbox WHERE {_STILL_TRUE} ORDER BY id", [now]
        )
        return [replace(Message(*row), waiting=tuple(json.loads(row[_COLUMNS.index("waiting")]))) for row in rows]

    def remove(self, messages: Iterable[Message]) -> None:
        self._database.executemany("DELETE FROM outbox WHERE id = ?", [(message.id,) for message in messages])

    def note_failure(self, messages: Iterable[Message], cause: str) -> None:
        change = "UPDATE outbox SET tries = tries + 1, cause = ? WHERE id = ?"
        self._database.executemany(change, [(cause, message.id) for message in messages])

    def refusals(self) -> dict[str, str]:
        """The cause, by the fingerprint of the address."""
        return dict(self._database.execute("SELECT address, cause FROM refusals"))

    def note_refusal(self, address: str, cause: str) -> None:
        self._database.execute("REPLACE INTO refusals VALUES (?, ?)", (address, cause))

    def forget_refusal(self, address: str) -> None:
        self._database.execute("DELETE FROM refusals WHERE address = ?", [address])
