"""The transcript, a box for what a visitor says, and staff's why-questions."""

from typing import ClassVar

from deploy.console.panel import Panel
from deploy.console.parts.why import Reply, explain_line
from deploy.console.view import View, time_of_day
from deploy.console.widget import Widget
from perception.percepts.speech import LONGEST_UTTERANCE, Heard

MOST_LINES = 60


class _Lines(Widget, component="conversation.js"):
    pass


class Conversation(Panel):
    """With decisions, faults and interventions. A click on a line goes to its moment."""

    title, rank, every_s = "Transcript", 0, 0.1
    kinds: ClassVar[set[str]] = {"heard", "said", "decision", "alert", "fault", "intervention", "caption"}

    def build(self) -> None:
        self._lines = _Lines()
        self._lines.on("why", lambda event: explain_line(self.viewer, float(event.args[0]), *map(str, event.args[1:3])))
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


class Questions(Panel):
    title, rank = "Ask why", 2

    def build(self) -> None:
        self.text_box("Such as: why did you alert me?", "Ask", lambda text: self._reply.ask(text), LONGEST_UTTERANCE)
        self._reply = Reply(self.viewer)
