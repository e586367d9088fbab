"""The timeline of which branch ran when."""

from collections.abc import Iterable, Iterator
from dataclasses import replace
from typing import Protocol, runtime_checkable

from nicegui.events import GenericEventArguments

from deploy.console.panel import Panel
from deploy.console.parts.background import Background
from deploy.console.parts.tree import Tree
from deploy.console.view import View, time_of_day
from deploy.console.viewer import Viewer
from deploy.console.widget import Widget
from knowledge.reasons.obstacles import Shape
from trees.drawing.subtree import name_of
from trees.engine.spec import lineage
from trees.recording.timeline import Timeline
from trees.runs.activity import Spell, chooser, running_s, spells
from trees.runs.history import History

COLUMNS = 600
"""Spells that are closer together than one of these are drawn as one."""
MOST_CHANGES = 20_000
"""Of a live run, for as long as a page stays open."""


class RunSoFar:
    """The history of the timeline on show. Each call reads only what is new."""

    def __init__(self, viewer: Viewer) -> None:
        self._run = viewer.run
        self._read: tuple[Timeline | None, History] = None, History("")

    def __call__(self, timeline: Timeline) -> History:
        run, (known, history) = self._run, self._read
        if timeline is not known:
            history = History(run.title, run.config.model_dump(mode="json") if run.config else {})
        if timeline is not known or run.send:
            history = history.continued(timeline, run.spec)
        self._read = timeline, replace(history, changes=history.changes[-MOST_CHANGES:]) if run.send else history
        return self._read[1]


@runtime_checkable
class Comparing(Protocol):
    """A panel that sets another run beside this one for as long as its tab is open."""

    other: History | None


class _Lanes(Widget, component="lanes.js"):
    pass


class Lanes(Panel):
    """A lane for each child of one node. Nothing is read while it is closed."""

    every_s = 0.2

    def __init__(self, viewer: Viewer, tree: Tree) -> None:
        self._tree = tree
        super().__init__(viewer)

    def build(self) -> None:
        self._widget = _Lanes().on("seek", lambda event: self.viewer.seek(float(event.args)))
        self._widget.on("window", self._set_window).on("enter", self._enter)
        self._history, self._job = RunSoFar(self.viewer), Background[dict[str, object]](self.viewer)
        self._is_open, self._window_s, self._top = False, 0.0, 0

    def show(self, view: View) -> None:
        shape, timeline, panels = self._tree.shape, view.timeline, self.viewer.panels
        if self.changed(shape, self._tree.focus):
            self._top = chooser(shape, self._tree.focus)
        if not self._is_open:
            return
        other = next((panel.other for panel in panels if panel.visible and isinstance(panel, Comparing)), None)
        (first, last), top, window_s = timeline.span, self._top, self._window_s
        # The window moves by a quarter at a time, and keeps the moment on show in its second half.
        since = max(first, (4 * view.t // window_s - 2) * window_s / 4) if window_s else None
        drawn = self._job.get(
            (timeline, shape, top, window_s, id(other)),
            lambda: self._drawn(shape, top, self._history(timeline), other, since, window_s),
            (since, int(last)),
        )
        if self.changed(drawn, self._job.refusal, what="lanes"):
            self._widget.run_method("draw", drawn, self._job.refusal)
        self._widget.show(t=view.t)

    def _drawn(
        self, shape: Shape, top: int, own: History, other: History | None, since: float | None, window_s: float
    ) -> dict[str, object]:
        spec, lead_s = shape.spec, other.start - own.start if other else 0.0
        runs = [spells(shape, own.on(spec), own.end, top)]
        if other:
            runs.append(spells(shape, ((t - lead_s, row) for t, row in other.on(spec)), other.end - lead_s, top))
        start = own.start if since is None else since
        end = start + window_s if window_s else max(own.end, other.end - lead_s if other else 0.0, start + 0.1)
        active = [node for node in runs[0] if any(spell.status != "F" for run in runs for spell in run[node])]
        lanes = [
            {
                "node": node,
                "name": name_of(spec, node),
                "opens": bool(shape.children[node]),
                "seconds": [round(running_s(run[node]), 1) for run in runs],
                "bars": [
                    [(*spell[:3], name_of(spec, spell.node)) for spell in _visible(run[node], start, end)]
                    for run in runs
                ],
            }
            for node in active or runs[0]
        ]
        return {
            "span": (start, end),
            "times": [time_of_day(self.run.began, start + (end - start) * quarter / 4) for quarter in range(5)],
            "above": [(node, name_of(spec, node)) for node in lineage(spec, top)][::-1],
            "lanes": lanes,
            "idle": [name_of(spec, node) for node in runs[0] if active and node not in active],
            "other": other and other.name,
        }

    def _set_window(self, event: GenericEventArguments) -> None:
        self._is_open, self._window_s = bool(event.args[0]), max(0.0, float(event.args[1]))
        self.viewer.refresh()

    def _enter(self, event: GenericEventArguments) -> None:
        if (node := event.args) in range(len(self._tree.shape.spec)):
            if self._tree.shape.children[node]:
                self._top = node
                self.viewer.refresh()
            else:
                self.viewer.select(node)


def _visible(own: Iterable[Spell], start: float, end: float) -> Iterator[Spell]:
    """At most one of each status starts in each column, and takes in those that follow it there."""
    kept: dict[tuple[str, int], Spell] = {}
    for spell in own:
        if spell.end >= start and spell.start <= end:
            place = spell.status, int(COLUMNS * (spell.start - start) / (end - start))
            before = kept.get(place, spell)
            longer = max(before, spell, key=lambda one: one.end - one.start)
            kept[place] = longer._replace(start=before.start, end=spell.end)
    return iter(kept.values())
