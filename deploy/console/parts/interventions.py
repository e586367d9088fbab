"""The list of what the debugger has forced, broken on and edited, each with its undo."""

import json
from dataclasses import dataclass
from functools import partial
from typing import Any

from nicegui import html, ui

from behaviours.board import Key
from deploy.console.panel import Panel
from deploy.console.view import View
from trees.drawing.subtree import name_of
from trees.engine.control import edited
from trees.engine.interventions import WORDS, BreakOn, EditBoard, Force, Intervention
from trees.engine.moment import Moment


@dataclass(frozen=True)
class _Entry:
    kind: str
    text: str
    undo: Intervention
    node: int | None = None


class Edits:
    """The edits whose values still stand, each with the value that it replaced."""

    def __init__(self) -> None:
        self._stacks: dict[str, list[tuple[Any, Any]]] = {}

    def note(self, moment: Moment) -> None:
        for edit in (one for one in moment.inputs if isinstance(one, EditBoard)):
            try:
                new = edited(edit.key, edit.value)
            except ValueError:
                continue
            old = moment.before.board.get(edit.key, Key.named[edit.key].default)
            stack = self._stacks.setdefault(edit.key, [])
            if stack and stack[-1][1] != old:
                stack.clear()
            if stack and stack[-1][0] == new:
                stack.pop()
            elif old != new:
                stack.append((old, new))

    def undoing(self, now: Moment) -> list[EditBoard]:
        """For each key, the edit that takes back the last."""
        standing = ((Key.named[name], *stack[-1]) for name, stack in self._stacks.items() if stack)
        board = now.after.board
        return [
            EditBoard(key.name, key.dump(old)) for key, old, new in standing if board.get(key.name, key.default) == new
        ]


class Interventions(Panel):
    """Of the live tree, whichever moment is on show."""

    def build(self) -> None:
        self._bar = ui.element().classes("interventions").props("role=group aria-label=Interventions")
        self._bar.visible, self._edits, self._read_until = False, Edits(), -1.0

    def show(self, view: View) -> None:
        timeline, spec = self.run.timeline, self.run.spec
        if (now := timeline.last) is None:
            return
        if self.run.config:
            for moment in timeline.outcomes(self._read_until + 1e-6):
                self._edits.note(moment)
                self._read_until = moment.t
        debugging = now.after.debugging
        entries = [
            _Entry(kind, f"{name_of(spec, node)}: {words} {WORDS[letter]}", order(node, None), node)
            for kind, words, order, letters in (
                ("forced", "forced to", Force, debugging.forced),
                ("breakpoint", "break on", BreakOn, debugging.breaks),
            )
            for node, letter in letters.items()
        ]
        for undo in self._edits.undoing(now):
            was = json.dumps(undo.value, ensure_ascii=False)
            entries.append(_Entry("edited", f"{undo.key}: edited, from {was[:40]}{'…' * (len(was) > 40)}", undo))
        if self.changed(entries := entries * self.run.debuggable):
            self._draw(entries)

    def _draw(self, entries: list[_Entry]) -> None:
        self._bar.clear()
        self._bar.visible = bool(entries)
        with self._bar:
            for entry in entries:
                with ui.element().classes(f"entry {entry.kind}"):
                    with ui.element("button").classes("tool").on("click", partial(self._show_node, entry.node)):
                        ui.label(entry.text)
                    undo = html.button("undo").classes("tool undo").on("click", partial(self._undo, [entry]))
                    undo.props["title"] = undo.props["aria-label"] = f"Undo {entry.text}"
            if on_nodes := [entry for entry in entries if entry.node is not None]:
                html.button(f"Clear {len(on_nodes)}").classes("tool").on("click", partial(self._undo, on_nodes))

    def _show_node(self, node: int | None) -> None:
        if self.viewer.spec is self.run.spec:
            self.viewer.select(node)

    def _undo(self, entries: list[_Entry]) -> None:
        for entry in entries:
            self.send(entry.undo)
