"""Pausing, stepping and moving through time, and the caption of the scenario on stage."""

import asyncio

from nicegui import ui
from nicegui.events import GenericEventArguments

from deploy.console.feed import Play
from deploy.console.panel import Panel
from deploy.console.reloading import FOLLOW_RESTARTS
from deploy.console.run import Run
from deploy.console.view import View, time_of_day
from deploy.console.widget import Widget
from trees.engine.interventions import Pause, StepOnce

_AWAIT_NEXT_RUN = f"""{FOLLOW_RESTARTS}
document.body.classList.add("restaging");
if (location.pathname === "/scenarios") history.replaceState(null, "", "/robot");
"""
_MARKED = ("decision", "alert", "intervention", "fault")
MARKS = 400
"""The places along the bar at which a decision or an alert can be marked."""


async def play(run: Run, name: str | None) -> None:
    await ui.run_javascript(_AWAIT_NEXT_RUN, timeout=30)
    if run.send:
        run.send(Play(name))


class PauseButton(Panel):
    every_s = 0.1

    def build(self) -> None:
        self._paused = False
        self._pause = self.button("Pause", lambda: self.send(Pause(not self._paused)), "pause").classes("pause")

    def show(self, view: View) -> None:
        self._pause.set_enabled(self.run.debuggable)
        if (now := self.run.timeline.last) and self.changed(paused := now.after.debugging.paused):
            self._paused = paused
            self._pause.text, self._pause.icon = ("Resume", "play_arrow") if paused else ("Pause", "pause")
            self._pause.props["outline"] = not paused


class Controls(PauseButton):
    def build(self) -> None:
        super().build()
        self._step = self.button("Step", lambda: self.send(StepOnce()), "redo")

    def show(self, view: View) -> None:
        super().show(view)
        self._step.set_enabled(self.run.debuggable)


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


class _Bar(Widget, component="scrubber.js"):
    pass


class Scrubber(Panel):
    every_s = 0.2

    def build(self) -> None:
        self._bar = _Bar().on("seek", lambda event: self.viewer.seek(float(event.args)), throttle=0.05)
        self._bar.on("press", self._press)
        self._marks: list[tuple[int, str]] = []

    def show(self, view: View) -> None:
        (first, last), viewer = view.timeline.span, self.viewer
        if self.changed(view.timeline, int(last)):
            lines = (line for line in view.timeline.lines(last) if line.kind in _MARKED)
            self._marks = sorted({(int(MARKS * (line.t - first) / (last - first or 1)), line.kind) for line in lines})
        self._bar.show(
            span=(first, last),
            t=view.t if viewer.t is None else viewer.t,
            label=self._label(view),
            marks=[(100 * place / MARKS, kind) for place, kind in self._marks],
            playing=viewer.playing,
            live=view.live,
            back="Live" if self.run.send else None if view.timeline is self.run.timeline else "Leave the fork",
            note=viewer.trouble or ("" if view.timeline is self.run.timeline else "This is a fork."),
        )

    def _label(self, view: View) -> str:
        """A paused tree's own count stands still, though what keeps people safe is still ticked."""
        held, t, tick = view.moment.after.debugging.held, view.t, f"tick {view.moment.tick}"
        if held and view.live:
            t, tick = view.whole.t, f"paused at tick {held.tick}" + f" + {held.steps}" * bool(held.steps)
        return f"{time_of_day(self.run.began, t)} · {t:.2f} s · {tick}"

    async def _press(self, event: GenericEventArguments) -> None:
        viewer, view = self.viewer, self.viewer.view
        if event.args == "live" or view is None:
            viewer.go_live()
        elif event.args == "play":
            first, last = view.timeline.span
            viewer.playing = not viewer.playing and not view.live
            viewer.seek(first if viewer.playing and view.t >= last else view.t)
        else:
            viewer.playing = False
            times = await asyncio.to_thread(_stops, view, "decision" in event.args)
            earlier, later = ([t for t in times if sign * (t - view.t) > 1e-6] for sign in (-1, 1))
            viewer.seek(max(earlier, default=view.t) if "previous" in event.args else min(later, default=view.t))


def _stops(view: View, decisions: bool) -> list[float]:
    timeline = view.timeline
    if decisions:
        return [line.t for line in timeline.lines(timeline.span[1]) if line.kind == "decision"]
    near = timeline.between(view.t - 0.3, view.t + 0.3)
    return [moment.t for moment in (near if len(near) > 2 else timeline.at_hand(view.t - 30, view.t + 30))]
