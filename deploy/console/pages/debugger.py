"""The developer's page: the tree, its inspector and the tabs beside it."""

import asyncio
import re
from dataclasses import replace
from urllib.parse import parse_qs, urlsplit

from nicegui import background_tasks, html, ui
from starlette.requests import Request
from starlette.responses import PlainTextResponse, Response

from deploy.console.access import for_administrators
from deploy.console.pages.frame import Frame
from deploy.console.pages.page import Page
from deploy.console.panel import Panel
from deploy.console.panels import placed_on
from deploy.console.parts.inspector import Inspector
from deploy.console.parts.interventions import Interventions
from deploy.console.parts.lanes import Lanes
from deploy.console.parts.scene import CameraView, RobotView
from deploy.console.parts.time_controls import Controls, Scrubber
from deploy.console.parts.tree import Tree
from deploy.console.reloading import RELOAD
from deploy.console.run import Run
from deploy.console.viewer import Viewer
from perception.errors import InputError


def build(viewer: Viewer) -> None:
    with ui.element().classes("debugger"):
        with ui.element().classes("stack main"):
            with ui.element("section").classes("card canvas"):
                with (tree := Tree(viewer)).drawing:
                    if viewer.run.send:
                        Controls(viewer)
                Inspector(viewer, tree)
                if viewer.run.send:
                    Interventions(viewer)
            Lanes(viewer, tree)
        with ui.element().classes("stack side"):
            if viewer.run.config:
                with ui.element().classes("scene"):
                    CameraView(viewer)
                    RobotView(viewer)
            with ui.element("section").classes("card fill"):
                _Tabs(viewer)
    Scrubber(viewer)
    asked = parse_qs(urlsplit(ui.context.client.sub_pages_router.current_path).query)
    if re.fullmatch(r"\d+(\.\d+)?", t := asked.get("t", [""])[0]):
        viewer.seek(float(t))
    if "node" in asked:
        tree.focus_on_named(asked["node"][0])


def _serve_recordings(live: Run) -> None:
    """A Why? about an earlier run opens that recording, whose tree may be another than today's."""

    @ui.page("/debugger/{name}", response_timeout=30)
    async def recorded(request: Request, name: str) -> Response | None:
        if not request.user.may(PAGE.role):
            return for_administrators(live.title)
        kept = live.setup.site.recordings.glob("*.mcap") if live.setup else ()
        if (path := next((one for one in kept if one.name == name), None)) is None:
            return PlainTextResponse("That recording is not kept any longer.", 404)
        try:
            run = await asyncio.to_thread(Run.of_recording, path, live.site)
        except InputError as error:
            return PlainTextResponse(str(error), 404)
        viewer, client, before = Viewer(run, request.user), ui.context.client, live.timeline
        Frame(viewer, [replace(PAGE, path=request.url.path)])
        # The live run's timeline is replaced when someone has been erased.
        ui.timer(1.0, lambda: None if live.timeline is before else ui.run_javascript(RELOAD))
        client.on_delete(run.close)
        background_tasks.create(viewer.keep_up(client), name="viewer")
        return None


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
        self._open(max(self._tabs, key=lambda kind: kind.title == viewer.run.first_tab))

    def _open(self, wanted: type[Panel]) -> None:
        if wanted not in self._built:
            with self._room, ui.element().classes("panel").props("role=tabpanel") as box:
                self._built[wanted] = wanted(self._viewer), box
        for kind, (panel, box) in self._built.items():
            panel.visible = box.visible = self._tabs[kind].props["aria-selected"] = kind is wanted
        self._viewer.refresh()


PAGE = Page(
    "/debugger",
    "Debugger",
    "account_tree",
    build,
    80,
    offered=lambda run: True,
    fills_window=True,
    shows_the_run=True,
    prepare=_serve_recordings,
)
