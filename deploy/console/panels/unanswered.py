"""The questions that the desk could not answer, for staff to turn into topics."""

import asyncio
import sqlite3
from contextlib import suppress

from nicegui import background_tasks, ui

from deploy.console.panel import Panel
from deploy.console.view import View
from deploy.office import visitor_log
from knowledge.receiving import question_log
from perception.errors import InputError

MOST_SHOWN = 5


class UnansweredQuestions(Panel):
    title, page, rank, every_s, needs = "Questions with no answer", "desk", 3, 3.0, "live desk"

    def build(self) -> None:
        self._list = ui.element()

    def show(self, view: View) -> None:
        background_tasks.create_lazy(self._update(), name=f"unanswered {id(self)}")

    async def _update(self) -> None:
        # The panels above say so when the log cannot be read.
        with suppress(sqlite3.Error, InputError, OSError):
            found = await asyncio.to_thread(self._read)
            if self.changed(found) and not self._list.is_deleted:
                self._draw(found)

    def _read(self) -> list[question_log.Unanswered]:
        assert self.site
        with visitor_log.opened(self.site) as log:
            return question_log.listed(log.database, self.site.zone)

    def _draw(self, found: list[question_log.Unanswered]) -> None:
        with self._list.clear():
            for one in found[:MOST_SHOWN]:
                with ui.element().classes("person"):
                    ui.label(one.text).classes("grow")
                    ui.label("once" if one.times == 1 else f"{one.times} times").classes("quiet")
            more = f"{len(found) - MOST_SHOWN} more are listed by: usher questions"
            if not found or found[MOST_SHOWN:]:
                ui.label(more if found else "None so far.").classes("quiet")
