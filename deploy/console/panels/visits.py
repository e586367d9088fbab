"""Who is in the building, their hosts' answers, and checking out."""

import asyncio
import sqlite3
from collections.abc import Callable
from datetime import datetime
from functools import partial
from typing import get_args

from nicegui import background_tasks, ui

from deploy.console.panel import Panel
from deploy.console.view import View
from deploy.office import front
from knowledge.desk.visits import Answer, Entry
from perception.errors import InputError

MOST_EARLIER = 20
"""Of those who never signed out on earlier days. A month brings hundreds."""


class Visits(Panel):
    """The log is read off the event loop, where a busy database cannot hold up the stop button."""

    title, page, rank, every_s, needs = "In the building", "desk", 1, 1.0, "live desk"

    def build(self) -> None:
        assert self.run.setup
        self._setup = self.run.setup
        self._count, self._list = ui.label().classes("quiet"), ui.element()
        self._rows: dict[tuple[Entry, str], ui.element] = {}
        self._more = ui.label().classes("quiet")
        self._trouble = ui.label().classes("refusal")
        self._trouble.visible = False

    def show(self, view: View) -> None:
        background_tasks.create_lazy(self._update(), name=f"visits {id(self)}")

    async def _update(self, change: Callable[[datetime], object] | None = None) -> None:
        now = self._setup.now(self._setup.clock())
        try:
            if change:
                await asyncio.to_thread(change, now)
            entries = await asyncio.to_thread(front.roll_call, self._setup.site)
        except (sqlite3.Error, InputError, OSError) as error:
            self._trouble.text, self._trouble.visible = f"The visitors' log cannot be used: {error}", True
            return
        self._trouble.visible = False
        if self.changed(entries, now.date()) and not self._list.is_deleted:
            self._draw(entries, now)

    def _draw(self, entries: list[Entry], now: datetime) -> None:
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

    def _row(self, entry: Entry, now: datetime) -> ui.element:
        site, today = self._setup.site, entry.status(now) == "in the building"
        when = f"since {entry.arrived:%H:%M}" if today else f"not signed out since {entry.arrived:%a %d %b}"
        with ui.element().classes("person visit") as row:
            with ui.element().classes("grow"):
                ui.label(entry.visitor).classes("text-weight-medium")
                ui.label(f"For {entry.host}, {when}").classes("quiet")
            leave = partial(front.check_out, site, entry.id)
            ui.button("Check out", on_click=lambda: self._update(leave)).props("flat dense")
            if today:
                with ui.element().classes("choice"):
                    for answer in get_args(Answer):
                        give = partial(self._update, partial(front.reply, site, entry.id, answer))
                        button = ui.element("button").classes("tool").on("click", give)
                        button.props["aria-pressed"] = answer == entry.answer
                        button.props["title"] = "The host's answer, which the robot passes on"
                        with button:
                            ui.label(answer.capitalize())
        return row
