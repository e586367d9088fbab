"""The presenter's page: playing a scenario, and saving it as a video."""

import asyncio
import sys
from functools import partial
from pathlib import Path
from tempfile import TemporaryDirectory

from nicegui import ui

from deploy.console.pages.page import Page
from deploy.console.parts.time_controls import play
from deploy.console.viewer import Viewer
from deploy.site.toml import read_toml


def build(viewer: Viewer) -> None:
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


PAGE = Page("/scenarios", "Scenarios", "theaters", build, 90, offered=lambda run: run.setup and run.setup.gallery)
