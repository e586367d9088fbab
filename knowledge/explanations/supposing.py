"""Finds the events and the facts that a what-if may change."""

from dataclasses import replace
from itertools import pairwise

from knowledge.explanations import replies, sightings, what_if
from knowledge.explanations.answers import PRIVATE, UNKNOWN, Answer
from knowledge.explanations.case import Case
from knowledge.explanations.events import Event
from knowledge.explanations.grounding import chosen
from knowledge.explanations.inquiry import MOST_WEIGHED, Inquiry
from knowledge.explanations.lexicon import WEAK
from knowledge.explanations.suppositions import Supposition
from knowledge.explanations.words import stem

_GIVING = ("say", "type", "give")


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
        what_if.Part(clause, Supposition(_with_strangers(one.words, question.capitals), facts, inquiry.lexicon))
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
    known = inquiry.known() + "".join(f"{one} " for one in inquiry.wordings())
    outcome = frozenset().union(*(inquiry.lexicon.own.get(x, ()) for x in (*named, *(one.action for one in best))))
    seen = f" {' '.join(sightings.words(inquiry))} "
    query = what_if.Query(parts, events, case_of, known, seen, named, about_gesture, outcome - WEAK)
    answer = what_if.answer(case, query)
    if answer.unmatched and best and best[0].events:
        reason = replies.explained(scope, best[0].events[-1], "why")
        answer = replace(reason, text=f"{answer.text} {reason.text} {wordings[0].purpose}".strip(), unmatched=True)
    elif best and best[0].events and answer.claims and all(claim.action not in named for claim in answer.claims):
        # What the fork showed is about another decision than the one that was asked about.
        rules = (
            rule for part in parts for one in part.supposition.lesser if query.is_settled_by(one) and (rule := one.rule)
        )
        if (rule := next(rules, wordings[0].purpose)) not in answer.text:
            answer = replace(answer, text=f"{answer.text} {rule}")
    elif answer.unmatched and (purpose := _nearest_rule(inquiry)):
        answer = replace(answer, text=f"{answer.text} {purpose}")
    elif answer.unmatched and (event := _deed_with_the_thing(inquiry)):
        reason, purpose = replies.explained(scope, event, "why"), words.decision(event.action).purpose
        answer = replace(reason, text=f"{answer.text} {reason.text} {purpose}".strip(), unmatched=True)
    for one in dict.fromkeys([answer.event.visitor if answer.event else visitor, *scope.visitors[::-1][:20]]):
        answer = replies.named(answer, one)
    return answer


def _with_strangers(words: list[str], capitals: frozenset[str]) -> list[str]:
    """To have given a name that the record lacks is to have given an unknown one. A host who is named did nothing."""
    words = " ".join(
        "full name" if x == "host" and stem(last) in _GIVING else x for last, x in pairwise(("", *words))
    ).split()
    rest = [word for word in words if word not in capitals]
    is_given = any(stem(word) in (*_GIVING, "ask") for word in rest)
    return [*rest, "unknown", "name"] if is_given and rest != words else words


def _nearest_rule(inquiry: Inquiry) -> str:
    """That of a recorded decision which the supposition itself names."""
    question = replace(inquiry.question, form="why", main=inquiry.question.supposed[0], supposed=())
    readings = Inquiry(question, inquiry.scope, inquiry.lexicon).readings()
    named = (one.action for one in readings[:3] if one.events and one.cue - WEAK and not one.takes_negation)
    wordings = map(inquiry.scope.voice.vocabulary.decision, named)
    hidden = {"Manner", "Minor", *["Discreet"] * bool(inquiry.scope.voice.asker)}
    return next((one.purpose for one in wordings if hidden.isdisjoint(one.classes)), "")


def _deed_with_the_thing(inquiry: Inquiry) -> Event | None:
    """The latest one with a thing that the outcome names."""
    things = [term for term in inquiry.terms if term.is_thing]
    deeds = reversed(replies.notable(inquiry.scope))
    return next((one for one in deeds if any(thing.occurs(one.words) for thing in things)), None)
