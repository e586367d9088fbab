"""Finds the events and the facts that a what-if may change."""

from dataclasses import replace

from knowledge.explanations import replies, sightings, what_if
from knowledge.explanations.answers import PRIVATE, UNKNOWN, Answer
from knowledge.explanations.case import Case
from knowledge.explanations.events import Event
from knowledge.explanations.grounding import chosen
from knowledge.explanations.inquiry import MOST_WEIGHED, Inquiry
from knowledge.explanations.suppositions import Supposition


def answer(inquiry: Inquiry) -> Answer:
    scope, question = inquiry.scope, inquiry.question
    if scope.voice.asker and any(one.visitors == [] for one in inquiry.supposed):
        return Answer("what_if", PRIVATE)
    readings = inquiry.readings() if question.main.names_something else []
    best = [one for one in (chosen(readings) if readings else ()) if not one.stray]
    wordings = [scope.voice.vocabulary.decision(one.action) for one in best]
    named = [name for one in wordings for name in ([one.name] if one.in_tree else one.part_of)]
    events = [event for event in scope.events if event.node is not None]
    anchor = next(reversed([event for event in events if event.action in named] or events), None)
    visitor = inquiry.visitor() if scope.singled_out else None
    if anchor and anchor.source:
        visitor = anchor.visitor or anchor.during
    if (case := scope.case(visitor) if visitor or not (anchor and anchor.source) else scope.case_of(anchor)) is None:
        return Answer("what_if", replies.NO_RECORD, unmatched=True)
    events = [event for event in events if anchor and event.source == anchor.source][-MOST_WEIGHED:]
    whole = scope.record.journal if anchor is None or not anchor.source else case.journal

    def case_of(event: Event) -> Case:
        return replace(case, journal=whole, voice=scope.voice_for(event.visitor, event), person=None)

    recorded = {fact.name for check in case.working().checks for fact in check.facts}
    recorded |= {fact.name for _, one in case.journal.decisions() for fact in case.grounds(one)}
    words = scope.voice.vocabulary
    facts = [*words.facts.values(), *map(words.fact, sorted(recorded - words.facts.keys()))]
    parts = [
        what_if.Part(clause, Supposition(one.words, facts, inquiry.lexicon))
        for clause, one in zip(question.supposed, inquiry.supposed, strict=True)
    ]
    if not parts:
        return UNKNOWN
    gestures = [
        term
        for terms in (inquiry.terms, *(inquiry.lexicon.terms(one.words) for one in inquiry.supposed))
        for term in terms
    ]
    about_gesture = any(cue <= term.stems for term in gestures if not term.is_thing for cue in inquiry.lexicon.gestures)
    answer = what_if.answer(
        case,
        what_if.Query(
            parts, events, case_of, inquiry.known(), f" {' '.join(sightings.words(inquiry))} ", named, about_gesture
        ),
    )
    if answer.unmatched and best and best[0].events:
        reason = replies.explained(scope, best[0].events[-1], "why")
        answer = replace(reason, text=f"{answer.text} {reason.text}", unmatched=True)
    for one in dict.fromkeys([answer.event.visitor if answer.event else visitor, *scope.visitors[::-1][:20]]):
        answer = replies.named(answer, one)
    return answer
