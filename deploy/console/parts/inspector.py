"""The tree by status, and all about the selected node."""

import re
from functools import cache
from itertools import groupby
from pathlib import Path
from statistics import fmean

from nicegui.events import GenericEventArguments

import trees
from deploy.console.panel import Panel
from deploy.console.view import HISTORY_S, View, fact_row
from deploy.console.widget import Widget
from knowledge.explanations.nodes import why_node
from knowledge.reasons.obstacles import Shape
from knowledge.reasons.records import Journal, NodeSpec
from trees.engine.control import unforceable
from trees.engine.interventions import BreakOn, Force
from trees.engine.moment import Moment
from trees.engine.spec import lineage

_PACKAGES = Path(trees.__file__).parents[1]
_COMPOSITES = {
    "sequence": "Runs its children in order, until one fails.",
    "selector": "Tries its children in order, until one does not fail.",
}


class _Card(Widget, component="inspector.js"):
    pass


class Inspector(Panel):
    def build(self) -> None:
        self._card = _Card().on("close", lambda: self.viewer.select(None)).on("intervene", self._intervene)
        self._unforceable = unforceable(self.run.spec)

    def show(self, view: View) -> None:
        if (index := self.viewer.selected) is None:
            self._card.show()
            return
        node, moment, profile = self.run.spec[index], view.moment, self.run.profile()
        history = [past.moment for past in view.history(HISTORY_S)]
        changes = [next(run) for _, run in groupby(history, lambda past: past.statuses[index])]
        costs = [1e3 * past.costs[index] for past in history if index in past.costs]
        self._card.show(
            name=node.name,
            kind=node.kind + " with memory" * node.memory,
            status=moment.statuses[index],
            description=_COMPOSITES.get(node.kind, node.description),
            why=self._why(index, moment, history),
            feedback=moment.feedback.get(index),
            facts=[fact_row(fact) for check in moment.checks if check.node == index for fact in check.facts],
            recent=[(round((view.t - past.t) / HISTORY_S, 3), past.statuses[index]) for past in changes[-200:]],
            cost=f"{fmean(costs):.3f} ms a tick, {max(costs):.3f} ms at worst" if costs else None,
            reads=sorted(profile.reads.get(index, ())),
            writes=sorted(profile.writes.get(index, ())),
            source=self._source(node, profile.places[index] if profile.places else node.source),
            debuggable=self.run.debuggable,
            forceable=index not in self._unforceable,
            forced=moment.after.debugging.forced.get(index),
            breaks=moment.after.debugging.breaks.get(index),
        )

    def _why(self, index: int, moment: Moment, history: list[Moment]) -> str:
        spec = self.run.spec
        if forced := [node for node in lineage(spec, index) if node in moment.after.debugging.forced]:
            whose = "Its result" if forced[-1] == index else f'It did not run: the result of "{spec[forced[-1]].name}"'
            return f"{whose} is forced from the debugger."
        started = [past for past in history if any(decision.node == index for decision in past.decisions)][-1:]
        return why_node(Shape(spec), Journal(started), index, moment)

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


class _Drawing(Widget, component="tree.js"):
    pass


class Tree(Panel):
    every_s = 0.0

    def build(self) -> None:
        self.drawing = _Drawing().on("select", lambda event: self.viewer.select(event.args))
        self.drawing.props["nodes"] = [(node.name, node.kind, node.parent, node.memory) for node in self.run.spec]

    def show(self, view: View) -> None:
        debugging = view.moment.after.debugging
        self.drawing.show(
            statuses=view.moment.statuses,
            forced=list(debugging.forced),
            breaks=list(debugging.breaks),
            hit=debugging.hit,
            selected=self.viewer.selected,
        )
