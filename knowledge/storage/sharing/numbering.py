"""A visit has the same number at every desk, since staff sign out and erase by it. Each desk has a range of its own."""

from collections.abc import Mapping

from sqlalchemy import Connection, func, select

from knowledge.storage.tables import badges, desks, membership, outbox, visits

RANGE = 1_000_000


def next_number(database: Connection) -> int | None:
    """None at a desk that has never reached a server, where SQLite counts."""
    while database.execute(
        membership.update().where(membership.c.next_visit > 0).values(next_visit=membership.c.next_visit + 1)
    ).rowcount:
        number: int = database.execute(select(membership.c.next_visit)).scalar_one() - 1
        if not database.scalar(select(visits.c.id).where(visits.c.id == number)):
            return number
    return None


def highest(database: Connection) -> int:
    """That a desk has ever used, so that an erased visit's number is not given again."""
    return database.exec_driver_sql("SELECT seq FROM sqlite_sequence WHERE name = 'visits'").scalar() or 0


def free_range(server: Connection, highest_here: int) -> int:
    """The first desk goes on counting from where it was."""
    last_desk, last_visit = (
        server.scalar(select(func.max(desks.c.number))),
        server.scalar(select(func.max(visits.c.id))),
    )
    if last_desk is None and last_visit is None and highest_here < RANGE:
        return 0
    return max(last_desk or 0, (last_visit or 0) // RANGE, highest_here // RANGE) + 1


def make_way(database: Connection, uids: Mapping[int, str]) -> None:
    """The server has given these numbers to these visits. Two desks that began apart have both counted from 1."""
    for number, uid in database.execute(select(visits.c.id, visits.c.uid).where(visits.c.id.in_(uids))).all():
        if uid != uids[number]:
            free = next(one for one in iter(lambda: next_number(database), None) if one not in uids)
            renumber(database, number, free)


def renumber(database: Connection, old: int, new: int) -> None:
    database.exec_driver_sql("PRAGMA defer_foreign_keys = ON")
    database.execute(visits.update().where(visits.c.id == old).values(id=new))
    for table in (outbox, badges):
        database.execute(table.update().where(table.c.visit == old).values(visit=new))
    for message, waiting in database.execute(select(outbox.c.id, outbox.c.waiting)).all():
        if old in waiting:
            renumbered = [new if visit == old else visit for visit in waiting]
            database.execute(outbox.update().where(outbox.c.id == message).values(waiting=renumbered))
