"""What the robot sees, does and says."""

from nicegui import ui

from deploy.console.pages.page import Page, card, cards
from deploy.console.panels.conversation import DeskConversation, Questions
from deploy.console.parts.scene import CameraView, RobotView
from deploy.console.parts.time_controls import Scrubber
from deploy.console.viewer import Viewer


def build(viewer: Viewer) -> None:
    with ui.element().classes("desk"):
        with ui.element().classes("stack staff"):
            cards("desk", viewer)
            cards("robot", viewer)
        with ui.element().classes("stack scene"):
            CameraView(viewer)
            RobotView(viewer)
        with ui.element().classes("stack talk"):
            with card("Conversation", "fill"):
                DeskConversation(viewer)
            with card("Ask the robot why"):
                Questions(viewer)
    if not viewer.run.send:
        Scrubber(viewer)


PAGE = Page(
    "/robot",
    "Robot",
    "smart_toy",
    build,
    30,
    "receptionist",
    offered=lambda run: run.config,
    fills_window=True,
    shows_the_run=True,
)
