"""What would have changed a decision. Nothing is claimed here until a fork of the recorded tick has shown it."""

import math
from collections.abc import Iterator, Sequence
from dataclasses import replace
from itertools import islice

from knowledge.explanations.answers import GESTURE, Answer, Counterfactual, sentences
from knowledge.explanations.case import Case
from knowledge.explanations.causes import reasons, why_not
from knowledge.reasons.facts import Fact
from knowledge.reasons.records import Change, Decision, Trace

MOST_CHANGES = 3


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


def undoing(case: Case, decision: Decision, changes: Sequence[Change]) -> Counterfactual | None:
    """Whether the decision survives these changes to its grounds; None if that cannot be told."""
    names = {change.fact for change in changes}
    checks = [check for check in decision.because if any(fact.name in names for fact in check.facts)]
    for check in checks or decision.because[-1:]:
        if (trace := case.journal.at(check.tick)) is None or (forked := case.what_if(trace, changes)).faults:
            return None
        if decision in trace.decisions:
            taken = takes(case, forked, decision.action, decision.person)
            return Counterfactual(trace.tick, tuple(changes), decision.action, decision.person, taken)
        if forked.statuses[check.node] == "F":
            # The action came some ticks after its condition, in a sequence that would now have failed.
            return Counterfactual(trace.tick, tuple(changes), decision.action, decision.person, False)
    return None


def _preventions(case: Case, decision: Decision, facts: Sequence[Fact]) -> Iterator[tuple[Fact, Fact, Counterfactual]]:
    for fact in dict.fromkeys(facts):
        harmless = fact.name == GESTURE and not case.voice.accuses(fact)
        values = ["something else"] if harmless else case.voice.vocabulary.values(fact.name)
        worded = (replace(fact, value=value) for value in values)
        other = flipped(fact) or next((other for other in worded if not other.holds), None)
        if other and (claim := undoing(case, decision, [change_to(other)])) and not claim.taken:
            yield fact, other, claim


def to_prevent(case: Case, trace: Trace, decision: Decision) -> Answer:
    voice, facts = case.voice, case.grounds(decision)
    found = list(islice(_preventions(case, decision, reasons(case, decision) + voice.telling(facts)[::-1]), 2))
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
