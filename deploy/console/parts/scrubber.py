"""Moving through time."""

import asyncio

from nicegui.events import GenericEventArguments

from deploy.console.panel import Panel
from deploy.console.view import View
from deploy.console.widget import Widget
from deploy.console.wording import time_of_day

MARKS = 400
"""The places along the bar at which a decision or an alert can be marked."""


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
            lines = (line for line in view.timeline.lines(last) if line.kind in ("decision", "alert", "intervention"))
            self._marks = sorted({(int(MARKS * (line.t - first) / (last - first or 1)), line.kind) for line in lines})
        self._bar.show(
            span=(first, last),
            t=view.t if viewer.t is None else viewer.t,
            label=f"{time_of_day(self.run.began, view.t)} · {view.t:.2f} s · tick {view.moment.tick}",
            marks=[(100 * place / MARKS, kind) for place, kind in self._marks],
            playing=viewer.playing,
            live=view.live,
            back="Live" if self.run.send else None if view.timeline is self.run.timeline else "Leave the fork",
            note=viewer.trouble or ("" if view.timeline is self.run.timeline else "This is a fork."),
        )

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
