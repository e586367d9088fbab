"""The Evacuate button and the evacuation's banner, which are on every page."""

from functools import partial

from nicegui import ui

from behaviours.emergency.evacuation import EVACUATION, Evacuation
from behaviours.emergency.reports import Evacuate
from deploy.console.panel import Panel
from deploy.console.run import Run
from deploy.console.view import View

PATH = "/evacuation"
WHAT_HAPPENS = "Every desk stops checking people in and gives the way out. The wardens get the roll call."
FIRST_CLICK = "(click) => click.detail > 1 || emit()"
"""The second half of a double click must not answer the question that the first has opened."""


def under_way(run: Run) -> Evacuation | None:
    """At this moment, whichever one the debugger is showing."""
    return View(now, run.timeline)[EVACUATION] if (now := run.timeline.last) else None


def ask_to_evacuate(panel: Panel) -> None:
    """One more tap starts it, and opens the roll call."""

    def order(*, drill: bool) -> None:
        panel.send(Evacuate(drill, panel.viewer.user.name))
        dialog.close()
        ui.navigate.to(PATH)

    with ui.context.client.content, ui.dialog(value=True).props("transition-duration=0 no-backdrop-dismiss") as dialog:
        dialog.props["aria-label"] = "Evacuate the building?"
        dialog.on("hide", dialog.delete)
        with ui.element().classes("dialog-form evacuate"):
            ui.label("Evacuate the building?").classes("dialog-title").props("role=heading aria-level=2")
            ui.label(WHAT_HAPPENS)
            now = ui.button("Evacuate now", color="negative").classes("now")
            now.on("click", partial(order, drill=False), js_handler=FIRST_CLICK)
            if not under_way(panel.run):
                drill = ui.button("Start a drill").props("outline")
                drill.on("click", partial(order, drill=True), js_handler=FIRST_CLICK)
            ui.button("Cancel", color=None, on_click=dialog.close).props("flat")


class EvacuateButton(Panel):
    """It stays during a drill, which may turn into the real thing."""

    title, page, needs = "Evacuate", "masthead", "live desk"

    def build(self) -> None:
        self._button = ui.button("Evacuate", icon="directions_run", color="negative").props("outline")
        self._button.classes("evacuate-button").on("click", partial(ask_to_evacuate, self), js_handler=FIRST_CLICK)

    def show(self, view: View) -> None:
        self._button.visible = not (evacuation := under_way(self.run)) or evacuation.drill


class EvacuationBanner(Panel):
    title, page, needs = "Evacuation", "banner", "live desk"

    def build(self) -> None:
        with ui.element().classes("alert urgent evacuation-banner no-print").props("role=alert") as self._banner:
            self._words = ui.label().classes("grow title")
            ui.link("Open the roll call", PATH)
        self._banner.visible = False

    def show(self, view: View) -> None:
        evacuation = under_way(self.run)
        self._banner.visible = evacuation is not None
        if evacuation:
            self._words.text = f"{'A drill' if evacuation.drill else 'An evacuation'} is under way. Check-in is closed."
