"""What would have changed a decision, and what comes of a change that the asker names.

Nothing is claimed here until a fork of the recorded tick has shown it.
"""

import math
import re
from collections.abc import Iterable, Iterator, Sequence
from dataclasses import replace
from itertools import islice

from knowledge.explanations.answers import GESTURE, NO_FORK, Answer, Counterfactual, figures, listed, sentences
from knowledge.explanations.case import Case, ForkError
from knowledge.explanations.causes import why_not
from knowledge.explanations.questions import PhraseIndex, Question
from knowledge.explanations.vocabulary import Wording
from knowledge.reasons.facts import Fact
from knowledge.reasons.records import Change, Decision, Trace

MOST_CHANGES = 3
UNMEASURED = Answer("what_if", "I don't know, because that is not something I can vary in my record of the decision.")
_LENGTH = re.compile(r"^(?!.*\breach).*\b(m|cm|met(re|er)s?|feet|foot|ft)\b(?! a second| per)")
_MORE = re.compile(r"\b(more|higher|larger|bigger|greater|longer|later|high)\b")
_LESS = re.compile(r"\b(less|lower|smaller|fewer|shorter|sooner|low)\b")


def flipped(fact: Fact) -> Fact | None:
    """With a value on the other side of its threshold; None where no value suggests itself."""
    threshold = fact.threshold
    if isinstance(threshold, bool):
        return replace(fact, value=not fact.value if fact.value is not None else threshold)
    if fact.relation in ("at least", "at most") and isinstance(threshold, int | float):
        return pushed(fact, higher=fact.holds == (fact.relation == "at most"))
    return replace(fact, value=threshold) if threshold != "" and fact.holds == (fact.relation == "is not") else None


def pushed(fact: Fact, *, higher: bool) -> Fact:
    """With a round value beyond both its present one and its threshold."""
    numbers = [float(number) for number in (fact.value, fact.threshold) if isinstance(number, int | float)]
    edge = max(numbers) if higher else min(numbers)
    step = 10 ** math.floor(math.log10(abs(edge) or 1)) / 2
    value = round((math.floor(edge / step + 1e-9) + 1 if higher else math.ceil(edge / step - 1e-9) - 1) * step, 4)
    return replace(fact, value=max(value, 0) if edge >= 0 else value)


def change_to(fact: Fact) -> Change:
    return Change(fact.name, fact.value, person=fact.person)


def takes(case: Case, trace: Trace, action: str, person: int | None) -> bool:
    """Whether the action starts in this tick, or is already under way."""
    if any(decision.action == action for decision in trace.decisions):
        return any(decision.action == action and person in (None, decision.person) for decision in trace.decisions)
    return person is None and any(trace.statuses[node] == "R" for node in case.shape.taking(action))


def undoing(case: Case, decision: Decision, supposed: Fact, change: Change) -> Counterfactual | None:
    """Whether the decision survives this change; None if that cannot be told."""
    check = next(check for check in decision.because if any(fact.name == supposed.name for fact in check.facts))
    if (trace := case.journal.at(check.tick)) is None or (forked := case.what_if(trace, [change])).faults:
        return None
    if decision in trace.decisions:
        taken = takes(case, forked, decision.action, decision.person)
    elif forked.statuses[check.node] == "F":
        # The action came some ticks after its condition, in a sequence that would now have failed.
        taken = False
    else:
        return None
    return Counterfactual(trace.tick, (change,), decision.action, decision.person, taken)


def _preventions(case: Case, decision: Decision, facts: Sequence[Fact]) -> Iterator[tuple[Fact, Fact, Counterfactual]]:
    for fact in facts:
        harmless = fact.name == GESTURE and not case.voice.accuses(fact)
        values = ["something else"] if harmless else case.voice.vocabulary.values(fact.name)
        worded = (replace(fact, value=value) for value in values)
        other = flipped(fact) or next((other for other in worded if not other.holds), None)
        if other and (claim := undoing(case, decision, other, change_to(other))) and not claim.taken:
            yield fact, other, claim


def to_prevent(case: Case, trace: Trace, decision: Decision) -> Answer:
    voice, facts = case.voice, case.grounds(decision)
    found = list(islice(_preventions(case, decision, voice.leading(facts)), 2))
    found = found or list(islice(_preventions(case, decision, facts), 1))
    done = voice.action(decision.action, "done", decision.person)
    if not found:
        did = voice.action(decision.action, "did", decision.person)
        text = f"I {did}, and I found no one change that would alter it"
        return Answer("what_if", sentences(text), case.evidence(facts, trace))
    conditions = ", or if ".join(voice.supposing([other]) for _, other, _ in found)
    text = sentences(f"I would not have {done} then if {conditions}")
    return Answer("what_if", text, case.evidence([item[0] for item in found], trace), tuple(item[2] for item in found))


def enabling(case: Case, action: str, trace: Trace, person: int | None) -> tuple[list[Fact], Counterfactual] | None:
    """The facts that failed, and the few changes to them that make the tree take this action."""
    for node in case.shape.usually_taking(action):
        failed: list[Fact] = []
        changes: tuple[Change, ...] = ()
        forked = trace
        while (obstacle := case.shape.obstacle(node, forked, person)) and obstacle.facts:
            # One change is enough to take a rival's grounds away, or to meet one of several alternatives.
            together = next((c.facts for c in forked.checks if obstacle.facts[0] in c.facts), ())
            facts = [f for f in obstacle.facts if f in together] if obstacle.kind == "failed" else obstacle.facts[:1]
            others = [other for fact in case.tellable(facts) if (other := flipped(fact))]
            failed += facts
            if (
                len(others) < len(facts)
                or len(failed) > MOST_CHANGES
                or any(case.voice.is_a(f, "Presence") for f in facts)
            ):
                break
            changes += tuple(map(change_to, others))
            forked = case.what_if(trace, changes)
            if not forked.faults and takes(case, forked, action, person):
                return failed, Counterfactual(trace.tick, changes, action, person, True)
    return None


def as_changed(facts: Sequence[Fact], claim: Counterfactual) -> list[Fact]:
    return [replace(fact, value=change.to) for fact, change in zip(facts, claim.changes, strict=True)]


def to_bring_about(case: Case, action: str) -> Answer:
    miss, voice = case.miss(action), case.voice
    unspeakable = voice.asker and case.is_a(action, "Discreet")
    if miss is None or unspeakable or (found := enabling(case, action, miss.trace, miss.person)) is None:
        return replace(why_not(case, action), kind="what_if")
    facts, claim = found
    text = f"I would have {voice.action(action, 'done', miss.person)} if {voice.supposing(as_changed(facts, claim))}"
    return Answer("what_if", sentences(text), case.recorded(facts, miss.trace), (claim,))


def answer_what_if(case: Case, question: Question) -> Answer:
    words = case.voice.vocabulary
    for trace, decision in _latest_of_each(case, question):
        if found := supposed(question, case.grounds(decision), words):
            return about_decision(case, trace, decision, *found)
    for trace in _settings(case, question):
        facts = (fact for check in trace.checks for fact in check.facts if case.concerns(fact.person))
        if found := supposed(question, facts, words):
            return _about_tick(case, question, trace, *found)
    return UNMEASURED


def supposed(question: Question, facts: Iterable[Fact], words: Wording) -> tuple[Fact, Fact] | None:
    """Which of these facts the question changes, as it was and as it is supposed to be."""
    by_name: dict[str, Fact] = {}
    for fact in facts:
        by_name.setdefault(fact.name, fact)
    terms = {**words.facts, **{name: words.fact(name) for name in by_name}}.values()
    cues = PhraseIndex(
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


def about_decision(case: Case, trace: Trace, decision: Decision, fact: Fact, other: Fact) -> Answer:
    try:
        claim = undoing(case, decision, other, _change(fact, other))
    except ForkError:
        # The record shows what becomes of this one comparison, but not what else the tree would have done.
        does, verb = case.voice.action(decision.action, "does", decision.person), "still" if other.holds else "not"
        told = _if(case, fact, other, f"that reason to {does} would {verb} have held")
        return Answer("what_if", f"{told} {NO_FORK}", case.evidence([fact], trace))
    if claim is None:
        return Answer("what_if", "I can't tell what I would have done then.", case.evidence([fact], trace))
    done = case.voice.action(decision.action, "done", decision.person)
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
    claims = [Counterfactual(trace.tick, (change,), action, person, True) for action, person in gained]
    outcome = "that alone would not have changed what I did"
    if gained:
        outcome = f"I would have {listed([voice.action(action, 'done', person) for action, person in gained])}"
    elif question.actions:
        action, person = question.actions[0], fact.person if case.is_personal(question.actions[0]) else None
        taken = takes(case, forked, action, person)
        claims = [Counterfactual(trace.tick, (change,), action, person, taken)]
        outcome = f"I would {'' if taken else 'not '}have {voice.action(action, 'done', person or case.person)} then"
    return Answer("what_if", _if(case, fact, other, outcome), case.evidence([fact], trace), tuple(claims))


def _latest_of_each(case: Case, question: Question) -> Iterator[tuple[Trace, Decision]]:
    """In the order in which they were taken, since a what-if is most often about how a visit began."""
    latest: dict[str, tuple[Trace, Decision]] = {}
    for trace, decision in case.decisions(question.actions):
        latest.setdefault(decision.action, (trace, decision))
    return reversed(latest.values())


def _settings(case: Case, question: Question) -> Iterator[Trace]:
    """The ticks at which a change could have mattered."""
    known = case.voice.vocabulary.decisions
    usual = [name for name in known if case.person is not None and not case.is_a(name, "Contingency")]
    misses = (case.miss(action) for action in question.actions or usual if not any(case.decisions([action])))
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
