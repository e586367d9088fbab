"""The transcript, and a box for what a visitor says."""

from typing import ClassVar

from deploy.console.panel import Panel
from deploy.console.view import View
from deploy.console.widget import Widget
from deploy.console.wording import time_of_day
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
        if self.page == "debugger":
            self._lines.classes("seekable").on("seek", lambda event: self.viewer.seek(float(event.args)))
        if self.run.setup:
            self.text_box("What the visitor says", "Say", self._say, LONGEST_UTTERANCE)

    def show(self, view: View) -> None:
        lines = [line for line in view.timeline.lines(view.t)[-5 * MOST_LINES :] if line.kind in self.kinds]
        self._lines.show(
            lines=[vars(line) | {"time": time_of_day(self.run.began, line.t)} for line in lines[-MOST_LINES:]],
            moving=view.live or self.viewer.playing,
        )

    def _say(self, text: str) -> None:
        self.send(Heard(text, "console"))


class DeskConversation(Conversation):
    title = ""
    page = "desk"
    kinds: ClassVar[set[str]] = {"heard", "said"}
