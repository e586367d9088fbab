"""A list of people or things with buttons: a table on a laptop, and stacked on a phone."""

from collections.abc import Callable, Sequence
from dataclasses import dataclass
from typing import Literal

from nicegui.events import GenericEventArguments

from deploy.console.widget import Widget

Tone = Literal["plain", "good", "busy", "late", "bad"]
Look = Literal["button", "main", "menu"]


@dataclass(frozen=True)
class Action:
    label: str
    run: Callable[[], object]
    """It may be a coroutine function."""
    look: Look = "button"


@dataclass(frozen=True)
class Row:
    """All of its text is shown as text."""

    key: str
    title: str
    detail: str = ""
    cells: Sequence[str] = ()
    tag: str = ""
    tone: Tone = "plain"
    actions: Sequence[Action] = ()
    group: str = ""
    """A heading above the first of the rows that share it."""


class Rows(Widget, component="rows.js"):
    """A press names its row by key, so it cannot land on another that has taken that place."""

    def __init__(self, *headings: str, people: bool = True) -> None:
        super().__init__()
        self.props["headings"], self.props["people"] = headings, people
        self._actions: dict[tuple[str, str], Action] = {}
        self.on("press", self._press)

    def fill(self, rows: Sequence[Row], empty: str = "") -> None:
        self._actions = {(row.key, action.label): action for row in rows for action in row.actions}
        self.show(rows=[vars(row) | {"actions": [(x.label, x.look) for x in row.actions]} for row in rows], empty=empty)

    def _press(self, event: GenericEventArguments) -> object:
        action = self._actions.get(tuple(event.args))
        return action.run() if action else None
