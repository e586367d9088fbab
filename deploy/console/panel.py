"""A piece of a page. One in a module of `panels`, or in a site's extension, places itself."""

import logging
from collections.abc import Callable
from typing import ClassVar, Literal

from nicegui import ui

from behaviours.leaves.leaf import describe_fault
from deploy.console.view import View
from deploy.console.viewer import Viewer
from deploy.site.folder import Site
from perception.percepts.base import Input
from trees.engine.transcript import fault_kind

log = logging.getLogger(__name__)


class Panel:
    """Each browser tab has its own instance."""

    title: ClassVar[str] = ""
    page: ClassVar[str] = "debugger"
    """Makes it a tab of the "debugger", a card on Today ("desk") or on the "robot" page, or a part of every page's
    "masthead" or of the "banner" below that."""
    rank: ClassVar[int] = 50
    """Lower comes first."""
    every_s: ClassVar[float] = 0.25
    needs: ClassVar[Literal["any tree", "usher", "live desk"]] = "usher"

    def __init__(self, viewer: Viewer) -> None:
        self.viewer, self.run = viewer, viewer.run
        self.visible = True
        self._seen: dict[str, object] = {}
        self.__slot = ui.context.slot
        self.__failure: ui.label | None = None
        self.__logged: set[str] = set()
        try:
            self.build()
        except Exception as error:
            # Usher's own pages are put together from the parts of their panels, and cannot do without.
            if not self.title:
                raise
            self.__report(error)
        else:
            viewer.panels.append(self)

    def keep_showing(self, view: View) -> None:
        """A `show` that raises is said to have, in the panel's own place, until one does not."""
        try:
            self.show(view)
        except Exception as error:
            self.__report(error)
        else:
            if self.__failure and self.__failure.visible:
                self.__failure.visible = False

    def __report(self, error: Exception) -> None:
        # Without this class's own frame, which would pass for the author's.
        error = error.with_traceback(error.__traceback__ and error.__traceback__.tb_next)
        fault = describe_fault(self.title or type(self).__name__, error)
        if (kind := fault_kind(fault)) not in self.__logged:
            self.__logged.add(kind)
            log.error("the panel %s", fault, exc_info=error)
        if self.__failure is None:
            with self.__slot:
                self.__failure = ui.label().classes("panel-failure").props("role=alert")
        self.__failure.text, self.__failure.visible = f"This panel is not up to date. {fault}", True

    def build(self) -> None:
        """Create its NiceGUI elements."""

    def show(self, view: View) -> None:
        """Bring them up to date. Called at most every `every_s`, while it is visible and the browser keeps up."""

    @property
    def site(self) -> Site | None:
        """None in a replay."""
        return self.run.setup.site if self.run.setup else None

    def picture(self) -> bytes | None:
        """The camera's newest JPEG; None in a replay."""
        return self.run.picture()

    def send(self, message: Input) -> None:
        """Put it in the live tree's inbox, and go back to the present to see what comes of it."""
        if self.run.send:
            self.run.send(message)
            self.viewer.go_live()

    def button(self, text: str, on_click: Callable[[], object], icon: str | None = None) -> ui.button:
        """One that acts on the desk, and so is disabled in a replay."""
        button = ui.button(text, on_click=on_click, icon=icon).props("outline")
        button.set_enabled(self.run.setup is not None)
        return button

    def text_box(self, label: str, verb: str, take: Callable[[str], object], longest: int, keep: bool = False) -> None:
        """A line to type in, and a button. `take`, which may be a coroutine function, never gets empty text."""

        def submit() -> object:
            text = " ".join((box.value or "").split())
            if len(text) > longest:
                ui.notify(f"That is longer than the limit of {longest} characters.", type="negative")
                return None
            box.value = box.value if keep else ""
            return take(text) if text else None

        with ui.element().classes("form"):
            box = ui.input(label).props("autocomplete=off").on("keydown.enter", submit)
            ui.button(verb, on_click=submit).props("outline")

    def changed(self, *values: object, what: str = "") -> bool:
        """Whether these differ from the last call's with the same `what`."""
        before, self._seen[what] = self._seen.get(what), values
        return before != values
