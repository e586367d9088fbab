"""Answers questions from a record and the recordings before it, and keeps the thread for a further "why?"."""

from collections.abc import Mapping
from dataclasses import dataclass, field, replace

from knowledge.explanations import causes, dispatch, movements, replies
from knowledge.explanations.answers import UNKNOWN, Answer, Asker, Kind, Voice
from knowledge.explanations.events import MATCH, SEE, Event, Past, Record
from knowledge.explanations.inquiry import Inquiry
from knowledge.explanations.lexicon import Lexicon
from knowledge.explanations.people import ME, Names
from knowledge.explanations.questions import Clause, Form, Question, capitals_in, read
from knowledge.explanations.scope import Scope
from knowledge.explanations.words import LISTS, glossed, plain, telling, without
from perception.percepts.speech import LONGEST_UTTERANCE
from perception.text import fold

KINDS: dict[Form | None, Kind] = {
    **dict.fromkeys(("doing", "did", "saw", "whether", "how_often"), "what"),
    **dict.fromkeys(("what_if", "differ"), "what_if"),
    "why": "why",
    "why_not": "why_not",
    "how_sure": "how_sure",
    "what_next": "what_next",
}
THREAD_S = 45.0
DRIFT_S = 60.0
"""How far an event may lie from the time that is given for its words, or for its visit."""
ANSWERED_WITHIN_S = 2.0
NOTHING_MORE = Answer("why", "I have nothing more on record about that.")
DEEPER, HOW_SURE, WHAT_ELSE = "Why?", "How sure were you?", "What would change that?"


@dataclass(frozen=True)
class Thread:
    """The last exchange, which "why?" and "are you sure?" refer to."""

    asker: Asker | None
    when: float
    scope: Scope
    answer: Answer
    gestures: movements.Query | None = None
    offered: Mapping[str, Event] = field(default_factory=dict)
    """By the question that was suggested for each."""


class Explainer:
    def __init__(self, record: Record, voice: Voice, past: Past | None = None, asked_by: str = "") -> None:
        """Written questions are `asked_by` "staff" or the "visitor" last served. If neither, "me" means the latter."""
        self.record, self._past, self.asked_by = record, past, asked_by
        self._voice = replace(voice, vocabulary=voice.vocabulary.of_tree(record.shape.spec))
        self.lexicon = Lexicon(self._voice.vocabulary, voice.gestures)
        self._thread: Thread | None = None

    def forget_thread(self) -> None:
        """Have the next question stand alone."""
        self._thread = None

    def answer(self, text: str, asker: Asker | None = None) -> Answer:
        """An `asker` is answered aloud, and only about their own visit."""
        if self.record.now is None:
            return Answer("what", "Nothing has happened yet.")
        text, scope = text[:LONGEST_UTTERANCE], Scope.of(self.record, self._voice)
        scope = scope.aloud_to(asker) if asker else scope
        question = self._read(text, scope)
        if following := self._following(text, question, asker):
            return following
        inquiry = self._inquiry(question, scope)
        is_earlier = question.period and question.period.since.timestamp() < self.record.since
        past = None if asker or inquiry.scope.voice.asker else self._past
        answer = None if past and is_earlier else self._answer(inquiry)
        if past and (answer is None or (answer.unmatched and question.form)):
            scope = scope.with_past(past)
            inquiry = self._inquiry(self._read(text, scope), scope)
            answer = self._answer(inquiry)
        assert answer
        if answer.kind != "unknown":
            answer = replace(answer, kind=KINDS.get(question.form, "why"))
        return self._concluded(answer, inquiry.scope, asker, inquiry.offered, inquiry.gestures)

    def about(self, when: float, text: str) -> Answer:
        """For staff who point at an alert or a line of the transcript, by its timestamp and its words."""
        scope = self._reaching(when)
        near = [
            one for one in scope.events if abs(one.when - when) <= DRIFT_S and one.action not in (SEE, "open visit")
        ]
        fitting = [
            one
            for one in near
            if one.action == text.partition(" (person")[0] or (one.text and (one.text in text or text in one.text))
        ]
        # What was heard is explained by what came of it.
        fitting = fitting or [one for one in near if -0.01 <= one.when - when <= ANSWERED_WITHIN_S]

        def rank(event: Event) -> tuple[bool, bool, float, bool]:
            """Of an alert's decision and its remark, the remark says more."""
            classes, gap = self._voice.vocabulary.decision(event.action).classes, abs(event.when - when)
            is_general = (event.node is not None and "Alerting" in classes) or event.action == MATCH
            return gap > ANSWERED_WITHIN_S, "Minor" in classes or "Manner" in classes, round(gap, 1), is_general

        event = min(fitting, key=rank, default=None)
        return self._pointed_at(scope, event, [one for one in fitting if event and one.when == event.when])

    def about_visit(self, arrived: float, name: str) -> Answer:
        """For staff who point at a visit in the log. It explains the check-in, and offers the visit's other steps."""
        scope = self._reaching(arrived)
        theirs = (one for one in scope.events if one.action == "check in" and one.visitor and name in one.visitor.names)
        event = min(
            (one for one in theirs if abs(one.when - arrived) <= DRIFT_S),
            key=lambda one: abs(one.when - arrived),
            default=None,
        )
        steps = scope.about([event.visitor]).events if event and event.visitor else ()
        return self._pointed_at(scope, event, [one for one in steps if replies.is_notable(scope, one)])

    def _reaching(self, when: float) -> Scope:
        scope = Scope.of(self.record, self._voice)
        return scope.with_past(self._past) if self._past and when < self.record.since + DRIFT_S else scope

    def _pointed_at(self, scope: Scope, event: Event | None, others: list[Event]) -> Answer:
        if event is None:
            return self._concluded(Answer("why", "I have no record of a decision that goes with that."), scope, None)
        answer = replies.dated(scope, replies.explained(scope, event, "why", again=True), event, (), always=True)
        return self._concluded(answer, scope, None, [one for one in others if one is not event], most=16)

    def _read(self, text: str, scope: Scope) -> Question:
        words = plain(glossed(text))
        t = next((trace.t for trace in self.record.journal), 0.0)
        spared = Names(scope.visitors).words | capitals_in(text)
        question = read(text, self.lexicon.corrected(words, spared), scope.now, t, self.lexicon.form)
        return question if words == plain(text) else replace(question, capitals=frozenset())

    def _inquiry(self, question: Question, scope: Scope) -> Inquiry:
        from_staff = self.asked_by == "staff" and not scope.voice.asker
        if self.asked_by == "visitor" and not scope.voice.asker:
            scope = scope.as_last_served()
        elif not scope.voice.asker:
            clauses = [_as_staff(clause) for clause in (question.main, *question.asides)]
            from_staff |= clauses != [question.main, *question.asides]
            question = replace(question, main=clauses[0], asides=tuple(clauses[1:]))
            if not from_staff and not ME.isdisjoint(question.words):
                scope = scope.as_last_served()
        then = scope.during(question.period)
        is_beside_the_visit = scope.voice.asker and question.is_dated_aside and not then.visitors
        return Inquiry(question, scope if is_beside_the_visit else then, self.lexicon, from_staff=from_staff)

    def _answer(self, inquiry: Inquiry) -> Answer:
        question = inquiry.question
        if question.form is None:
            return UNKNOWN
        answer = dispatch.answer(inquiry)
        for other in question.others[:2]:
            further = Inquiry(other, inquiry.everyone, self.lexicon, from_staff=inquiry.from_staff)
            if not (answer.event and further.only_repeats(answer.event)):
                more = dispatch.answer(further)
                if answer.event and more.event and further.strays(answer.event, more.event):
                    more = Answer("why", "I can't match the rest of the question to my record.", unmatched=True)
                answer = answer if more.event and more.event is answer.event else dispatch.joined(answer, more)
        return answer

    def _following(self, text: str, question: Question, asker: Asker | None) -> Answer | None:
        """The answer to a question that only carries on from the last."""
        thread, now = self._thread, self.record.now
        if not (thread and now and thread.asker == asker) or (asker and now.timestamp() - thread.when > THREAD_S):
            return None
        last, agreed = thread.answer, fold(text) in ("yes", "yes please", "yeah") and thread.answer.unmatched
        if event := thread.offered.get(fold(text)) or (next(iter(thread.offered.values()), None) if agreed else None):
            answer = replies.dated(thread.scope, replies.explained(thread.scope, event, "why"), event, ())
            return self._concluded(answer, thread.scope, asker, [x for x in thread.offered.values() if x is not event])
        words = question.words
        if question.period or any(word not in ("change", "changed") for word in telling(words)):
            return None
        if question.form in ("why", "why_not") and "you" not in words:
            deeper = next(iter(last.further), NOTHING_MORE if last.event is None else causes.BEDROCK)
            deeper = replace(deeper, further=last.further[1:], event=last.event)
            return self._concluded(deeper, thread.scope, asker, gestures=thread.gestures)
        if question.form in ("how_sure", "differ") and last.event:
            if thread.gestures and (case := thread.scope.case(last.event.visitor)):
                answer = movements.answer(case, movements.Query(question.form, (last.event.details["label"],)))
                answer = replace(answer, event=last.event)
            else:
                answer = replies.explained(thread.scope, last.event, question.form)
            answer = replace(answer, kind=KINDS[question.form], further=last.further)
            return self._concluded(answer, thread.scope, asker, gestures=thread.gestures)
        return None

    def _forced(self, answer: Answer, scope: Scope) -> str:
        """For staff: a reason is misleading where the debugger overruled the tree."""
        if answer.event or answer.kind != "why_not":
            return answer.event.forced if answer.event else ""
        since = scope.visitors[0].since if scope.singled_out and scope.visitors else self.record.since
        return " ".join(note for note, until in self.record.forced.items() if until >= since)

    def _concluded(
        self,
        answer: Answer,
        scope: Scope,
        asker: Asker | None,
        others: list[Event] | None = None,
        gestures: movements.Query | None = None,
        most: int = 2,
    ) -> Answer:
        if not scope.voice.asker and (forced := self._forced(answer, scope)) and forced not in answer.text:
            answer = replace(answer, text=f"{answer.text} {forced}")
        offered = {replies.question_about(scope, event): event for event in (others or [])[:most]}
        follow_ups = answer.follow_ups or (DEEPER,) * bool(answer.further)
        if answer.event and answer.kind == "why" and (answer.event.node is not None or answer.event.action == SEE):
            follow_ups += (HOW_SURE, WHAT_ELSE)
        answer = replace(answer, follow_ups=(*follow_ups, *offered)[: 3 if asker else None])
        assert self.record.now
        if answer.kind != "unknown":
            offers = {fold(question): event for question, event in offered.items()}
            self._thread = Thread(asker, self.record.now.timestamp(), scope, answer, gestures, offers)
        return answer


def _as_staff(clause: Clause) -> Clause:
    if all(without(clause.words, phrase) is None for phrase in LISTS["as_staff"]):
        return clause
    return Clause(tuple("staff" if word in ("me", "us", "i", "we") else word for word in clause.words))
