"""The blackboard, what has just changed on it, and editing it."""

import json
from itertools import pairwise
from typing import Any

from nicegui import ui

from behaviours.board import Key
from deploy.console.panel import Panel
from deploy.console.view import View
from deploy.console.widget import Widget
from trees.engine.control import VITAL_KEYS, edited
from trees.engine.interventions import EditBoard

LATELY_S = 2.0
LONGEST_SHOWN = 2000


class _Rows(Widget, component="blackboard.js"):
    pass


class Blackboard(Panel):
    title, rank, needs = "Blackboard", 1, "any tree"

    def build(self) -> None:
        self._rows = _Rows().on("edit", lambda event: self._open(str(event.args)))
        self._texts: dict[tuple[str, str], tuple[object, str]] = {}
        with ui.dialog() as self._dialog, ui.card().classes("dialog"):
            self._key = ui.label().classes("heading")
            self._value = ui.textarea("Value, as JSON").props("outlined autofocus")
            self._refusal = ui.label().classes("refusal")
            with ui.row():
                ui.button("Set", on_click=self._set)
                ui.button("Cancel", on_click=self._dialog.close).props("flat")

    def show(self, view: View) -> None:
        states = [past.moment.after for past in view.history(LATELY_S) if past.t < view.t]
        was: dict[str, tuple[float, dict[str, Any]]] = {}
        for before, after in pairwise([*(states or [view.moment.before]), view.moment.after]):
            for name in before.board.keys() | after.board.keys():
                old, new = before.board.get(name, ...), after.board.get(name, ...)
                if old is not new and old != new:
                    was[name] = after.t, before.board
        board = view.moment.after.board
        rows = [
            {
                "name": name,
                "value": self._text(name, board, "now"),
                "was": self._text(name, was[name][1], "was") if name in was else None,
                "ago": round(view.moment.after.t - was[name][0], 1) if name in was else None,
                "unset": name not in board,
                "editable": self.run.debuggable and name not in VITAL_KEYS,
            }
            for name in sorted(Key.named if self.run.config else board, key=lambda name: (name not in board, name))
        ]
        self._rows.show(rows=[*_py_trees_rows(view), *rows])

    def _text(self, name: str, board: dict[str, Any], when: str) -> str:
        if not self.run.config:
            return str(board.get(name, "nothing"))
        value = board.get(name, Key.named[name].default)
        if self._texts.get((name, when), (..., ""))[0] is not value:
            self._texts[name, when] = value, json.dumps(Key.named[name].dump(value), ensure_ascii=False)[:LONGEST_SHOWN]
        return self._texts[name, when][1]

    def _open(self, name: str) -> None:
        if self.viewer.view and (key := Key.named.get(name)):
            self._key.text, self._refusal.text = name, ""
            self._value.value = json.dumps(key.dump(self.viewer.view[key]), indent=1, ensure_ascii=False)
            self._dialog.open()

    def _set(self) -> None:
        try:
            plain = json.loads(self._value.value or "")
            # NaN would not survive the recording.
            json.dumps(plain, allow_nan=False)
            edited(self._key.text, plain)
        except (ValueError, RecursionError) as refusal:
            self._refusal.text = f"Not set. {refusal}"
        else:
            self.send(EditBoard(self._key.text, plain))
            self._dialog.close()


def _py_trees_rows(view: View) -> list[dict[str, object]]:
    """py_trees' own blackboard, which is recorded as text and so cannot be edited."""
    boards = [(past.t, dict(past.moment.live.blackboard)) for past in view.history(LATELY_S) if past.t < view.t]
    board = dict(view.moment.live.blackboard)
    was = {
        name: {"was": before.get(name, "nothing"), "ago": round(view.t - t, 1)}
        for (_, before), (t, after) in pairwise([*boards, (view.t, board)])
        for name in board
        if before.get(name) != after.get(name)
    }
    plain = {"was": None, "ago": None, "unset": False, "editable": False}
    return [{"name": name, "value": board[name], **plain, **was.get(name, {})} for name in sorted(board)]
