"""Taking up a question about the robot's conduct, having it answered, and speaking the answer."""

from dataclasses import dataclass
from typing import ClassVar

from py_trees.common import Status

from behaviours.board import Key
from behaviours.commands.base import Command
from behaviours.desk import Desk
from behaviours.languages.texts import ENGLISH
from behaviours.leaves.action import Action
from behaviours.leaves.condition import condition
from behaviours.leaves.stock import Speak
from behaviours.perceiving.people import PEOPLE
from behaviours.perceiving.speech import Utterance, said_to, take
from knowledge.explanations.case import EXPLAIN
from knowledge.reasons.facts import Fact
from perception.percepts.base import Input

PATIENCE_S = 5.0

QUESTION: Key[Utterance | None] = Key("question", Utterance | None, None, personal=True)
ANSWER = Key("answer", str, "", personal=True)
ASKER: Key[int | None] = Key("asker", int | None, None, personal=True)


@dataclass(frozen=True)
class AskExplainer(Command):
    port: ClassVar[str] = "explainer"
    question: str
    person: int | None


@dataclass(frozen=True)
class Explanation(Input):
    handle: int
    kind: str
    text: str
    evidence: tuple[dict[str, bool | int | float | str | None], ...] = ()
    follow_ups: tuple[str, ...] = ()
    """Questions that are likely to come next, for the kiosk to offer."""


def _is_asked(desk: Desk) -> bool:
    """Whether a question is waiting, or being answered."""
    board = desk.board
    return bool(board[QUESTION] or board[ANSWER] or said_to(board, "explain"))


@condition
def is_asked_about_conduct(desk: Desk) -> Fact:
    """A visitor has asked about something that the robot did, saw or will do."""
    return Fact("asked about my conduct", _is_asked(desk))


@condition
def is_nothing_to_explain(desk: Desk) -> Fact:
    """Nobody is waiting for an answer about the robot's conduct, which is the one other thing that it still does."""
    return Fact("asked about my conduct", _is_asked(desk), "is", False)


class FindTheAnswer(Action):
    """Send the question to the explainer, and wait for what it finds in the records."""

    decision = EXPLAIN

    def begin(self) -> None:
        if waiting := said_to(self.board, "explain"):
            self.board[QUESTION] = waiting[0]
            take(self.board, waiting[0])

    def whom(self) -> int | None:
        question, people = self.board[QUESTION], self.board[PEOPLE]
        if question and question.person is not None:
            return question.person
        return people[0].id if len(people) == 1 else None

    def act(self) -> Status:
        if (question := self.board[QUESTION]) is None:
            return Status.FAILURE
        found = [one.text for one in self.desk.received(Explanation) if self.hold and one.handle == self.hold.handle]
        if (
            not found
            and self.run(AskExplainer(question.heard.text, self.whom())) is Status.RUNNING
            and self.elapsed_s < PATIENCE_S
        ):
            return Status.RUNNING
        self.board[ANSWER], self.board[ASKER] = found[0] if found else "", self.whom()
        return Status.SUCCESS

    def end(self) -> None:
        self.board.clear(QUESTION)


@condition
def is_visitor_speaking_english(desk: Desk) -> Fact:
    """The visitor is being answered in English, which is all that the explainer writes."""
    return Fact("speaking English", desk.language == ENGLISH)


class ExcuseTheEnglish(Speak):
    """Say, in their language, that the answer comes in English."""

    def words(self) -> str:
        return self.desk.phrase("language.english_only")


class SayTheAnswer(Speak):
    """Speak it; the work that it interrupted then goes on."""

    def whom(self) -> int | None:
        return self.board[ASKER]

    def language(self) -> str:
        return ENGLISH if self.board[ANSWER] else self.desk.language

    def words(self) -> str:
        return self.board[ANSWER] or self.desk.phrase("explaining.failed")

    def end(self) -> None:
        self.board.clear(ANSWER, ASKER)
