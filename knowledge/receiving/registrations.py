"""Visitors whom staff have pre-registered."""

from collections.abc import Iterable
from dataclasses import asdict, dataclass, replace
from datetime import datetime, tzinfo

from sqlalchemy import ColumnElement, Connection

from knowledge.storage.tables import outbox, registrations
from perception.sources.calendars.appointment import Appointment


@dataclass(frozen=True)
class Registration:
    """One visitor's place in a booking. A cancelled one stays until it expires, since its mail may have yet to go."""

    id: str
    booking: str
    visitor: str
    email: str
    company: str
    host: str
    host_email: str
    start: float
    end: float
    room: str
    kind: str
    message: str
    language: str
    invited: bool
    """They have been sent an invitation, and so are told of any change."""
    sequence: int
    """Counts the changes, by which their calendar knows the latest."""
    cancelled: bool
    changed: float

    @property
    def subject(self) -> str:
        """Of their mail in the outbox."""
        return f"invitation {self.id}"

    def appointment(self, zone: tzinfo) -> Appointment:
        known = Appointment(
            self.visitor, self.host, datetime.fromtimestamp(self.start, zone), self.room, self.host_email
        )
        return replace(known, company=self.company, kind=self.kind, booking=self.booking, guest=self.id)


class Register:
    """The caller commits."""

    def __init__(self, database: Connection) -> None:
        self._database = database

    def everyone(self) -> list[Registration]:
        return self._select()

    def of_booking(self, booking: str) -> list[Registration]:
        return self._select(registrations.c.booking == booking, ~registrations.c.cancelled)

    def between(self, since: float, until: float) -> list[Registration]:
        start = registrations.c.start
        return self._select(start >= since, start < until, ~registrations.c.cancelled)

    def put(self, one: Registration) -> None:
        if not self._database.execute(registrations.update().filter_by(id=one.id).values(asdict(one))).rowcount:
            self._database.execute(registrations.insert().values(asdict(one)))

    def erase(self, entries: Iterable[Registration]) -> None:
        """With any mail to them that has not gone yet."""
        for one in entries:
            self._database.execute(outbox.delete().filter_by(subject=one.subject))
            self._database.execute(registrations.delete().filter_by(id=one.id))

    def _select(self, *where: ColumnElement[bool]) -> list[Registration]:
        query = registrations.select().where(*where).order_by(registrations.c.start, registrations.c.visitor)
        return [Registration(**row._mapping) for row in self._database.execute(query)]
