"""Questions to the visitor, and what is done when no good answer comes."""

from py_trees.common import Status

from behaviours.commands.office import UNCONFIRMED, Alert
from behaviours.desk import Desk
from behaviours.leaves.action import Action
from behaviours.leaves.condition import Condition, Facts, condition
from behaviours.leaves.stock import HALTED_BY
from behaviours.receiving.checking_in import OFFICE_WITHIN_S
from behaviours.receiving.parting import silence
from behaviours.receiving.visit import VISIT, Question, Tell, VisitLeaf
from knowledge.reasons.facts import Fact
from knowledge.receiving.directory import Match

HELP_LASTS_S = 1800.0
_ASKING: dict[Question, tuple[str, str]] = {
    "opening": ("Ask name and host", "ask name"),
    "name": ("Ask their name", "ask name"),
    "host": ("Ask for the host", "ask host"),
    "spell_visitor": ("Ask to spell their name", "ask spelling"),
    "spell_host": ("Ask to spell the host", "ask spelling"),
    "confirm": ("Ask to confirm", "confirm"),
    "companion": ("Ask who else", "ask who else"),
    "recipient": ("Ask for the recipient", "ask recipient"),
    "leaver": ("Ask who is leaving", "ask name"),
    "more": ("Offer more help", "offer more help"),
}


class Ask(Tell):
    """Put a question. An answer counts from its first word."""

    def __init__(self, desk: Desk, question: Question) -> None:
        name, self.decision = _ASKING[question]
        super().__init__(desk, name)
        self.question = question

    def begin(self) -> None:
        super().begin()
        self.board.amend(VISIT, question=self.question)

    def words(self) -> str:
        match = self.form.finding
        names = {"visitor": match.visitor, "host": match.host} if isinstance(match, Match) else {}
        return self.desk.phrase(f"ask.{self.question}", **names)

    def told(self) -> None:
        self.board.amend(VISIT, asked_at=self.desk.t, unspoken=self.board[HALTED_BY] is not None)


class AskLeaver(Ask):
    """Put a question about signing out. It says no more of the visit than the visitor's name."""

    def __init__(self, desk: Desk, question: Question, name: str, decision: str) -> None:
        super().__init__(desk, question)
        self.name, self.decision = name, decision

    def words(self) -> str:
        match = self.form.finding
        return self.desk.phrase(
            f"ask.leaver_{self.question}", visitor=match.visitor if isinstance(match, Match) else ""
        )


@condition
def is_answer_awaited(desk: Desk) -> Fact:
    """A question has been put, and not answered."""
    return Fact("waiting for an answer", desk.board.present(VISIT).asked_at is not None)


class WaitForAnswer(VisitLeaf, Action):
    """Listen. If anything comes between, the question is put again afterwards."""

    def act(self) -> Status:
        return Status.SUCCESS if self.form.asked_at is None else Status.RUNNING

    def end(self) -> None:
        self.board.amend(VISIT, asked_at=None)


@condition
def is_answer_overdue(desk: Desk) -> Facts:
    """They have been silent for some time, and the answer is needed."""
    visit = desk.board.present(VISIT)
    needed = Fact("answer needed", visit.question != "more")
    return (silence(visit, desk.t, desk.config.reception.silence_s), needed)


class Prompt(Tell):
    """Mention the tablet, before asking once more."""

    decision = "prompt"

    def begin(self) -> None:
        self.board.amend(VISIT, prompted=True)

    def words(self) -> str:
        return f"{self.desk.phrase('sorry.silence')} {self.desk.phrase('sorry.tablet')}"


@condition
def is_misunderstood(desk: Desk) -> Fact:
    """Their last answer was not understood, or led nowhere."""
    return Fact("last answer understood", desk.board.present(VISIT).apology is None, "is", False)


@condition
def is_speech_failing(desk: Desk) -> Facts:
    """Speaking has gone wrong more than once."""
    visit = desk.board.present(VISIT)
    limit = desk.config.reception.tablet_after
    return (
        Fact("misunderstandings", visit.misunderstandings, "at least", limit),
        Fact("visitor is typing", visit.typing, "is", False),
    )


class Apologise(Tell):
    """Say what went wrong, before asking again."""

    decision = "apologise"

    def words(self) -> str:
        return self.desk.phrase(f"sorry.{self.form.apology}")

    def told(self) -> None:
        self.board.amend(VISIT, apology=None)


class OfferTablet(Apologise):
    """Say what went wrong, and that they can type."""

    decision = "offer tablet"

    def words(self) -> str:
        return f"{super().words()} {self.desk.phrase('sorry.tablet')}"


class IsHumanNeeded(VisitLeaf, Condition):
    """They have asked for a person, or the robot cannot see them through."""

    def check(self) -> bool:
        limit = self.desk.config.reception.human_after
        return self.holds(Fact("misunderstandings", self.form.misunderstandings, "at least", limit)) or self.holds(
            Fact("a person is needed", self.form.purpose == "help")
        )


class CallHuman(VisitLeaf, Action):
    """Ask staff to come to the desk."""

    decision = "call a human"

    def act(self) -> Status:
        if self.form.staff_told is not None:
            return Status.SUCCESS
        if not self.has_succeeded and self.elapsed_s < OFFICE_WITHIN_S:
            title, text = self.desk.phrase("message.help"), self.desk.phrase("message.help_text")
            return self.keep(Alert(title, text, subject=f"help {self.form.errand}", lasts_s=HELP_LASTS_S, confirm=True))
        outcome = self.hold.outcome if self.hold else None
        self.board.amend(VISIT, staff_told=bool(outcome and outcome.ok and outcome.detail != UNCONFIRMED))
        return Status.SUCCESS


class SayHelpIsComing(Tell):
    """Tell them that a person has been called, or that the call has not got through."""

    def words(self) -> str:
        return self.desk.phrase("sorry.human" if self.form.staff_told else "sorry.human_untold")

    def told(self) -> None:
        self.done(misunderstandings=0, apology=None, group=False, staff_told=None)


class GiveUp(VisitLeaf, Action):
    """Leave this visitor to a person."""

    def act(self) -> Status:
        self.board.amend(VISIT, purpose="help")
        return Status.SUCCESS
