"""The roll call of the evacuation that is under way or of the last one, and the button that ends it."""

from functools import partial

from nicegui import app, ui
from starlette.requests import Request
from starlette.responses import Response

from behaviours.emergency.reports import EndEvacuation
from deploy.console.office_panel import OfficePanel
from deploy.console.pages.page import Page
from deploy.console.panels.evacuation import FIRST_CLICK, PATH, under_way
from deploy.console.parts.forms import Form
from deploy.console.run import Run
from deploy.console.view import View
from deploy.console.viewer import Viewer
from deploy.office import delivery, visitor_log
from deploy.office.evacuation.page import SCRIPT, STYLES, RollCallPages
from deploy.office.settings import OfficeSettings
from knowledge.emergency.roll_call import RollCall

_LIST = f"{PATH}/list"
_IDLE = (
    "No evacuation is under way. Evacuate, at the top of every page, stops check-ins at every desk, has each robot "
    "and kiosk give the way out, and sends the wardens the roll call. It also starts a drill."
)


class Orders(OfficePanel[int]):
    """It reads how many are missing, for the question before the end."""

    def build(self) -> None:
        self._missing = 0
        with ui.element().classes("evacuation-orders no-print"):
            self._words = ui.label().classes("grow")
            self._end = ui.button("End").props("outline").on("click", self._ask, js_handler=FIRST_CLICK)
            self._end.visible = False

    def read(self) -> int:
        with visitor_log.opened(self.site) as log:
            current = (roll_call := RollCall(log)).under_way()
            return sum(one.counted and not one.tick for one in roll_call.roll(current)) if current else 0

    def draw(self, found: int) -> None:
        self._missing = found

    def show(self, view: View) -> None:
        super().show(view)
        evacuation, gap = under_way(self.run), _gap(self.site.table(OfficeSettings))
        self._end.visible = evacuation is not None
        if evacuation is None:
            self._words.text = f"{_IDLE} {gap}"
            return
        self._end.text = "End the drill" if evacuation.drill else "End the evacuation"
        self._words.text = gap if evacuation.logged else "The other desks and the wardens have not been told yet."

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
