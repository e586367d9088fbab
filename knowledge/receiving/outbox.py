"""Messages that have yet to get through, and the addresses that have refused them."""

from collections.abc import Iterable
from dataclasses import asdict, dataclass, fields, replace

from sqlalchemy import Connection, select

from knowledge.storage.tables import outbox, refusals, visits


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
    details: str = ""
    """JSON, from which a letter that is more than text is made when it is sent."""
    copied: bool = False
    """The server may have it, so another desk would send it if this one fell silent."""


_COLUMNS = [outbox.c[field.name] for field in fields(Message)]


class Outbox:
    """The caller commits, so that a visit and the message about it are stored together or not at all."""

    def __init__(self, database: Connection) -> None:
        self._database = database

    def post(self, message: Message) -> Message:
        """Returns it with its id."""
        if message.subject:
            same = outbox.c.recipient == message.recipient, outbox.c.subject == message.subject
            self._database.execute(outbox.delete().where(*same))
        row = {name: value for name, value in asdict(message).items() if name != "id"}
        return replace(message, id=self._database.execute(outbox.insert(), row).lastrowid)

    def pending(self, now: float | None = None) -> list[Message]:
        """Those that are still true, oldest first. The others stay, since a sign-out or a date may be a mistake."""
        query = select(*_COLUMNS).order_by(outbox.c.id)
        if now is not None:
            query = query.where(outbox.c.until.is_(None) | (outbox.c.until >= now))
        messages = [replace(Message(*row), waiting=tuple(row.waiting)) for row in self._database.execute(query)]
        if not (named := {visit for one in messages for visit in (one.visit, *one.waiting) if visit}):
            return messages
        signed_in = select(visits.c.id, visits.c.answered).where(visits.c.id.in_(named), visits.c.left.is_(None))
        answered = {visit: at or 0.0 for visit, at in self._database.execute(signed_in)}
        return [
            one
            for one in messages
            if (one.visit is None or one.visit in answered)
            and (not one.waiting or any(visit in answered and answered[visit] <= one.made for visit in one.waiting))
        ]

    def remove(self, messages: Iterable[Message]) -> None:
        self._database.execute(outbox.delete().where(outbox.c.id.in_([message.id for message in messages])))

    def note_failure(self, messages: Iterable[Message], cause: str) -> None:
        failed = outbox.update().where(outbox.c.id.in_([message.id for message in messages]))
        self._database.execute(failed.values(tries=outbox.c.tries + 1, cause=cause))

    def refusals(self) -> dict[str, str]:
        """The cause, by the fingerprint of the address."""
        return {row.address: row.cause for row in self._database.execute(select(refusals))}

    def note_refusal(self, address: str, cause: str) -> None:
        self.forget_refusal(address)
        self._database.execute(refusals.insert().values(address=address, cause=cause))

    def forget_refusal(self, address: str) -> None:
        self._database.execute(refusals.delete().where(refusals.c.address == address))
