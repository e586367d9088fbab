"""Whether the robot is in service, the stop button, and alerts."""

import time
from collections.abc import Callable
from functools import partial

from nicegui import ui

from behaviours.emergency.evacuation import EVACUATION
from behaviours.emergency.reports import EMERGENCY, Acknowledged, AllClear
from behaviours.kiosk.screens import SCREENS
from behaviours.leaves.stock import HALTED_BY
from behaviours.perceiving.robot import STOPPED, StaffStop
from behaviours.receiving.visit import VISIT
from deploy.console.feed import Dismiss, ShownAlert
from deploy.console.panel import Panel
from deploy.console.parts.why import why_alert
from deploy.console.view import View, date_and_time
from trees.engine.transcript import Line

_OUT_OF_SERVICE = {
    "Staff stop": "Stopped by staff",
    "Touch stop": "Stopped by a touch on the head",
    "Hot joints": "Resting to cool down",
    "Flat battery": "Resting: the battery is low",
    "Closing time": "Resting until opening time",
    "Lost link": "Waiting for the robot to answer",
    "Motors off": "Resting: its motors are off",
    "Failed check": "Stopped: a safety check has failed",
}
UNDO_FOR_S = 15.0
_FIRST_CLICK = "(click) => click.detail > 1 || emit()"
"""The second half of a double click would land on whatever has moved under the pointer."""


class Standing(Panel):
    """One line on how the robot is."""

    def build(self) -> None:
        self._label = ui.label("Starting").classes("standing").props("role=status")

    def show(self, view: View) -> None:
        spec, mood = self.run.spec, "out"
        if view[EVACUATION]:
            text = "Evacuating"
        elif view[EMERGENCY] and view[HALTED_BY] is None:
            text = "In an emergency"
        elif (leaf := view[HALTED_BY]) is not None:
            cause = spec[spec[leaf].parent or 0].name
            text = _OUT_OF_SERVICE.get(cause, cause)
        elif view.moment.after.debugging.paused:
            text = "Paused"
        else:
            is_busy = view.moment.serving is not None or view[VISIT] or view[SCREENS]
            text, mood = "With a visitor" if is_busy else "Ready for visitors", "well"
        if self.changed(text):
            self._label.text = text
            self._label.props["data-mood"] = mood


class StopButton(Panel):
    """Lifting is a button of its own, so that a second press of Stop can never undo the first."""

    every_s = 0.1

    def build(self) -> None:
        with ui.element().classes("stopping"):
            stop = self.button("Stop the robot", lambda: self.send(StaffStop()), "front_hand")
            stop.classes("stop").props(remove="outline", add="color=negative")
            self._lift = self.button("Let it carry on", lambda: self.send(StaffStop(held=False))).classes("lift")
            self._lift.visible = False

    def show(self, view: View) -> None:
        timeline = self.run.timeline
        if self.run.setup and (now := timeline.last):
            self._lift.visible = View(now, timeline)[STOPPED]


class Alerts(Panel):
    """Beyond the urgent ones or the newest, a live desk's are folded away, so that the page stays in sight.

    A replay shows the last minute's.
    """

    def build(self) -> None:
        self._list = ui.element().classes("alerts").props("role=alert")
        self._dismissed: ShownAlert | None = None
        self._undo_until, self._is_unfolded = 0.0, False

    def show(self, view: View) -> None:
        alerts: tuple[Line, ...] = self.run.alerts
        timeline = self.run.timeline
        if not self.run.setup:
            lines = view.timeline.lines(view.t)[-99:]
            alerts = tuple(line for line in lines if line.kind == "alert" and view.t - line.t < 60)
        emergency = bool(self.run.setup and (now := timeline.last) and View(now, timeline)[EMERGENCY])
        self._dismissed = self._dismissed if time.monotonic() < self._undo_until else None
        if not self.changed(alerts, emergency, self._dismissed, self._is_unfolded):
            return
        ui.page_title(f"({len(alerts)}) {self.run.title}" if alerts else self.run.title)
        with self._list.clear():
            always = max(1, sum(alert.urgent or alert.acknowledge for alert in alerts))
            for place, alert in enumerate(alerts):
                self._draw(alert).visible = place < always or self._is_unfolded or not self.run.setup
            if self.run.setup and (more := len(alerts[always:])):
                label = "Show fewer" if self._is_unfolded else f"Show {more} more alert{'s' * (more > 1)}"
                _button(label, self._fold).classes("fold-alerts")
            if emergency:
                words = "The desk gives emergency advice, and checks nobody in."
                _notice(words, "End the emergency", partial(self.send, AllClear()))
            if dismissed := self._dismissed:
                _notice(f"Dismissed: {dismissed.title}", "Undo", partial(self._dismiss, dismissed, undo=True))

    def _fold(self) -> None:
        self._is_unfolded = not self._is_unfolded
        self.viewer.refresh()

    def _draw(self, alert: Line) -> ui.element:
        with ui.element().classes("alert urgent" if alert.urgent else "alert") as row:
            ui.icon("report" if alert.urgent else "info")
            with ui.element().classes("grow words"):
                ui.label(alert.title).classes("title")
                ui.label(alert.text).classes("whitespace-pre-line")
            ui.label(date_and_time(self.run.began, alert.t)).classes("quiet when")
            why_alert(self.viewer, alert)
            if self.run.setup and alert.acknowledge:
                _button("Acknowledge", partial(self.send, Acknowledged())).props(remove="flat", add="outline")
            elif isinstance(alert, ShownAlert):
                _button("Dismiss", partial(self._dismiss, alert))
        return row

    def _dismiss(self, alert: ShownAlert, *, undo: bool = False) -> None:
        assert self.run.send
        self.run.send(Dismiss(alert, undo))
        self._dismissed, self._undo_until = None if undo else alert, time.monotonic() + UNDO_FOR_S


def _notice(words: str, label: str, press: Callable[[], None]) -> None:
    with ui.element().classes("alert notice"):
        ui.label(words).classes("grow")
        _button(label, press)


def _button(label: str, press: Callable[[], None]) -> ui.button:
    return ui.button(label, color=None).props("flat dense").on("click", press, js_handler=_FIRST_CLICK)
