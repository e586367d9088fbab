"""What if: the asker names the change, and a fork shows what comes of it."""

import re
from collections.abc import Iterable, Iterator
from dataclasses import replace

from knowledge.explanations.answers import NO_FORK, Answer, Claim
from knowledge.explanations.case import Case, ForkError
from knowledge.explanations.counterfactuals import change_to, flipped, pushed, takes, undoing
from knowledge.explanations.questions import Cues, Question
from knowledge.explanations.vocabulary import Vocabulary
from knowledge.explanations.voice import figures, listed, sentences
from knowledge.reasons.facts import Fact
from knowledge.reasons.records import Change, Decision, Trace

UNMEASURED = Answer("what_if", "I don't know, because that is not something I can vary in my record of the decision.")
_LENGTH = re.compile(r"^(?!.*\breach).*\b(m|cm|met(re|er)s?|feet|foot|ft)\b(?! a second| per)")
_MORE = re.compile(r"\b(more|higher|larger|bigger|greater|longer|later|high)\b")
_LESS = re.compile(r"\b(less|lower|smaller|fewer|shorter|sooner|low)\b")


def supposed(question: Question, facts: Iterable[Fact], words: Vocabulary) -> tuple[Fact, Fact] | None:
    """Which of these facts the question changes, as it was and as it is supposed to be."""
    by_name: dict[str, Fact] = {}
    for fact in facts:
        by_name.setdefault(fact.name, fact)
    terms = {**words.qualities, **{name: words.quality(name) for name in by_name}}.values()
    cues = Cues(
        (cue, f"{side}{term.name}")
        for term in terms
        for side, phrases in (("+", term.high_words), ("-", term.low_words), ("?", (term.name, *term.synonyms)))
        for cue in phrases
    )
    text = question.supposition
    if question.amount is not None:
        text = f"distance {text}" if _LENGTH.search(text) else text
    if not (hits := [thing for _, thing in cues.found(text)]):
        return None
    if (name := hits[0][1:].partition(": ")[0]) not in by_name:
        return None
    hit = next((hit for hit in hits if hit[0] != "?" and hit[1:].partition(": ")[0] == name), hits[0])
    fact, negated = by_name[name], bool(re.search(r"\b(not|nobody|no one|no)\b", text))
    lower = hit[0] == "-" or (hit[0] == "?" and bool(_LESS.search(text)))
    higher = lower == negated
    if value := hit.partition(": ")[2]:
        others = [str(other) for other in (fact.value, fact.threshold, *words.values(name)) if other != value]
        return fact, replace(fact, value=value if higher else others[0])
    if isinstance(fact.threshold, bool):
        return fact, replace(fact, value=higher)
    if isinstance(fact.threshold, str):
        return None
    if (amount := question.amount) is not None:
        amount = amount / 100 if name == "confidence" and amount > 1 else amount
        if re.search(r"\b(limit|threshold)\b", text):
            return fact, replace(fact, threshold=amount)
        if re.search(r"\b(further|farther|closer|nearer)\b(?! than)", text) and isinstance(fact.value, int | float):
            amount = max(0.0, round(fact.value + (amount if higher else -amount), 2))
        return fact, replace(fact, value=amount)
    if hit[0] == "?" and not (lower or _MORE.search(text)):
        return fact, flipped(fact) or fact
    return fact, pushed(fact, higher=higher)


def what_if(case: Case, question: Question) -> Answer:
    words = case.voice.vocabulary
    for trace, decision in _latest_of_each(case, question):
        if found := supposed(question, case.grounds(decision), words):
            return about_decision(case, trace, decision, *found)
    for trace in _settings(case, question):
        facts = (fact for check in trace.checks for fact in check.facts if case.concerns(fact.person))
        if found := supposed(question, facts, words):
            return _about_tick(case, question, trace, *found)
    return UNMEASURED


def about_decision(case: Case, trace: Trace, decision: Decision, fact: Fact, other: Fact) -> Answer:
    try:
        claim = undoing(case, decision, other, _change(fact, other))
    except ForkError:
        # The record shows what becomes of this one comparison, but not what else the tree would have done.
        does, verb = case.voice.deed(decision.action, "does", decision.person), "still" if other.holds else "not"
        told = _if(case, fact, other, f"that reason to {does} would {verb} have held")
        return Answer("what_if", f"{told} {NO_FORK}", case.evidence([fact], trace))
    if claim is None:
        return Answer("what_if", "I can't tell what I would have done then.", case.evidence([fact], trace))
    done = case.voice.deed(decision.action, "done", decision.person)
    outcome = f"I would still have {done}" if claim.taken else f"I would not have {done} then"
    return Answer("what_if", _if(case, fact, other, outcome), case.evidence([fact], trace), (claim,))


def _about_tick(case: Case, question: Question, trace: Trace, fact: Fact, other: Fact) -> Answer:
    change, voice = _change(fact, other), case.voice
    forked = case.what_if(trace, [change])
    if forked.faults or voice.is_a(fact, "Presence"):
        return Answer("what_if", "That would depend on what else I saw.", case.evidence([fact], trace))
    before = {(decision.action, decision.person) for decision in trace.decisions}
    gained = [
        (d.action, d.person)
        for d in forked.decisions
        if (d.action, d.person) not in before and voice.may_tell(d.person) and case.may_volunteer(d.action)
    ]
    claims = [Claim(trace.tick, (change,), action, person, True) for action, person in gained]
    outcome = "that alone would not have changed what I did"
    if gained:
        outcome = f"I would have {listed([voice.deed(action, 'done', person) for action, person in gained])}"
    elif question.deeds:
        action, person = question.deeds[0], fact.person if case.is_personal(question.deeds[0]) else None
        taken = takes(case, forked, action, person)
        claims = [Claim(trace.tick, (change,), action, person, taken)]
        outcome = f"I would {'' if taken else 'not '}have {voice.deed(action, 'done', person or case.person)} then"
    return Answer("what_if", _if(case, fact, other, outcome), case.evidence([fact], trace), tuple(claims))


def _latest_of_each(case: Case, question: Question) -> Iterator[tuple[Trace, Decision]]:
    """In the order in which they were taken, since a what-if is most often about how a visit began."""
    latest: dict[str, tuple[Trace, Decision]] = {}
    for trace, decision in case.decisions(question.deeds):
        latest.setdefault(decision.action, (trace, decision))
    return reversed(latest.values())


def _settings(case: Case, question: Question) -> Iterator[Trace]:
    """The ticks at which a change could have mattered."""
    deeds = case.voice.vocabulary.deeds
    usual = [name for name in deeds if case.person is not None and not case.is_a(name, "Contingency")]
    misses = (case.miss(action) for action in question.deeds or usual if not any(case.decisions([action])))
    yield from (miss.trace for miss in sorted(filter(None, misses), key=lambda m: -m.obstacles[0].progress))
    yield case.working()


def _change(fact: Fact, other: Fact) -> Change:
    if other.threshold != fact.threshold:
        return Change(fact.name, other.threshold, "threshold")
    return change_to(other)


def _if(case: Case, fact: Fact, other: Fact, outcome: str) -> str:
    if other.threshold != fact.threshold:
        return sentences(f"if my limit for the {fact.name} had been {figures(other)[1]}, {outcome}")
    if other == fact:
        return sentences(f"that is how it was: {case.voice.clause(fact)}")
    return sentences(f"if {case.voice.supposing([other])}, {outcome}")
