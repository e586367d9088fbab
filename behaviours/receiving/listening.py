"""Taking up what was said: whether it was meant for the desk, and where it goes on the form."""

from dataclasses import replace
from typing import Any

from py_trees.common import Status

from behaviours.leaves.action import Action
from behaviours.leaves.condition import Condition
from behaviours.perceiving.people import PEOPLE, SERVING
from behaviours.perceiving.speech import UTTERANCES, Utterance
from behaviours.receiving.cues import topic_called, vocabulary
from behaviours.receiving.greeting import GREETED
from behaviours.receiving.visit import UNCHECKED, VISIT, Question, Visit, VisitLeaf
from knowledge.desk.book import NEAR, Claim, Doubt, Match
from knowledge.desk.names import is_same, likeness, respelt, words_of
from knowledge.desk.naming import Slot
from knowledge.desk.understanding import Meaning
from knowledge.reasons.facts import Fact
from perception.percepts.people import Engagement

LEAST_CONFIDENCE = 0.5
"""For speech to start a visit."""
_OPEN_QUESTIONS = (None, "opening", "more")
_SLOTS: dict[Question | None, Slot] = {
    "opening": "name",
    "name": "name",
    "spell_visitor": "name",
    "companion": "name",
    "leaver": "name",
    "host": "host",
    "spell_host": "host",
    "recipient": "host",
}


class Listening(VisitLeaf):
    @property
    def utterance(self) -> Utterance:
        return self.board[UTTERANCES][0]

    @property
    def meaning(self) -> Meaning:
        visit = self.board[VISIT]
        unprompted: Slot | None = "name" if self.is_typed and not visit else None
        asked = _SLOTS.get(visit.question) if visit else unprompted
        understand, text = vocabulary(self.desk.policy).understand, self.utterance.heard.text
        meaning = understand(text, asked)
        if visit and visit.question == "confirm" and "no" in meaning.cues and not (meaning.name or meaning.host):
            # "No, Priya Nair" corrects the host, unless it is like their own name.
            other = understand(text, "host").host
            if _is_like(other, visit.claim.name):
                return replace(meaning, name=respelt(visit.claim.name, other))
            return replace(meaning, host=other) if " " in other or other in text else meaning
        if visit and visit.checked_in and visit.question in ("more", "offer") and not meaning.purpose:
            # Neither "I'm waiting for Tom" nor "I'm thirsty" is a new visit.
            if not meaning.name and _is_like(meaning.host, visit.checked_in.host):
                return Meaning(topic="")
            if not (meaning.host or meaning.name in text or ("name" in meaning.cues and " " in meaning.name)):
                return replace(meaning, name="")
        elif visit and visit.question == "more" and not (meaning.name or meaning.purpose):
            # They began with a question, and now give the name that was first asked for.
            named = understand(text, "name")
            return named if " " in named.name and named.name in text else meaning
        return meaning

    @property
    def is_typed(self) -> bool:
        return self.utterance.heard.source in ("kiosk", "console")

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


class IsSomethingSaid(Condition):
    """There are words, spoken or typed, that no other branch has taken up."""

    def check(self) -> bool:
        return self.holds(Fact("something said", bool(self.board[UTTERANCES])))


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
        typed = self.is_typed and bool(self.utterance.heard.text.strip()) and not meaning.cues & {"finished", "cancel"}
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
        self.note(asked_at=None, prompted=False, lines=(), shown=None, apology=None)
        changes = {**self._question(meaning), **_errand(visit, meaning)}
        changes |= _details(replace(visit, **changes), meaning) or _verdict(visit, meaning, bool(changes))
        if apology := changes.pop("apology", None):
            self.misunderstood(apology, **changes)
        elif changes or "repeat" in meaning.cues or ("hello" in meaning.cues and visit.question in _OPEN_QUESTIONS):
            self.note(**changes)
        else:
            self.misunderstood("misheard")
        return Status.SUCCESS

    def _attach(self) -> None:
        """Give a visit that the camera has lost, or never had, to the person who is answering."""
        in_view = any(person.id == self.board[SERVING] for person in self.board[PEOPLE])
        if not in_view and (speaker := self.speaker) is not None:
            self.board[SERVING] = speaker
            self.board[GREETED] += (speaker,)

    def _question(self, meaning: Meaning) -> dict[str, Any]:
        if "my_room" in meaning.cues and not (meaning.topic or meaning.name or meaning.host):
            room = self.form.checked_in and topic_called(self.desk.policy, self.form.checked_in.room)
            return {"topic": room.title if room else ""}
        return {} if meaning.topic is None else {"topic": meaning.topic}


class OpenVisit(NoteAnswer):
    """Start serving someone who has spoken or typed first."""

    decision = "open visit"

    def begin(self) -> None:
        asks_only = self.meaning.topic is not None
        question: Question | None = "opening" if self.is_typed else None
        purpose: Any = "nothing" if asks_only else "check_in"
        self.board[VISIT] = Visit(self.desk.t, purpose, question=question, active_at=self.desk.t, typing=self.is_typed)
        self._attach()


def _is_like(given: str, known: str) -> bool:
    return likeness(words_of(given), words_of(known)) >= NEAR


def _errand(visit: Visit, meaning: Meaning) -> dict[str, Any]:
    """What they have come for."""
    changes: dict[str, Any] = {"group": True} if "group" in meaning.cues and meaning.topic is None else {}
    if "cancel" in meaning.cues:
        return {"finished": True}
    if changes and visit.checked_in and visit.purpose == "nothing":
        return changes
    purpose = meaning.purpose
    if purpose == "help" and (meaning.topic or meaning.name or meaning.host):
        purpose = None
    if purpose is None and visit.purpose == "nothing" and (meaning.host or meaning.code or meaning.name):
        purpose = "check_in"
    if purpose is None and "unsure" in meaning.cues and visit.question in ("host", "spell_host", "spell_visitor"):
        purpose = "help"
    if purpose and purpose != visit.purpose:
        changes |= UNCHECKED
    return changes | ({"purpose": purpose} if purpose else {})


def _details(visit: Visit, meaning: Meaning) -> dict[str, Any]:
    """Names and codes. Any change to them has to be looked up and confirmed afresh."""
    claim, name, host = visit.claim, meaning.name, meaning.host
    if not (name or host or meaning.code):
        return {}
    if "yes" in meaning.cues and "no" not in meaning.cues and isinstance(match := visit.finding, Match):
        pairs = ((name, match.visitor), (host, match.host))
        if all(not given or set(words_of(given)) <= set(words_of(known)) for given, known in pairs):
            return {}
    if visit.question == "host" and not name and is_same(host, claim.name):
        # They gave their host's name first, and it was taken for their own.
        claim = Claim()
    spelt: tuple[Doubt, ...] = ()
    if visit.question == "spell_visitor" and name:
        name, spelt = respelt(claim.name, name), ("visitor",)
    if visit.question == "spell_host" and host:
        host, spelt = respelt(claim.host, host), ("host",)
    party_host = visit.checked_in.host if visit.checked_in and visit.question == "companion" else ""
    claim = Claim(name or claim.name, host or claim.host or party_host, meaning.code, (*claim.spelt, *spelt))
    if claim == visit.claim and meaning.cues & {"yes", "no"}:
        return {}
    return {"claim": claim, **UNCHECKED}


def _verdict(visit: Visit, meaning: Meaning, understood: bool) -> dict[str, Any]:
    """Yes and no. An answer that holds both is a no."""
    cues = meaning.cues
    if visit.question == "confirm" and isinstance(visit.finding, Match):
        if "no" in cues:
            return {"apology": "wrong", "claim": Claim(), **UNCHECKED}
        if "yes" in cues and "unsure" not in cues:
            return {"confirmed": True}
    if understood:
        return {}
    if visit.question == "recipient" and cues & {"unsure", "no", "finished"}:
        return {"confirmed": True}
    if visit.question == "companion" and cues & {"no", "finished"}:
        return {"group": False}
    if "goodbye" in cues or (visit.question in _OPEN_QUESTIONS and cues & {"no", "finished"}):
        return {"finished": True}
    return {"purpose": visit.purpose} if visit.question in ("more", "companion") and "yes" in cues else {}
