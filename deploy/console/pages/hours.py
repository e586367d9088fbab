"""When the robot works."""

import calendar
from contextlib import suppress
from datetime import time
from typing import get_args

from nicegui import ui

from behaviours.safety.settings import Day
from deploy.console.office_panel import OfficePanel
from deploy.console.pages.page import Page, card, sheet_of
from deploy.console.parts.forms import Form, Values
from deploy.console.parts.rows import Row, Rows, Tone
from deploy.site import editing
from perception.errors import FormError

Week = tuple[time, time, tuple[Day, ...]]
DAYS: dict[Day, str] = dict(zip(get_args(Day), calendar.day_name, strict=True))
_NOTE = (
    "Outside these hours the robot rests, and the kiosk goes on checking visitors in. "
    "What the robot says when it is asked about opening hours is under Topics."
)


class Hours(OfficePanel[Week]):
    every_s = 3.0

    def build(self) -> None:
        self.say_if_fixed()
        with card("The robot's week") as head:
            with head:
                ui.button("Change the hours", icon="edit", on_click=self._edit)
            ui.label(_NOTE).classes("quiet")
            self._rows = Rows(people=False)

    def read(self) -> Week:
        found = editing.revisable(self.site)
        return found.opens, found.closes, found.closed_days

    def draw(self, found: Week) -> None:
        hours, closed = _worded(*found[:2]), found[2]
        tags: dict[bool, tuple[str, Tone]] = {True: ("Closed", "plain"), False: (hours, "good")}
        self._rows.fill([Row(day, name, "", (), *tags[day in closed]) for day, name in DAYS.items()])

    async def _edit(self) -> None:
        if not (week := await self.fetch(self.read)):
            return
        with Form("Opening hours") as form:
            with ui.element().classes("across"):
                form.text("opens", "Opens", f"{week[0]:%H:%M}", kind="time")
                form.text("closes", "Closes", f"{week[1]:%H:%M}", kind="time")
            ui.label("Give the same time twice for all day and night.").classes("quiet")
            with ui.element().classes("days"):
                for day, name in DAYS.items():
                    form.add(day, ui.checkbox(name, value=day not in week[2]))
        form.submit("Save", self._save, lambda _: self.reload())

    def _save(self, values: Values) -> None:
        times = {}
        for name in ("opens", "closes"):
            with suppress(ValueError):
                times[name] = time.fromisoformat(values[name])
        if faults := {name: "Choose a time." for name in ("opens", "closes") if name not in times}:
            raise FormError(faults)
        closed = [day for day in DAYS if not values[day]]
        editing.save_hours(self.site, times["opens"], times["closes"], closed)
        self.audit("Changed the opening hours", f"{_worded(*times.values())}; closed: {', '.join(closed) or 'never'}")


def _worded(opens: time, closes: time) -> str:
    return "All day and night" if opens == closes else f"{opens:%H:%M} to {closes:%H:%M}"


PAGE = Page("/hours", "Opening hours", "schedule", sheet_of(Hours), 45)
