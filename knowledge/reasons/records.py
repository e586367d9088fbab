"""What one tick leaves behind."""

from dataclasses import dataclass
from typing import Literal

from knowledge.reasons.facts import Fact, Value
from perception.percepts.base import Input
from perception.percepts.people import Person


@dataclass(frozen=True)
class Node:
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


Outline = tuple[Node, ...]


@dataclass(frozen=True)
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


@dataclass(frozen=True)
class Change:
    """A what-if: conditions see another value for this fact, or compare it with another threshold."""

    fact: str
    to: Value
    of: Literal["value", "threshold"] = "value"
    person: int | None = None
    """None changes it for everyone."""
