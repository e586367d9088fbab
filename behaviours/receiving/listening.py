"""Taking up what was said to Receive: whether it was meant for the desk, by whom, and what it does to the visit."""

from collections.abc import Callable
from dataclasses import replace

from py_trees.common import Status

from behaviours.desk import Desk
from behaviours.leaves.action import Action
from behaviours.leaves.condition import Comparison, Condition, condition
from behaviours.perceiving.people import PEOPLE, SERVING
from behaviours.perceiving.speech import UTTERANCES, Utterance, said_to, take
from behaviours.receiving.answers import Changes, Turn
from behaviours.receiving.greeting import GREETED
from behaviours.receiving.requests import chosen
from behaviours.receiving.visit import PURPOSES, VISIT, Visit, VisitLeaf
from knowledge.reasons.facts import Fact
from perception.percepts.people import Engagement
from perception.percepts.speech import Meaning
from perception.text import fold

LEAST_CONFIDENCE = 0.5
"""For speech to start a visit."""


def _turn(desk: Desk) -> Turn:
    return Turn(desk, desk.board.present(VISIT), said_to(desk.board, "visit")[0].meaning)


def is_request(said: Meaning) -> bool:
    """Whether these words could start a visit."""
    is_about_robot = said.intent == "small_talk" and said.kind in ("who", "abilities", "recording", "how_are_you")
    is_errand = said.intent in (*PURPOSES, "human", "topic", "language") or bool(
        said.name and said.host and said.intent == "yes"
    )
    return is_errand or is_about_robot or said.rival.startswith("emergency")


def is_unmistakable(said: Meaning) -> bool:
    """It is for the desk though nobody is seen to say it. One name on its own may be talk about that person."""
    rival = said.rival.partition(".")[0]
    is_introduction = said.intent in ("check_in", "yes") and bool(said.name and said.host)
    is_check_in = said.intent == "check_in" and (bool(said.code) or not (said.name or said.host))
    is_plain = is_introduction or is_check_in or "sign_out" in (said.intent, rival)
    return (is_plain and rival in ("", "check_in", "sign_out")) or rival == "emergency"


class Listening(VisitLeaf):
    @property
    def utterance(self) -> Utterance:
        return said_to(self.board, "visit")[0]

    @property
    def speaker(self) -> int | None:
        """Whom the source names, if they are in view, or else the nearest person who faces the robot."""
        facing = [person.id for person in self.board[PEOPLE] if person.engagement is Engagement.ENGAGED]
        named = self.utterance.heard.person
        if named is None:
            return next(iter(facing), None)
        return named if any(person.id == named for person in self.board[PEOPLE]) else None


@condition
def is_something_said(desk: Desk) -> Fact:
    """There are words, spoken or typed, that are for no other branch."""
    return Fact("something said", bool(said_to(desk.board, "visit")))


class IsFromVisitor(Listening, Condition):
    """They come from the visitor being served or their party, as far as anyone can tell."""

    def check(self) -> bool:
        visit, serving = self.board[VISIT], self.board[SERVING]
        theirs = serving is None or self.utterance.heard.person in (None, serving) or bool(visit and visit.group)
        said = self.utterance.meaning
        # Talk from out of view is not worth a question.
        theirs &= not (said.heard.speaker_unsure and said.intent in ("none", "small_talk") and not said.rival)
        return self.holds(Fact("serving someone", visit is not None), Fact("said by the visitor", theirs))


class IsMeantForDesk(Listening, Condition):
    """With the desk free: it was typed, or is a request by someone in view, or is unmistakably one."""

    def check(self) -> bool:
        heard, said = self.utterance.heard, self.utterance.meaning
        free = Fact("serving someone", self.board[VISIT] is not None, "is", False)
        request = is_request(said)
        unmistakable = is_unmistakable(said)
        clear = Fact("confidence in the words", heard.confidence, "at least", LEAST_CONFIDENCE)
        typed = heard.is_typed and bool(heard.text.strip()) and said.intent not in ("finished", "cancel", "back")
        return (
            self.holds(free, Fact("typed", typed))
            or self.holds(free, Fact("a request", request), Fact("speaker in view", self.speaker is not None), clear)
            or self.holds(free, Fact("unmistakably for the desk", unmistakable), clear)
        )


class LetItPass(Listening, Action):
    """Chatter starts nothing, and interrupts nothing."""

    def act(self) -> Status:
        take(self.board, self.utterance)
        return Status.FAILURE


class OpenVisit(Listening, Action):
    """Start serving someone who has spoken or typed first."""

    decision = "open visit"

    def whom(self) -> int | None:
        return self.speaker

    def act(self) -> Status:
        t = self.desk.t
        self.board[VISIT] = Visit(t, question="opening", active_at=t, typing=self.utterance.heard.is_typed)
        return Status.SUCCESS


def means(desk: Desk, words: str, test: Callable[[Turn], bool]) -> Comparison:
    return Comparison(desk, f"Is {words}", _meant, words, test)


def _meant(desk: Desk, words: str, test: Callable[[Turn], bool]) -> Fact:
    """This is what they mean, given the open question."""
    return Fact("what was meant", words if test(_turn(desk)) else "something else", "is", words)


class TakeReading(Listening, Action):
    """Put the reading that they have chosen in place of their answer, for its branch to act on."""

    def act(self) -> Status:
        answer, meaning = self.utterance, chosen(_turn(self.desk))
        if meaning is None:
            return Status.FAILURE
        is_urgent = meaning.intent == "emergency"
        taken = replace(answer, meaning=meaning, owner="emergency" if is_urgent else "visit")
        self.board[UTTERANCES] = tuple(taken if one is answer else one for one in self.board[UTTERANCES])
        self.board.amend(VISIT, readings=())
        return Status.SUCCESS if is_urgent else Status.FAILURE


class Note(Listening, Action):
    """Take their words off the queue, and change the form."""

    decision = "note answer"

    def __init__(self, desk: Desk, change: Callable[[Turn], Changes]) -> None:
        super().__init__(desk, change.__name__.replace("_", " ").capitalize())
        self.source = change

    def act(self) -> Status:
        turn = _turn(self.desk)
        self._attach()
        take(self.board, self.utterance)
        fresh: Changes = {
            "asked_at": None,
            "prompted": False,
            "doubts": 0,
            "lingering": False,
            "closes_at": None,
            "clears_at": None,
            "answered": turn.visit.question,
        }
        fresh |= {"lines": (), "shown": None, "apology": None, "need": None, "readings": (), "remark": "", "chat": ""}
        if turn.meaning.name:
            fresh["titled"] = self._titled(turn.meaning)
        if turn.meaning.heard.field:
            fresh["typing"] = True
        self.board.amend(VISIT, **fresh | self.source(turn))
        return Status.SUCCESS

    def _titled(self, meaning: Meaning) -> str:
        """Only a title that the phrases list is ever said."""
        forms = (f"{title} {meaning.name}" for title in self.desk.config.in_any_language("language.titles"))
        return next((form for form in forms if f" {fold(form)} " in f" {fold(meaning.heard.text)} "), "")

    def _attach(self) -> None:
        """Give a visit that the camera has lost, or never had, to the person who is answering."""
        in_view = any(person.id == self.board[SERVING] for person in self.board[PEOPLE])
        if not in_view and (speaker := self.speaker) is not None:
            self.board[SERVING] = speaker
            self.board[GREETED] += (speaker,)
