"""Pausing and stepping the tree, and the caption of the scenario on stage."""

from nicegui import ui

from deploy.console.feed import Play
from deploy.console.panel import Panel
from deploy.console.run import Run
from deploy.console.view import View
from trees.engine.interventions import BreakOn, Force, Pause, StepOnce

# The desk starts afresh for each scenario, and the console with it. `/run` tells one console from the next.
_AWAIT_NEXT_RUN = """
const runOf = () => fetch("/run", { cache: "no-store" }).then((answer) => answer.ok && answer.text(), () => null);
const ending = await runOf();
document.body.classList.add("restaging");
if (location.pathname === "/scenarios") history.replaceState(null, "", "/");
setInterval(async () => { const run = await runOf(); if (run && run !== ending) location.reload(); }, 400);
return true;
"""


async def play(run: Run, name: str | None) -> None:
    await ui.run_javascript(_AWAIT_NEXT_RUN, timeout=30)
    if run.send:
        run.send(Play(name))


class PauseButton(Panel):
    every_s = 0.1

    def build(self) -> None:
        self._paused = False
        self._pause = self.button("Pause", lambda: self.send(Pause(not self._paused)), "pause").classes("pause")
        self._pause.set_enabled(self.run.debuggable)

    def show(self, view: View) -> None:
        if (now := self.run.timeline.last) and self.changed(paused := now.after.debugging.paused):
            self._paused = paused
            self._pause.text, self._pause.icon = ("Resume", "play_arrow") if paused else ("Pause", "pause")
            self._pause.props["outline"] = not paused


class Controls(PauseButton):
    def build(self) -> None:
        super().build()
        self.button("Step", lambda: self.send(StepOnce()), "redo").set_enabled(self.run.debuggable)
        self._clear = self.button("Clear", self._clear_all).props("color=warning")
        self._clear.visible = False

    def show(self, view: View) -> None:
        super().show(view)
        if now := self.run.timeline.last:
            count = len(now.after.debugging.forced) + len(now.after.debugging.breaks)
            self._clear.visible, self._clear.text = bool(count), f"Clear {count}"

    def _clear_all(self) -> None:
        if now := self.run.timeline.last:
            for node in now.after.debugging.forced:
                self.send(Force(node, None))
            for node in now.after.debugging.breaks:
                self.send(BreakOn(node, None))


class Caption(Panel):
    def build(self) -> None:
        with ui.element().classes("caption-bar") as self._bar:
            self._name, self._text = ui.label().classes("quiet"), ui.label().classes("grow text")
            if self.run.setup:
                PauseButton(self.viewer)
                self.button("Restart", lambda: play(self.run, None), "replay")
        self._bar.visible = False

    def show(self, view: View) -> None:
        playbill = self.run.playbill
        text = next((line.text for line in reversed(view.timeline.lines(view.t)[-200:]) if line.kind == "caption"), "")
        if playbill and playbill.failures is not None and view.live:
            text = f"It went wrong: {playbill.failures[0]}" if playbill.failures else "The scenario ended as expected."
        self._bar.visible = bool(playbill or text)
        self._name.text, self._text.text = playbill.name.replace("_", " ") if playbill else "", text
