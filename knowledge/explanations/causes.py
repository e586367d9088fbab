"""Why, why not and how sure, for any decision: the one reason first, and the rest at each further "why?"."""

from collections.abc import Sequence
from dataclasses import replace
from itertools import takewhile

from knowledge.explanations.answers import (
    GESTURE,
    PRIVATE,
    Answer,
    figures,
    is_a_chance,
    listed,
    sentences,
    sureness,
)
from knowledge.explanations.case import Case, Miss
from knowledge.explanations.events import Event
from knowledge.reasons.facts import Fact
from knowledge.reasons.obstacles import Obstacle, people_of
from knowledge.reasons.records import Check, Decision, Trace

BEDROCK = Answer("why", "That is as far as my reasons go. The people who run this desk set those rules.")
_OUT_OF_SERVICE = ("out of service", "keeping still", "emergency under way")
"""Facts that only pass on the work of a halting decision, whose own reason says more."""


def reasons(case: Case, decision: Decision) -> list[Fact]:
    return _decisive(case, decision.because)


def _decisive(case: Case, checks: Sequence[Check]) -> list[Fact]:
    """The facts of the innermost condition that has anything to tell. Two conditions of one fact each count as one."""
    voice = case.voice
    everything = case.tellable(fact for check in checks for fact in check.facts)
    if seen := [fact for fact in everything if fact.name == GESTURE]:
        return seen[:1]
    telling = [(check, facts) for check in checks if (facts := voice.telling(case.tellable(check.facts)))]
    if not telling:
        return [fact for fact in everything if voice.is_a(fact, "Decisive")][-1:] or everything[-1:]
    if all(len(check.facts) == 1 for check, _ in telling[-2:]):
        return [facts[0] for _, facts in telling[-2:]]
    return telling[-1][1][:3]


def why(case: Case, trace: Trace, decision: Decision, *, correcting: bool = False, again: bool = False) -> Answer:
    voice, facts = case.voice, case.grounds(decision)
    wording, did = voice.vocabulary.decision(decision.action), voice.action(decision.action, "did", decision.person)
    opening = f"in fact I {did}," if correcting else f"I {did}"
    withheld = any(not voice.may_tell(fact.person) for check in decision.because for fact in check.facts)
    if withheld and not voice.telling(facts):
        return Answer("why", sentences(f"{opening} for a reason that is not about you", PRIVATE))
    leading = reasons(case, decision)
    if voice.asker and any(voice.accuses(fact) for fact in facts):
        facts = leading
    stated = voice.fill(wording.again if again and wording.again else wording.reason, decision.person)
    text = sentences(f"{opening} because {stated or voice.clauses(leading) or 'nothing else had to come first'}")
    rest = [fact for fact in facts if stated or fact not in leading]
    measured = voice.leading([fact for fact in rest if voice.gestures.wording(fact)])
    rest = [fact for fact in rest if not voice.gestures.wording(fact) and not voice.is_a(fact, "Subject")]
    steps = [
        measured and f"what I measured fitted that: {voice.clauses(measured)}",
        _rule(case, decision.action, leading),
        rest and f"also, {voice.clauses(voice.leading(rest))}",
        _in_figures(case, facts),
    ]
    evidence = case.evidence([*leading, *facts], trace)
    return Answer("why", text, evidence, further=tuple(Answer("why", sentences(x), evidence) for x in steps if x))


def why_said(case: Case, event: Event, *, correcting: bool = False, again: bool = False) -> Answer:
    """For an event that no node decided, whose reason the ontology gives."""
    voice, wording = case.voice, case.voice.vocabulary.decision(event.action)
    did = voice.action(event.action, "did")
    reason = wording.reason_with.partition(": ")[2] if event.is_exception else wording.reason
    if not (stated := voice.fill(wording.again if again and wording.again else reason, None)):
        return Answer("why", sentences(f"I {did}, but I have no reason for it on record"))
    purposes = (voice.vocabulary.decision(name).purpose for name in (event.action, *wording.part_of[:1]))
    text = sentences(f"in fact I {did}, because {stated}" if correcting else f"I {did} because {stated}")
    return Answer("why", text, further=tuple(Answer("why", one) for one in dict.fromkeys(purposes) if one))


def why_not(case: Case, action: str, *, opening: str = "", now: bool = False) -> Answer:
    """`opening` takes the place of "I did not" and the decision."""
    voice, miss = case.voice, case.miss(action, now=now)
    opening = opening or f"I did not {voice.action(action, 'does', miss.person if miss else case.person)}"
    facts = case.tellable(fact for obstacle in _foremost(miss) for fact in obstacle.facts) if miss else []
    if voice.asker and case.is_a(action, "Discreet") and all(fact.person is None for fact in facts):
        # The same words whatever anyone else has done.
        return Answer("why_not", sentences(f"I have no record of {voice.action(action, 'doing')}", PRIVATE))
    if miss is None:
        return Answer("why_not", sentences(f"{opening}, and I have no record of what stood in the way"))
    text = sentences(f"{opening}, because {listed([_hindrance(case, one, miss.trace) for one in _foremost(miss)])}")
    context = _context(case, miss)
    steps = [voice.clauses(context), _rule(case, action, facts), _in_figures(case, [*facts, *context])]
    evidence = case.evidence([*facts, *context], miss.trace)
    return Answer("why_not", text, evidence, further=tuple(Answer("why", sentences(x), evidence) for x in steps if x))


def _context(case: Case, miss: Miss) -> list[Fact]:
    """What held on the way to the obstacle, and is needed to make sense of it."""
    branches = (case.shape.spec[obstacle.node].parent for obstacle in _foremost(miss) if obstacle.kind == "failed")
    checks = (check for node in branches if node is not None for check in case.shape.checks(node, miss.trace))
    return case.tellable(f for check in checks for f in check.facts if f.holds and case.voice.is_a(f, "Context"))


def _hindrance(case: Case, obstacle: Obstacle, trace: Trace) -> str:
    """A clause to follow "because"."""
    voice, facts = case.voice, case.tellable(obstacle.facts)
    if obstacle.kind == "someone else":
        return "I was attending to someone else"
    under = case.shape.under(obstacle.node)
    if obstacle.kind == "failed" and not any(fact.name in _OUT_OF_SERVICE for fact in facts):
        # Of a harmless gesture, it is enough to say that it was.
        decisive = facts[:1] if facts and voice.is_a(facts[0], "Decisive") else voice.leading(facts)
        return voice.clauses(decisive) or "nothing called for it"
    running = [one for _, one in case.running(trace) if not (voice.asker and case.is_a(one.action, "Discreet"))]
    if halt := next((one for one in running if case.is_a(one.action, "Halting")), None):
        cause = voice.clauses(reasons(case, halt)) if voice.telling(case.grounds(halt)) else ""
        return f"{cause or 'I was ' + voice.action(halt.action, 'doing')}, which comes first"
    if obstacle.kind == "failed":
        return voice.clauses(voice.leading(facts))
    passed = [check for check in case.shape.checks(obstacle.node, trace) if check.passed]
    if (own := [*takewhile(lambda check: all(map(case.concerns, people_of(check))), passed)]) and own != passed:
        # What the branch went on to do for someone else is not what stood in this person's way.
        return voice.clauses(own[-1].facts[:1])
    if obstacle.kind == "priority" and (cause := voice.clauses(voice.telling(_decisive(case, passed)))):
        return cause
    if rival := next((one for one in running if one.node in under and voice.may_tell(one.person)), None):
        if case.is_a(rival.action, "Ending"):
            return f"the visit ended before it came to that: {voice.clauses(reasons(case, rival))}"
        return f"I was {voice.action(rival.action, 'doing', rival.person)}"
    return voice.clauses(case.tellable(passed[-1].facts[:1] if passed else ())) or "I was busy with something else"


def how_sure(case: Case, trace: Trace, decision: Decision) -> Answer:
    answer = replace(why(case, trace, decision), kind="how_sure")
    facts = case.grounds(decision)
    if chance := next(filter(is_a_chance, facts), None):
        if chance.relation == "at most":
            chance = replace(chance, value=100 - float(chance.value or 0))
        verdict = f"I was {sureness(chance) if case.voice.asker else figures(chance)[0]} sure"
        verdict += f" of {subject}" if (subject := chance.name.partition(" of ")[2]) else ""
        # A decision that came of the same step may have been taken for doubt.
        beside = (x for one in trace.decisions if one.person == decision.person for x in case.grounds(one))
        if doubt := next((x for x in beside if is_a_chance(x) and x.relation == "at most" and x not in facts), None):
            verdict += f", but {case.voice.clause(doubt, exact=True)}"
            answer = replace(answer, evidence=answer.evidence + case.evidence([doubt], trace))
    elif margins := [_margin(fact) for fact in facts if _is_a_judgement(fact)]:
        verdict = "quite sure" if min(margins) > 0.15 else "not very sure, as it was a close call"
    else:
        verdict = "I recorded no odds for it"
    return replace(answer, text=f"{sentences(verdict)} {answer.text}")


def _is_a_judgement(fact: Fact) -> bool:
    """A time limit or a count is acted on the moment that it is reached, which says nothing of doubt."""
    is_measure = fact.unit not in ("s", "min") and bool(fact.unit or isinstance(fact.value, float))
    return fact.relation in ("at least", "at most") and is_measure


def _margin(fact: Fact) -> float:
    value, threshold = float(fact.value or 0), float(fact.threshold or 0)
    return abs(value - threshold) / (max(abs(value), abs(threshold)) or 1)


def _foremost(miss: Miss) -> Sequence[Obstacle]:
    """Those of the nodes that came nearest to running. Of equals, failed conditions say more than a rival does."""
    furthest = max(obstacle.progress for obstacle in miss.obstacles)
    nearest = [obstacle for obstacle in reversed(miss.obstacles) if obstacle.progress == furthest]
    return [obstacle for obstacle in reversed(nearest) if obstacle.kind == "failed"][-3:] or nearest[:1]


def _rule(case: Case, action: str, facts: Sequence[Fact]) -> str:
    voice = case.voice
    if purpose := voice.vocabulary.decision(action).purpose:
        return purpose
    limits = [fact for fact in facts if fact.relation in ("at least", "at most") and not is_a_chance(fact)]
    needs = listed([f"the {fact.name} is {fact.relation} {figures(fact)[1]}" for fact in limits])
    return needs and f"my rule is to {voice.action(action, 'does')} when {needs}"


def _in_figures(case: Case, facts: Sequence[Fact]) -> str:
    """For staff only."""
    voice = case.voice
    exact = [fact for fact in facts if voice.clause(fact, exact=True) != voice.clause(fact)]
    return "" if voice.asker or not exact else f"in figures, {voice.clauses(exact[:3], exact=True)}"
