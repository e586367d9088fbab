"""The tree by status, as an outline or a diagram, with its search and its focus on one subtree."""

from dataclasses import dataclass
from typing import Protocol, runtime_checkable

from nicegui import ui
from nicegui.events import GenericEventArguments

from deploy.console.panel import Panel
from deploy.console.parts.exporting import Export
from deploy.console.view import View
from deploy.console.widget import Widget
from knowledge.reasons.obstacles import Shape
from knowledge.reasons.records import TreeSpec
from perception.errors import InputError
from trees.drawing.look import TONES, with_raised
from trees.drawing.subtree import find, name_of, path_of, search, suggestions
from trees.engine.transcript import raised_in
from trees.runs.activity import deciding
from trees.runs.history import places_in

LONGEST_QUERY = 200


@dataclass(frozen=True)
class Overlay:
    """What the tree shows in place of its statuses."""

    letters: str
    """One for each node."""
    words: dict[str, str]


@runtime_checkable
class Overlaying(Protocol):
    """A panel that marks the tree for as long as its tab is open."""

    overlay: Overlay | None


class _Drawing(Widget, component="tree.js", dependencies=["tree_picture.js", "tree_shapes.js"]):
    pass


class Tree(Panel):
    every_s = 0.0

    def build(self) -> None:
        self.drawing = _Drawing().on("select", lambda event: self.viewer.select(self._node(event.args)))
        self.drawing.on("focus", lambda event: self.focus_on(self._node(event.args) or 0)).on("find", self._find)
        self.drawing.on("export", self._export)
        self.shape, self.focus, self._letters = Shape(()), 0, ""
        self._found: tuple[str, list[int]] = "", []
        self._take(self.viewer.spec)

    def show(self, view: View) -> None:
        viewer, moment, debugging = self.viewer, view.moment, view.moment.after.debugging
        if viewer.spec is not self.shape.spec:
            self._take(viewer.spec)
        overlays = (panel.overlay for panel in viewer.panels if panel.visible and isinstance(panel, Overlaying))
        overlay = next((one for one in overlays if one and len(one.letters) == len(viewer.spec)), None)
        if self.changed(viewer.selected, debugging.hit):
            self._uncover(debugging.hit if self.changed(debugging.hit, what="hit") else None, viewer.selected)
        raised = raised_in(viewer.spec, view.whole.moment) | raised_in(viewer.spec, moment)
        is_drawable = overlay and overlay.words.keys() <= TONES.keys()
        self._letters = overlay.letters if overlay and is_drawable else with_raised(moment.returned, raised)
        self.drawing.show(
            statuses=overlay.letters if overlay else moment.returned,
            overlay=overlay and overlay.words,
            stopped=[] if overlay else list(moment.stopped),
            raised=[] if overlay else list(raised),
            forced=list(debugging.forced),
            breaks=list(debugging.breaks),
            hit=debugging.hit,
            selected=viewer.selected,
            focus=self.focus,
            deciding=deciding(self.shape, moment.returned, self.focus),
        )

    def focus_on(self, node: int) -> None:
        """A leaf is shown with its siblings."""
        self.focus = node if self.shape.children[node] else self.shape.spec[node].parent or 0
        self.viewer.refresh()

    def focus_on_named(self, name: str) -> None:
        try:
            self.focus_on(find(self.shape.spec, name))
        except InputError as refusal:
            ui.notify(f"Not focused: {refusal}", type="warning", close_button=True, timeout=0)

    def _take(self, spec: TreeSpec) -> None:
        self.focus = (self.focus and places_in(spec, self.shape.spec)[self.focus]) or 0
        self.shape, self._found = Shape(spec), ("", [])
        self.drawing.props["nodes"] = [(name_of(spec, at), n.kind, n.parent, n.memory) for at, n in enumerate(spec)]

    def _uncover(self, *nodes: int | None) -> None:
        """Leave the focus if it hides one of these."""
        if any(node is not None and node not in self.shape.under(self.focus) for node in nodes):
            self.focus = 0

    def _node(self, sent: object) -> int | None:
        """The tree may have changed its shape since the page sent it."""
        return sent if isinstance(sent, int) and 0 <= sent < len(self.shape.spec) else None

    def _find(self, event: GenericEventArguments) -> None:
        """The order of the matches is kept while the words are, so that Enter comes to each of them."""
        (query, step), spec, view = event.args, self.shape.spec, self.viewer.view
        text = str(query)[:LONGEST_QUERY]
        if text != self._found[0]:
            self._found = text, search(spec, text, view.moment.returned if view else "")
        matches = self._found[1]
        rows = [(node, name_of(spec, node), path_of(spec, node).rpartition("/")[0]) for node in matches]
        self.drawing.run_method("found", query, rows, suggestions(spec, text) if text.strip() and not matches else [])
        if matches and isinstance(step, int):
            self.viewer.select(matches[step % len(matches)])

    def _export(self) -> None:
        selected = self.viewer.selected
        Export(self.shape.spec, selected if selected and self.shape.children[selected] else self.focus, self._letters)
