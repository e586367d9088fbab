"""All about the selected node."""

import re
from functools import cache
from itertools import groupby
from pathlib import Path
from statistics import fmean

from nicegui.events import GenericEventArguments

import trees
from deploy.console.panel import Panel
from deploy.console.parts.tree import Tree
from deploy.console.view import HISTORY_S, View, fact_row
from deploy.console.viewer import Viewer
from deploy.console.widget import Widget
from knowledge.explanations.nodes import why_node
from knowledge.reasons.records import Journal, NodeSpec
from trees.drawing.subtree import name_of
from trees.engine.control import forced_note, is_forceable
from trees.engine.interventions import BreakOn, Force
from trees.engine.moment import Moment
from trees.engine.spec import lineage
from trees.engine.transcript import raised_in

_PACKAGES = Path(trees.__file__).parents[1]
_COMPOSITES = {
    "sequence": "Runs its children in order, until one fails.",
    "selector": "Tries its children in order, until one does not fail.",
}


class _Card(Widget, component="inspector.js"):
    pass


class Inspector(Panel):
    def __init__(self, viewer: Viewer, tree: Tree) -> None:
        self._tree = tree
        super().__init__(viewer)

    def build(self) -> None:
        self._card = _Card().on("close", lambda: self.viewer.select(None)).on("intervene", self._intervene)
        self._card.on("focus", self._focus).on("select", self._select_above)

    def show(self, view: View) -> None:
        if (index := self.viewer.selected) is None:
            self._card.show()
            return
        spec, moment, profile, whole = self.viewer.spec, view.moment, self.viewer.profile(), view.whole
        node, history = spec[index], [past.moment for past in whole.history(HISTORY_S)]
        changes = [next(run) for _, run in groupby(history, lambda past: past.returned[index])]
        costs = [1e3 * past.costs[index] for past in history if index in past.costs]
        fault = (raised_in(spec, whole.moment) | raised_in(spec, moment)).get(index)
        self._card.show(
            name=name_of(spec, index),
            above=[(above, name_of(spec, above)) for above in lineage(spec, node.parent)][::-1],
            kind=node.kind + " with memory" * node.memory,
            opens=bool(self._tree.shape.children[index]),
            status=moment.returned[index],
            stopped=index in moment.stopped,
            raised=bool(fault),
            description=_COMPOSITES.get(node.kind, node.description),
            why=f"It raised an exception: {fault}" if fault else self._why(index, moment, history),
            feedback=moment.feedback.get(index),
            facts=[fact_row(fact) for check in moment.checks if check.node == index for fact in check.facts],
            recent=[(round((whole.t - past.t) / HISTORY_S, 3), past.returned[index]) for past in changes[-200:]],
            cost=f"{fmean(costs):.3f} ms a tick, {max(costs):.3f} ms at worst" if costs else None,
            reads=sorted(profile.reads.get(index, ())),
            writes=sorted(profile.writes.get(index, ())),
            source=self._source(node, profile.places[index] if profile.places else node.source),
            controls=["break", *["force"] * bool(self.run.config)] * (self.run.debuggable and spec is self.run.spec),
            forceable=is_forceable(spec, index),
            forced=moment.after.debugging.forced.get(index),
            breaks=moment.after.debugging.breaks.get(index),
        )

    def _why(self, index: int, moment: Moment, history: list[Moment]) -> str:
        shape = self._tree.shape
        if forced := [node for node in lineage(shape.spec, index) if node in moment.after.debugging.forced]:
            name = name_of(shape.spec, forced[-1])
            whose = "Its result" if forced[-1] == index else f'It did not run: the result of "{name}"'
            return f"{whose} is forced from the debugger."
        started = [past for past in history if any(decision.node == index for decision in past.decisions)][-1:]
        return f"{why_node(shape, Journal(started), index, moment)} {forced_note(shape, index, moment)}".strip()

    def _focus(self) -> None:
        if (index := self.viewer.selected) is not None:
            self._tree.focus_on(index)
            self.viewer.select(None)

    def _select_above(self, event: GenericEventArguments) -> None:
        if event.args in lineage(self.viewer.spec, self.viewer.selected):
            self.viewer.select(event.args)

    def _source(self, node: NodeSpec, place: str) -> str:
        if self.run.config and node.kind not in ("condition", "action"):
            place = built_at(node.name) or place
        return place.removeprefix(f"{_PACKAGES}/").rpartition("site-packages/")[2]

    def _intervene(self, event: GenericEventArguments) -> None:
        kind, letter = event.args
        if self.viewer.selected is not None and letter in ("S", "F", "R", None):
            self.send((Force if kind == "force" else BreakOn)(self.viewer.selected, letter))


@cache
def built_at(name: str) -> str | None:
    """Where one of Usher's composites is put together, which says more than where its class is. None if unsure."""
    places = [
        f"{path}:{number}"
        for path in (_PACKAGES / "trees").glob("*.py")
        for number, line in enumerate(path.read_text("utf-8").splitlines(), 1)
        if re.search(rf'(\w\(|^ +)"{re.escape(name)}",', line)
    ]
    return places[0] if len(places) == 1 else None
