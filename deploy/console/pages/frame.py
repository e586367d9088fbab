"""What every page has around it, and their addresses."""

import os
from collections.abc import Callable
from pathlib import Path

from nicegui import app, background_tasks, ui

from deploy.console.pages import debugger, desk, gallery
from deploy.console.parts.pausing import Caption
from deploy.console.parts.safety import Alerts, Standing, StopButton
from deploy.console.parts.scrubber import Scrubber
from deploy.console.run import Run
from deploy.console.viewer import Viewer

Layout = Callable[[Viewer], None]


def register(run: Run) -> None:
    pages: dict[str, tuple[str, Layout]] = {"/": ("Debugger", debugger.lay_out)}
    if run.policy:
        pages = {"/": ("Desk", desk.lay_out), "/debugger": pages["/"]}
    if run.setup and run.setup.rehearsal:
        pages["/scenarios"] = "Scenarios", gallery.lay_out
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
            if run.policy:
                Standing(viewer)
            if run.setup and name != "Desk":
                StopButton(viewer)
        if run.policy and name != "Desk":
            Alerts(viewer)
        if run.policy:
            Caption(viewer)
        lay_out(viewer)
        if name == "Debugger" or not run.send:
            Scrubber(viewer)
        background_tasks.create(viewer.keep_up(client), name="viewer")

    return build
