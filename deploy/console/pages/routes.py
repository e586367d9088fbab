"""Finding the pages, and serving each to those who may open it."""

import importlib
import mimetypes
import os
import pkgutil
from dataclasses import replace
from pathlib import Path

from nicegui import app, background_tasks, ui
from starlette.requests import Request
from starlette.responses import Response

from deploy.console.access import for_administrators
from deploy.console.pages.frame import Frame
from deploy.console.pages.page import Page
from deploy.console.run import Run
from deploy.console.viewer import Viewer

FOLDER = Path(__file__).parent


def pages_of(run: Run) -> list[Page]:
    """In the menu's order. The first is at the top address."""
    modules = (importlib.import_module(found.name) for found in pkgutil.iter_modules([str(FOLDER)], f"{__package__}."))
    pages = (module.PAGE for module in modules if hasattr(module, "PAGE"))
    first, *rest = sorted((page for page in pages if page.offered(run)), key=lambda page: page.rank)
    return [replace(first, path="/"), *rest]


def _manual(name: str) -> Response:
    from deploy.manual.site import site

    name = name or "index.html"
    if name not in site():
        return Response("The manual has no such page.", 404, media_type="text/plain")
    return Response(site()[name], media_type=mimetypes.guess_type(name)[0])


def register(run: Run) -> None:
    for sheet in sorted(FOLDER.glob("*.css")):
        ui.add_css(sheet, shared=True)
    app.colors(primary="#2b5cc4", negative="#c9271c", warning="#a85a00")
    ui.button.default_props("no-caps unelevated")
    for field in (ui.input, ui.number, ui.select, ui.textarea):
        field.default_props("outlined dense")
    app.get("/run")(lambda: os.getpid())
    app.get("/manual/{name:path}")(_manual)
    pages = pages_of(run)

    def serve(page: Page) -> None:
        @ui.page(page.path, response_timeout=30)
        def build(request: Request) -> Response | None:
            if not request.user.may(page.role):
                return for_administrators(run.title)
            viewer = Viewer(run, request.user)
            Frame(viewer, [one for one in pages if viewer.user.may(one.role)])
            background_tasks.create(viewer.keep_up(ui.context.client), name="viewer")
            return None

        if page.prepare:
            page.prepare(run)

    for page in pages:
        serve(page)
