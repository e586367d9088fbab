"""The console, as the tick's process knows it."""

import sys
from collections import deque
from collections.abc import Callable, Iterator
from typing import ClassVar

from deploy.console.alerts import AlertKeeper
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
from deploy.console.videos import SaveVideo, Videos, studio
from deploy.robots.robot import robot_of
from deploy.runtime.remote import READY, Remote
from deploy.runtime.service import Service, Setup, Ticking
from deploy.runtime.worker import Worker
from perception.percepts.base import Input
from trees.engine.interventions import Intervention
from trees.engine.moment import Moment
from trees.engine.transcript import Transcriber

WATCHED_FOR_S = 3.0
IDLE_EVERY_S = 1.0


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
        self._alerts = AlertKeeper(setup)
        self._gallery, self._transcribe = setup.gallery, Transcriber(setup.spec)
        self._told: dict[type, object] = {}

    def announce(self, playbill: Playbill) -> None:
        if playbill != self._playbill and self._boards:
            self._playbill = playbill
            self.worker.channel.send(playbill)

    def meet(self, loop: Ticking) -> None:
        self._engine = loop.engine

    def poll(self, t: float) -> Iterator[Input]:
        self._t = t
        if self._gallery:
            self._tell(studio().progress())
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
            self._alerts.dismiss(message)
            self._tell(self._alerts.shown)
        elif isinstance(message, SaveVideo):
            studio().take(message)
        elif isinstance(message, Serving):
            self._boards, self._profile, self._playbill = Boards(), Profile(), None
            self.address, self._told = message.address, {}
            self._tell(self._alerts.shown)
            if self.opens_browser and message.address not in self.announced:
                self.announced.add(message.address)
                print(f"The console is at {message.address}", file=sys.stderr, flush=True)
                if not self._faces_visitors:
                    self.worker.channel.send(OPEN_BROWSER)

    def follow(self, moment: Moment) -> None:
        self._alerts.follow(moment)
        self._tell(self._alerts.shown)
        if self._transcribe(moment) or moment.t < self._watched_until or moment.notable or moment.t >= self._idle_due:
            self._idle_due = moment.t + IDLE_EVERY_S
            self._unsent.append(moment)
        while self._boards and self._unsent:
            self.worker.channel.send(self._boards.thinned(self._unsent.popleft()))

    def forget(self, redact: Callable[[str], str]) -> None:
        self._alerts.forget(redact)

    def lost(self) -> Iterator[Input]:
        self._boards = None
        return super().lost()

    def close(self) -> None:
        self._alerts.close()
        super().close()

    def _tell(self, news: Undismissed | Videos) -> None:
        if self._told.get(type(news)) != news:
            self._told[type(news)] = news
            self.worker.channel.send(news)


def start(setup: Setup) -> Service | None:
    return Console(setup) if setup.preview else None
