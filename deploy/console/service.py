"""The console, as the tick's process knows it."""

import logging
import sqlite3
import sys
from collections import deque
from collections.abc import Callable, Iterator
from dataclasses import asdict, replace
from typing import ClassVar

from behaviours.emergency.reports import Acknowledged, AllClear
from deploy.console.feed import (
    OPEN_BROWSER,
    WATCHED,
    Boards,
    Dismiss,
    Play,
    Playbill,
    Profile,
    Serving,
    Undismissed,
    token_for,
)
from deploy.console.settings import ConsoleSettings
from deploy.robots.robot import robot_of
from deploy.runtime.remote import READY, Remote
from deploy.runtime.service import Background, Service, Setup, Ticking
from deploy.runtime.worker import Worker
from knowledge.storage.kept import keep, recall
from perception.errors import InputError
from perception.percepts.base import Input
from trees.engine.interventions import Intervention
from trees.engine.moment import Moment
from trees.engine.transcript import Line, lines_of

WATCHED_FOR_S = 3.0
IDLE_EVERY_S = 1.0


class _AlertStore(Background):
    """Undismissed alerts outlast a restart of the desk. They are stored by date, and shown by the desk's clock."""

    NAME = "undismissed alerts"

    def __init__(self, setup: Setup) -> None:
        super().__init__()
        self._database, self._zero = setup.site.database, setup.began.timestamp()

    def recall(self) -> Undismissed:
        lines = (Line(**fields) for fields in recall(self._database).get(self.NAME, ()))
        return Undismissed(tuple(replace(line, t=line.t - self._zero) for line in lines))

    def store(self, undismissed: Undismissed) -> None:
        try:
            keep(self._database, {self.NAME: [asdict(one) | {"t": self._zero + one.t} for one in undismissed.alerts]})
        except (sqlite3.Error, OSError, InputError) as error:
            logging.error("%s: could not store the console's alerts: %s", self._database, error)


class Console(Remote):
    """With no browser open it passes on only the notable moments, and one a second."""

    announced: ClassVar[set[str]] = set()

    def __init__(self, setup: Setup) -> None:
        self._debuggable = setup.debuggable
        super().__init__(Worker("deploy.console.live:serve", setup, token_for(setup.site.table(ConsoleSettings))))
        self.address = ""
        self.opens_browser = True
        self._faces_visitors = robot_of(setup.site).face is not None
        """This computer's screen shows the kiosk, and must not show the staff pages."""
        self.requested: Play | None = None
        self._boards: Boards | None = None
        self._unsent: deque[Moment] = deque(maxlen=1000)
        self._t = self._watched_until = self._idle_due = 0.0
        self._profile = Profile()
        self._playbill: Playbill | None = None
        self._store = _AlertStore(setup)
        self._undismissed = self._store.recall()

    def announce(self, playbill: Playbill) -> None:
        if playbill != self._playbill and self._boards:
            self._playbill = playbill
            self.worker.channel.send(playbill)

    def meet(self, loop: Ticking) -> None:
        self._engine = loop.engine

    def poll(self, t: float) -> Iterator[Input]:
        self._t = t
        return (message for message in super().poll(t) if self._debuggable or not isinstance(message, Intervention))

    def notice(self, message: object) -> None:
        super().notice(READY if isinstance(message, Serving) else message)
        if message == WATCHED:
            self._watched_until = self._t + WATCHED_FOR_S
            if (profile := Profile.of(self._engine, self._profile.places)) != self._profile:
                self._profile = profile
                self.worker.channel.send(profile)
        elif isinstance(message, Play):
            self.requested = message
        elif isinstance(message, Dismiss):
            self._show((self._undismissed.adding if message.undo else self._undismissed.without)(message.alert))
        elif isinstance(message, Serving):
            self._boards, self._profile, self._playbill = Boards(), Profile(), None
            self.address = message.address
            self._show(self._undismissed)
            if self.opens_browser and message.address not in self.announced:
                self.announced.add(message.address)
                print(f"The console is at {message.address}", file=sys.stderr, flush=True)
                if not self._faces_visitors:
                    self.worker.channel.send(OPEN_BROWSER)

    def follow(self, moment: Moment) -> None:
        if any(isinstance(message, Acknowledged | AllClear) for message in moment.inputs):
            self._show(self._undismissed.acknowledged())
        lines = lines_of(moment)
        for line in lines:
            if line.kind == "alert":
                self._show(self._undismissed.adding(line))
        if moment.t < self._watched_until or moment.notable or moment.t >= self._idle_due or lines:
            self._idle_due = moment.t + IDLE_EVERY_S
            self._unsent.append(moment)
        while self._boards and self._unsent:
            self.worker.channel.send(self._boards.thinned(self._unsent.popleft()))

    def forget(self, redact: Callable[[str], str]) -> None:
        alerts = (replace(one, title=redact(one.title), text=redact(one.text)) for one in self._undismissed.alerts)
        self._show(Undismissed(tuple(alerts)))

    def lost(self) -> Iterator[Input]:
        self._boards = None
        return super().lost()

    def close(self) -> None:
        self._store.close()
        super().close()

    def _show(self, undismissed: Undismissed) -> None:
        if undismissed != self._undismissed:
            self._store.later(lambda: self._store.store(undismissed))
        self._undismissed = undismissed
        self.worker.channel.send(undismissed)


def start(setup: Setup) -> Service | None:
    return Console(setup) if setup.preview else None
