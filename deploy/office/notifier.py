"""Alerts to staff, and what the tree is told of every message's fate."""

import sqlite3
import time
from collections.abc import Callable, Iterator, Sequence
from contextlib import suppress
from dataclasses import dataclass
from datetime import datetime

from sqlalchemy import Connection

from behaviours.commands.base import Outcome
from behaviours.commands.office import UNCONFIRMED, Alert, AlertDelivered, HostUnreached
from deploy.office import acknowledgements, delivery, invitations
from deploy.office.dispatcher import Dispatcher, Receipt
from deploy.office.settings import OfficeSettings
from deploy.runtime.service import Setup
from knowledge.receiving.outbox import Message, Outbox
from knowledge.receiving.registrations import Register
from perception.errors import InputError
from perception.percepts.base import Input

CONFIRM_WITHIN_S = 6.0
FAILING_FOR_S, UNSENT_FOR_S = 60.0, 360.0
"""Staff are asked to find a host whose message has failed, or has merely not been accepted, for this long."""
VIRTUAL_WAIT_S = 1.0
"""On a virtual clock a server gets this much real time, or minutes would pass before it could answer."""


@dataclass
class _Awaited:
    ids: set[int]
    until: float


class Notifier:
    """In a rehearsal everyone counts as told, and nothing is queued."""

    def __init__(self, setup: Setup, database: Connection, holds_lease: Callable[[], bool]) -> None:
        self._setup, self._office = setup, setup.site.table(OfficeSettings)
        self._outbox, self._dispatcher = Outbox(database), Dispatcher(database, setup.site, holds_lease)
        self._register = Register(database)
        self._awaited: dict[int, _Awaited] = {}
        self._overdue: set[int] = set()
        self.troubles: list[str] = []
        """In words for staff."""
        if not setup.rehearsal:
            delivery.prepare(self._office)

    @property
    def has_news(self) -> bool:
        return self._dispatcher.has_receipts

    @property
    def can_reach_staff(self) -> bool:
        return bool(self._setup.rehearsal or self._setup.preview or self._office.staff)

    def alert(self, handle: int, alert: Alert, t: float) -> Iterator[Input]:
        now, staff = self._setup.now(t), [] if self._setup.rehearsal else delivery.staff(self._office)
        made, text = now.timestamp(), alert.text + self._link(alert)
        until = None if alert.lasts_s is None else made + alert.lasts_s
        title, kind = " ".join(alert.title.split()), "" if alert.urgent else alert.title
        messages = self._dispatcher.post([
            Message(to, title, text, made, alert.urgent, kind, alert.subject, waiting=alert.visits, until=until)
            for to in staff
        ])  # fmt: skip
        if alert.urgent:
            self._dispatch(t, now)
        # A site that names no address has chosen the console, if it has one.
        if not alert.confirm or (not staff and self._setup.preview):
            yield Outcome(handle)
        else:
            yield from self.confirm(handle, messages, t)

    def confirm(self, handle: int, messages: Sequence[Message], t: float) -> Iterator[Input]:
        """End the command once one of these has been accepted, or each has failed, or a visitor would wonder."""
        if messages:
            self._awaited[handle] = _Awaited({message.id for message in messages}, t + CONFIRM_WITHIN_S)
        else:
            yield Outcome(handle, True, "" if self._setup.rehearsal else UNCONFIRMED)

    def withdraw(self, ended: set[str]) -> None:
        """These troubles are over, so an alert about them must not go out."""
        self._dispatcher.withdraw(ended)

    def work(self, t: float) -> Iterator[Input]:
        now = self._setup.now(t)
        yield from self._collect(t, now)
        if self._dispatch(t, now) and self._setup.virtual:
            yield from self._collect(t, now)
        for handle in [handle for handle, awaited in self._awaited.items() if not awaited.ids or t >= awaited.until]:
            del self._awaited[handle]
            yield Outcome(handle, True, UNCONFIRMED)
        yield from self._hosts_overdue(now.timestamp())

    def close(self, t: float) -> None:
        self._dispatcher.close(self._setup.now(t))

    def _link(self, alert: Alert) -> str:
        site, base = self._setup.site, self._office.reply_url
        # A full disk, with no room for the key, must not cost the alert.
        with suppress(OSError, InputError):
            if alert.acknowledge and base:
                link = f"{str(base).rstrip('/')}/acknowledge/{acknowledgements.token(site, alert.subject)}"
                return "\n\n" + site.phrase("message.acknowledge", link=link)
        return ""

    def _dispatch(self, t: float, now: datetime) -> bool:
        started, deadline = self._dispatcher.dispatch(t, now), time.monotonic() + VIRTUAL_WAIT_S
        for thread in started if self._setup.virtual else ():
            thread.join(max(0.0, deadline - time.monotonic()))
        return bool(started)

    def _collect(self, t: float, now: datetime) -> Iterator[Input]:
        for receipt in self._dispatcher.collect(t, now):
            yield from self._outcomes(receipt)
            if receipt.messages[0].details:
                # An invitation is no business of the tree's. Staff hear of a refused one among the troubles.
                continue
            if receipt.failure is None:
                self.withdraw({HostUnreached.subject(one.visit) for one in receipt.messages if one.visit})
                yield from map(AlertDelivered, dict.fromkeys(one.subject for one in receipt.messages if one.subject))
            elif receipt.is_final:
                for message in (one for one in receipt.messages if not one.recipient.startswith(delivery.STAFF)):
                    why = delivery.unreached(message.recipient, message.host, receipt.failure.cause)
                    yield HostUnreached(message.visit, message.host, why)
        with suppress(sqlite3.Error):
            troubles = delivery.stuck(self._outbox, now.timestamp()) + delivery.refused(self._outbox, self._office)
            troubles += invitations.refused(self._register, self._outbox, self._setup.site, now.timestamp())
            self.withdraw(set(self.troubles) - set(troubles))
            self.troubles = troubles

    def _outcomes(self, receipt: Receipt) -> Iterator[Input]:
        ids = {message.id for message in receipt.messages}
        for handle, awaited in list(self._awaited.items()):
            if awaited.ids & ids and receipt.failure is None:
                del self._awaited[handle]
                yield Outcome(handle)
            awaited.ids -= ids

    def _hosts_overdue(self, now: float) -> Iterator[Input]:
        queue = self._dispatcher.queue
        causes = {message.recipient: message.cause for message in queue if message.cause}
        self._overdue &= {message.id for message in queue}
        for message in queue:
            cause = causes.get(message.recipient)
            is_overdue = now - message.made >= (FAILING_FOR_S if cause else UNSENT_FOR_S)
            if is_overdue and message.visit and not message.waiting and message.id not in self._overdue:
                self._overdue.add(message.id)
                why = delivery.unreached(message.recipient, message.host, cause or "its server has not answered")
                yield HostUnreached(message.visit, message.host, why, for_good=False)
