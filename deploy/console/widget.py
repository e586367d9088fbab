"""An element that is drawn by a script of its own."""

from nicegui import ui


class Widget(ui.element):
    """Its script has a method `show`. Going through that, and not through props, leaves the rest of the page alone."""

    _shown: object = None

    def show(self, **state: object) -> None:
        if state != self._shown:
            self._shown = state
            self.run_method("show", state)
