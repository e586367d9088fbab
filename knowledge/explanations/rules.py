"""The ontology's standing rules, for what a question raises that no one decision settles."""

import re
from collections.abc import Sequence

from knowledge.explanations.answers import Answer
from knowledge.explanations.events import Event
from knowledge.explanations.inquiry import Inquiry
from knowledge.explanations.suppositions import Supposition
from knowledge.explanations.words import plain, stem

_GAP = r" (?:\S+ ){0,2}"


def beside(inquiry: Inquiry, words: Sequence[str], event: Event) -> str:
    """The rule for a clause such as "although he had no appointment", if it bears on that decision."""
    bearing = [one for one in inquiry.scope.voice.vocabulary.facts.values() if event.action in one.bears_on]
    supposition = Supposition(words, [one for one in bearing if "Circumstance" in one.classes], inquiry.lexicon)
    return next((one.rule for one in supposition.options if not supposition.stray(one, inquiry.known())), "")


def policy(inquiry: Inquiry) -> Answer | None:
    """For a question about how the robot works, such as "will you remember me?".

    Where the question takes for done what the rule excludes, the denial comes first.
    """
    given = " ".join(stem(word) for one in (inquiry.mentions, *inquiry.asides) for word in one.words)
    met = [
        (len(phrase), fact.if_high, fact.if_low)
        for fact in inquiry.scope.voice.vocabulary.facts.values()
        if "Policy" in fact.classes
        for phrase in fact.high_words
        if re.search(rf"\b{_GAP.join(map(re.escape, map(stem, plain(phrase))))}\b", given)
    ]
    names = any(term.word in inquiry.question.capitals and not term.is_thing for term in inquiry.terms)
    if not met or names:
        return None
    _, rule, denial = max(met)
    things = [term for term in inquiry.terms if term.is_thing or term.is_noun]
    is_assumed = inquiry.question.form in ("why", "whether") and "did" in inquiry.mentions.words
    is_absent = not any(term.occurs(event.words) for term in things for event in inquiry.scope.events)
    return Answer("why", f"{denial} {rule}" if denial and is_assumed and is_absent else rule)
