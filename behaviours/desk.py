"""All that a leaf may touch."""

from collections.abc import Iterator
from contextlib import contextmanager
from dataclasses import dataclass
from datetime import UTC, datetime
from enum import IntEnum
from typing import Generic, TypeVar

from py_trees.behaviours import Dummy
from py_trees.trees import BehaviourTree

from behaviours.board import Board, Key
from behaviours.commands.base import ResourceArbiter
from behaviours.config import TreeConfig
from behaviours.languages.texts import versions_of
from knowledge.reasons.facts import Fact
from knowledge.reasons.records import Change, Check, Decision
from perception.percepts.base import Input

In = TypeVar("In", bound=Input)
T = TypeVar("T")


class LanguageEvidence(IntEnum):
    """What has shown a visitor's language, weakest first."""

    WORDS = 1
    SENTENCE = 2
    REQUEST = 3


@dataclass(frozen=True)
class VisitorLanguage:
    code: str
    evidence: LanguageEvidence = LanguageEvidence.REQUEST
    until: float = 0.0
    """When it lapses, if no visit has begun."""
    visit: float | None = None
    """When the visit began that it belongs to."""


LANGUAGE: Key[VisitorLanguage | None] = Key("language", VisitorLanguage | None, None, personal=True)


class _Volatile(Generic[T]):
    """An attribute of the desk whose use keeps a leaf from being skipped at the next tick."""

    def __set_name__(self, owner: type, name: str) -> None:
        self._name = f"_{name}"

    def __get__(self, desk: "Desk", owner: type) -> T:
        desk.board.stirs += 1
        value: T = getattr(desk, self._name)
        return value

    def __set__(self, desk: "Desk", value: T) -> None:
        setattr(desk, self._name, value)


class Desk:
    """One tree's settings, clock, inbox, blackboard and commands.

    Leaves keep nothing of their own between ticks, and read no other clock. That is what lets the engine save a
    run at any tick, replay or fork it from there, and skip the leaves for which nothing has changed.
    """

    tick = _Volatile[int]()
    t = _Volatile[float]()
    now = _Volatile[datetime]()
    inbox = _Volatile[tuple[Input, ...]]()
    arbiter = _Volatile[ResourceArbiter]()
    decisions = _Volatile[list[Decision]]()
    said = _Volatile[list[str]]()

    def __init__(self, config: TreeConfig, *, has_robot: bool = True) -> None:
        self.config = config
        self.has_robot = has_robot
        """False for the desk that serves the kiosk's further screens."""
        self.tree = BehaviourTree(Dummy("Not built yet"))
        """For visitors, tick handlers and `tip()`. The engine gives it its root once that is built, and ticks it."""
        self.board = Board()
        self.arbiter = ResourceArbiter()
        self.started: dict[int, float] = {}
        """When each running leaf began."""
        self.grounds: dict[int, Check] = {}
        """The check on which each condition last succeeded."""
        self.changes: tuple[Change, ...] = ()
        self._speaking: str | None = None
        self._drawn_on: list[str] = []
        self.open(0, 0.0, datetime.fromtimestamp(0, UTC), ())

    def open(self, tick: int, t: float, now: datetime, inbox: tuple[Input, ...]) -> None:
        """Begin a tick. `t` counts seconds and never jumps; `now` is the site's date and time, which may."""
        self._tick, self._t, self._now, self._inbox = tick, t, now, inbox
        self.checks: list[Check] = []
        self.decisions, self.said, self.board.looked_up = [], [], []
        self.asked_for: list[type] = []
        """The kinds of input that leaves have asked for in this tick."""
        self.addressed: dict[str, int | None] = {}
        """Whom those words were for, where the leaf knows."""
        self.faults: list[str] = []
        self.arbiter.orders = []

    def received(self, *kinds: type[In]) -> list[In]:
        """This tick's inputs of these kinds, oldest first."""
        self.asked_for += kinds
        found = [message for message in self._inbox if isinstance(message, kinds)]
        self.board.stirs += len(found)
        return found

    def note(self, node: int, facts: tuple[Fact, ...]) -> Check:
        """Record what a condition has compared."""
        self.checks.append(check := Check(node, self._tick, facts))
        return check

    @property
    def language(self) -> str:
        """The code of the present visitor's language, or else of the site's first."""
        held = self.board[LANGUAGE]
        code = (held.code if held else "") if self._speaking is None else self._speaking
        return code or self.config.spoken[0]

    @property
    def local_config(self) -> TreeConfig:
        """With the phrases of the visitor's language."""
        return self.config.in_language(self.language)

    @contextmanager
    def speaking(self, language: str) -> Iterator[list[str]]:
        """Word things in that language, or in the site's first for "". It yields the language of each text drawn on."""
        outer = self._speaking, self._drawn_on
        self._speaking, self._drawn_on = language, []
        try:
            yield self._drawn_on
        finally:
            self._speaking, self._drawn_on = outer

    def phrase(self, key: str, /, **values: object) -> str:
        """In the visitor's language, if it has that phrase. One for hosts or staff is always in the site's first."""
        return self._source(found=key in self.config.translations.get(self.language, ())).phrase(key, **values)

    def local(self, text: str) -> str:
        """One of the site's own texts, such as a topic's answer, in the visitor's language if it was given in that."""
        return self._source(found=self.language in versions_of(text)).local(text)

    def _source(self, *, found: bool) -> TreeConfig:
        config = self.local_config if found else self.config
        if self._speaking is not None:
            self._drawn_on.append(config.spoken[0])
        return config
