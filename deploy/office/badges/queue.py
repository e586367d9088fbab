"""The badges that wait to be printed at this desk. A check-in only adds one, and so never waits for the printer."""

import time
from concurrent.futures import Future, ThreadPoolExecutor
from contextlib import suppress
from datetime import datetime
from typing import Any

from sqlalchemy import Connection, Row, select

from deploy.office import visitor_log
from deploy.office.badges.printer import Printer, PrinterError
from deploy.office.settings import BadgeSettings
from deploy.runtime.service import Setup
from deploy.site.folder import Site
from knowledge.receiving.open_visits import badge_code
from knowledge.receiving.visits import LoggedVisit
from knowledge.storage.database import UNUSABLE
from knowledge.storage.tables import badges
from perception.errors import InputError

LASTS_S = 300.0
"""Time enough to clear a jam. A later badge would lie in the printer with nobody there to take it."""
STUCK_AFTER_S = 45.0
LOOK_EVERY_S, CLOSING_S = 2.0, 4.0


def request(site: Site, database: Connection, visit: int, now: datetime) -> None:
    """The caller commits. While a visit's badge waits, asking again only gives it longer."""
    if site.table(BadgeSettings).printer:
        waiting = badges.update().filter_by(visit=visit, job="").values(asked=now.timestamp())
        if not database.execute(waiting).rowcount:
            database.execute(badges.insert().values(visit=visit, asked=now.timestamp()))


def reprint(site: Site, visit: int, now: datetime) -> None:
    if not site.table(BadgeSettings).printer:
        raise InputError("This desk has no badge printer. Name one in badges.printer.")
    with visitor_log.opened(site) as visits:
        if not (entry := visits.entry(visit)) or entry.left:
            raise InputError("This visitor is not signed in, so their badge would not work.")
        request(site, visits.database, visit, now)


def pdf_for(site: Site, entry: LoggedVisit) -> bytes:
    # Its libraries are large, and most desks print nothing.
    from deploy.office.badges.label import Badge, pdf_of

    kind = site.config.reception.kind(entry.kind)
    title = site.config.local(kind.title) if kind else ""
    return pdf_of(site, Badge(entry.visitor, entry.host, entry.arrived, badge_code(entry), entry.company, title))


class BadgeQueue:
    """Hands each badge to CUPS and follows it there, on a thread of its own."""

    def __init__(self, setup: Setup, database: Connection) -> None:
        self._setup, self._site, self._database = setup, setup.site, database
        self._settings = setup.site.table(BadgeSettings)
        self._printer, self._thread = Printer(self._settings), ThreadPoolExecutor(1)
        self._round: Future[None] | None = None
        self._jobs: dict[int, str] = {}
        """Those in CUPS, by row. One whose row has gone, as with an erased visit, is still to be cancelled."""
        self._seen: list[int] = []
        self._due = self._t = 0.0
        self._moved = 0.0
        """When a job last ended, or went to an idle printer. One that waits its turn is not stuck."""
        self.trouble = ""
        """The first fault since a badge last came out. It stays as it is, so that staff are told once."""

    def tend(self, t: float) -> None:
        """Call it often. It waits for nothing, and raises what has gone wrong on its thread."""
        if not self._settings.printer or self._setup.rehearsal:
            return
        self._t = t
        if self._round is None:
            waiting = list(self._database.scalars(select(badges.c.id)))
            if (waiting or self._jobs) and (t >= self._due or waiting != self._seen):
                self._seen, self._due = waiting, t + LOOK_EVERY_S
                self._round = self._thread.submit(self._look, self._setup.now(t).timestamp())
        if self._round and (self._setup.virtual or self._round.done()):
            ended, self._round = self._round, None
            ended.result()

    def close(self) -> None:
        """What does not print in a few seconds is taken back, since CUPS would print it whenever it could."""
        self._thread.shutdown()
        if not self._settings.printer or self._setup.rehearsal:
            return
        now, deadline = self._setup.now(self._t).timestamp(), time.monotonic() + CLOSING_S
        with suppress(*UNUSABLE):
            self._look(now)
            while self._jobs and not self.trouble and time.monotonic() < deadline:
                time.sleep(0.1)
                self._look(now)
            for row in list(self._jobs):
                self._store(row, None if self._end(row) else "")

    def _look(self, now: float) -> None:
        with visitor_log.opened(self._site) as visits:
            rows = visits.database.execute(badges.select().order_by(badges.c.id)).all()
            entries = {entry.id: entry for entry in visits.among(row.visit for row in rows)}
        self._jobs |= {row.id: row.job for row in rows if row.job}
        try:
            for gone in self._jobs.keys() - {row.id for row in rows}:
                self._end(gone)
            for row in rows:
                self._advance(row, entries.get(row.visit), now)
        except InputError as error:
            self._note(str(error))
        for row in rows:
            if row.id not in self._jobs and abs(now - row.asked) > LASTS_S:
                self._store(row.id, None)

    def _advance(self, row: Row[Any], entry: LoggedVisit | None, now: float) -> None:
        is_wanted = entry is not None and not entry.left and abs(now - row.asked) <= LASTS_S
        if job := self._jobs.get(row.id):
            if not self._printer.is_waiting(job):
                self._finish(row.id)
                self._moved = now
                return
            takes_jobs, fault = self._printer.state()
            if not takes_jobs or now - max(row.asked, self._moved) > STUCK_AFTER_S:
                self._note(fault or "a badge is stuck in its queue; check its labels, its cable and its power")
            if not is_wanted:
                self._end(row.id)
                self._store(row.id, None)
        elif not (entry and is_wanted):
            self._store(row.id, None)
        elif (state := self._printer.state())[0]:
            self._moved = self._moved if self._jobs else now
            self._jobs[row.id] = self._printer.submit(self._drawn(entry), LASTS_S)
            self._store(row.id, self._jobs[row.id])
        else:
            self._note(state[1])

    def _drawn(self, entry: LoggedVisit) -> bytes:
        try:
            return pdf_for(self._site, entry)
        except (OSError, ValueError) as error:
            # Its message may quote the visitor.
            raise PrinterError(f"a badge could not be drawn ({type(error).__name__}); check the fonts") from None

    def _finish(self, row: int) -> None:
        was_printed = self._end(row)
        self._store(row, None)
        if was_printed:
            self.trouble = ""
        else:
            self._note(self._printer.state()[1] or "it gave up on a badge")

    def _end(self, row: int) -> bool:
        was_printed = self._printer.end(self._jobs[row])
        del self._jobs[row]
        return was_printed

    def _store(self, row: int, job: str | None) -> None:
        """With None, the row goes."""
        change = badges.delete() if job is None else badges.update().values(job=job)
        with visitor_log.opened(self._site) as visits:
            visits.database.execute(change.where(badges.c.id == row))

    def _note(self, cause: str) -> None:
        words = f"Badges do not print on {self._settings.printer}: {cause}. Visitors are still checked in."
        self.trouble = self.trouble or words
