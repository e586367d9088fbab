"""The receptionist's, the developer's and the presenter's page, and the frame around them."""

import asyncio
import os
import sys
from collections.abc import Callable, Iterator
from contextlib import contextmanager
from functools import partial
from pathlib import Path
from tempfile import TemporaryDirectory

from nicegui import app, background_tasks, html, ui

from deploy.console.panel import Panel
from deploy.console.panels import placed_on
from deploy.console.panels.conversation import DeskConversation, Questions
from deploy.console.parts.inspector import Inspector, Tree
from deploy.console.parts.safety import Alerts, Standing, StopButton
from deploy.console.parts.scene import CameraView, RobotView
from deploy.console.parts.time_controls import Caption, Controls, Scrubber, play
from deploy.console.run import Run
from deploy.console.viewer import Viewer
from deploy.site.toml import read_toml

Layout = Callable[[Viewer], None]


def debugger_page(viewer: Viewer) -> None:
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


def desk_page(viewer: Viewer) -> None:
    with ui.element().classes("desk"):
        with ui.element().classes("stack staff"):
            if viewer.run.setup:
                StopButton(viewer)
            # Below the stop button, which must not move just when it is wanted.
            Alerts(viewer)
            for kind in placed_on("desk", viewer):
                with _card(kind.title):
                    kind(viewer)
        with ui.element().classes("stack scene"):
            CameraView(viewer)
            RobotView(viewer)
        with ui.element().classes("stack talk"):
            with _card("Conversation", "fill"):
                DeskConversation(viewer)
            with _card("Ask the robot why"):
                Questions(viewer)


@contextmanager
def _card(title: str, classes: str = "") -> Iterator[None]:
    with ui.element("section").classes(f"card {classes}") as card:
        card.props["aria-label"] = title
        ui.label(title).classes("heading")
        yield


def gallery_page(viewer: Viewer) -> None:
    assert viewer.run.setup
    with ui.element().classes("gallery"):
        for path in sorted(viewer.run.setup.gallery, key=lambda path: path.stem != "tour"):
            name = path.stem
            with ui.element("section").classes("card") as card:
                card.props["aria-label"] = name
                ui.label(name.replace("_", " ").replace("-", " ").capitalize()).classes("title")
                ui.label(read_toml(path).get("description", "")).classes("grow quiet")
                with ui.row():
                    ui.button("Play", icon="play_arrow", on_click=partial(play, viewer.run, name))
                    save = ui.button("Save as video", icon="movie").props("flat")
                    save.on_click(partial(_save, path, save))


async def _save(path: Path, button: ui.button) -> None:
    button.props("loading")
    with TemporaryDirectory(prefix="usher-") as folder:
        video = Path(folder) / f"{path.stem}.webm"
        command = ["-P", "-c", "from deploy.cli import main; main()", "demo", str(path)]
        pipes = {"stdout": asyncio.subprocess.DEVNULL, "stderr": asyncio.subprocess.PIPE}
        filming = await asyncio.create_subprocess_exec(sys.executable, *command, "--video", video, **pipes)  # type: ignore[arg-type]
        _, errors = await filming.communicate()
        if video.exists():
            ui.download.content(video.read_bytes(), video.name)
        else:
            ui.notify(errors.decode().strip().rpartition("\n")[2], type="negative")
    button.props(remove="loading")


def register(run: Run) -> None:
    pages: dict[str, tuple[str, Layout]] = {"/": ("Debugger", debugger_page)}
    if run.config:
        pages = {"/": ("Desk", desk_page), "/debugger": pages["/"]}
    if run.setup and run.setup.gallery:
        pages["/scenarios"] = "Scenarios", gallery_page
    for sheet in sorted(Path(__file__).parent.glob("*.css")):
        ui.add_css(sheet, shared=True)
    app.colors(primary="#2b5cc4", negative="#c9271c", warning="#a85a00")
    ui.button.default_props("no-caps unelevated")
    for field in (ui.input, ui.number, ui.select):
        field.default_props("outlined dense")
    app.get("/run")(lambda: os.getpid())
    for path in pages:
        ui.page(path, response_timeout=30)(_page(run, path, pages))


def _page(run: Run, here: str, pages: dict[str, tuple[str, Layout]]) -> Callable[[], None]:
    def build() -> None:
        viewer, (name, lay_out), client = Viewer(run), pages[here], ui.context.client
        client.content.classes(f"on-{name.lower()}")
        with ui.element("header").classes("masthead"):
            ui.label("Usher").classes("brand")
            ui.label(run.title).classes("quiet place")
            with ui.element("nav").classes("grow"):
                for path, (title, _) in pages.items():
                    ui.link(title, path).classes("here" if path == here else "")
            if run.config:
                Standing(viewer)
            if run.setup and name != "Desk":
                StopButton(viewer)
        if run.config and name != "Desk":
            Alerts(viewer)
        if run.config:
            Caption(viewer)
        lay_out(viewer)
        if name == "Debugger" or not run.send:
            Scrubber(viewer)
        background_tasks.create(viewer.keep_up(client), name="viewer")

    return build
