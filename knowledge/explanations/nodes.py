"""Why one node of the tree is in its state, or why it did not run, for whoever debugs it."""

from dataclasses import replace

from knowledge.explanations.answers import figures, listed, sentences
from knowledge.reasons.facts import Fact
from knowledge.reasons.obstacles import Shape
from knowledge.reasons.records import Journal, Trace

_STATES = {"S": "succeeded", "F": "failed", "R": "is running"}
_RETURNED = {"S": "succeeded", "F": "failed", "R": "was still running"}
_DECORATORS = {
    "Inverter": {"SF": "it inverts that", "FS": "it inverts that"},
    "Timeout": {"RF": "the time ran out"},
    "Retry": {"FR": "there are attempts left", "FF": "that was the last attempt"},
    "Repeat": {"SR": "there are repeats left", "SS": "that was the last repeat"},
    "ForEach": {"SR": "there are items left", "SS": "that was the last item"},
    "Condition": {
        **dict.fromkeys(("SR", "FR", "RR"), "it waits for another status"),
        **dict.fromkeys(("SS", "FS", "RS"), "that is the status that it waits for"),
    },
    "RunningIsFailure": {"RF": "it takes running for failure"},
    "RunningIsSuccess": {"RS": "it takes running for success"},
    "FailureIsSuccess": {"FS": "it takes failure for success"},
    "FailureIsRunning": {"FR": "it takes failure for running"},
    "SuccessIsFailure": {"SF": "it takes success for failure"},
    "SuccessIsRunning": {"SR": "it takes success for running"},
    "EternalGuard": {"-F": "its condition is false", **dict.fromkeys(("SS", "FF", "RR"), "its condition holds")},
    "OneShot": dict.fromkeys(("-S", "-F"), "it has finished once, and repeats that result"),
}
"""For each of py_trees' decorators, the rule by which its child's status, or -, led to its own."""


def why_node(shape: Shape, journal: Journal, index: int, trace: Trace) -> str:
    if trace.stopped:
        trace = replace(trace, statuses=trace.returned)
    status = trace.statuses[index]
    node = shape.spec[index]
    if index in trace.stopped:
        stopper = next((above for above, _ in reversed([*shape.path(index)]) if above not in trace.stopped), index)
        name, verb = f'"{shape.spec[stopper].name}"', "stopped" if status == "R" else "reset"
        why = _outcome(shape, stopper, trace) if trace.statuses[stopper] in _STATES and stopper != index else ""
        return sentences(f"it ran and {_RETURNED[status]}, and then {name} {verb} it", why and f"{name} {why}")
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
    return sentences(f"it {_outcome(shape, index, trace)}")


def _outcome(shape: Shape, index: int, trace: Trace) -> str:
    """Of a composite or a decorator that ran."""
    status, node = trace.statuses[index], shape.spec[index]
    if node.kind == "decorator" and shape.children[index]:
        return f"{_STATES[status]}, {_by_rule(shape, index, trace)}"
    children = [child for child in shape.children[index] if trace.statuses[child] == status]
    names = listed([f'"{shape.spec[child].name}"' for child in children])
    verb = "are running" if status == "R" and len(children) > 1 else _STATES[status]
    return f"{_STATES[status]}, because {names} {verb}" if children else _STATES[status]


def _by_rule(shape: Shape, index: int, trace: Trace) -> str:
    status, child = trace.statuses[index], shape.children[index][0]
    given, name = trace.statuses[child] if trace.statuses[child] in _STATES else "-", f'"{shape.spec[child].name}"'
    module, _, kind = shape.spec[index].source.partition(":")
    rule = _DECORATORS.get(kind, {}).get(given + status) if module == "py_trees.decorators" else None
    if given == "-":
        return f"because {rule}" if rule else f"without ticking {name}"
    did = f"{name} {(_RETURNED if child in trace.stopped else _STATES)[given]}"
    if rule:
        return f"because {did} and {rule}"
    return f"because {did}" if given == status else f"by a rule of its own, when {did}"


def _kept_out(shape: Shape, index: int, trace: Trace) -> str:
    parent, child = next((pair for pair in shape.path(index) if trace.statuses[pair[1]] not in _STATES), (0, 0))
    above = shape.spec[parent]
    if child and trace.statuses[parent] in _STATES:
        if above.kind == "decorator":
            return f'"{above.name}" {_outcome(shape, parent, trace)}'
        later = any(trace.statuses[one] in _STATES for one in shape.children[parent] if one > child)
        if above.memory and later and above.kind == "selector":
            return f'"{above.name}" has memory, and went on from the child that was running'
        if trace.statuses[child] == "s" and ((above.memory and later) or above.kind == "parallel"):
            who = "it" if child == index else f'"{shape.spec[child].name}"'
            return f'"{above.name}" remembers that {who} succeeded earlier'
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
