"""Why one node of the tree is in its state, or why it did not run, for whoever debugs it."""

from knowledge.explanations.answers import figures, listed, sentences
from knowledge.reasons.facts import Fact
from knowledge.reasons.obstacles import Shape
from knowledge.reasons.records import Journal, Trace

_STATES = {"S": "succeeded", "F": "failed", "R": "is running"}


def why_node(shape: Shape, journal: Journal, index: int, trace: Trace) -> str:
    status = trace.statuses[index]
    node = shape.spec[index]
    if status not in _STATES:
        return sentences(f"it did not run, because {_kept_out(shape, index, trace)}")
    state = f"it {_STATES[status]}"
    if fault := next((fault for fault in trace.faults if fault.startswith(f'"{node.name}"')), None):
        return sentences(f"it raised an exception: {fault}")
    if node.kind == "condition":
        checks = [check for check in shape.checks(index, trace) if check.passed == (status == "S")]
        facts = [fact for check in checks for fact in check.facts if fact.holds == (status == "S")]
        return sentences(f"{state}: {_compared(facts)}" if facts else state)
    if node.kind == "action":
        taken = next((d for then, d in journal.decisions() if d.node == index and then.tick <= trace.tick), None)
        facts = list(dict.fromkeys(fact for check in taken.because for fact in check.facts)) if taken else []
        return sentences(
            f"{state}, having started on {_compared(facts)}" if facts else f"{state}, as the tick reached it"
        )
    children = [child for child in shape.children[index] if trace.statuses[child] == status]
    names = listed([f'"{shape.spec[child].name}"' for child in children])
    verb = "are running" if status == "R" and len(children) > 1 else _STATES[status]
    return sentences(f"{state}, because {names} {verb}" if children else state)


def _kept_out(shape: Shape, index: int, trace: Trace) -> str:
    if (obstacle := shape.obstacle(index, trace)) is None:
        return "the tick did not reach it"
    verbs = {"priority": "took priority", "busy": _STATES.get(trace.statuses[obstacle.node], "was not ticked")}
    reason = f'"{shape.spec[obstacle.node].name}" {verbs.get(obstacle.kind, "failed")}'
    return f"{reason}: {_compared(list(obstacle.facts))}" if obstacle.facts else reason


def _compared(facts: list[Fact]) -> str:
    def one(fact: Fact) -> str:
        value, threshold = figures(fact)
        whose = "" if fact.person is None else f" (#{fact.person})"
        needed = f"{fact.relation} {threshold}".removeprefix("is ")
        comparison = "" if fact.holds and fact.relation == "is" else f", needing {needed}"
        return f"{fact.name}{whose} = {'unknown' if fact.value is None else value}{comparison}"

    return "; ".join(map(one, facts[:8]))
