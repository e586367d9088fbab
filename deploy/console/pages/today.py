"""Who is expected, waiting and inside."""

from nicegui import ui

from deploy.console.pages.page import Page, card, cards
from deploy.console.panels.conversation import DeskConversation
from deploy.console.parts.scene import CameraView
from deploy.console.viewer import Viewer


def build(viewer: Viewer) -> None:
    with ui.element().classes("sheet"):
        cards("desk", viewer)
        with ui.element().classes("scene").style("display: flex; height: 180px"):
            CameraView(viewer)
        with card("Conversation", "fill"):
            DeskConversation(viewer)


PAGE = Page("/", "Today", "today", build, 0, "receptionist", shows_the_run=True)
