"""The transcript, a box for what a visitor says, and staff's why-questions."""

import asyncio
from typing import ClassVar

from nicegui import ui

from deploy.console.panel import Panel
from deploy.console.view import View, fact_row, time_of_day
from deploy.console.widget import Widget
from deploy.runtime.extensions import builder
from knowledge.explanations.answers import Answer
from knowledge.explanations.explainer import Explainer
from perception.errors import InputError
from perception.percepts.speech import LONGEST_UTTERANCE, Heard
from trees.engine.forking import explainer_for

MOST_LINES = 60


class _Lines(Widget, component="conversation.js"):
    pass


class Conversation(Panel):
    """With decisions, faults and interventions. A click on a line goes to its moment."""

    title, rank, every_s = "Transcript", 0, 0.1
    kinds: ClassVar[set[str]] = {"heard", "said", "decision", "alert", "fault", "intervention", "caption"}

    def build(self) -> None:
        self._lines = _Lines()
        if self.page == "debugger":
            self._lines.classes("seekable").on("seek", lambda event: self.viewer.seek(float(event.args)))
        if self.run.setup:
            self.text_box("What the visitor says", "Say", self._say, LONGEST_UTTERANCE)

    def show(self, view: View) -> None:
        lines = [line for line in view.timeline.lines(view.t)[-5 * MOST_LINES :] if line.kind in self.kinds]
        self._lines.show(
            lines=[vars(line) | {"time": time_of_day(self.run.began, line.t)} for line in lines[-MOST_LINES:]],
            moving=view.live or self.viewer.playing,
            language=next(iter(self.run.config.languages), "") if self.run.config else "",
        )

    def _say(self, text: str) -> None:
        self.send(Heard(text, "console"))


class DeskConversation(Conversation):
    title = ""
    page = "desk"
    kinds: ClassVar[set[str]] = {"heard", "said"}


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
            assert self.run.config
            explainer = explainer_for(self.run.config, build=builder(self.run.site), recorded=self.run.spec)
            since = -1.0
        moments = {moment.tick: moment for moment in (*view.timeline.notable(view.t), view.moment) if moment.t > since}
        for moment in moments.values():
            explainer.note(moment)
        self._last = explainer, view
        return explainer.answer(question)
