"""The developer's page: the tree, its inspector and the tabs beside it."""

from nicegui import html, ui

from deploy.console.pages.page import Page
from deploy.console.panel import Panel
from deploy.console.panels import placed_on
from deploy.console.parts.inspector import Inspector, Tree
from deploy.console.parts.scene import CameraView, RobotView
from deploy.console.parts.time_controls import Controls, Scrubber
from deploy.console.viewer import Viewer


def build(viewer: Viewer) -> None:
    with ui.element().classes("debugger"):
        with ui.element("section").classes("card canvas"):
            with Tree(viewer).drawing:
                if viewer.run.setup:
                    Controls(viewer)
            Inspector(viewer)
        with ui.element().classes("stack side"):
            if viewer.run.config:
                with ui.element().classes("scene"):
                    CameraView(viewer)
                    RobotView(viewer)
            with ui.element("section").classes("card fill"):
                _Tabs(viewer)
    Scrubber(viewer)


class _Tabs:
    """A panel is built when its tab is first opened, and updated only while that is open."""

    def __init__(self, viewer: Viewer) -> None:
        self._viewer = viewer
        self._built: dict[type[Panel], tuple[Panel, ui.element]] = {}
        self._tabs: dict[type[Panel], ui.element] = {}
        with ui.element().classes("tabs").props("role=tablist"):
            for kind in placed_on("debugger", viewer):
                self._tabs[kind] = html.button(kind.title).classes("tool").props("role=tab")
                self._tabs[kind].on("click", lambda _, kind=kind: self._open(kind))
        self._room = ui.element().classes("room")
        self._open(next(iter(self._tabs)))

    def _open(self, wanted: type[Panel]) -> None:
        if wanted not in self._built:
            with self._room, ui.element().classes("panel").props("role=tabpanel") as box:
                self._built[wanted] = wanted(self._viewer), box
        for kind, (panel, box) in self._built.items():
            panel.visible = box.visible = self._tabs[kind].props["aria-selected"] = kind is wanted
        self._viewer.refresh()


PAGE = Page(
    "/debugger", "Debugger", "account_tree", build, 80, offered=lambda run: True, fills_window=True, shows_the_run=True
)
