"""The roll call of the evacuation that is under way or of the last one, and the button that ends it."""

from functools import partial

from nicegui import app, ui
from starlette.requests import Request
from starlette.responses import Response

from behaviours.emergency.reports import EndEvacuation
from deploy.console.office_panel import OfficePanel
from deploy.console.pages.page import Page, card
from deploy.console.panels.evacuation import FIRST_CLICK, PATH, WHAT_HAPPENS, ask_to_evacuate, under_way
from deploy.console.parts.forms import Form
from deploy.console.run import Run
from deploy.console.view import View
from deploy.console.viewer import Viewer
from deploy.office import delivery, visitor_log
from deploy.office.evacuation.page import SCRIPT, STYLES, RollCallPages
from deploy.office.settings import OfficeSettings
from knowledge.emergency.roll_call import RollCall

_LIST = f"{PATH}/list"


class Orders(OfficePanel[int]):
    """It reads how many are missing, for the question before the end."""

    def build(self) -> None:
        self._missing = 0
        self._gap = _gap(self.site.table(OfficeSettings))
        with ui.element().classes("no-print") as self._idle, card("No evacuation is under way"):
            ui.label(f"{WHAT_HAPPENS} It lasts until staff end it.")
            if self._gap:
                ui.label(self._gap).classes("quiet")
            start = ui.button("Evacuate, or start a drill", icon="directions_run", color="negative")
            start.classes("evacuation-start").on("click", partial(ask_to_evacuate, self), js_handler=FIRST_CLICK)
        with ui.element().classes("evacuation-orders no-print") as self._busy:
            self._words = ui.label().classes("grow")
            self._end = ui.button("End").props("outline").on("click", self._ask, js_handler=FIRST_CLICK)
        self._idle.visible = self._busy.visible = False

    def read(self) -> int:
        with visitor_log.opened(self.site) as log:
            current = (roll_call := RollCall(log)).under_way()
            return sum(one.counted and not one.tick for one in roll_call.roll(current)) if current else 0

    def draw(self, found: int) -> None:
        self._missing = found

    def show(self, view: View) -> None:
        super().show(view)
        evacuation = under_way(self.run)
        self._idle.visible, self._busy.visible = evacuation is None, evacuation is not None
        if evacuation:
            self._end.text = "End the drill" if evacuation.drill else "End the evacuation"
            self._words.text = self._gap if evacuation.logged else "The other desks and the wardens are not told yet."

    def _ask(self) -> None:
        missing = f"{self._missing} {'visitor has' if self._missing == 1 else 'visitors have'} not been ticked off. "
        with ui.context.client.content, Form(f"{self._end.text}?") as form:
            ui.label(f"{missing if self._missing else ''}Every desk goes back to checking people in.")
        end = partial(self.send, EndEvacuation(self.viewer.user.name))
        form.submit("End it", lambda _: None, lambda _: end(), destroys=True)


def _gap(office: OfficeSettings) -> str:
    if not delivery.wardens(office):
        return "No warden is named (office.wardens), so the list is only here."
    return "" if office.reply_url else "Wardens get the names without a link (office.reply_url is not set)."


def build(viewer: Viewer) -> None:
    with ui.element().classes("sheet evacuation"):
        Orders(viewer)
        ui.element("roll-call").props["src"] = _LIST


def _serve_list(run: Run) -> None:
    assert run.setup
    setup = run.setup
    pages = RollCallPages(setup.site, lambda: setup.now(setup.clock()))

    async def answer(request: Request) -> Response:
        return await pages.answer(request, request.user.name)

    app.add_api_route(_LIST, answer, methods=["GET", "POST"])
    ui.add_css(STYLES, shared=True)
    ui.add_head_html(f'<script type="module">{SCRIPT.read_text("utf-8")}</script>', shared=True)


PAGE = Page(PATH, "Evacuation", "directions_run", build, 25, "receptionist", prepare=_serve_list)
