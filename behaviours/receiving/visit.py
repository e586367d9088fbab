"""The visit under way: a form that the visitor's answers fill in, and the leaves that read and speak from it."""

from dataclasses import dataclass
from enum import StrEnum
from typing import Any, Literal

from py_trees.common import Status

from behaviours.board import Key
from behaviours.leaves.leaf import Leaf
from behaviours.leaves.stock import Speak
from behaviours.perceiving.people import SERVING
from knowledge.receiving.directory import Claim, Finding, Match
from perception.percepts.base import Input

Purpose = Literal["check_in", "leaving", "delivery", "staff", "help", "nothing"]
Question = Literal[
    "opening",
    "name",
    "host",
    "spell_visitor",
    "spell_host",
    "confirm",
    "companion",
    "recipient",
    "leaver",
    "more",
    "offer",
]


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
}
"""What has to be established afresh whenever a detail changes."""


class VisitLeaf(Leaf):
    """A leaf that is ticked only while a visit is under way."""

    @property
    def form(self) -> Visit:
        """Not called `visit`, since py_trees has a method of that name."""
        return self.board.present(VISIT)

    def done(self, **changes: Any) -> None:
        """Their errand is over, and the form is blank for another."""
        blank = {"purpose": "nothing", "claim": Claim(), "errands_done": self.form.errands_done + 1, **UNCHECKED}
        self.board.amend(VISIT, **blank | changes)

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
