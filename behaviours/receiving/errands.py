"""What people come for besides checking in: questions, a chat, or nothing."""

import math

from py_trees.common import Status

from behaviours.commands import office
from behaviours.commands.robot import PointAt
from behaviours.desk import Desk
from behaviours.languages.texts import name_in, versions_of
from behaviours.leaves.action import Action
from behaviours.leaves.condition import Comparison, condition
from behaviours.leaves.stock import HALTED_BY
from behaviours.receiving.screen import topic_called
from behaviours.receiving.visit import VISIT, Purpose, Tell, VisitLeaf
from knowledge.reasons.facts import Fact
from knowledge.receiving.directory import Claim

POINT_AT_M, POINT_HEIGHT_M = 4.0, 1.1
_PURPOSES: dict[Purpose, str] = {
    "check_in": "checking in",
    "leaving": "signing out",
    "delivery": "delivering",
    "staff": "coming to work",
    "returning": "looking for their meeting",
    "help": "asking for a person",
    "nothing": "served",
}


def is_here_for(desk: Desk, purpose: Purpose) -> Comparison:
    return Comparison(desk, f"Is {_PURPOSES[purpose]}", _errand, purpose)


def _errand(desk: Desk, purpose: Purpose) -> Fact:
    """This is what they have come for."""
    return Fact("errand", _PURPOSES[desk.board.present(VISIT).purpose], "is", _PURPOSES[purpose])


@condition
def is_question_open(desk: Desk) -> Fact:
    """They have asked something about the site."""
    return Fact("question asked", desk.board.present(VISIT).topic is not None)


@condition
def is_answer_known(desk: Desk) -> Fact:
    """The site has an answer to it."""
    return Fact("answer known", bool(desk.board.present(VISIT).topic))


@condition
def is_answer_translated(desk: Desk) -> Fact:
    """The site has that answer in the visitor's language."""
    topic = topic_called(desk.config, desk.board.present(VISIT).topic or "")
    languages = (desk.config.spoken[0], *versions_of(topic.answer if topic else ""))
    return Fact("answer in their language", desk.language in languages)


class ExcuseTheLanguage(Tell):
    """Say, in their language, that the answer comes in the site's first."""

    def words(self) -> str:
        return self.desk.phrase(
            "language.untranslated", language=name_in(self.desk.language, self.desk.config.spoken[0])
        )


class GiveAnswer(Tell):
    """Give the site's directions, or its answer to a common question."""

    decision = "answer"

    def begin(self) -> None:
        super().begin()
        self.board.amend(VISIT, shown=self.form.topic)

    def words(self) -> str:
        topic = topic_called(self.desk.config, self.form.topic) if self.form.topic else None
        if topic:
            return self.desk.local(topic.answer)
        return self.desk.phrase("sorry.unknown_question_again" if self.form.need else "sorry.unknown_question")

    def told(self) -> None:
        # Someone who only wanted to know the way is not pressed for their name.
        only_asked = not self.form.declared and self.form.claim == Claim()
        self.board.amend(VISIT, topic=None, purpose="nothing" if only_asked else self.form.purpose)


class AdmitIgnorance(GiveAnswer):
    """Say that the robot does not know, and how to get a person."""

    decision = "admit ignorance"


class NoteUnanswered(VisitLeaf, Action):
    """Hand the question to the office, once, for staff to read. The visit does not wait for that."""

    def act(self) -> Status:
        if not (text := self.form.unanswered):
            return Status.SUCCESS
        self.send(office.KeepQuestion(text))
        self.board.amend(VISIT, unanswered="")
        return Status.RUNNING


@condition
def is_chatting(desk: Desk) -> Fact:
    """They have made small talk, or asked about the robot itself."""
    return Fact("small talk", bool(desk.board.present(VISIT).chat))


class Chat(Tell):
    """Answer in the site's or Usher's words."""

    decision = "chat"

    def words(self) -> str:
        return self.desk.phrase(f"chat.{self.form.chat}")

    def told(self) -> None:
        self.board.amend(VISIT, chat="")


@condition
def is_remark_due(desk: Desk) -> Fact:
    """Their last words call for a short reply."""
    return Fact("reply owed", bool(desk.board.present(VISIT).remark))


class Remark(Tell):
    """Give it, before the next question."""

    def words(self) -> str:
        return self.desk.phrase(self.form.remark, room=self.form.subject, words=self.form.subject)

    def told(self) -> None:
        is_invitation = self.form.remark == "remark.go_on"
        self.board.amend(VISIT, remark="", subject="", offered_more=self.form.offered_more or is_invitation)


class PointTheWay(VisitLeaf, Action):
    """Point to the place for as long as the answer lasts, if it has a bearing and the robot can."""

    def act(self) -> Status:
        topic = topic_called(self.desk.config, self.form.topic) if self.form.topic and not self.hold else None
        if topic and topic.bearing_deg is not None and self.board[HALTED_BY] is None:
            x, y = (round(POINT_AT_M * part(math.radians(topic.bearing_deg)), 3) for part in (math.cos, math.sin))
            self.send(PointAt((x, y, POINT_HEIGHT_M)))
        return Status.RUNNING if self.form.topic else Status.SUCCESS


@condition
def is_errand_run(desk: Desk) -> Fact:
    """Only the words that say so are left, because they were interrupted."""
    return Fact("errand already run", desk.board.present(VISIT).errand_run)


class Conclude(Tell):
    """Say that the errand is done."""

    def __init__(self, desk: Desk, name: str, phrase: str, decision: str | None = None) -> None:
        super().__init__(desk, name)
        self.phrase, self.decision = phrase, decision

    def begin(self) -> None:
        super().begin()
        self.board.amend(VISIT, question="more", errand_run=True)
        self.wind_up()

    def words(self) -> str:
        return self.desk.phrase(self.phrase)

    def told(self) -> None:
        self.done(checked_in=None if self.form.purpose == "leaving" else self.form.checked_in, group=False)
