"""One desk's side of the sharing. It never waits for the server while it holds a lock on the desk's own file."""

import time
from collections.abc import Callable
from dataclasses import dataclass, replace
from typing import Any

from sqlalchemy import Connection, Row, func, select

from knowledge.storage.database import transaction, wait_for_locks, wipe_journal
from knowledge.storage.migrations import FORMAT
from knowledge.storage.sharing import handover, journal, numbering, rows
from knowledge.storage.sharing.server import NOW, Server, ServerError
from knowledge.storage.tables import (
    alembic_version,
    changes,
    desks,
    erasures,
    ledger,
    membership,
    outbox,
    unique_key,
    visits,
)

AT_ONCE = 500
SILENT_S = 30.0
"""A desk that has not reported for this long, while the server was up, loses its messages to another."""
SAME_TIME_S = 2.0


@dataclass(frozen=True)
class Entrance:
    """A desk, as the server knows it."""

    name: str
    keep_days: float
    stopped: bool = False
    """It was shut down in good order, with nothing left to push."""
    silent_s: float = 0.0
    desk: str = ""


def entrances(server: Connection) -> list[Entrance]:
    columns = desks.c.name, desks.c.keep_days, desks.c.stopped, NOW - desks.c.seen, desks.c.desk
    return [Entrance(*row) for row in server.execute(select(*columns).order_by(desks.c.number))]


class Exchange:
    """Only one may work on a desk's file at a time. Any step may fail at any point, and is then simply taken again."""

    def __init__(
        self, database: Connection, server: Server, me: Entrance, place: str, clock: Callable[[], float] = time.time
    ) -> None:
        self.database, self.server, self._me, self._clock = database, server, me, clock
        journal.join(database, place)
        self.desk: str = self._membership().desk
        self.others: list[Entrance] = []
        self.ahead_s = 0.0
        """Of the server's clock."""
        self._newest = 0
        self._met_at: float | None = None
        """By the server's clock. None after a failure."""
        self._is_new = False

    @property
    def is_behind(self) -> bool:
        return journal.has_changes(self.database) or self._membership().pulled < self._newest

    def step(self) -> None:
        """Push and pull a batch of rows, if there are any."""
        met_at, self._met_at = self._met_at, None
        if met_at is None or self._membership().sending:
            met_at = self._meet()
        self._look()
        if journal.has_changes(self.database):
            self._push()
        if self._membership().pulled < self._newest:
            self._pull()
        self._is_new = self._is_new and self.is_behind
        self._met_at = met_at

    def report(self, can_send: Callable[[str], bool] | None, before_gaining: Callable[[], None]) -> bool:
        """After a step of a running desk: say that it is alive or, without `can_send`, that it has stopped.

        Returns whether the server agrees that every message in the outbox is this desk's to send.
        """
        met_at, self._met_at = self._met_at, None
        assert met_at is not None
        if self.database.scalar(select(outbox.c.id).where(~outbox.c.copied).limit(1)):
            with transaction(self.database):
                self.database.execute(outbox.update().where(~outbox.c.copied).values(copied=True))
        mine = handover.unsent(self.database, self.ahead_s, outbox.c.copied)
        me = {"name": self._me.name, "keep_days": self._me.keep_days, "pulled": self._membership().pulled}
        # After the server was away, the others get as long to come back as this desk has been back.
        silent = desks.c.stopped | (func.greatest(desks.c.seen, met_at) < NOW - SILENT_S)
        due = handover.Handover(set(), [])
        with self.server.transaction() as server:
            # Most reports concern no message, and need not wait for the other desks or for the server's disk.
            if has_messages := bool(mine) or handover.awaits(server, self.desk, silent):
                self.server.lock(server)
            else:
                server.exec_driver_sql("SET LOCAL synchronous_commit = off")
            present = desks.update().where(desks.c.desk == self.desk).values(**me, seen=NOW, stopped=not can_send)
            if not server.execute(present).rowcount:
                raise ServerError(f"{self.server.place}: it has forgotten this desk.")
            if has_messages and can_send:
                handover.take_over(server, self.desk, silent, can_send)
            if has_messages:
                due = handover.settle(server, self.desk, mine, self.ahead_s)
            self.others = [one for one in entrances(server) if one.desk != self.desk]
        if due.gained:
            before_gaining()
        if due.gained or due.lost:
            with transaction(self.database):
                handover.carry_out(self.database, due if can_send else replace(due, gained=[]))
        self._note_keep_days()
        self._met_at = met_at
        return not due.gained

    def resign(self) -> None:
        """Stop sharing. The desk keeps its copy of the log, and the messages that are still its own."""
        while not self.report(lambda _: False, lambda: None):
            self.step()
        with self.server.writing() as server:
            server.execute(outbox.delete().where(outbox.c.desk == self.desk))
            server.execute(desks.delete().where(desks.c.desk == self.desk))
        journal.leave(self.database)

    def _meet(self) -> float:
        """Find out what became of the last push, and whether the server or this desk has gone back to a backup."""
        self.server.prepare()
        known, highest = self._membership(), numbering.highest(self.database)
        with self.server.writing() as server:
            if not (me := server.execute(select(desks).where(desks.c.desk == self.desk)).first()):
                anew = {"name": self._me.name, "keep_days": self._me.keep_days, "batch": unique_key(), "stopped": True}
                number = numbering.free_range(server, highest)
                added = desks.insert().values(desk=self.desk, number=number, seen=NOW, **anew)
                me = server.execute(added.returning(desks)).one()
            first = me.number * numbering.RANGE + 1
            in_range = visits.c.id.between(first, first + numbering.RANGE - 2)
            last = server.scalar(select(func.max(visits.c.id)).where(in_range)) or 0
            self.others = [one for one in entrances(server) if one.desk != self.desk]
            now: float = server.execute(select(NOW)).scalar_one()
        self._is_new = self._is_new or not (known.batch or highest)
        counted = known.next_visit if known.batch and known.next_visit else 0 if me.number else highest + 1
        is_in_step = me.batch in (known.batch, known.sending)
        with transaction(self.database, lock=True):
            if me.batch == known.sending:
                self.database.execute(changes.delete().where(changes.c.sending))
            self.database.execute(changes.update().where(changes.c.sending).values(sending=False))
            if not is_in_step:
                journal.offer_all(self.database)
            next_visit = max(first, last + 1, counted if is_in_step or counted < first + numbering.RANGE else 0)
            pulled = min(known.pulled, me.pulled) if is_in_step else 0
            self._note(batch=me.batch, sending="", pulled=pulled, next_visit=next_visit)
        self._note_keep_days()
        return now

    def _look(self) -> None:
        asked = time.monotonic()
        latest = select(func.coalesce(func.max(ledger.c.version), 0)).scalar_subquery()
        with self.server.transaction() as server:
            found, self._newest, now = server.execute(select(alembic_version, latest, NOW)).one()
            ahead_s = now - self._clock()
            if found != str(FORMAT):
                self.server.format(server)
        if time.monotonic() - asked < SAME_TIME_S and abs(ahead_s - self.ahead_s) > SAME_TIME_S:
            self.ahead_s = round(ahead_s)

    def _push(self) -> None:
        """The server keeps the batch's name with its rows, so that one whose answer was lost is not applied twice."""
        first = select(changes.c.id).order_by(changes.c.id).limit(AT_ONCE)
        with transaction(self.database, lock=True):
            self.database.execute(changes.update().where(changes.c.id.in_(first)).values(sending=True))
            self._note(sending=(batch := unique_key()))
        sending = changes.c.id.in_(first) & changes.c.sending
        journals = {table: found for table in rows.IN_ORDER if (found := journal.noted(self.database, table, sending))}
        if visits in journals:
            self._avoid_taken_numbers(journals[visits])
        mine = {table: rows.read(self.database, table, keys, self.ahead_s) for table, keys in journals.items()}
        with self.server.writing() as server:
            for table, noted in journals.items():
                rows.push(server, table, noted, mine[table])
            server.execute(desks.update().where(desks.c.desk == self.desk).values(batch=batch))
            self._newest = rows.newest(server)
        with transaction(self.database):
            self.database.execute(changes.delete().where(sending))
            self._note(batch=batch, sending="")

    def _avoid_taken_numbers(self, noted: journal.Journal) -> None:
        uids = [uid for uid, what in noted.items() if what & {journal.ADDED, journal.OFFERED}]
        while uids:
            mine = dict(self.database.execute(select(visits.c.id, visits.c.uid).where(visits.c.uid.in_(uids))).all())
            with self.server.transaction() as server:
                theirs = dict(server.execute(select(visits.c.id, visits.c.uid).where(visits.c.id.in_(mine))).all())
            if uids := [mine[number] for number, uid in theirs.items() if uid != mine[number]]:
                with transaction(self.database, lock=True):
                    numbering.make_way(self.database, theirs)

    def _pull(self) -> None:
        later = select(ledger).where(ledger.c.version > self._membership().pulled).order_by(ledger.c.version)
        with self.server.transaction() as server:
            entries = server.execute(later.limit(AT_ONCE)).all()
            keys = {table: [one.key for one in entries if one.table_name == table.name] for table in rows.IN_ORDER}
            theirs = {table: rows.read(server, table, keys[table], -self.ahead_s) for table in keys if keys[table]}
        with journal.unnoted(self.database):
            deleted = [
                rows.pull(self.database, table, keys[table], found, self._clock()) for table, found in theirs.items()
            ]
            if self._is_new:
                # It holds nothing of those who were erased before its time, and they may since have been invited again.
                self.database.execute(erasures.update().where(erasures.c.id.in_(keys[erasures])).values(done=True))
            self._note(pulled=entries[-1].version if entries else self._newest)
        if any(deleted):
            wait_for_locks(self.database, 0)
            wipe_journal(self.database)
            wait_for_locks(self.database)

    def _note_keep_days(self) -> None:
        if (longest := max((one.keep_days for one in self.others), default=0.0)) != self._membership().keep_days:
            with transaction(self.database):
                self._note(keep_days=longest)

    def _membership(self) -> Row[Any]:
        return self.database.execute(select(membership)).one()

    def _note(self, **values: object) -> None:
        self.database.execute(membership.update().values(values))
