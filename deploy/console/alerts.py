"""The alerts that the console shows. The tick's process keeps them, and they outlast a restart of the desk."""

import hashlib
import logging
from collections.abc import Callable, Collection
from dataclasses import asdict, replace

from behaviours.commands.base import Start
from behaviours.commands.office import Alert, CheckedOut, HostReplied, OfficeTrouble
from behaviours.emergency.reports import Acknowledged, AllClear
from deploy.console.feed import Dismiss, ShownAlert, Undismissed
from deploy.office import visitor_log
from deploy.runtime.service import Background, Setup
from knowledge.storage.database import UNUSABLE
from knowledge.storage.kept import keep, recall
from trees.engine.moment import Moment

RESUMED_WITHIN_S = 120.0
"""A restarted tree has reported by then whatever was already wrong."""
_SHOWN, _DISMISSED = "undismissed alerts", "dismissed causes"


def _cause(kind: str, text: str) -> str:
    """Its text may name someone, and so is kept only as a hash."""
    return f"{kind} {hashlib.sha256(text.encode()).hexdigest()[:16]}"


def _causes(alert: Alert) -> tuple[str, ...]:
    """What a restarted tree would report again: visitors who wait, the office's troubles, or the robot's."""
    if alert.visits:
        return tuple(_cause(f"visit {visit}", alert.title) for visit in alert.visits)
    if alert.once:
        return tuple(_cause("office", line) for line in alert.subject.splitlines())
    return () if alert.urgent or alert.confirm else (_cause("leaf", alert.title + alert.text),)


def _visit(cause: str) -> int | None:
    return int(cause.split()[1]) if cause.startswith("visit ") else None


class AlertKeeper(Background):
    """An alert stays until it is dismissed or its visitors are seen to, and a dismissal for as long as its cause."""

    def __init__(self, setup: Setup) -> None:
        super().__init__()
        self._database, self._zero = setup.site.database, setup.began.timestamp()
        stored = recall(self._database)
        alerts = (ShownAlert(**fields) for fields in stored.get(_SHOWN, ()))
        self.shown = Undismissed(tuple(replace(x, t=x.t - self._zero, causes=tuple(x.causes)) for x in alerts))
        self._dismissed = frozenset[str](stored.get(_DISMISSED, ()))
        self._inherited = set(self._dismissed)
        """Dismissed before the restart, and not reported since."""
        self._handles: dict[str, int] = {}
        """Of the leaves that keep running for as long as their trouble lasts."""
        self._stored = self.shown, self._dismissed
        if visits := {visit for one in self.shown.alerts for visit in map(_visit, one.causes) if visit}:
            with visitor_log.opened(setup.site) as log:
                self._see_off(visits - {entry.id for entry in log.among(visits) if not entry.left})

    def follow(self, moment: Moment) -> None:
        for message in moment.inputs:
            match message:
                case Acknowledged() | AllClear():
                    self.shown = self.shown.acknowledged()
                case CheckedOut(visit) | HostReplied(visit, "coming"):
                    self._see_off({visit})
                case OfficeTrouble(text):
                    standing = {_cause("office", line) for line in text.splitlines()} | self._inherited
                    self._dismissed -= {one for one in self._dismissed - standing if one.startswith("office ")}
        if self._inherited and moment.t > RESUMED_WITHIN_S:
            self._dismissed, self._inherited = self._dismissed - self._inherited, set()
        for order in moment.orders:
            if isinstance(order, Start) and isinstance(order.command, Alert):
                self._raise(order.command, order.handle, moment.t)
        if self._handles:
            held = {one.handle for one in moment.after.held.values()}
            self._dismissed -= {cause for cause, handle in self._handles.items() if handle not in held}
            self._handles = {cause: handle for cause, handle in self._handles.items() if handle in held}
        self._store()

    def dismiss(self, order: Dismiss) -> None:
        causes = {one for one in order.alert.causes if one in self._handles or not one.startswith("leaf ")}
        self.shown = (self.shown.adding if order.undo else self.shown.without)(order.alert)
        self._dismissed = self._dismissed - causes if order.undo else self._dismissed | causes
        self._store()

    def forget(self, redact: Callable[[str], str]) -> None:
        self.shown = Undismissed(
            tuple(replace(x, title=redact(x.title), text=redact(x.text)) for x in self.shown.alerts)
        )
        self._store()

    def _raise(self, alert: Alert, handle: int, t: float) -> None:
        causes = _causes(alert)
        self._handles |= {one: handle for one in causes if one.startswith("leaf ")}
        if not (causes and self._inherited.issuperset(causes)):
            flags = alert.urgent, alert.subject, alert.acknowledge
            self.shown = self.shown.adding(ShownAlert(t, "alert", alert.text, alert.title, *flags, causes=causes))
            self._dismissed = self._dismissed.difference(causes)
        self._inherited.difference_update(causes)

    def _see_off(self, visits: Collection[int]) -> None:
        """An alert about several visitors goes with the last of them."""
        self._dismissed -= {one for one in self._dismissed if _visit(one) in visits}
        left = ((one, tuple(x for x in one.causes if _visit(x) not in visits)) for one in self.shown.alerts)
        self.shown = Undismissed(tuple(replace(one, causes=causes) for one, causes in left if causes or not one.causes))

    def _store(self) -> None:
        """By date, since each run has a clock of its own."""
        if self._stored != (self.shown, self._dismissed):
            self._stored = self.shown, self._dismissed
            alerts = [asdict(one) | {"t": self._zero + one.t} for one in self.shown.alerts]
            values = {_SHOWN: alerts, _DISMISSED: sorted(self._dismissed)}
            self.later(lambda: self._write(values))

    def _write(self, values: dict[str, object]) -> None:
        try:
            keep(self._database, values)
        except UNUSABLE as error:
            logging.error("%s: could not store the console's alerts: %s", self._database, error)
