"""A page of the console. A module of this package that has a `PAGE` is served, and listed in the menu."""

from collections.abc import Callable, Iterator
from contextlib import contextmanager
from dataclasses import dataclass

from nicegui import ui

from deploy.console.panels import placed_on
from deploy.console.run import Run
from deploy.console.viewer import Viewer
from deploy.office.accounts import Role


def is_live_desk(run: Run) -> bool:
    return run.setup is not None


@dataclass(frozen=True)
class Page:
    path: str
    title: str
    icon: str
    """The name of a Material icon."""
    build: Callable[[Viewer], object]
    """Creates its elements and panels. It runs on the event loop, so it must not wait."""
    rank: int
    """Lower comes first in the menu."""
    role: Role = "administrator"
    """Who may open it. The server refuses anyone else."""
    offered: Callable[[Run], object] = is_live_desk
    fills_window: bool = False
    """Its parts scroll, and it does not."""
    shows_the_run: bool = False
    """It shows what was said or seen, and so is loaded afresh when a visitor has been erased."""
    prepare: Callable[[Run], object] | None = None
    """Called once, to add routes of its own. Anyone who is logged in reaches them, and is `request.user`."""


@contextmanager
def card(title: str, classes: str = "") -> Iterator[ui.element]:
    """It yields the row of its heading, which has room for buttons."""
    with ui.element("section").classes(f"card {classes}") as section:
        section.props["aria-label"] = title
        with ui.element().classes("card-head") as head:
            ui.label(title).classes("heading").props("role=heading aria-level=2")
        yield head


def cards(place: str, viewer: Viewer) -> None:
    """One for each panel that asks for that place."""
    for kind in placed_on(place, viewer):
        with card(kind.title):
            kind(viewer)


def sheet_of(kind: Callable[[Viewer], object]) -> Callable[[Viewer], None]:
    """Builds a page that is that one panel."""

    def build(viewer: Viewer) -> None:
        with ui.element().classes("sheet"):
            kind(viewer)

    return build
