"""The built-in scenarios, for a presenter with no terminal."""

import asyncio
import sys
from functools import partial
from pathlib import Path
from tempfile import TemporaryDirectory

from nicegui import ui

from deploy.console.parts.pausing import play
from deploy.console.viewer import Viewer
from deploy.scenarios import BUILT_IN, built_in_names
from deploy.site.toml import read_toml


def lay_out(viewer: Viewer) -> None:
    with ui.element().classes("gallery"):
        for name in sorted(built_in_names(), key=lambda name: name != "tour"):
            with ui.element("section").classes("card") as card:
                card.props["aria-label"] = name
                ui.label(name.replace("_", " ").replace("-", " ").capitalize()).classes("title")
                ui.label(read_toml(BUILT_IN / f"{name}.toml").get("description", "")).classes("grow quiet")
                with ui.row():
                    ui.button("Play", icon="play_arrow", on_click=partial(play, viewer.run, name))
                    save = ui.button("Save as video", icon="movie").props("flat")
                    save.on_click(partial(_save, name, save))


async def _save(name: str, button: ui.button) -> None:
    button.props("loading")
    with TemporaryDirectory(prefix="usher-") as folder:
        video = Path(folder) / f"{name}.webm"
        command = ["-P", "-c", "from deploy.cli import main; main()", "demo", str(BUILT_IN / f"{name}.toml")]
        pipes = {"stdout": asyncio.subprocess.DEVNULL, "stderr": asyncio.subprocess.PIPE}
        filming = await asyncio.create_subprocess_exec(sys.executable, *command, "--video", video, **pipes)  # type: ignore[arg-type]
        _, errors = await filming.communicate()
        if video.exists():
            ui.download.content(video.read_bytes(), video.name)
        else:
            ui.notify(errors.decode().strip().rpartition("\n")[2], type="negative")
    button.props(remove="loading")
