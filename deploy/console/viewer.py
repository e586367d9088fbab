"""One browser tab: where in time it is, and the loop that keeps its panels up to date."""

import asyncio
import contextlib
import time
from typing import Protocol

from nicegui import Client

from deploy.console.feed import Profile
from deploy.console.reloading import RELOAD_SOON
from deploy.console.run import Run
from deploy.console.view import HISTORY_S, View
from deploy.office.accounts import User
from knowledge.reasons.records import TreeSpec
from perception.errors import InputError
from trees.engine.engine import TICK_S
from trees.engine.moment import Moment
from trees.recording.probed import ProbedMoment, ProbedShape
from trees.recording.timeline import Timeline

HIDDEN_EVERY_S = 0.5
SETTLED_S = 0.4
"""The history behind plots is fetched once scrubbing has stopped for this long, so that no seek waits for it."""


class Shown(Protocol):
    """A panel, as far as keeping it up to date goes."""

    visible: bool

    @property
    def every_s(self) -> float: ...

    def keep_showing(self, view: View) -> None: ...


class Viewer:
    """Nothing more is sent until the browser has drawn the last, so a slow one skips moments and queues none."""

    def __init__(self, run: Run, user: User) -> None:
        self.run, self.user = run, user
        self.timeline: Timeline = run.timeline
        """The run's own, or a fork of it."""
        self.t: float | None = None if run.send else run.timeline.span[0]
        """None follows the live run."""
        self.playing = False
        self.hidden = False
        self.selected: int | None = None
        self.view: View | None = None
        self.trouble = ""
        self.panels: list[Shown] = []
        self._opened_on, self._sought_at = run.timeline, 0.0
        self._reloads = True
        self._woken = asyncio.Event()
        self._shown_at: dict[Shown, float] = {}
        self._shape: ProbedShape | None = None
        self._chosen: tuple[ProbedShape, int] | None = None
        """The selected node, while the tree on show lacks it."""

    @property
    def spec(self) -> TreeSpec:
        """Of the moment on show."""
        return self._shape.spec if self._shape else self.run.spec

    def profile(self) -> Profile:
        """Of the moment on show."""
        shape = self._shape
        return Profile(shape.places, shape.reads, shape.writes) if shape else self.run.profile()

    def seek(self, t: float, timeline: Timeline | None = None) -> None:
        self.timeline = timeline or self.timeline
        first, last = self.timeline.span
        self.t, self._sought_at = min(max(t, first), last), time.monotonic()
        # At once, so that a node of that moment can be selected next.
        if self._shape and isinstance(moment := self.timeline.at(self.t + 1e-6), ProbedMoment):
            self._take_shape(moment.shape)
        self.refresh()

    def go_live(self) -> None:
        self.timeline, self.playing = self.run.timeline, False
        self.t = None if self.run.send else self.t
        self.refresh()

    def turn_page(self, lasting: list[Shown], *, reloads: bool) -> None:
        """Drop the last page's panels. Unless it `reloads`, the next keeps what is typed in it through an erasure."""
        self.panels, self._reloads = [panel for panel in self.panels if panel in lasting], reloads
        if self.run.send:
            self.go_live()
        self.refresh()

    def select(self, node: int | None) -> None:
        self.selected, self._chosen = node, None
        self.refresh()

    def refresh(self) -> None:
        """Show every panel afresh at once."""
        self._shown_at.clear()
        self._woken.set()

    async def keep_up(self, client: Client) -> None:
        self.run.watchers.add(self._woken)
        try:
            last = time.monotonic()
            while not client.is_deleted:
                # A visitor has been erased.
                if self.run.timeline is not self._opened_on:
                    if self._reloads:
                        client.run_javascript(RELOAD_SOON)
                    self._opened_on, self.view = self.run.timeline, None
                    self.go_live()
                self._woken.clear()
                before, last = last, time.monotonic()
                self._advance(last - before)
                view = await self._look()
                with client:
                    self._show(view)
                self.hidden = bool(await client.run_javascript("document.hidden", timeout=86_400))
                if not self.hidden:
                    self.run.note_watcher()
                await self._rest()
        finally:
            self.run.watchers.discard(self._woken)

    def _advance(self, seconds: float) -> None:
        if self.playing and self.t is not None:
            self.t += seconds
            if self.t >= (end := self.timeline.span[1]):
                self.t, self.playing = end, False
                if self.timeline is self.run.timeline:
                    self.go_live()

    async def _look(self) -> View | None:
        timeline, t = self.timeline, self.t
        try:
            moment = timeline.last if t is None else await asyncio.to_thread(_fetch, timeline, t)
        except (InputError, OSError) as error:
            moment, self.trouble = None, str(error)
        else:
            self.trouble = "" if moment or t is None else "Nothing is kept from that time."
        self.view = View(moment, timeline, t is None) if moment else self.view
        if isinstance(moment, ProbedMoment) and moment.shape is not self._shape:
            self._take_shape(moment.shape)
        return self.view

    def _take_shape(self, shape: ProbedShape) -> None:
        """The selection stays with its node."""
        if self._shape and self.selected is not None:
            self._chosen = self._shape, self.selected
        if self._chosen:
            self.selected = shape.places_of(self._chosen[0]).get(self._chosen[1])
        self._shape = shape
        self._shown_at.clear()

    def _show(self, view: View | None) -> None:
        now = time.monotonic()
        for panel in list(self.panels):
            if view and panel.visible and now - self._shown_at.get(panel, 0.0) >= panel.every_s:
                self._shown_at[panel] = now
                panel.keep_showing(view)

    async def _rest(self) -> None:
        if self.hidden:
            await asyncio.sleep(HIDDEN_EVERY_S)
        elif self.t is not None and not self.playing and time.monotonic() - self._sought_at > SETTLED_S:
            with contextlib.suppress(InputError, OSError):
                if await asyncio.to_thread(self.timeline.prepare, self.t - HISTORY_S, self.t):
                    return
        with contextlib.suppress(TimeoutError):
            await asyncio.wait_for(self._woken.wait(), TICK_S if self.playing else HIDDEN_EVERY_S)


def _fetch(timeline: Timeline, t: float) -> Moment | None:
    # Reading the transcript for the first time can take seconds, which must not hold up the stop button.
    timeline.lines(t)
    return timeline.at(t + 1e-6)
