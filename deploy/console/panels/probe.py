"""Above a probed tree: that none has attached yet, or how its script ended."""

from nicegui import ui

from deploy.console.panel import Panel
from deploy.console.view import View


class Notice(Panel):
    title, page, needs = "Probe", "banner", "any tree"

    def build(self) -> None:
        if self.run.config:
            self.visible = False
            return
        with ui.element().classes("caption-bar probe-notice").props("role=status") as self._bar:
            self._text = ui.label().classes("grow text")
        self._bar.visible = False

    def show(self, view: View) -> None:
        self._bar.visible, self._text.text = bool(self.run.notice), self.run.notice
