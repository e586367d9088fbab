"""Questions to the visitor, and what is done when no good answer comes."""

from py_trees.common import Status

from behaviours.commands.robot import Ability
from behaviours.desk import Desk
from behaviours.leaves.action import Action
from behaviours.leaves.approval import PROPOSALS
from behaviours.leaves.condition import Facts, condition
from behaviours.leaves.stock import HALTED_BY
from behaviours.perceiving.robot import ROBOT
from behaviours.receiving.parting import silence
from behaviours.receiving.screen import topic_called
from behaviours.receiving.visit import VISIT, Question, Tell, VisitLeaf
from knowledge.reasons.facts import Fact
from knowledge.receiving.directory import Match, Namesakes
from perception.percepts.speech import Meaning

REMEMBERED = 12
"""Questions."""
_ASKING: dict[Question, tuple[str, str]] = {
    "urgent": ("Ask if it is an emergency", "ask what was meant"),
    "name": ("Ask their name", "ask name"),
    "full_name": ("Ask their full name", "ask name"),
    "spell_visitor": ("Ask to spell their name", "ask spelling"),
    "spell_host": ("Ask to spell the host", "ask spelling"),
    "mistake": ("Ask which name is wrong", "ask name"),
    "companion": ("Ask who else", "ask who else"),
    "recipient": ("Ask for the recipient", "ask recipient"),
    "leaver": ("Ask who is leaving", "ask name"),
    "code": ("Ask for their code", "ask for a code"),
}


class Ask(Tell):
    """Put a question, in other words if it has been put before. An answer counts from its first word."""

    def __init__(self, desk: Desk, question: Question, name: str = "", decision: str = "") -> None:
        name, self.decision = (name, decision) if name else _ASKING[question]
        super().__init__(desk, name)
        self.question = question

    def wording(self) -> tuple[str, dict[str, str]]:
        """The phrase, and what fills its blanks."""
        return f"ask.{self.question}", {}

    def begin(self) -> None:
        (key, values), asked = self.wording(), self.form.asked
        keys = [one for one in (key, f"{key}_again", f"{key}_last") if one in self.desk.config.phrases]
        first, *others = worded = [self.desk.phrase(one, **values) for one in keys]
        later = [words for words in others if words not in asked[-1:]] or others
        words = later[0] if first in asked and later else first
        # The first wording is remembered for as long as any other is in use.
        earlier = [one for one in asked if one not in (first, words)][-REMEMBERED:]
        asked = tuple(dict.fromkeys((*earlier, first, words)))
        self.board.amend(VISIT, question=self.question, asked=asked, phrase=keys[worded.index(words)])
        super().begin()

    def words(self) -> str:
        return self.desk.phrase(self.form.phrase, **self.wording()[1])

    def told(self) -> None:
        self.board.amend(VISIT, asked_at=self.desk.t, unspoken=self.board[HALTED_BY] is not None)


class AskOpening(Ask):
    """Ask for both names or, at the kiosk, which has a button for each errand, how the desk can help."""

    def __init__(self, desk: Desk) -> None:
        super().__init__(desk, "opening", "Ask name and host", "ask name")

    def wording(self) -> tuple[str, dict[str, str]]:
        return "choice.prompt" if self.form.typing else "ask.opening", {}


class AskHost(Ask):
    """Ask whom they have come to see or, if they have named a department, for a name in it."""

    def __init__(self, desk: Desk) -> None:
        super().__init__(desk, "host", "Ask for the host", "ask host")

    def wording(self) -> tuple[str, dict[str, str]]:
        department = self.form.claim.department
        return "ask.host_in" if department else "ask.host", {"department": department}


class ReadBack(Ask):
    """Read the match back. It says no more of the appointment than they have given."""

    def __init__(self, desk: Desk) -> None:
        super().__init__(desk, "confirm", "Ask to confirm", "confirm")

    def wording(self) -> tuple[str, dict[str, str]]:
        match = self.form.finding
        assert isinstance(match, Match)
        key = "ask.confirm_booking" if match.host_withheld else "ask.confirm"
        name, titled = match.called or match.visitor, self.form.titled
        is_bare_surname = " " not in name and titled.endswith(f" {name}")
        return key, {"visitor": titled if is_bare_surname else name, "host": match.host}


class AskLeaver(Ask):
    """Put a question about signing out. It says no more of the visit than the visitor's name."""

    def wording(self) -> tuple[str, dict[str, str]]:
        match = self.form.finding
        return f"ask.leaver_{self.question}", {"visitor": match.visitor if isinstance(match, Match) else ""}


@condition
def are_there_namesakes(desk: Desk) -> Fact:
    """The host's name fits several colleagues."""
    return Fact("name fits several colleagues", isinstance(desk.board.present(VISIT).finding, Namesakes))


class AskWhichHost(Ask):
    """Ask for the department or the surname. No colleague's name is read out."""

    def __init__(self, desk: Desk) -> None:
        super().__init__(desk, "which_host", "Ask which colleague", "ask spelling")

    def wording(self) -> tuple[str, dict[str, str]]:
        namesakes = self.form.finding
        assert isinstance(namesakes, Namesakes)
        if not namesakes.departments:
            return "ask.which_surname", {"host": self.form.claim.host}
        *others, last = namesakes.departments
        return "ask.which_host", {"host": self.form.claim.host, "others": ", ".join(others), "last": last}


@condition
def are_there_two_meanings(desk: Desk) -> Fact:
    """Their last words could be either of two requests."""
    return Fact("two meanings", bool(desk.board.present(VISIT).readings))


class AskWhichMeaning(Ask):
    """Name both, and ask."""

    def __init__(self, desk: Desk) -> None:
        super().__init__(desk, "which", "Ask which they mean", "ask what was meant")

    def wording(self) -> tuple[str, dict[str, str]]:
        first, second = map(self._described, self.form.readings)
        return "ask.which", {"first": first, "second": second}

    def _described(self, reading: Meaning) -> str:
        topic = topic_called(self.desk.config, reading.topic)
        return self.desk.phrase(f"meaning.{reading.intent}", topic=topic.title if topic else "")


@condition
def may_be_an_emergency(desk: Desk) -> Fact:
    """One reading of their last words is an emergency."""
    return Fact("possible emergency", any(one.intent == "emergency" for one in desk.board.present(VISIT).readings))


@condition
def is_name_unclear(desk: Desk) -> Fact:
    """They have said their name, and the recogniser could not verify it."""
    visit = desk.board.present(VISIT)
    is_enough = bool(visit.claim.name or visit.claim.code) and not visit.needs_full_name
    return Fact("name made out", is_enough or not visit.name_unclear, "is", False)


class AskToSpellName(Ask):
    """Ask for the surname first, which is enough for someone who is expected, and then for the first name."""

    def __init__(self, desk: Desk) -> None:
        super().__init__(desk, "spell_visitor", "Ask to spell what was not made out", "ask spelling")

    def wording(self) -> tuple[str, dict[str, str]]:
        return "ask.spell_first_name" if self.form.claim.name else "ask.spell_name", {}


class OfferPerson(Ask):
    """Ask whether to call a colleague."""

    def __init__(self, desk: Desk) -> None:
        super().__init__(desk, "call", "Ask whether to call someone", "offer a person")

    def wording(self) -> tuple[str, dict[str, str]]:
        key = f"ask.call_{self.form.need.kind if self.form.need else ''}"
        return key if key in self.desk.config.phrases and self.form.answered != "call" else "ask.call", {}


@condition
def is_more_unoffered(desk: Desk) -> Fact:
    """They have not been asked whether there is anything else."""
    return Fact("more help offered", desk.board.present(VISIT).offered_more, "is", False)


class OfferMore(Ask):
    """Ask whether there is anything else."""

    def __init__(self, desk: Desk) -> None:
        super().__init__(desk, "more", "Offer more help", "offer more help")

    def begin(self) -> None:
        super().begin()
        self.board.amend(VISIT, lingering=True)

    def end(self) -> None:
        self.board.amend(VISIT, offered_more=True)


class StayAvailable(VisitLeaf, Action):
    """Listen for another request, with the kiosk's buttons up, and do not ask again."""

    decision = "offer more help"

    def act(self) -> Status:
        self.board.amend(VISIT, question="more", asked_at=self.desk.t, lingering=True, offered_more=True)
        return Status.SUCCESS


@condition
def is_answer_awaited(desk: Desk) -> Fact:
    """A question has been put, and not answered."""
    return Fact("waiting for an answer", desk.board.present(VISIT).asked_at is not None)


class WaitForAnswer(VisitLeaf, Action):
    """Listen. If anything comes between, the question is put again afterwards."""

    def act(self) -> Status:
        return Status.SUCCESS if self.form.asked_at is None else Status.RUNNING

    def end(self) -> None:
        # Nothing has come between while a decision only awaits approval, and the silence may be its cause.
        if not any(one.number == self.desk.tick for one in self.board[PROPOSALS]):
            self.board.amend(VISIT, asked_at=None)


@condition
def is_answer_overdue(desk: Desk) -> Facts:
    """They have been silent for some time, and the answer is needed."""
    visit = desk.board.present(VISIT)
    needed = Fact("answer needed", visit.question != "more" and (not visit.typing or visit.question == "urgent"))
    return (silence(visit, desk.t, desk.config.reception.silence_s), needed)


def _tablet(desk: Desk) -> list[str]:
    """That they can type, where the robot has a screen and they are not doing so."""
    is_worth_saying = Ability.SHOW_PAGE in desk.board[ROBOT].abilities and not desk.board.present(VISIT).typing
    return [desk.phrase("sorry.tablet")] if is_worth_saying else []


class Prompt(Tell):
    """Mention the tablet, before asking once more."""

    decision = "prompt"

    def begin(self) -> None:
        self.board.amend(VISIT, prompted=True)

    def words(self) -> str:
        return " ".join([self.desk.phrase("sorry.silence"), *_tablet(self.desk)])


@condition
def is_misunderstood(desk: Desk) -> Fact:
    """Their last answer was not understood, or led nowhere."""
    return Fact("last answer understood", desk.board.present(VISIT).apology is None, "is", False)


@condition
def is_speech_failing(desk: Desk) -> Fact:
    """Understanding has gone wrong more than once."""
    return Fact(
        "misunderstandings", desk.board.present(VISIT).misunderstandings, "at least", desk.config.reception.tablet_after
    )


class Apologise(Tell):
    """Say what went wrong, before asking again."""

    decision = "apologise"

    def words(self) -> str:
        return self.desk.phrase(f"sorry.{self.form.apology}")

    def told(self) -> None:
        self.board.amend(VISIT, apology=None)


class OfferTablet(Apologise):
    """Say what went wrong, that they can type, and how a person can be had."""

    decision = "offer tablet"

    def begin(self) -> None:
        visit, limit = self.form, self.desk.config.reception.human_after
        self.board.amend(VISIT, warned=visit.declared and not visit.typing and visit.misunderstandings + 1 >= limit)
        super().begin()

    def words(self) -> str:
        person = self.desk.phrase("sorry.last_try" if self.form.warned else "sorry.person")
        return " ".join([super().words(), *_tablet(self.desk), person])
