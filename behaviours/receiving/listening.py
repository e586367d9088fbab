"""Taking up what was said: whether it was meant for the desk, and by whom."""

from py_trees.common import Status

from behaviours.desk import Desk
from behaviours.leaves.action import Action
from behaviours.leaves.condition import Condition, condition
from behaviours.perceiving.people import PEOPLE, SERVING
from behaviours.perceiving.speech import UTTERANCES, Utterance
from behaviours.receiving.answers import OPEN_QUESTIONS, changes_to, meaning_of
from behaviours.receiving.greeting import GREETED
from behaviours.receiving.visit import VISIT, Purpose, Visit, VisitLeaf
from knowledge.reasons.facts import Fact
from knowledge.receiving.understanding import Meaning
from perception.percepts.people import Engagement

LEAST_CONFIDENCE = 0.5
"""For speech to start a visit."""


class Listening(VisitLeaf):
    @property
    def utterance(self) -> Utterance:
        return self.board[UTTERANCES][0]

    @property
    def meaning(self) -> Meaning:
        return meaning_of(self.utterance.heard, self.board[VISIT], self.desk.config)

    @property
    def speaker(self) -> int | None:
        """Whom the source names, if they are in view, or else the nearest person who faces the robot."""
        facing = [person.id for person in self.board[PEOPLE] if person.engagement is Engagement.ENGAGED]
        named = self.utterance.heard.person
        if named is None:
            return next(iter(facing), None)
        return named if any(person.id == named for person in self.board[PEOPLE]) else None

    def take(self) -> None:
        self.board[UTTERANCES] = self.board[UTTERANCES][1:]


@condition
def is_something_said(desk: Desk) -> Fact:
    """There are words, spoken or typed, that no other branch has taken up."""
    return Fact("something said", bool(desk.board[UTTERANCES]))


class IsFromVisitor(Listening, Condition):
    """They come from the visitor being served or their party, as far as anyone can tell."""

    def check(self) -> bool:
        visit, serving = self.board[VISIT], self.board[SERVING]
        theirs = serving is None or self.utterance.heard.person in (None, serving) or bool(visit and visit.group)
        return self.holds(Fact("serving someone", visit is not None), Fact("said by the visitor", theirs))


class IsMeantForDesk(Listening, Condition):
    """With the desk free: it was typed, or is a request by someone in view, or is unmistakably one."""

    def check(self) -> bool:
        meaning, free = self.meaning, Fact("serving someone", self.board[VISIT] is not None, "is", False)
        named = bool(meaning.name and meaning.host)
        request = named or bool(meaning.code or meaning.topic or meaning.purpose)
        unmistakable = (named and "host" in meaning.cues and "name" in meaning.cues) or bool(meaning.code)
        unmistakable |= meaning.purpose in ("check_in", "leaving")
        clear = Fact("confidence in the words", self.utterance.heard.confidence, "at least", LEAST_CONFIDENCE)
        typed = (
            self.utterance.heard.is_typed
            and bool(self.utterance.heard.text.strip())
            and not meaning.cues & {"finished", "cancel"}
        )
        return (
            self.holds(free, Fact("typed", typed))
            or self.holds(free, Fact("a request", request), Fact("speaker in view", self.speaker is not None), clear)
            or self.holds(free, Fact("unmistakably for the desk", unmistakable), clear)
        )


class LetItPass(Listening, Action):
    """Chatter starts nothing, and interrupts nothing."""

    def act(self) -> Status:
        self.take()
        return Status.FAILURE


class NoteAnswer(Listening, Action):
    """Fill in the form with whatever they have said. If that is nothing, it is a misunderstanding."""

    decision = "note answer"

    def act(self) -> Status:
        meaning, visit = self.meaning, self.form
        self._attach()
        self.take()
        self.board.amend(VISIT, asked_at=None, prompted=False, lines=(), shown=None, apology=None)
        changes = changes_to(visit, meaning, self.desk.config)
        if apology := changes.pop("apology", None):
            self.misunderstood(apology, **changes)
        elif changes or "repeat" in meaning.cues or ("hello" in meaning.cues and visit.question in OPEN_QUESTIONS):
            self.board.amend(VISIT, **changes)
        else:
            self.misunderstood("misheard")
        return Status.SUCCESS

    def _attach(self) -> None:
        """Give a visit that the camera has lost, or never had, to the person who is answering."""
        in_view = any(person.id == self.board[SERVING] for person in self.board[PEOPLE])
        if not in_view and (speaker := self.speaker) is not None:
            self.board[SERVING] = speaker
            self.board[GREETED] += (speaker,)


class OpenVisit(NoteAnswer):
    """Start serving someone who has spoken or typed first."""

    decision = "open visit"

    def begin(self) -> None:
        t, typed = self.desk.t, self.utterance.heard.is_typed
        purpose: Purpose = "check_in" if self.meaning.topic is None else "nothing"
        self.board[VISIT] = Visit(t, purpose, question="opening" if typed else None, active_at=t, typing=typed)
        self._attach()
