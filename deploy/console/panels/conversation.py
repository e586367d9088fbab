"""The transcript, a box for what a visitor says, and staff's why-questions."""

from bisect import bisect_right
from operator import attrgetter
from typing import ClassVar

from anyascii import anyascii
from nicegui.events import GenericEventArguments

from deploy.console.panel import Panel
from deploy.console.parts.background import Background
from deploy.console.parts.why import Reply, explain_line
from deploy.console.view import View, time_of_day
from deploy.console.widget import Widget
from perception.percepts.speech import LONGEST_UTTERANCE, Heard
from trees.engine.transcript import Line
from trees.recording.timeline import KEPT_S

PAGE = 60
"""The lines that are shown at first on each side of the moment. Each press doubles them."""


class _Lines(Widget, component="conversation.js"):
    pass


class Conversation(Panel):
    """With decisions, faults and interventions. A click on a line goes to its moment, and later lines stay in view."""

    title, rank, every_s, needs = "Transcript", 0, 0.1, "any tree"
    kinds: ClassVar[set[str]] = set()
    """Those of its lines that it shows; all, if this is empty."""

    def build(self) -> None:
        self._lines = _Lines().on("find", self._find).on("more", self._more)
        self._lines.props.update(searches=self.page == "debugger", speaks=bool(self.run.config))
        self._lines.on("why", lambda event: explain_line(self.viewer, float(event.args[0]), *map(str, event.args[1:3])))
        if self.page == "debugger":
            self._lines.classes("seekable").on("seek", self._seek)
        if self.run.setup:
            self.text_box("What the visitor says", "Say", self._say, LONGEST_UTTERANCE)
        self._query, self._shown = "", {"earlier": PAGE, "later": PAGE}
        self._search = Background[list[Line]](self.viewer)

    def show(self, view: View) -> None:
        timeline, query, (first, last) = view.timeline, self._query, view.timeline.span
        # The older part of a long live run has to be read from its recordings, so only when it is wanted.
        has_older = last - first > KEPT_S and bool(self.site and self.site.settings.running.record)
        is_old = has_older and last - view.t > KEPT_S
        lines = None
        if query or is_old or (has_older and self._shown["earlier"] > PAGE):
            newest = timeline.lines(last)[-1:]
            lines = self._search.get((timeline, query), lambda: matching(timeline.transcript(), query), newest)
        is_cut_off = has_older and lines is None and not query
        kept = lines or ([] if query else timeline.lines(view.t if is_old else last))
        if self.kinds:
            kept = [line for line in kept if line.kind in self.kinds]
        now = bisect_right(kept, view.t, key=attrgetter("t"))
        start, end = max(0, now - self._shown["earlier"]), now + self._shown["later"] * (self.page == "debugger")
        self._lines.show(
            lines=list(map(self._row, kept[start:now])),
            later=list(map(self._row, kept[now:end])),
            unshown={"earlier": start, "later": len(kept[end:]) * (self.page == "debugger"), "older": is_cut_off},
            found=(self._search.refusal or ("Searching…" if lines is None else f"{len(kept)} found")) if query else "",
            moving=(view.live or self.viewer.playing) and not query,
            language=next(iter(self.run.config.languages), "") if self.run.config else "",
        )

    def _row(self, line: Line) -> dict[str, object]:
        return vars(line) | {"time": time_of_day(self.run.began, line.t)}

    def _find(self, event: GenericEventArguments) -> None:
        self._query, self._shown = str(event.args or "").strip()[:LONGEST_UTTERANCE], {"earlier": PAGE, "later": PAGE}
        self.viewer.refresh()

    def _more(self, event: GenericEventArguments) -> None:
        self._shown["later" if event.args == "later" else "earlier"] *= 2
        self.viewer.refresh()

    def _seek(self, event: GenericEventArguments) -> None:
        t, node = event.args
        self.viewer.seek(float(t))
        if node in range(len(self.viewer.spec)):
            self.viewer.select(node)

    def _say(self, text: str) -> None:
        self.send(Heard(text, "console"))


def matching(lines: list[Line], query: str) -> list[Line]:
    """Those that have all of its words, in any case and with or without accents. A line's kind counts as a word."""

    def plain(text: str) -> str:
        return anyascii(text).casefold()

    words = plain(query).split() or query.split()
    if not words:
        return lines
    return [line for line in lines if all(map(f"{line.kind} {plain(line.words)} {line.text}".__contains__, words))]


class DeskConversation(Conversation):
    title = ""
    page = "desk"
    kinds: ClassVar[set[str]] = {"heard", "said"}


class Questions(Panel):
    title, rank = "Ask why", 2

    def build(self) -> None:
        self.text_box("Such as: why did you alert me?", "Ask", lambda text: self._reply.ask(text), LONGEST_UTTERANCE)
        self._reply = Reply(self.viewer)
