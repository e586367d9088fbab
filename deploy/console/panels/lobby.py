"""Whom the camera sees at the desk."""

from nicegui import ui

from deploy.console.panel import Panel
from deploy.console.view import View
from perception.percepts.people import Engagement

_DOING = {Engagement.ENGAGED: "Waiting", Engagement.APPROACHING: "Coming up", Engagement.LEAVING: "Leaving"}


class LobbyPanel(Panel):
    title, page, rank, every_s = "In the lobby", "desk", 0, 0.5

    def build(self) -> None:
        self._list = ui.element()

    def show(self, view: View) -> None:
        serving = view.moment.serving
        rows = [
            ("Being served" if person.id == serving else _DOING[person.engagement], round(2 * person.distance_m) / 2)
            for person in view.moment.people
            if person.id == serving or person.engagement in _DOING
        ]
        if self.changed(rows):
            with self._list.clear():
                for doing, metres in rows:
                    with ui.element().classes("person"):
                        ui.icon("person")
                        ui.label(doing).classes("grow")
                        ui.label(f"{metres:g} m away").classes("quiet")
                if not rows:
                    ui.label("Nobody is at the desk.").classes("empty")
