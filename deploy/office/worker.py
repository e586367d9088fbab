"""The office as a service: commands in, results out, and the chores between them."""

import logging
import sqlite3
from collections.abc import Iterator
from concurrent.futures import Future, ThreadPoolExecutor
from dataclasses import replace
from datetime import datetime, timedelta
from functools import partial

from behaviours.commands.base import Order, Outcome, Start
from behaviours.commands.office import (
    Alert,
    CallTheRoll,
    CheckedIn,
    CheckedOut,
    CloseTheRoll,
    HostReplied,
    HostUnreached,
    OfficeTrouble,
    Remind,
)
from deploy.office.badges.queue import BadgeQueue
from deploy.office.evacuation.orders import Evacuations
from deploy.office.handlers import CommandRefusedError, Handlers
from deploy.office.notifier import Notifier
from deploy.office.reserve import Reserve
from deploy.office.retention import Retention
from deploy.office.server_link import Link
from deploy.office.sharing.standing import server_url
from deploy.office.sources import Sources
from deploy.runtime.service import Service, Setup
from knowledge.receiving.visitor_log import VisitorLog
from knowledge.receiving.visits import LINK_LASTS, inside_since
from knowledge.storage.database import UNUSABLE, transaction, wait_for_locks
from knowledge.storage.tables import reported, visits
from perception.percepts.base import Input

log = logging.getLogger(__name__)
CHORES_EVERY_S, FILES_EVERY_S = 0.5, 2.0
LOCKED_FOR_S = 10.0


class Office(Service):
    def __init__(self, setup: Setup) -> None:
        site, now = setup.site, setup.now(0.0)
        self._reserve = Reserve(site.state)
        self._reserve.tend()
        self._setup, self._log = setup, VisitorLog(site.database, site.zone)
        self._sources = Sources(site, now)
        self._handlers = Handlers(site, self._log, lambda: self._sources.directory, rehearsal=setup.rehearsal)
        self._evacuations = Evacuations(site, self._log, rehearsal=setup.rehearsal)
        self._link = Link(site, url) if (url := server_url(site)) and not setup.rehearsal else None
        self._notifier = Notifier(setup, self._log.database, self._link.holds_lease if self._link else lambda: True)
        # A lock is waited out over many polls, so that an urgent alert can pass meanwhile.
        wait_for_locks(self._log.database, 0.1)
        self._locked_since: float | None = None
        self._retention, self._badges = Retention(setup), BadgeQueue(setup, self._log.database)
        self._background = ThreadPoolExecutor(1)
        self._reading: Future[None] | None = None
        self._orders: list[Start] = []
        self._chores_due = self._files_due = 0.0
        self._alerts: list[tuple[int, Alert]] = []
        self._t = 0.0
        self._troubles: list[str] | None = None
        self._watched: set[int] = set()
        """The visits whose end the tree is told of."""
        self._stored = set(self._log.database.scalars(reported.select()))
        self._reported = set(self._stored)
        """The standing troubles and unreached hosts that staff have been told of. They outlast a restart."""

    def send(self, order: Order) -> None:
        if isinstance(order, Start) and isinstance(order.command, Alert):
            self._alerts.append((order.handle, order.command))
        elif isinstance(order, Start):
            self._orders.append(order)

    def poll(self, t: float) -> Iterator[Input]:
        self._t = t
        if not (self._alerts or self._orders or self._notifier.has_news or t >= self._chores_due):
            return
        self._chores_due, now = t + CHORES_EVERY_S, self._setup.now(t)
        alerts, self._alerts = self._alerts, []
        for handle, alert in sorted(alerts, key=lambda one: not one[1].urgent):
            subjects = set(alert.subject.splitlines()) if alert.once else set()
            if subjects and subjects <= self._reported and not alert.confirm:
                yield Outcome(handle)
            else:
                yield from self._notifier.alert(handle, alert, t)
            self._reported |= subjects
        self._reserve.tend()
        while self._orders and (results := self._carry_out(self._orders[0], t, now)) is not None:
            del self._orders[0]
            yield from results
        yield from self._notifier.work(t)
        try:
            yield from self._chores(t, now)
            if not self._orders:
                self._locked_since = None
        except UNUSABLE as error:
            if not self._may_pass(error, t):
                yield from self._report([f"The visitors' log cannot be used: {error}.", *self._notifier.troubles])

    def close(self) -> None:
        if self._log.database.closed:
            return
        self._notifier.close(self._t)
        if self._link:
            self._link.close()
        self._retention.close()
        self._badges.close()
        self._background.shutdown()
        self._log.close()

    def _carry_out(self, order: Start, t: float, now: datetime) -> list[Input] | None:
        """None if it has to be tried again."""
        try:
            if isinstance(order.command, Remind):
                return list(self._notifier.confirm(order.handle, self._handlers.remind(order.command, now), t))
            if isinstance(order.command, CallTheRoll | CloseTheRoll):
                self._evacuations.carry_out(order.command, now)
                return [*self._evacuations.news(), Outcome(order.handle)]
            result = self._handlers.carry_out(order.command, now)
        except (CommandRefusedError, sqlite3.Error) as error:
            return None if self._may_pass(error, t) else [Outcome(order.handle, False, str(error))]
        if isinstance(result, CheckedIn):
            self._watched.add(result.visit)
            result = replace(result, staff_reachable=self._notifier.can_reach_staff)
        return [*([result] if result else []), Outcome(order.handle)]

    def _may_pass(self, error: Exception, t: float) -> bool:
        """Whether another program has locked the database, and not for long yet."""
        if getattr(error, "sqlite_errorcode", 0) & 0xFF != sqlite3.SQLITE_BUSY:
            return False
        self._locked_since = t if self._locked_since is None else self._locked_since
        return t - self._locked_since < LOCKED_FOR_S

    def _chores(self, t: float, now: datetime) -> Iterator[Input]:
        yield from self._evacuations.news()
        yield from self._changes(now)
        if t >= self._files_due and (not self._reading or self._reading.done()):
            refresh = partial(self._sources.refresh, now, patiently=self._setup.virtual)
            last, self._reading = self._reading, self._background.submit(refresh)
            self._files_due = t + FILES_EVERY_S
            if awaited := self._reading if self._setup.virtual else last:
                awaited.result()
        self._retention.tend(t, now)
        self._badges.tend(t)
        troubles = self._reserve.trouble, *self._sources.trouble.split("\n"), self._badges.trouble
        yield from self._report([*troubles, self._link.trouble if self._link else "", *self._notifier.troubles])
        self._store_reported()

    def _store_reported(self) -> None:
        """What is over is forgotten, so that it is reported afresh if it comes back."""
        if self._reported:
            self._reported &= {*(self._troubles or ()), *map(HostUnreached.subject, self._watched)}
        if self._reported != self._stored:
            with transaction(self._log.database) as database:
                database.execute(reported.delete())
                for subject in self._reported:
                    database.execute(reported.insert().values(subject=subject))
            self._stored = set(self._reported)

    def _changes(self, now: datetime) -> Iterator[Input]:
        """What the console, a host's link or the command line has done to the log, also while the desk was off."""
        longest = timedelta(minutes=self._setup.site.settings.reception.staff_after_min)
        signed_in = self._log.signed_in_here(visits.c.id.in_(self._watched)) if self._watched else set()
        for visit in sorted(self._watched - signed_in):
            self._watched.remove(visit)
            yield CheckedOut(visit)
        # After a restart, or a sign-out that was undone, those who are still within their wait are taken up again.
        unwatched = self._log.signed_in_here(visits.c.noted >= inside_since(now)) - self._watched
        for entry in self._log.among(unwatched) if unwatched else ():
            if entry.answer in (None, "five minutes") and now - (entry.answered or entry.waiting_since) < longest:
                waiting = self._handlers.checked_in(entry, now)
                yield replace(waiting, sought=HostUnreached.subject(entry.id) in self._reported)
            self._watched.add(entry.id)
        with transaction(self._log.database):
            answered = self._log.take_answers()
        for entry in answered:
            if entry.answer and entry.answered and now - entry.answered < LINK_LASTS:
                yield HostReplied(entry.id, entry.answer, entry.host, f"{entry.arrived:%-H:%M}")

    def _report(self, troubles: list[str]) -> Iterator[Input]:
        troubles = list(filter(None, troubles))
        if troubles != self._troubles:
            self._notifier.withdraw(set(self._troubles or ()) - set(troubles))
            for trouble in troubles:
                if trouble not in (self._troubles or ()):
                    log.warning("%s", trouble)
            self._troubles = troubles
            yield OfficeTrouble("\n".join(troubles))
