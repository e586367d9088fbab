"""Each message has one desk to send it. The server keeps a copy, which another desk takes if that one falls silent.

A message that is taken gets a new uid, and its old one goes into the ledger. The first desk finds it there when it is
back, and drops its own copy. Until then it holds back every message that the server may have.
"""

from collections.abc import Callable, Collection
from dataclasses import dataclass

from sqlalchemy import ColumnElement, Connection, select

from knowledge.storage.sharing.rows import Rows, Values, enter, in_ledger, shifted
from knowledge.storage.tables import desks, outbox, unique_key, visits

_WORDS = ("title", "text", "details")
"""An erasure may change these."""


@dataclass(frozen=True)
class Handover:
    """What a desk has to do to its own outbox."""

    lost: set[str]
    gained: list[Values]


def unsent(database: Connection, shift_s: float, *which: ColumnElement[bool]) -> Rows:
    rows = database.execute(select(*(column for column in outbox.c if column.name != "id")).where(*which))
    return {row.uid: shifted(outbox, row._asdict(), shift_s) for row in sorted(rows, key=lambda row: row.made)}


def awaits(server: Connection, desk: str, silent: ColumnElement[bool]) -> bool:
    """Whether the server has a message that is this desk's, or is there to be taken."""
    others = select(desks.c.desk).where(~silent, desks.c.desk != desk)
    return server.scalar(select(outbox.c.id).where(outbox.c.desk.not_in(others)).limit(1)) is not None


def take_over(server: Connection, desk: str, silent: ColumnElement[bool], can_send: Callable[[str], bool]) -> None:
    present = select(desks.c.desk).where(~silent)
    orphans = unsent(server, 0.0, outbox.c.desk != desk, outbox.c.desk.not_in(present))
    taken = [uid for uid, message in orphans.items() if can_send(message["recipient"])]
    for uid in taken:
        # Its subject means something only to the tree of the desk that wrote it.
        anew = {"uid": unique_key(), "desk": desk, "copied": False, "subject": "", "tries": 0, "cause": ""}
        server.execute(outbox.update().where(outbox.c.uid == uid).values(anew))
    enter(server, outbox, taken)


def settle(server: Connection, desk: str, mine: Rows, ahead_s: float) -> Handover:
    """Make the server's copies match `mine`. The server's clock is `ahead_s` ahead of the desk's."""
    theirs = unsent(server, -ahead_s, (outbox.c.desk == desk) | outbox.c.uid.in_(mine))
    lost = in_ledger(server, outbox, mine) | {uid for uid, message in theirs.items() if message["desk"] != desk}
    if sent := [uid for uid, message in theirs.items() if message["copied"] and uid not in mine]:
        server.execute(outbox.delete().where(outbox.c.uid.in_(sent)))
    for uid in mine.keys() & theirs.keys() - lost:
        if values := {name: mine[uid][name] for name in (*_WORDS, "copied") if mine[uid][name] != theirs[uid][name]}:
            server.execute(outbox.update().where(outbox.c.uid == uid).values(values))
    fresh = [message | {"desk": desk} for uid, message in mine.items() if uid not in theirs and uid not in lost]
    if fresh := _with_their_visits(server, fresh):
        server.execute(outbox.insert(), fresh)
    return Handover(lost, [message for uid, message in theirs.items() if not message["copied"] and uid not in mine])


def carry_out(database: Connection, handover: Handover) -> None:
    database.execute(outbox.delete().where(outbox.c.uid.in_(handover.lost)))
    for message in _with_their_visits(database, handover.gained):
        database.execute(outbox.insert(), message | {"copied": True, "desk": ""})


def _with_their_visits(database: Connection, messages: Collection[Values]) -> list[Values]:
    """The others wait until their visit has come through."""
    named = {message["visit"] for message in messages} - {None}
    known = {None, *(database.scalars(select(visits.c.id).where(visits.c.id.in_(named))) if named else ())}
    return [message for message in messages if message["visit"] in known]
