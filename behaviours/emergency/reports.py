"""Hearing a report of an emergency, and what staff do about it."""

from dataclasses import dataclass, replace
from datetime import datetime
from typing import Literal, get_args

from py_trees.common import Status

from behaviours.board import Key
from behaviours.commands.office import AlertDelivered, EvacuationLogged
from behaviours.config import TreeConfig
from behaviours.desk import Desk
from behaviours.leaves.action import Action
from behaviours.perceiving.people import SERVING
from behaviours.perceiving.speech import said_to, take
from behaviours.receiving.greeting import GREETED
from behaviours.receiving.visit import VISIT
from knowledge.emergency import detection
from knowledge.emergency.detection import Kind
from perception.percepts.base import Input
from perception.percepts.people import Fall
from perception.percepts.speech import Meaning
from perception.text import fold

DETAILS_FOR_S = 60.0
"""Whatever is said this soon after a report is passed on with it: it may tell where, or who. All that is typed is."""
MOST_QUOTES = 8
_GRAVEST_FIRST: tuple[Kind, ...] = ("fire", "gas", "threat", "trapped", "medical")

Progress = Literal["raised", "delivered", "acknowledged"]


@dataclass(frozen=True)
class Acknowledged(Input):
    """A member of staff has seen the alert."""

    subject: str = ""
    """That of the report, where they came by its link. Otherwise it is whichever is open."""


@dataclass(frozen=True)
class AllClear(Input):
    """Staff have ended the emergency, which also acknowledges it."""


@dataclass(frozen=True)
class Evacuate(Input):
    """Staff order everyone out. During a drill, an order that is no drill takes its place."""

    drill: bool = False
    by: str = ""


@dataclass(frozen=True)
class EndEvacuation(Input):
    by: str = ""


@dataclass(frozen=True)
class Quote:
    at: datetime
    words: str
    seen: bool = False
    """The words are the desk's own, and tell what its camera saw."""


@dataclass(frozen=True)
class Report:
    """What staff have yet to acknowledge."""

    kinds: tuple[Kind, ...]
    quotes: tuple[Quote, ...]

    @property
    def subject(self) -> str:
        return f"emergency of {self.quotes[0].at:%Y-%m-%d %H:%M:%S}"


@dataclass(frozen=True)
class Emergency:
    """What the desk attends to in place of its work."""

    kinds: tuple[Kind, ...]
    """All that have been reported, gravest first."""
    began: datetime
    reported: datetime
    """The latest report."""
    alert: Progress = "raised"
    advising: tuple[Kind, ...] = ()
    """The kinds for which advice was last begun."""
    advised: bool = False
    told: Progress = "raised"
    """How much the lobby has been told of the alert."""
    language: str = ""
    """That of the advice, which outlasts a restart with it."""


REPORT: Key[Report | None] = Key("unacknowledged report", Report | None, None, personal=True, kept=True)
EMERGENCY: Key[Emergency | None] = Key("emergency", Emergency | None, None, personal=True, kept=True)
ALERT_DUE = Key("emergency alert due", bool, False)


def kind_reported(text: str, config: TreeConfig) -> Kind | None:
    """By the plain signs alone, for a source that has to decide whether to pass words on at all."""
    buttons = {fold(config.phrases[f"emergency_button.{kind}"]): kind for kind in get_args(Kind)}
    return buttons.get(fold(text)) or detection.kind_of(text, config.emergency.words)


def is_urgent(message: Input) -> bool:
    """Whether it concerns an emergency, and so must never be held back."""
    if isinstance(message, Meaning):
        return message.intent == "emergency"
    evacuation = Evacuate | EndEvacuation | EvacuationLogged
    return isinstance(message, Fall | Acknowledged | AllClear | AlertDelivered | evacuation)


def _is_withdrawal(text: str, config: TreeConfig) -> bool:
    """The phrase must stand alone, so that neither "this is not a false alarm" nor "is it one?" ends anything."""
    if "?" in text or fold(text).partition(" ")[0] in fold(config.phrases["emergency_listen.asking"]).split():
        return False
    phrases = config.phrases["emergency_button.false_alarm"], *config.phrases["emergency_listen.withdrawals"].split(";")
    asides = fold(config.phrases["emergency_listen.asides"]).split()
    said, *known = ([word for word in fold(one).split() if word not in asides] for one in (text, *phrases))
    return bool(said) and said in known


def _with(kinds: tuple[Kind, ...], kind: str) -> tuple[Kind, ...]:
    """A later report adds to the advice, and never takes the way out of a fire away."""
    return tuple(one for one in _GRAVEST_FIRST if one in (*kinds, kind)) or ("other",)


def open_emergency(desk: Desk, kind: str, quote: Quote) -> None:
    """Or add to the one that is under way."""
    report, emergency = desk.board[REPORT], desk.board[EMERGENCY]
    kinds = _with(emergency.kinds if emergency else (), kind)
    going_on = replace(emergency, kinds=kinds, reported=quote.at, advised=False) if emergency and report else None
    desk.board[EMERGENCY] = going_on or Emergency(kinds, quote.at, quote.at)
    _pass_on(desk, quote, Report(kinds, report.quotes if report else ()))


def _pass_on(desk: Desk, new: Quote, report: Report | None) -> None:
    """Words that are new to this emergency alert staff at once. The first stay, however many follow."""
    began = desk.board.present(EMERGENCY).began
    if report and (new.seen or all(fold(one.words) != fold(new.words) for one in report.quotes if one.at >= began)):
        first, *later = *report.quotes, new
        desk.board[REPORT] = replace(report, quotes=(first, *later[1 - MOST_QUOTES :]))
        desk.board[ALERT_DUE] = True


class HearEmergencies(Action):
    """Take every report of an emergency, and all that is said during one."""

    def act(self) -> Status:
        self._hear_staff()
        emergency = self.board[EMERGENCY]
        if emergency and self._since(emergency.reported) >= self.desk.config.emergency.hold_s:
            self._end()
        for utterance in said_to(self.board, "emergency"):
            take(self.board, utterance)
            self._take(utterance.meaning)
        return Status.RUNNING

    def _hear_staff(self) -> None:
        for message in self.desk.received(AlertDelivered, Acknowledged, AllClear):
            match message:
                case AlertDelivered(subject) if (report := self.board[REPORT]) and subject == report.subject:
                    self.board.amend(EMERGENCY, alert="delivered")
                case Acknowledged(subject) if (report := self.board[REPORT]) and subject in ("", report.subject):
                    self.board.clear(REPORT, ALERT_DUE)
                    self.board.amend(EMERGENCY, alert="acknowledged")
                case AllClear():
                    self.board.clear(REPORT, ALERT_DUE)
                    self._end()

    def _end(self) -> None:
        """The visit that it broke into is dropped, or its names would be read out to whoever is there by now."""
        if self.board[EMERGENCY]:
            self.board.clear(EMERGENCY, VISIT, SERVING, GREETED)

    def _take(self, meaning: Meaning) -> None:
        config, report, emergency = self.desk.config, self.board[REPORT], self.board[EMERGENCY]
        heard, quote = meaning.heard, Quote(self.desk.now, meaning.heard.text)
        if meaning.intent == "emergency":
            open_emergency(self.desk, meaning.kind, quote)
        elif emergency is None or not fold(heard.text):
            return
        elif any(_is_withdrawal(heard.text, one) for one in (config, self.desk.local_config)):
            # The alert stays: whoever made a threat could also say this.
            _pass_on(self.desk, quote, report)
            self.board.clear(EMERGENCY)
        elif meaning.intent != "language" and (heard.is_typed or self._since(emergency.reported) < DETAILS_FOR_S):
            _pass_on(self.desk, quote, report or (Report(emergency.kinds, ()) if heard.is_typed else None))
        self.board.amend(EMERGENCY, advised=False)

    def _since(self, then: datetime) -> float:
        """By the date, which outlasts a restart."""
        return abs(self.desk.now.timestamp() - then.timestamp())
