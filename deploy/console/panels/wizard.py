"""What every page shows of an operator or a presenter."""

from nicegui import ui

from behaviours.leaves.approval import HELD, PROPOSALS
from behaviours.wizard.operator import TAKEN_OVER, Advance
from deploy.console.panel import Panel
from deploy.console.view import View

CLICKER = ["pagedown", "arrowright"]


class HotKeys(ui.element, component="hot_keys.js"):
    """It sends each of the `keys`, which are named in small letters, as a "key" event."""

    def __init__(self, keys: list[str]) -> None:
        super().__init__()
        self.props["keys"] = keys


class WizardPanel(Panel):
    needs = "live desk"

    def held(self, view: View) -> tuple[str, ...]:
        assert self.run.config
        held = view[HELD]
        return self.run.config.wizard.hold if held is None else held

    def is_taken_over(self, view: View) -> bool:
        assert self.run.config
        return self.run.config.wizard.take_over if view[TAKEN_OVER] is None else bool(view[TAKEN_OVER])


class OperatorNotice(WizardPanel):
    """So that nobody wonders why the robot does nothing, when an operator has walked away."""

    title, page = "Operator", "banner"

    def build(self) -> None:
        with ui.element().classes("alert notice operator-notice no-print").props("role=status") as self._bar:
            ui.icon("auto_fix_high")
            self._text = ui.label().classes("grow")
        self._bar.visible = False

    def show(self, view: View) -> None:
        held, waiting = self.held(view), any(one.approved is None for one in view[PROPOSALS])
        holding = f"An operator has to approve: {', '.join(held)}." + " The robot is waiting for that." * waiting
        self._text.text = "An operator has taken over the robot." if self.is_taken_over(view) else holding
        self._bar.visible = bool(held) or self.is_taken_over(view)


class Presenter(Panel):
    """A clicker sends Page Down or the right arrow."""

    title, page, needs, every_s = "Presenter", "banner", "live desk", 0.1

    def build(self) -> None:
        self._keys = HotKeys([]).on("key", self._advance)
        with ui.element().classes("alert notice no-print") as self._bar:
            ui.icon("co_present")
            self._text = ui.label().classes("grow").props("role=status")
            self._next = ui.button("Next", on_click=self._advance).props("dense")
        self._bar.visible = self._next.enabled = False

    def show(self, view: View) -> None:
        playbill = self.run.playbill
        if playbill and self.viewer.user.may("administrator"):
            self._next.enabled = waiting = playbill.awaits_key
            # It stays between two waits, so that the page does not jump at each step.
            self._bar.visible = waiting or (self._bar.visible and playbill.failures is None)
            self._text.text = "Press your clicker, Page Down or the right arrow." if waiting else "The script goes on."
            if self.changed(self._bar.visible):
                self._keys.props["keys"] = CLICKER * self._bar.visible

    def _advance(self) -> None:
        if self._next.enabled:
            self.send(Advance())
