"""The developer's page."""

from nicegui import html, ui

from deploy.console.panel import Panel, placed_on
from deploy.console.parts.inspector import Inspector
from deploy.console.parts.pausing import Controls
from deploy.console.parts.scene import CameraView, RobotView
from deploy.console.parts.tree import Tree
from deploy.console.viewer import Viewer


def lay_out(viewer: Viewer) -> None:
    with ui.element().classes("debugger"):
        with ui.element("section").classes("card canvas"):
            with Tree(viewer).drawing:
                if viewer.run.setup:
                    Controls(viewer)
            Inspector(viewer)
        with ui.element().classes("stack side"):
            if viewer.run.policy:
                with ui.element().classes("scene"):
                    CameraView(viewer)
                    RobotView(viewer)
            with ui.element("section").classes("card fill"):
                _Tabs(viewer)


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
