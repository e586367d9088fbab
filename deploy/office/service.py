"""The office as a service: commands in, results out, and the chores between them."""

import logging
import sqlite3
from collections import deque
from collections.abc import Iterator
from concurrent.futures import Future, ThreadPoolExecutor
from contextlib import suppress
from datetime import datetime, timedelta

from behaviours.commands.base import Order, Outcome, Start
from behaviours.commands.notifier import Alert
from behaviours.commands.office import CheckedIn, CheckedOut, HostReplied, OfficeTrouble
from deploy.office.clerk import Clerk, RefusedError
from deploy.office.courier import Courier, staff
from deploy.office.forgetting import expire, keep_within_cap
from deploy.office.reserve import Reserve
from deploy.office.sources import Sources
from deploy.runtime.service import Service, Setup
from knowledge.desk.visits import Log
from knowledge.memory.schema import upgrade
from perception.errors import InputError
from perception.percepts.base import Input

log = logging.getLogger(__name__)
CHORES_EVERY_S, FILES_EVERY_S, CAP_EVERY_S, EXPIRY_EVERY_S = 0.5, 2.0, 60.0, 3600.0
TRUSTED_AFTER = 24
"""The rounds of expiry for which a date that has jumped ahead must last before anything is deleted by it."""


class Office(Service):
    def __init__(self, setup: Setup) -> None:
        site, now = setup.site, setup.now(0.0)
        self._reserve = Reserve(site.state)
        self._reserve.tend()
        self._setup, self._log = setup, Log(site.database, site.zone)
        self._sources = Sources(site, now)
        self._clerk = Clerk(site, self._log, lambda: self._sources.book, rehearsal=setup.rehearsal)
        self._courier = Courier(self._log.database, site.settings.office)
        memory = sqlite3.connect(":memory:")
        upgrade(memory)
        self._runner = Courier(memory, site.settings.office)
        """For alerts that cannot be stored."""
        self._origins = deque([setup.began.timestamp()], TRUSTED_AFTER)
        """When the desk started, going by the date at each of the last rounds of expiry."""
        self._background = ThreadPoolExecutor(1)
        self._reading: Future[None] | None = None
        self._orders: list[Start] = []
        self._chores_due = self._files_due = self._cap_due = self._expiry_due = 0.0
        self._trouble: str | None = None
        self._watched: dict[int, datetime | None] = {}
        """The visits that the tree knows of, and when each host's last answer came."""
        self._started = False

    def send(self, order: Order) -> None:
        if isinstance(order, Start):
            self._orders.append(order)

    def poll(self, t: float) -> Iterator[Input]:
        orders, self._orders = self._orders, []
        if not orders and t < self._chores_due:
            return
        self._chores_due = t + CHORES_EVERY_S
        self._reserve.tend()
        for order in orders:
            yield from self._carry_out(order, self._setup.now(t))
        self._runner.work()
        try:
            yield from self._chores(t, self._setup.now(t))
        except (sqlite3.Error, InputError, OSError) as error:
            yield from self._report(f"The visitors' log cannot be used: {error}.")

    def close(self) -> None:
        self._runner.close()
        with suppress(sqlite3.Error):
            self._courier.close()
        self._background.shutdown()
        self._log.close()

    def _carry_out(self, order: Start, now: datetime) -> Iterator[Input]:
        try:
            result = self._clerk.carry_out(order.command, now)
        except (RefusedError, sqlite3.Error) as error:
            if not isinstance(alert := order.command, Alert):
                yield Outcome(order.handle, False, str(error))
                return
            result, to = None, staff(self._setup.site.settings.office)
            self._runner.outbox.post(to, alert.title, alert.text, now.timestamp(), urgent=alert.urgent)
        if isinstance(result, CheckedIn):
            self._watched.setdefault(result.visit, None)
        if result:
            yield result
        yield Outcome(order.handle)

    def _chores(self, t: float, now: datetime) -> Iterator[Input]:
        if not self._started:
            yield from self._resume(now)
        yield from self._changes()
        self._courier.work()
        if t >= self._files_due and (not self._reading or self._reading.done()):
            last, self._reading = self._reading, self._background.submit(self._sources.refresh, now)
            self._files_due = t + FILES_EVERY_S
            if awaited := self._reading if self._setup.virtual else last:
                awaited.result()
        if t >= self._cap_due:
            self._cap_due = t + CAP_EVERY_S
            keep_within_cap(self._setup.site)
        if t >= self._expiry_due:
            self._expiry_due = t + EXPIRY_EVERY_S
            self._origins.append(now.timestamp() - t)
            expire(self._setup.site, datetime.fromtimestamp(min(self._origins) + t, now.tzinfo))
        troubles = self._reserve.trouble, self._sources.trouble, self._courier.trouble
        yield from self._report(" ".join(filter(None, troubles)))

    def _resume(self, now: datetime) -> Iterator[Input]:
        """After a restart, take up those who are still within their wait."""
        longest = timedelta(minutes=self._setup.site.settings.reception.staff_after_min)
        for entry in self._log.inside(now):
            if entry.answer in (None, "five minutes") and now - (entry.answered or entry.waiting_since) < longest:
                yield self._clerk.checked_in(entry, now)
            self._watched.setdefault(entry.id, entry.answered)
        self._started = True

    def _changes(self) -> Iterator[Input]:
        """What the console, a host's link or the command line has done to the log."""
        entries = {entry.id: entry for entry in self._log.among(self._watched)}
        for visit, answered in list(self._watched.items()):
            entry = entries.get(visit)
            if entry is None or entry.left:
                del self._watched[visit]
                yield CheckedOut(visit)
            elif entry.answer and entry.answered != answered:
                self._watched[visit] = entry.answered
                yield HostReplied(visit, entry.answer)

    def _report(self, trouble: str) -> Iterator[Input]:
        if trouble != self._trouble:
            self._trouble = trouble
            if trouble:
                log.warning("%s", trouble)
            yield OfficeTrouble(trouble)
