"""Who is waiting, who is in the building, their hosts' answers, and checking out."""

import asyncio
import math
import sqlite3
import time
from abc import ABC, abstractmethod
from collections.abc import Callable
from datetime import datetime
from functools import partial
from operator import itemgetter
from typing import get_args

from nicegui import background_tasks, ui

from deploy.console.panel import Panel
from deploy.console.view import View
from deploy.office import visitor_log
from knowledge.receiving.visitor_log import VisitorLog
from knowledge.receiving.visits import Answer, LoggedVisit
from perception.errors import InputError
from perception.percepts.people import Engagement

MOST_EARLIER = 20
"""Of those who never signed out on earlier days. A month brings hundreds."""
MOST_SIGNED_OUT = 5
SETTLE_S = 0.8
"""A press this soon after a row has gone was aimed at that row, and not at the one that took its place."""
_FIRST_CLICK = "(event) => event.detail > 1 || emit()"
_DOING = {Engagement.ENGAGED: "Waiting", Engagement.APPROACHING: "Coming up", Engagement.LEAVING: "Leaving"}


class _LogPanel(Panel, ABC):
    """The log is read off the event loop, where a busy database cannot hold up the stop button."""

    page, every_s, needs = "desk", 1.0, "live desk"

    @abstractmethod
    def read(self, log: VisitorLog) -> list[LoggedVisit]: ...

    @abstractmethod
    def draw(self, entries: list[LoggedVisit], now: datetime) -> None: ...

    def build(self) -> None:
        assert self.run.setup
        self._setup, self._settled_at = self.run.setup, 0.0
        self._count, self._list = ui.label().classes("quiet"), ui.element()
        self._rows: dict[tuple[LoggedVisit, str], ui.element] = {}
        self._more = ui.label().classes("quiet")
        self._more.visible = False
        self._trouble = ui.label().classes("refusal")
        self._trouble.visible = False

    def show(self, view: View) -> None:
        background_tasks.create_lazy(self._update(), name=f"visits {id(self)}")

    async def _update(self, change: Callable[[datetime], object] | None = None) -> None:
        now = self._setup.now(self._setup.clock())
        try:
            if change:
                await asyncio.to_thread(change, now)
            entries = await asyncio.to_thread(self._entries)
        except (sqlite3.Error, InputError, OSError) as error:
            self._trouble.text, self._trouble.visible = f"The visitors' log cannot be used: {error}", True
            return
        self._trouble.visible = False
        if self.changed(entries, now.date()) and not self._list.is_deleted:
            self.draw(entries, now)

    def _entries(self) -> list[LoggedVisit]:
        with visitor_log.opened(self._setup.site) as log:
            return self.read(log)

    def _removing_button(self, text: str, change: Callable[[datetime], object]) -> None:
        """One that takes its row away, and so has to ignore the second click of a double click."""

        async def press() -> None:
            if time.monotonic() >= self._settled_at:
                self._settled_at = math.inf
                try:
                    await self._update(change)
                finally:
                    self._settled_at = time.monotonic() + SETTLE_S

        ui.button(text).props("flat dense").on("click", press, js_handler=_FIRST_CLICK)


class Visits(_LogPanel):
    title, rank = "In the building", 1

    def read(self, log: VisitorLog) -> list[LoggedVisit]:
        return log.not_left()

    def draw(self, entries: list[LoggedVisit], now: datetime) -> None:
        """Only the rows that have changed are made anew, since the stop button waits meanwhile."""
        inside = sum(entry.status(now) == "in the building" for entry in entries)
        newest = sorted(entries, key=lambda entry: entry.arrived, reverse=True)[: inside + MOST_EARLIER]
        self._count.text = f"{inside or 'No'} {'visitor is' if inside == 1 else 'visitors are'} signed in."
        self._more.text = f"{len(entries) - len(newest)} more from earlier days are listed by: usher visits --inside"
        self._more.visible = len(entries) > len(newest)
        wanted = [(entry, entry.status(now)) for entry in newest]
        for gone in self._rows.keys() - wanted:
            self._rows.pop(gone).delete()
        with self._list:
            for place, key in enumerate(wanted):
                if key not in self._rows:
                    self._rows[key] = self._row(key[0], now)
                    self._rows[key].move(target_index=place)

    def _row(self, entry: LoggedVisit, now: datetime) -> ui.element:
        site, today = self._setup.site, entry.status(now) == "in the building"
        when = f"since {entry.arrived:%H:%M}" if today else f"not signed out since {entry.arrived:%a %d %b}"
        with ui.element().classes("person visit") as row:
            with ui.element().classes("grow"):
                ui.label(entry.visitor).classes("text-weight-medium")
                ui.label(f"Visit {entry.id}, for {entry.host}, {when}").classes("quiet")
            self._removing_button("Check out", partial(visitor_log.check_out, site, entry.id))
            if today:
                with ui.element().classes("choice"):
                    for answer in get_args(Answer):
                        give = partial(self._update, partial(visitor_log.reply, site, entry.id, answer))
                        button = ui.element("button").classes("tool").on("click", give)
                        button.props["aria-pressed"] = answer == entry.answer
                        button.props["title"] = "The host's answer, which the robot passes on"
                        with button:
                            ui.label(answer.capitalize())
        return row


class SignedOut(_LogPanel):
    title, rank = "Last to sign out", 2

    def read(self, log: VisitorLog) -> list[LoggedVisit]:
        return log.last_to_leave(MOST_SIGNED_OUT)

    def draw(self, entries: list[LoggedVisit], now: datetime) -> None:
        self._count.text, self._count.visible = "Nobody has signed out.", not entries
        self._list.clear()
        for left, entry in sorted(((one.left, one) for one in entries if one.left), key=itemgetter(0), reverse=True):
            with self._list, ui.element().classes("person visit"):
                with ui.element().classes("grow"):
                    ui.label(entry.visitor).classes("text-weight-medium")
                    when = f"at {left:%H:%M}" if left.date() == now.date() else f"on {left:%a %d %b}"
                    ui.label(f"Visit {entry.id}, signed out {when}").classes("quiet")
                self._removing_button("Undo", partial(self._undo, entry.id))

    def _undo(self, visit: int, now: datetime) -> None:
        visitor_log.undo_check_out(self._setup.site, visit)


class LobbyPanel(Panel):
    title, page, rank, every_s = "In the lobby", "desk", 0, 0.5

    def build(self) -> None:
        self._list = ui.element()

    def show(self, view: View) -> None:
        serving = view.moment.serving
        rows = [
            ("Being served" if person.id == serving else _DOING[person.engagement], round(2 * person.distance_m) / 2)
            for person in view.moment.people
            if person.id == serving or person.engagement in _DOING
        ]
        if self.changed(rows):
            with self._list.clear():
                for doing, metres in rows:
                    with ui.element().classes("person"):
                        ui.icon("person")
                        ui.label(doing).classes("grow")
                        ui.label(f"{metres:g} m away").classes("quiet")
                if not rows:
                    ui.label("Nobody is waiting.").classes("empty")
