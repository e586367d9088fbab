"""Questions about what the robot made of someone's movement."""

import re
from collections.abc import Sequence
from dataclasses import replace
from itertools import pairwise

from knowledge.explanations import movements, replies
from knowledge.explanations.answers import PRIVATE, Answer
from knowledge.explanations.events import SEE
from knowledge.explanations.grounding import Reading
from knowledge.explanations.inquiry import Inquiry
from knowledge.explanations.lexicon import AGGRESSION, MOVEMENT
from knowledge.explanations.words import LIGHT_STEMS, LISTS, stem, stems

_PERCEIVING = frozenset(map(stem, LISTS["perceiving"].split()))
_MOVEMENT, _AGGRESSION = frozenset(map(stem, MOVEMENT)), frozenset(map(stem, AGGRESSION))


def asked_about(inquiry: Inquiry, readings: Sequence[Reading]) -> movements.Query | None:
    """None where the robot is the one who bows or waves, or where a decision accounts for more."""
    given = [(place, one) for place, term in enumerate(inquiry.terms) if not term.is_thing for one in term.stems]
    present = {one for _, one in given}
    named = [
        (min(p for p, one in given if one in cue), label)
        for cue, label in inquiry.lexicon.gestures.items()
        if cue <= present
    ]
    own = _MOVEMENT.union(*(cue for cue in inquiry.lexicon.gestures if cue <= present))
    terms = [term for term in inquiry.terms if term.stems & own]
    said = " ".join(inquiry.mentions.words)
    if not terms or any(term.is_verb or re.search(rf"\byou (had )?{term.word}\b", said) for term in terms):
        return None
    if (
        _is_robots_deed(inquiry.mentions.words)
        and present.isdisjoint(_PERCEIVING)
        and inquiry.question.form not in ("how_sure", "what_if")
    ):
        return None
    if any(
        one.events and not one.stray and one.cue - own - LIGHT_STEMS - _PERCEIVING - {"not"} for one in readings[:3]
    ):
        return None
    is_asking_why = inquiry.question.form == "why" and present.isdisjoint(_PERCEIVING)
    if is_asking_why and any(one.events and one.cue and not one.stray for one in readings[:1]):
        return None
    labels = tuple(dict.fromkeys(label for _, label in sorted(named)))
    for clause, terms in zip(inquiry.question.asides, inquiry.aside_terms, strict=True):
        if clause.words[0] in ("instead", "rather", "but", "not"):
            stemmed = {one for term in terms for one in term.stems}
            labels += tuple(label for cue, label in inquiry.lexicon.gestures.items() if cue <= stemmed)[:1]
    return movements.Query(inquiry.question.form, labels, inquiry.question.main.negated, bool(present & _AGGRESSION))


def words(inquiry: Inquiry) -> frozenset[str]:
    definitions = inquiry.scope.voice.gestures.values()
    clauses = (f"{one.met} {one.unmet}" for definition in definitions for one in definition.conditions)
    return _MOVEMENT.union(_PERCEIVING, *inquiry.lexicon.gestures, *map(stems, clauses))


def answer(inquiry: Inquiry, about: movements.Query) -> Answer:
    scope, known = inquiry.scope, words(inquiry)
    if scope.voice.asker and (inquiry.mentions.anyone or not scope.visitors):
        return Answer("why", PRIVATE if scope.visitors else f"I can't tell who is asking, and {PRIVATE}")
    if stray := [term for term in inquiry.terms if term.is_needed and term.stems.isdisjoint(known)]:
        return replies.unmatched(scope, stray, None, inquiry.question.capitals)
    seen = [one for one in scope.events if one.action == SEE]
    fitting = [
        one for one in seen if one.details["label"] in about.named[:1] or (about.aggression and one.details["blow"])
    ]
    event = next(reversed([one for one in fitting if one.details["blow"] == "alarming"] or fitting or seen), None)
    visitor = event.visitor if event else inquiry.visitor() if scope.singled_out else None
    if (case := scope.case(visitor)) is None:
        return Answer("why", replies.NO_RECORD, unmatched=True)
    inquiry.gestures = about
    answer = replies.named(replace(movements.answer(case, about), event=event), visitor)
    return replies.dated(scope, answer, event, ()) if event and not answer.unmatched else answer


def _is_robots_deed(said: Sequence[str]) -> bool:
    """It is not in "what told you it was a punch?"."""
    return any(
        one == "you" and two not in ("it", "that", "he", "she", "i", "they") for one, two in pairwise([*said, ""])
    )
