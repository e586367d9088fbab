"""What passes between a ticking tree and the console's process."""

import secrets
from dataclasses import dataclass, field, replace
from functools import cache
from typing import Any

from deploy.console.settings import ConsoleSettings
from trees.engine.engine import Engine
from trees.engine.moment import Moment, State
from trees.engine.spec import place_of
from trees.engine.transcript import Line

WATCHED = "watched"
"""From the console, every second for as long as a browser keeps up."""
OPEN_BROWSER = "open a browser"
MOST_ALERTS = 20
_SAME = Ellipsis


@dataclass(frozen=True)
class Serving:
    """From the console, once its pages can be fetched."""

    address: str


@dataclass(frozen=True)
class Profile:
    """For each node, where its code is and the keys that it has been seen to use."""

    places: tuple[str, ...] = ()
    reads: dict[int, set[str]] = field(default_factory=dict)
    writes: dict[int, set[str]] = field(default_factory=dict)

    @classmethod
    def of(cls, engine: Engine, places: tuple[str, ...] = ()) -> "Profile":
        board = engine.desk.board
        reads, writes = ({node: set(keys) for node, keys in list(used.items())} for used in (board.reads, board.writes))
        return cls(places or tuple(map(place_of, engine.nodes)), reads, writes)


@dataclass(frozen=True)
class Playbill:
    """To the console: the scenario on stage."""

    name: str
    failures: tuple[str, ...] | None = None
    """None until it is over."""
    awaits_key: bool = False
    """The script is waiting for the presenter."""


@dataclass(frozen=True)
class Play:
    """From the console: start this built-in scenario or, with None, the present one again."""

    name: str | None = None


@dataclass(frozen=True)
class ShownAlert(Line):
    causes: tuple[str, ...] = ()
    """What it is about, for as long as that lasts."""


@dataclass(frozen=True)
class Undismissed:
    """To the console: the alerts to show. The tick's process keeps them, since the console's may be restarted."""

    alerts: tuple[ShownAlert, ...] = ()

    def adding(self, line: ShownAlert) -> "Undismissed":
        alerts = line, *self.without(line).alerts
        return Undismissed(tuple(sorted(alerts, key=lambda one: (not one.acknowledge, not one.urgent))[:MOST_ALERTS]))

    def without(self, line: Line) -> "Undismissed":
        return Undismissed(tuple(alert for alert in self.alerts if _matter(alert) != _matter(line)))

    def acknowledged(self) -> "Undismissed":
        return Undismissed(tuple(replace(alert, acknowledge=False) for alert in self.alerts))


def _matter(alert: Line) -> object:
    return alert.subject or (alert.title, alert.text)


@dataclass(frozen=True)
class Dismiss:
    """From the console."""

    alert: ShownAlert
    undo: bool = False


class Boards:
    """One at each end. A blackboard value crosses once, and later moments share it."""

    def __init__(self) -> None:
        self._last: dict[str, Any] = {}

    def thinned(self, moment: Moment) -> Moment:
        return replace(moment, before=self._thinned(moment.before), after=self._thinned(moment.after))

    def filled(self, moment: Moment) -> Moment:
        return replace(moment, before=self._filled(moment.before), after=self._filled(moment.after))

    def _thinned(self, state: State) -> State:
        last, self._last = self._last, state.board
        board = {name: _SAME if last.get(name, _SAME) is value else value for name, value in state.board.items()}
        return replace(state, board=board)

    def _filled(self, state: State) -> State:
        self._last = {name: self._last[name] if value is _SAME else value for name, value in state.board.items()}
        return replace(state, board=self._last)


def token_for(settings: ConsoleSettings) -> str | None:
    if settings.token:
        return settings.token.get_secret_value()
    return None if settings.is_private else _made_token()


@cache
def _made_token() -> str:
    """The same for as long as the command runs, so that staff stay logged in when the console restarts."""
    return secrets.token_urlsafe(18)
