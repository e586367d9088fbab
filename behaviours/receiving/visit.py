"""The visit under way: a form that the visitor's answers fill in, and the leaves that read and speak from it."""

from dataclasses import dataclass, field
from datetime import datetime
from enum import StrEnum
from typing import Any, Literal, NamedTuple

from py_trees.common import Status

from behaviours.board import Key
from behaviours.leaves.leaf import Leaf
from behaviours.leaves.stock import Speak
from behaviours.perceiving.people import SERVING
from knowledge.receiving.directory import Claim, Finding, Match
from perception.percepts.base import Input
from perception.percepts.speech import Asking, Meaning

Purpose = Literal["check_in", "leaving", "delivery", "staff", "returning", "help", "nothing"]
PURPOSES: dict[str, Purpose] = {
    "check_in": "check_in",
    "sign_out": "leaving",
    "delivery": "delivery",
    "staff": "staff",
    "my_meeting": "returning",
    "group": "check_in",
}
"""By intent."""
Question = Literal[
    "opening",
    "which",
    "urgent",
    "name",
    "full_name",
    "host",
    "which_host",
    "spell_visitor",
    "spell_host",
    "confirm",
    "mistake",
    "companion",
    "recipient",
    "parcel",
    "leaver",
    "call",
    "more",
    "offer",
    "code",
    "kind",
    "detail",
    "agreement",
]


class Answering(NamedTuple):
    """How a question can be answered."""

    asking: Asking
    choices: tuple[str, ...]
    """The kiosk's buttons, as in the phrases' `[choice]`."""
    field: str = ""
    """The kiosk's field: name, host, code or detail."""


QUESTIONS: dict[Question | None, Answering] = {
    None: Answering("opening", ("check_in", "code", "leaving", "delivery", "help")),
    "opening": Answering("opening", ("check_in", "code", "leaving", "delivery", "help")),
    "which": Answering("opening", ()),
    "urgent": Answering("confirm", ("yes", "no")),
    "name": Answering("name", ("code", "help"), "name"),
    "full_name": Answering("name", ("code", "help"), "name"),
    "host": Answering("host", ("unsure", "help"), "host"),
    "which_host": Answering("host", ("unsure",), "host"),
    "spell_visitor": Answering("spelling", ("code", "help"), "name"),
    "spell_host": Answering("spelling", ("code", "help"), "host"),
    "confirm": Answering("confirm", ("yes", "no")),
    "mistake": Answering("confirm", ("wrong_name", "wrong_host")),
    "companion": Answering("name", ("finished",), "name"),
    "recipient": Answering("host", ("unsure",), "host"),
    "parcel": Answering("confirm", ("yes", "no")),
    "leaver": Answering("name", ("code", "help"), "name"),
    "call": Answering("confirm", ("yes", "no")),
    "more": Answering("more", ("finished", "check_in", "help")),
    "offer": Answering("offer", ("yes", "no")),
    "code": Answering("code", ("help",), "code"),
    "kind": Answering("opening", ()),
    "detail": Answering("opening", ("help",), "detail"),
    "agreement": Answering("offer", ("accept", "decline")),
}
OPEN_QUESTIONS = (None, "opening", "more", "offer")
"""Those that belong to no errand."""
DONE_SHOWN_S = 4.5
"""How long the kiosk shows the end of an errand."""


@dataclass(frozen=True)
class Touched(Input):
    """Someone is tapping or typing on the kiosk."""


class VisitStage(StrEnum):
    GREETED = "greeted"
    DETAILS = "giving details"
    CONFIRMING = "confirming"
    CHECKED_IN = "checked in"
    SERVED = "served"


@dataclass(frozen=True)
class Need:
    """Why a person is wanted, for staff. It does not hold the visitor's name."""

    kind: str
    """person, access, waiting, badge, topic, question, agreement or stuck."""
    words: str = ""
    """Their own, or the topic's title."""
    errand: str = ""
    """The kind of visit that the robot could not see through, and the host or department that it was for."""
    host: str = ""


@dataclass(frozen=True)
class Visit:
    began_at: float
    purpose: Purpose = "check_in"
    """What is still to be done for them."""
    claim: Claim = Claim()  # noqa: RUF009
    finding: Finding | Literal["unknown visitor"] | None = None
    confirmed: bool = False
    host_told: bool | None = None
    """Set once the office has logged them, until they have been told so."""
    errand_run: bool = False
    """They are signed out, or their delivery is announced, and they have yet to be told so."""
    checked_in: Match | None = None
    """The last of their party to have been told so."""
    group: bool = False
    """More of their party may have to be checked in."""
    topic: str | None = None
    """A question that has yet to be answered: its title, or empty if the site has no answer."""
    apology: str | None = None
    """The phrase for a misunderstanding that has yet to be mended."""
    misunderstandings: int = 0
    finished: bool = False
    question: Question | None = None
    asked_at: float | None = None
    """When the question ended. None while it has to be asked, or asked again."""
    unspoken: bool = False
    """The question was put at the kiosk alone, and is to be put aloud once the robot is back in service."""
    prompted: bool = False
    """They have been asked again after a silence."""
    active_at: float | None = None
    """Their last word or touch."""
    typing: bool = False
    lines: tuple[str, ...] = ()
    """What they have been told since their last answer."""
    shown: str | None = None
    """The topic whose answer is among those lines."""
    errands_done: int = 0
    logged: tuple[int, ...] = ()
    """The visits in the log that are theirs, or their party's."""
    leaver: int | None = None
    """The visit that is read back for signing out."""
    staying: bool = False
    """They have said no to that, and have yet to be told that nobody was signed out."""
    staff_told: bool | None = None
    """Set once a person has been called for them, until they have been told whether that got through."""
    declared: bool = False
    """They have said what they came for. Until then a check-in is only assumed."""
    disputed: bool = False
    """They have said no to the read-back, and not which part is wrong."""
    refused_name: str = ""
    """The last that they said was wrong, of which they may correct one word."""
    warned: bool = False
    """They have been told that staff will be called at the next misunderstanding."""
    name_unclear: bool = False
    """They have said a name that the recogniser could not verify, so it has to be spelt or typed."""
    need: Need | None = None
    """A person is to be offered or, once the purpose is "help", called."""
    readings: tuple[Meaning, ...] = ()
    """Two meanings of their last words, between which they have to choose."""
    remark: str = ""
    """The phrase that is owed to them before the next question."""
    subject: str = ""
    """What fills its blank: a room, or words that they have asked to hear again."""
    chat: str = ""
    """The kind of small talk that has yet to be answered."""
    unanswered: str = ""
    """A question of theirs that has yet to be kept for staff."""
    asked: tuple[str, ...] = ()
    """The last few questions, as they were worded."""
    phrase: str = ""
    """The key of the last."""
    titled: str = ""
    """A surname with the title that they gave it, such as "Madame Roux"."""
    answered: Question | None = None
    """The question that was open when they last spoke."""
    offered_more: bool = False
    """They have been asked whether there is anything else, which happens once."""
    lingering: bool = False
    """All that they last asked for is done, and the robot only listens."""
    doubts: int = 0
    """How many times running they have been asked again, because someone else may have answered."""
    last_errand: Purpose = "nothing"
    wants_code: bool = False
    """They would rather give a code than a name."""
    details: dict[str, str] = field(default_factory=dict)
    """By name, the site's own fields that they have answered, in that order. One that they skipped is empty."""
    agreed_at: datetime | None = None
    drafts: dict[str, str] = field(default_factory=dict)
    """What each of the kiosk's fields last held, which it shows again when they go back to it."""
    closes_at: float | None = None
    """The kiosk is warning them that the form will be cleared at this time."""
    clears_at: float | None = None
    """Their errand at the kiosk is done, and the screen is the next visitor's from this time."""

    @property
    def needs_full_name(self) -> bool:
        """The log is searched by whole names only. For a check-in, the look-up says whether a part will do."""
        if self.purpose in ("leaving", "returning"):
            return (
                self.claim.is_name_partial and self.finding == "unknown visitor" and "visitor" not in self.claim.unknown
            )
        is_refused = self.claim.name == self.refused_name and "visitor" not in self.claim.unknown
        return self.finding == "full name" or (self.claim.is_name_partial and is_refused)

    @property
    def need_when_stuck(self) -> Need:
        return Need("stuck", errand=self.claim.kind, host=self.claim.host or self.claim.department)

    def is_cleared(self, t: float) -> bool:
        """Whether the kiosk has moved on from their errand, with nothing more owed to them."""
        return self.clears_at is not None and t >= self.clears_at and self.question == "more" and self.topic is None

    @property
    def errand(self) -> str:
        """Tells this errand from every other in the run."""
        return f"{self.began_at}/{self.errands_done}"

    @property
    def stage(self) -> VisitStage:
        if self.checked_in:
            return VisitStage.CHECKED_IN
        if self.purpose == "nothing":
            return VisitStage.SERVED
        if isinstance(self.finding, Match):
            return VisitStage.CONFIRMING
        return VisitStage.GREETED if self.active_at is None else VisitStage.DETAILS


VISIT: Key[Visit | None] = Key("visit", Visit | None, None, personal=True)
UNCHECKED: dict[str, Any] = {
    "finding": None,
    "confirmed": False,
    "host_told": None,
    "errand_run": False,
    "leaver": None,
    "staying": False,
    "disputed": False,
    "staff_told": None,
    "details": {},
    "agreed_at": None,
}
"""What has to be established afresh whenever a detail changes."""
BLANK: dict[str, Any] = {
    "purpose": "nothing",
    "claim": Claim(),
    "declared": False,
    "name_unclear": False,
    "refused_name": "",
    "warned": False,
    "wants_code": False,
    "drafts": {},
    **UNCHECKED,
}
"""No errand is under way."""


class VisitLeaf(Leaf):
    """A leaf that is ticked only while a visit is under way."""

    @property
    def form(self) -> Visit:
        """Not called `visit`, since py_trees has a method of that name."""
        return self.board.present(VISIT)

    def done(self, **changes: Any) -> None:
        """Their errand is over, and the form is blank for another."""
        count = {"errands_done": self.form.errands_done + 1, "last_errand": self.form.purpose}
        self.board.amend(VISIT, **BLANK | count | changes)

    def misunderstood(self, apology: str, **changes: Any) -> None:
        """What was typed has not been misheard, so it does not count towards calling staff."""
        count = self.form.misunderstandings + (not self.form.typing)
        self.board.amend(VISIT, apology=apology, misunderstandings=count, **changes)

    def wind_up(self) -> None:
        """Have the kiosk cleared soon, if that is where their errand was done."""
        if self.form.typing and self.form.question == "more":
            self.board.amend(VISIT, clears_at=self.desk.t + DONE_SHOWN_S)

    def whom(self) -> int | None:
        return self.board[SERVING]


class Tell(VisitLeaf, Speak):
    """Words for the visitor. Only when they are out does the form change, so an interrupted step is taken again."""

    def begin(self) -> None:
        visit = self.board[VISIT]
        if visit and (words := self.words()) not in visit.lines:
            self.board.amend(VISIT, lines=(*visit.lines, words))

    def told(self) -> None:
        """Called when the words are out."""

    def act(self) -> Status:
        if (status := super().act()) is Status.SUCCESS:
            self.told()
        return status
