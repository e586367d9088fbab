"""What one tick leaves behind, and the recent past as far as it can be asked about."""

from collections import deque
from collections.abc import Iterable, Iterator
from dataclasses import dataclass, field
from itertools import takewhile
from typing import Literal

from knowledge.reasons.facts import Fact, Value
from perception.percepts.base import Input
from perception.percepts.people import Gesture, Person

MOST_TRACES = 2000


@dataclass(frozen=True)
class NodeSpec:
    """One node of the tree. Everywhere else a node is its place in the outline, which lists them depth first."""

    name: str
    kind: Literal["sequence", "selector", "parallel", "decorator", "condition", "action"]
    parent: int | None
    memory: bool = False
    decision: str | None = None
    """The name of the decision that this action takes by starting."""
    description: str = ""
    source: str = ""
    vital: bool = False
    """It keeps people safe, or stands in a subtree that does."""
    needs_robot: bool = True
    """False for a branch of Act that goes on while a higher one has the robot out of service."""


TreeSpec = tuple[NodeSpec, ...]


# Not frozen, for the same reason as `Fact`.
@dataclass(slots=True, unsafe_hash=True)
class Check:
    """One comparison by a condition. A condition that weighs several people leaves one for each."""

    node: int
    tick: int
    facts: tuple[Fact, ...]

    @property
    def passed(self) -> bool:
        return all(fact.holds for fact in self.facts)


@dataclass(frozen=True)
class Decision:
    action: str
    person: int | None
    node: int
    because: tuple[Check, ...]
    """The checks that let the tree reach this action, from the root down."""


@dataclass(frozen=True, kw_only=True)
class Trace:
    tick: int
    t: float
    statuses: str
    """A letter for each node: S, F or R if it was ticked now, s, f or r for an older result, and - for none."""
    decisions: tuple[Decision, ...] = ()
    said: tuple[str, ...] = ()
    checks: tuple[Check, ...] = ()
    people: tuple[Person, ...] = ()
    serving: int | None = None
    inputs: tuple[Input, ...] = ()
    faults: tuple[str, ...] = ()
    notable: bool = False
    """Something was decided, or some status or check came out differently from the tick before."""
    stopped: dict[int, str] = field(default_factory=dict, compare=False)
    """The nodes that ran and were then stopped from above, with what each had returned. Their status is -."""

    @property
    def returned(self) -> str:
        """The statuses as a py_trees visitor sees them: each as it was when its node had just run."""
        if not self.stopped:
            return self.statuses
        return "".join([self.stopped.get(node, letter) for node, letter in enumerate(self.statuses)])


@dataclass(frozen=True)
class Change:
    """A what-if: conditions see another value for this fact, or compare it with another threshold."""

    fact: str
    to: Value
    of: Literal["value", "threshold"] = "value"
    person: int | None = None
    """None changes it for everyone."""


class Journal:
    """The latest notable traces and the very last one. Everything is read back newest first."""

    def __init__(self, traces: Iterable[Trace] = ()) -> None:
        self._traces = deque(traces, MOST_TRACES)

    def note(self, trace: Trace) -> None:
        if self._traces and not self._traces[-1].notable:
            self._traces.pop()
        self._traces.append(trace)

    def until(self, t: float) -> "Journal":
        return Journal(trace for trace in self._traces if trace.t <= t)

    def since(self, t: float) -> "Journal":
        return Journal(reversed(list(takewhile(lambda trace: trace.t > t, self))))

    def __iter__(self) -> Iterator[Trace]:
        return reversed(self._traces)

    def __len__(self) -> int:
        return len(self._traces)

    @property
    def oldest(self) -> Trace:
        return self._traces[0]

    def at(self, tick: int) -> Trace | None:
        return next((trace for trace in self if trace.tick == tick), None)

    def decisions(self) -> Iterator[tuple[Trace, Decision]]:
        return ((trace, decision) for trace in self for decision in trace.decisions)

    def gestures(self) -> Iterator[tuple[Trace, Gesture]]:
        """The last report of each."""
        seen = set()
        for trace in self:
            for report in reversed(trace.inputs):
                if isinstance(report, Gesture) and (report.person, report.start) not in seen:
                    seen.add((report.person, report.start))
                    yield trace, report

    def people(self) -> list[int]:
        return list(dict.fromkeys(person.id for trace in self for person in trace.people))
