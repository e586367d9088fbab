"""Hearing a report of an emergency, and what staff do about it."""

from dataclasses import dataclass, replace
from datetime import datetime
from typing import Literal, get_args

from py_trees.common import Status

from behaviours.board import Key
from behaviours.commands.office import AlertDelivered
from behaviours.config import TreeConfig
from behaviours.desk import Desk
from behaviours.leaves.action import Action
from behaviours.perceiving.people import SERVING
from behaviours.perceiving.speech import UTTERANCES
from behaviours.receiving.greeting import GREETED
from behaviours.receiving.visit import VISIT
from knowledge.emergency import detection
from knowledge.emergency.detection import Kind
from knowledge.explanations.questions import is_about_conduct
from perception.percepts.base import Input
from perception.percepts.speech import Heard
from perception.text import fold

DETAILS_FOR_S = 60.0
"""Whatever is said this soon after a report is passed on with it: it may tell where, or who."""
MOST_QUOTES = 8

Progress = Literal["raised", "delivered", "acknowledged"]


@dataclass(frozen=True)
class Acknowledged(Input):
    """A member of staff has seen the alert."""


@dataclass(frozen=True)
class AllClear(Input):
    """Staff have ended the emergency, which also acknowledges it."""


@dataclass(frozen=True)
class Quote:
    at: datetime
    words: str


@dataclass(frozen=True)
class Report:
    """What staff have yet to acknowledge."""

    kind: Kind
    quotes: tuple[Quote, ...]

    @property
    def subject(self) -> str:
        return f"emergency of {self.quotes[0].at:%Y-%m-%d %H:%M:%S}"


@dataclass(frozen=True)
class Emergency:
    """What the desk attends to in place of its work."""

    kind: Kind
    reported_at: float
    alert: Progress = "raised"
    advising: Kind | None = None
    """The kind for which advice was last begun."""
    advised: bool = False
    told: Progress = "raised"
    """How much the lobby has been told of the alert."""


REPORT: Key[Report | None] = Key("unacknowledged report", Report | None, None, personal=True, kept=True)
EMERGENCY: Key[Emergency | None] = Key("emergency", Emergency | None, None, personal=True)
ALERT_DUE = Key("emergency alert due", bool, False)


def kind_reported(text: str, config: TreeConfig) -> Kind | None:
    buttons = {fold(config.phrases[f"emergency_button.{kind}"]): kind for kind in get_args(Kind)}
    return buttons.get(fold(text)) or detection.kind_of(text, config.emergency.words)


def is_urgent(message: Input, config: TreeConfig) -> bool:
    """Whether it concerns an emergency, and so must never be held back."""
    if isinstance(message, Heard):
        return kind_reported(message.text, config) is not None
    return isinstance(message, Acknowledged | AllClear | AlertDelivered)


def _is_withdrawal(text: str, config: TreeConfig) -> bool:
    """The phrase must stand alone, so that "this is not a false alarm" ends nothing."""
    phrases = config.phrases["emergency_button.false_alarm"], *config.phrases["emergency_listen.withdrawals"].split(";")
    asides = fold(config.phrases["emergency_listen.asides"]).split()
    said, *known = ([word for word in fold(one).split() if word not in asides] for one in (text, *phrases))
    return bool(said) and said in known


class HearEmergencies(Action):
    """Take every report of an emergency, and all that is said during one, before any other branch can."""

    def __init__(self, desk: Desk) -> None:
        super().__init__(desk)
        detection.load()

    def act(self) -> Status:
        self._hear_staff()
        emergency = self.board[EMERGENCY]
        if emergency and self.desk.t - emergency.reported_at >= self.desk.config.emergency.hold_s:
            self._end()
        if taken := [heard for heard in self.desk.received(Heard) if self._take(heard.text)]:
            self.board[UTTERANCES] = tuple(one for one in self.board[UTTERANCES] if one.heard not in taken)
        return Status.RUNNING

    def _hear_staff(self) -> None:
        for message in self.desk.inbox:
            match message:
                case AlertDelivered(subject) if (report := self.board[REPORT]) and subject == report.subject:
                    self.board.amend(EMERGENCY, alert="delivered")
                case Acknowledged():
                    self.board.clear(REPORT, ALERT_DUE)
                    self.board.amend(EMERGENCY, alert="acknowledged")
                case AllClear():
                    self.board.clear(REPORT, ALERT_DUE)
                    self._end()

    def _end(self) -> None:
        """The visit that it broke into is dropped, or its names would be read out to whoever is there by now."""
        if self.board[EMERGENCY]:
            self.board.clear(EMERGENCY, VISIT, SERVING, GREETED)

    def _take(self, text: str) -> bool:
        config, report, emergency = self.desk.config, self.board[REPORT], self.board[EMERGENCY]
        if kind := kind_reported(text, config):
            kind = emergency.kind if emergency and kind == "other" else kind
            going_on = replace(emergency, kind=kind, reported_at=self.desk.t) if emergency and report else None
            self.board[EMERGENCY] = going_on or Emergency(kind, self.desk.t)
            self._pass_on(text, replace(report, kind=kind) if report else Report(kind, ()))
        elif emergency is None or is_about_conduct(text):
            return False
        elif _is_withdrawal(text, config):
            # The alert stays: whoever made a threat could also say this.
            self.board.clear(EMERGENCY)
            self._pass_on(text, report)
        elif not fold(text):
            return True
        elif self.desk.t - emergency.reported_at < DETAILS_FOR_S:
            self._pass_on(text, report)
        self.board.amend(EMERGENCY, advised=False)
        return True

    def _pass_on(self, text: str, report: Report | None) -> None:
        """New words alert staff at once. The first stay, however many follow."""
        if report and all(fold(quote.words) != fold(text) for quote in report.quotes):
            first, *later = *report.quotes, Quote(self.desk.now, text)
            self.board[REPORT] = replace(report, quotes=(first, *later[1 - MOST_QUOTES :]))
            self.board[ALERT_DUE] = True
