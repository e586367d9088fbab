"""The blackboard: its values and their parts, what has just changed, and editing."""

import json
from collections.abc import Callable, Iterator, Sequence
from typing import Any

from nicegui import ui

from behaviours.board import Key
from deploy.console.panel import Panel
from deploy.console.view import View
from deploy.console.widget import Widget
from trees.engine.control import VITAL_KEYS, edited
from trees.engine.interventions import EditBoard
from trees.recording.probed import summary

LATELY_S = 2.0
LONGEST_SHOWN, MOST_PARTS = 2000, 200
Versions = list[tuple[float, Any]]
"""What a value has been lately and since when, oldest first, with an ellipsis where there was none."""


class _Rows(Widget, component="blackboard.js"):
    pass


class Blackboard(Panel):
    title, rank, needs = "Blackboard", 1, "any tree"

    def build(self) -> None:
        self._rows = _Rows().on("edit", lambda event: self._open(str(event.args)))
        self._rows.on("toggle", lambda event: self._toggle(tuple(map(str, event.args["path"]))))
        self._opened: set[tuple[str, ...]] = set()
        self._dumps: dict[tuple[str, int], tuple[object, Any]] = {}
        with ui.dialog() as self._dialog, ui.card().classes("dialog"):
            self._key = ui.label().classes("heading")
            self._value = ui.textarea("Value, as JSON").props("outlined autofocus")
            self._refusal = ui.label().classes("refusal")
            with ui.row():
                ui.button("Set", on_click=self._set)
                ui.button("Cancel", on_click=self._dialog.close).props("flat")

    def show(self, view: View) -> None:
        # Marks of change do not fade during a pause.
        whole = view.whole
        moments = [*(past.moment for past in whole.history(LATELY_S) if past.t < view.t), view.moment]
        states = [moments[0].before, *(moment.after for moment in moments)]
        boards, board = [(state.t, state.board) for state in states], view.moment.after.board
        # py_trees' own, beside Usher's, is recorded as text and so cannot be opened or edited.
        texts = [(moment.t, dict(moment.live.blackboard)) for moment in moments]
        rows = [row for name in sorted(texts[-1][1]) for row in self._listed((name,), _part(texts, name), whole.t, str)]
        if self.run.config:
            rows += self._ushers(boards, whole.t)
        else:
            for name in sorted(board.keys() | boards[0][1].keys()):
                rows += self._listed((name,), _part(boards, name), whole.t, summary)
        self._rows.show(rows=rows)

    def _ushers(self, boards: Versions, t: float) -> Iterator[dict[str, object]]:
        board, earlier, self._dumps = boards[-1][1], self._dumps, {}
        for name in sorted(Key.named, key=lambda name: (name not in board, name)):
            key, versions = Key.named[name], []
            for since, held in _part(boards, name)[0 if (name,) in self._opened else -2 :]:
                value = key.default if held is ... else held
                dumped = self._dumps[name, id(value)] = earlier.get((name, id(value))) or (value, key.dump(value))
                versions.append((since, dumped[1]))
            top, *parts = self._listed((name,), _distinct(versions), t, _as_json)
            yield top | {"unset": name not in board, "editable": self.run.debuggable and name not in VITAL_KEYS}
            yield from parts

    def _listed(
        self, path: tuple[str, ...], versions: Versions, t: float, text: Callable[[Any], str]
    ) -> Iterator[dict[str, object]]:
        """Its row and, if it has been opened, those of its parts."""
        *earlier, (since, value) = versions
        parts = _parts(value)
        yield {
            "path": path,
            "value": "nothing" if value is ... else text(value),
            "was": None if not earlier else "nothing" if earlier[-1][1] is ... else text(earlier[-1][1]),
            "ago": round(max(0.0, t - since), 1) if earlier else None,
            "unset": value is ...,
            "opens": bool(parts),
            "opened": bool(parts) and path in self._opened,
        }
        if path in self._opened:
            wholes = [(since, _parts(value)) for since, value in versions]
            for name in list(parts)[:MOST_PARTS]:
                yield from self._listed((*path, name), _part(wholes, name), t, text)

    def _toggle(self, path: tuple[str, ...]) -> None:
        self._opened ^= {path}
        self.viewer.refresh()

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


def _part(wholes: Sequence[tuple[float, dict[str, Any]]], name: str) -> Versions:
    return _distinct([(since, whole.get(name, ...)) for since, whole in wholes])


def _distinct(versions: Versions) -> Versions:
    kept = versions[:1]
    for since, value in versions:
        if value is not kept[-1][1] and value != kept[-1][1]:
            kept.append((since, value))
    return kept


def _parts(value: Any) -> dict[str, Any]:
    if isinstance(value, list):
        return {str(place): item for place, item in enumerate(value)}
    items = value.items() if isinstance(value, dict) else ()
    return {name: part for name, part in items if name not in ("__class__", "__repr__")}


def _as_json(value: Any) -> str:
    return json.dumps(value, ensure_ascii=False)[:LONGEST_SHOWN]
