"""Why, why not and how sure for any decision, and why one node of the tree is in its state, for whoever debugs it."""

from collections.abc import Sequence
from dataclasses import replace

from knowledge.explanations.answers import PRIVATE, Answer, figures, listed, sentences
from knowledge.explanations.case import Case, Miss
from knowledge.reasons.facts import Fact
from knowledge.reasons.obstacles import Obstacle
from knowledge.reasons.records import Decision, Trace

BEDROCK = Answer("why", "That is as far as my reasons go. The people who run this desk set those rules.")
_STATES = {"S": "succeeded", "F": "failed", "R": "is running"}


def why(case: Case, trace: Trace, decision: Decision, *, correcting: bool = False) -> Answer:
    voice, facts = case.voice, case.grounds(decision)
    did = voice.action(decision.action, "did", decision.person)
    opening = f"in fact I {did}," if correcting else f"I {did}"
    withheld = any(not voice.may_tell(fact.person) for check in decision.because for fact in check.facts)
    if withheld and all(voice.is_a(fact, "Background") for fact in facts):
        return Answer("why", sentences(f"{opening} for a reason that is not about you", PRIVATE[:-1]))
    leading = voice.leading(facts)
    if voice.asker and any(voice.accuses(fact) for fact in facts):
        facts = leading = [fact for fact in facts if voice.accuses(fact)]
    subject = [fact for fact in facts if voice.is_a(fact, "Subject")]
    rest = [fact for fact in facts if fact not in leading + subject]
    reasons = voice.clauses(leading) or "nothing else had to come first"
    text = sentences(f"{opening} because {reasons}", voice.clauses(subject))
    further = _rule(case, decision.action, trace, leading)
    if rest:
        further += (Answer("why", sentences(f"also, {voice.clauses(rest[:3])}"), case.evidence(rest, trace)),)
    return Answer("why", text, case.evidence([*leading, *subject, *rest], trace), further=further)


def why_not(case: Case, action: str, *, correcting: bool = False) -> Answer:
    voice, miss = case.voice, case.miss(action)
    does = voice.action(action, "does", miss.person if miss else case.person)
    opening = f"in fact I did not {does}" if correcting else f"I did not {does}"
    facts = case.tellable(fact for obstacle in _foremost(miss) for fact in obstacle.facts) if miss else []
    if voice.asker and case.is_a(action, "Discreet") and all(fact.person is None for fact in facts):
        # The same words whatever anyone else has done.
        return Answer("why_not", f"{sentences(opening)} {PRIVATE}")
    if voice.asker and case.is_personal(action) and case.was_for_someone_unknown(action):
        return Answer("why_not", f"I can't tell whether that was for you, and {PRIVATE}")
    if miss is None:
        return Answer("why_not", sentences(f"{opening}, and I have no record of what stood in the way"))
    reasons = listed([hindrance(case, obstacle, miss.trace) for obstacle in _foremost(miss)])
    further = _rule(case, action, miss.trace, facts)
    context = _context(case, miss)
    text = sentences(f"{opening}, because {reasons}", voice.clauses(context))
    return Answer("why_not", text, case.evidence([*facts, *context], miss.trace), (), further)


def _context(case: Case, miss: Miss) -> list[Fact]:
    """What held on the way to the obstacle, and is needed to make sense of it."""
    branches = (case.shape.spec[obstacle.node].parent for obstacle in _foremost(miss) if obstacle.kind == "failed")
    checks = (check for node in branches if node is not None for check in case.shape.checks(node, miss.trace))
    return case.tellable(f for check in checks for f in check.facts if f.holds and case.voice.is_a(f, "Context"))


def hindrance(case: Case, obstacle: Obstacle, trace: Trace) -> str:
    """A clause to follow "because"."""
    voice, spec, facts = case.voice, case.shape.spec, case.tellable(obstacle.facts)
    if obstacle.kind == "someone else":
        return "I was attending to someone else"
    if obstacle.kind == "failed":
        # Of a harmless gesture, it is enough to say that it was.
        decisive = facts[:1] if facts and voice.is_a(facts[0], "Decisive") else voice.leading(facts)
        return voice.clauses(decisive) or "nothing called for it"
    actions = [spec[node].decision for node in case.shape.active(obstacle.node, trace)]
    taken = (decision for then, decision in case.journal.decisions() if then.tick <= trace.tick)
    rival = next((decision for decision in taken if decision.action in actions), None)
    if rival and voice.may_tell(rival.person) and not (voice.asker and case.is_a(rival.action, "Discreet")):
        busy = f"I was {voice.action(rival.action, 'doing', rival.person)}"
    else:
        busy = "I was busy with something else" if voice.asker else f'I was busy with "{spec[obstacle.node].name}"'
    if obstacle.kind == "busy":
        return busy
    cause = voice.clauses(voice.leading(facts)[:1])
    return f"{listed([cause, busy]) if cause and rival else cause or busy}, which comes first"


def how_sure(case: Case, trace: Trace, decision: Decision) -> Answer:
    answer = replace(why(case, trace, decision), kind="how_sure")
    facts = [evidence.fact for evidence in answer.evidence]
    if confidence := next((fact for fact in facts if fact.name == "confidence"), None):
        verdict = f"I was {figures(confidence)[0]} sure"
    elif margins := [_margin(fact) for fact in facts if _is_a_judgement(fact)]:
        verdict = "quite sure" if min(margins) > 0.15 else "not very sure, as it was a close call"
    else:
        verdict = "I am sure of my reason, as it was a rule and not a guess"
    return replace(answer, text=f"{sentences(verdict)} {answer.text}")


def _is_a_judgement(fact: Fact) -> bool:
    """A time limit is acted on the moment that it passes, which says nothing of doubt."""
    return fact.relation in ("at least", "at most") and fact.unit not in ("s", "min")


def _margin(fact: Fact) -> float:
    value, threshold = float(fact.value or 0), float(fact.threshold or 0)
    return abs(value - threshold) / (max(abs(value), abs(threshold)) or 1)


def _foremost(miss: Miss) -> Sequence[Obstacle]:
    """Those of the nodes that came nearest to running. Of equals, failed conditions say more than a rival does."""
    furthest = max(obstacle.progress for obstacle in miss.obstacles)
    nearest = [obstacle for obstacle in reversed(miss.obstacles) if obstacle.progress == furthest]
    return [obstacle for obstacle in reversed(nearest) if obstacle.kind == "failed"][-3:] or nearest[:1]


def _rule(case: Case, action: str, trace: Trace, facts: Sequence[Fact]) -> tuple[Answer, ...]:
    wording = case.voice.vocabulary.decisions[action]
    needs = listed([f"the {fact.name} is {fact.relation} {figures(fact)[1]}" for fact in facts])
    rule = f"my rule is to {case.voice.action(action, 'does', None)} when {needs or 'nothing comes before it'}"
    return (Answer("why", wording.purpose or sentences(rule), case.evidence(facts, trace)),)


def why_node(case: Case, index: int, trace: Trace) -> str:
    shape, status = case.shape, trace.statuses[index]
    node = shape.spec[index]
    if status not in _STATES:
        return sentences(f"it did not run, because {_kept_out(case, index, trace)}")
    state = f"it {_STATES[status]}"
    if fault := next((fault for fault in trace.faults if fault.startswith(f'"{node.name}"')), None):
        return sentences(f"it raised an exception: {fault}")
    if node.kind == "condition":
        checks = [check for check in shape.checks(index, trace) if check.passed == (status == "S")]
        facts = [fact for check in checks for fact in check.facts if fact.holds == (status == "S")]
        return sentences(f"{state}: {_compared(facts)}" if facts else state)
    if node.kind == "action":
        taken = next((d for then, d in case.journal.decisions() if d.node == index and then.tick <= trace.tick), None)
        facts = case.grounds(taken) if taken else []
        return sentences(
            f"{state}, having started on {_compared(facts)}" if facts else f"{state}, as the tick reached it"
        )
    children = [child for child in shape.children[index] if trace.statuses[child] == status]
    names = listed([f'"{shape.spec[child].name}"' for child in children])
    verb = "are running" if status == "R" and len(children) > 1 else _STATES[status]
    return sentences(f"{state}, because {names} {verb}" if children else state)


def _kept_out(case: Case, index: int, trace: Trace) -> str:
    if (obstacle := case.shape.obstacle(index, trace)) is None:
        return "the tick did not reach it"
    verbs = {"priority": "took priority", "busy": _STATES.get(trace.statuses[obstacle.node], "was not ticked")}
    reason = f'"{case.shape.spec[obstacle.node].name}" {verbs.get(obstacle.kind, "failed")}'
    return f"{reason}: {_compared(list(obstacle.facts))}" if obstacle.facts else reason


def _compared(facts: list[Fact]) -> str:
    def one(fact: Fact) -> str:
        value, threshold = figures(fact)
        whose = "" if fact.person is None else f" (#{fact.person})"
        needed = f"{fact.relation} {threshold}".removeprefix("is ")
        comparison = "" if fact.holds and fact.relation == "is" else f", needing {needed}"
        return f"{fact.name}{whose} = {'unknown' if fact.value is None else value}{comparison}"

    return "; ".join(map(one, facts[:8]))
