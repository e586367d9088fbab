"""Staff's why-questions, asked at the moment on show."""

import asyncio

from nicegui import ui

from deploy.console.panel import Panel
from deploy.console.view import View
from deploy.console.widget import Widget
from deploy.console.wording import fact_row
from deploy.runtime.extensions import builder
from knowledge.explanations.answers import Answer
from knowledge.explanations.explainer import Explainer
from perception.errors import InputError
from perception.percepts.speech import LONGEST_UTTERANCE
from trees.engine.forking import explainer_for


class _Reply(Widget, component="questions.js"):
    pass


class Questions(Panel):
    title, rank = "Ask why", 2

    def build(self) -> None:
        self._last: tuple[Explainer, View] | None = None
        self._one_at_a_time = asyncio.Lock()
        self.text_box("Such as: why did you greet them?", "Ask", self._ask, LONGEST_UTTERANCE)
        self._reply = _Reply()

    async def _ask(self, question: str) -> None:
        if (view := self.viewer.view) is None:
            return
        try:
            async with self._one_at_a_time:
                answer = await asyncio.to_thread(self._answer, question, view)
        except InputError as refusal:
            ui.notify(str(refusal), type="negative")
        else:
            self._reply.show(question=question, text=answer.text, facts=[fact_row(e.fact) for e in answer.evidence])

    def _answer(self, question: str, view: View) -> Answer:
        """The explainer is kept while time runs forwards, so that a further "why?" follows on."""
        if self._last and self._last[1].timeline is view.timeline and self._last[1].t <= view.t:
            explainer, since = self._last[0], self._last[1].t
        else:
            assert self.run.policy
            explainer = explainer_for(self.run.policy, build=builder(self.run.site), recorded=self.run.outline)
            since = -1.0
        moments = {moment.tick: moment for moment in (*view.timeline.notable(view.t), view.moment) if moment.t > since}
        for moment in moments.values():
            explainer.note(moment)
        self._last = explainer, view
        return explainer.answer(question)
