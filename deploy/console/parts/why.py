"""Staff's questions: an answer with its figures and follow-ups, and the Why? on alerts, visits and lines."""

import asyncio
import threading
from collections.abc import Callable
from functools import partial
from pathlib import Path
from urllib.parse import quote
from weakref import WeakKeyDictionary

from nicegui import ui

from deploy.console.run import Run
from deploy.console.view import View, fact_row
from deploy.console.viewer import Viewer
from deploy.console.widget import Widget
from deploy.runtime.extensions import builder
from knowledge.explanations.answers import Answer
from knowledge.explanations.explainer import Explainer
from knowledge.receiving.visits import LoggedVisit
from perception.errors import InputError
from trees.engine.chronicle import Chronicle
from trees.engine.forking import chronicle_for
from trees.engine.transcript import Line
from trees.recording.index import Index
from trees.recording.timeline import KEPT_S

Asking = Callable[[Explainer], Answer]
_indexes: dict[Path, Index] = {}


def index_of(run: Run) -> Index | None:
    """Of a live desk's recordings. Every page shares it, and it is read in the background from the first call."""
    if run.setup is None:
        return None
    if (folder := run.setup.site.recordings) not in _indexes:
        _indexes[folder] = Index(folder, builder(run.site), open_segments=False)
        threading.Thread(target=_indexes[folder].summaries, daemon=True).start()
    return _indexes[folder]


class _Explaining:
    """One browser tab's explainer. It is kept while time runs forwards, so that a further "why?" follows on."""

    def __init__(self, run: Run) -> None:
        self._run, self._past = run, index_of(run)
        self._last: tuple[Chronicle, Explainer, View] | None = None
        self._one_at_a_time = threading.Lock()

    def ask(self, asking: Asking, view: View) -> Answer:
        run = self._run
        with self._one_at_a_time:
            # The timeline forgets older moments, and a record must have no gaps.
            if self._last and self._last[2].timeline is view.timeline and 0 <= view.t - self._last[2].t < KEPT_S / 6:
                chronicle, explainer, since = *self._last[:2], self._last[2].t
            else:
                assert run.config
                chronicle, since = chronicle_for(run.config, build=builder(run.site), recorded=run.spec), -1.0
                explainer = Explainer(chronicle.record, chronicle.voice, self._past, "staff")
            moments = {one.tick: one for one in (*view.timeline.notable(view.t), view.moment) if one.t > since}
            for moment in moments.values():
                chronicle.note(moment)
            self._last = chronicle, explainer, view
            return asking(explainer)


_of_viewer: WeakKeyDictionary[Viewer, _Explaining] = WeakKeyDictionary()


class Reply(Widget, component="why.js"):
    def __init__(self, viewer: Viewer) -> None:
        super().__init__()
        self._viewer, self._explaining = viewer, _of_viewer.setdefault(viewer, _Explaining(viewer.run))
        self.on("ask", lambda event: self.ask(str(event.args)))

    async def ask(self, question: str, asking: Asking | None = None) -> None:
        if (view := self._viewer.view) is None:
            return
        try:
            answer = await asyncio.to_thread(self._explaining.ask, asking or (lambda one: one.answer(question)), view)
        except InputError as refusal:
            ui.notify(str(refusal), type="negative")
        else:
            facts = [fact_row(item.fact) for item in answer.evidence]
            self.show(question=question, text=answer.text, facts=facts, next=answer.follow_ups, link=self._link(answer))

    def _link(self, answer: Answer) -> str:
        if answer.event is None or not self._viewer.user.may("administrator"):
            return ""
        here = self.client.request.url.path
        page = here if here.startswith("/debugger/") else "/debugger"
        page = f"/debugger/{quote(answer.event.source)}" if answer.event.source else page
        return f"{page}?t={answer.event.t}"


async def _open(viewer: Viewer, title: str, asking: Asking) -> None:
    # Outside the row that was clicked, which may be drawn afresh meanwhile.
    with (
        ui.context.client.content,
        ui.dialog(value=True) as dialog,
        ui.element().classes("card asked") as card,
    ):
        card.props["role"], card.props["aria-label"] = "group", "Why?"
        reply = Reply(viewer)
        ui.button("Close", on_click=dialog.close).props("flat")
    dialog.on("hide", dialog.delete)
    await reply.ask(title, asking)


async def explain_line(viewer: Viewer, t: float, text: str, title: str = "") -> None:
    def asking(explainer: Explainer) -> Answer:
        # The date may have been set since the run began, so a tick's own is better.
        moment = viewer.timeline.at(t + 1e-6) if t >= viewer.timeline.span[0] else None
        assert viewer.run.began
        when = moment.now.timestamp() + t - moment.t if moment else viewer.run.began.timestamp() + t
        return explainer.about(when, f"{title}. {text}" if title else text)

    await _open(viewer, title or text, asking)


def why_alert(viewer: Viewer, alert: Line) -> ui.button:
    press = partial(explain_line, viewer, alert.t, alert.text, alert.title)
    return ui.button("Why?", on_click=press, color=None).props("flat dense")


async def explain_visit(viewer: Viewer, visit: LoggedVisit) -> None:
    title = f"{visit.visitor}, to see {visit.host}"
    await _open(viewer, title, lambda explainer: explainer.about_visit(visit.arrived.timestamp(), visit.visitor))
