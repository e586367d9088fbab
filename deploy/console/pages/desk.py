"""The receptionist's page."""

from collections.abc import Iterator
from contextlib import contextmanager

from nicegui import ui

from deploy.console.panel import placed_on
from deploy.console.panels.conversation import DeskConversation
from deploy.console.panels.questions import Questions
from deploy.console.parts.safety import Alerts, StopButton
from deploy.console.parts.scene import CameraView, RobotView
from deploy.console.viewer import Viewer


def lay_out(viewer: Viewer) -> None:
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
