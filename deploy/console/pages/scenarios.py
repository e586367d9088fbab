"""The presenter's page: playing a scenario, and saving it as a video."""

from functools import partial

from nicegui import ui

from deploy.console.pages.page import Page
from deploy.console.panel import Panel
from deploy.console.parts.time_controls import play
from deploy.console.videos import SaveVideo, Video
from deploy.console.view import View
from deploy.console.viewer import Viewer
from deploy.site.toml import read_toml


def build(viewer: Viewer) -> None:
    assert viewer.run.setup
    assert viewer.run.send
    with ui.element().classes("gallery"):
        for path in sorted(viewer.run.setup.gallery, key=lambda path: path.stem != "tour"):
            name = path.stem
            with ui.element("section").classes("card") as card:
                card.props["aria-label"] = name
                ui.label(name.replace("_", " ").replace("-", " ").capitalize()).classes("title")
                ui.label(read_toml(path).get("description", "")).classes("grow quiet")
                with ui.row():
                    ui.button("Play", icon="play_arrow", on_click=partial(play, viewer.run, name))
                    save = partial(viewer.run.send, SaveVideo(path))
                    ui.button("Save as video", icon="movie", on_click=save).props("flat")


class SavedVideos(Panel):
    """On every page, since a video takes minutes to make."""

    title, page, needs = "Videos", "banner", "live desk"

    def build(self) -> None:
        self._list = ui.element().classes("no-print").props("role=status")

    def show(self, view: View) -> None:
        if self.viewer.user.may("administrator") and self.changed(self.run.videos):
            with self._list.clear():
                for video in self.run.videos:
                    self._draw(video)

    def _draw(self, video: Video) -> None:
        assert self.run.send
        name, is_over = video.scenario.stem.replace("_", " "), video.file or video.fault
        state = "is ready." if video.file else f"has failed: {video.fault}" if video.fault else "is being made."
        with ui.element().classes("alert notice"):
            ui.icon("movie")
            ui.label(f"The video of {name} {state}").classes("grow")
            if file := video.file:
                ui.button("Download", on_click=lambda: ui.download.file(file)).props("dense")
            forget = partial(self.run.send, SaveVideo(video.scenario, forget=True))
            ui.button("Close" if is_over else "Cancel", color=None, on_click=forget).props("flat dense")


PAGE = Page("/scenarios", "Scenarios", "theaters", build, 90, offered=lambda run: run.setup and run.setup.gallery)
