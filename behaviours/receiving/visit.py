"""The visit under way: a form that the visitor's answers fill in, and the leaves that read and speak from it."""

from dataclasses import dataclass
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
]


class Answering(NamedTuple):
    """How a question can be answered."""

    asking: Asking
    choices: tuple[str, ...]
    """The kiosk's buttons, as in the phrases' `[choice]`."""
    wants_text: bool = True


QUESTIONS: dict[Question | None, Answering] = {
    None: Answering("opening", ("check_in", "leaving", "delivery", "help"), False),
    "opening": Answering("opening", ("leaving", "delivery", "staff", "help")),
    "which": Answering("opening", ("cancel",), False),
    "urgent": Answering("confirm", ("yes", "no"), False),
    "name": Answering("name", ("help", "cancel")),
    "full_name": Answering("name", ("help", "cancel")),
    "host": Answering("host", ("unsure", "cancel")),
    "which_host": Answering("host", ("unsure", "cancel")),
    "spell_visitor": Answering("spelling", ("help", "cancel")),
    "spell_host": Answering("spelling", ("help", "cancel")),
    "confirm": Answering("confirm", ("yes", "no"), False),
    "mistake": Answering("confirm", ("wrong_name", "wrong_host", "cancel")),
    "companion": Answering("name", ("finished",)),
    "recipient": Answering("host", ("unsure", "cancel")),
    "parcel": Answering("confirm", ("yes", "no"), False),
    "leaver": Answering("name", ("help", "cancel")),
    "call": Answering("confirm", ("yes", "no"), False),
    "more": Answering("more", ("finished", "help"), False),
    "offer": Answering("offer", ("yes", "no"), False),
}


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
    """person, access, waiting, badge, topic, question or stuck."""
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
}
"""What has to be established afresh whenever a detail changes."""
BLANK: dict[str, Any] = {
    "purpose": "nothing",
    "claim": Claim(),
    "declared": False,
    "name_unclear": False,
    "refused_name": "",
    "warned": False,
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
        self.board.amend(VISIT, apology=apology, misunderstandings=self.form.misunderstandings + 1, **changes)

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
