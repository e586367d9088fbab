"""Why a node did not run, read from the shape of the tree and one trace."""

from collections.abc import Iterator
from dataclasses import dataclass
from typing import Literal

from knowledge.reasons.facts import Fact
from knowledge.reasons.records import Check, Trace, TreeSpec


@dataclass(frozen=True)
class Obstacle:
    kind: Literal["failed", "priority", "busy", "someone else"]
    node: int
    """The node that failed, took priority or was still running, or the condition that chose another person."""
    facts: tuple[Fact, ...] = ()
    """Those that failed, or those on which the other branch ran."""
    progress: int = 0
    """How many facts held on the way: the more, the nearer the miss."""


class Shape:
    """An outline that can be walked."""

    def __init__(self, spec: TreeSpec) -> None:
        self.spec = spec
        self.children: list[list[int]] = [[] for _ in spec]
        self._taking: dict[str | None, list[int]] = {}
        for index, node in enumerate(spec):
            self._taking.setdefault(node.decision, []).append(index)
            if node.parent is not None:
                self.children[node.parent].append(index)
        self._ends = list(range(1, len(spec) + 1))
        for index in reversed(range(len(spec))):
            if self.children[index]:
                self._ends[index] = self._ends[self.children[index][-1]]

    def under(self, index: int) -> range:
        """The node and all below it."""
        return range(index, self._ends[index])

    def path(self, index: int) -> Iterator[tuple[int, int]]:
        """Each parent and child from the root down to this node."""
        if (parent := self.spec[index].parent) is not None:
            yield from self.path(parent)
            yield parent, index

    def taking(self, decision: str) -> list[int]:
        return self._taking.get(decision, [])

    def usually_taking(self, decision: str) -> list[int]:
        """Without those of a branch that is repeated higher up as a stand-by, as in the tree of an older recording."""
        branches = {node: next(self.path(node), (0, 0))[1] for node in self.taking(decision)}
        return [node for node, branch in branches.items() if branch == max(branches.values())]

    def checks(self, index: int, trace: Trace) -> list[Check]:
        under = self.under(index)
        return [check for check in trace.checks if check.node in under]

    def active(self, index: int, trace: Trace) -> list[int]:
        """The actions at or under this node that ran in this tick without failing."""
        return [n for n in self.under(index) if trace.statuses[n] in "RS" and self.spec[n].kind == "action"]

    def obstacle(self, index: int, trace: Trace, person: int | None = None) -> Obstacle | None:
        """What kept the tick from this node or, given a person, from reaching it for them. None if nothing did."""
        if (found := self._first_obstacle(index, trace, person)) is None:
            return None
        # Where a branch goes on beneath one that has stopped the robot, the stop is what a visitor needs to hear of.
        for parent, child in self.path(found.node):
            for rival in self.children[parent] if self.spec[parent].kind == "selector" else ():
                if rival < child and trace.statuses[rival] == "R":
                    return self._priority(rival, trace, 0)
        return found

    def _priority(self, rival: int, trace: Trace, progress: int) -> Obstacle:
        grounds = [check for check in self.checks(rival, trace) if check.passed]
        return Obstacle("priority", rival, grounds[0].facts if grounds else (), progress)

    def _first_obstacle(self, index: int, trace: Trace, person: int | None) -> Obstacle | None:
        statuses, progress = trace.statuses, 0
        for parent, child in self.path(index):
            kind, siblings = self.spec[parent].kind, self.children[parent]
            for guard in siblings[: siblings.index(child)] if kind == "sequence" else ():
                checks = self.checks(guard, trace)
                theirs = [check for check in checks if person is None or people_of(check) <= {person}]
                passed = [check for check in theirs if check.passed]
                if statuses[guard] == "F" or (statuses[guard] == "S" and checks and not passed):
                    return _failure(guard, checks, theirs, progress)
                progress += sum(len(check.facts) for check in passed)
            if statuses[child] in "SFR":
                continue
            ticked = [sibling for sibling in siblings if statuses[sibling] in "SFR"]
            if not ticked:
                return Obstacle("busy", parent, (), progress)
            rival = ticked[-1]
            if kind != "selector" or rival > child:
                return Obstacle("busy", rival, (), progress)
            return self._priority(rival, trace, progress)
        # An action has a check of its own only where it needs the operator's approval.
        own = [check for check in self.checks(index, trace) if person is None or people_of(check) <= {person}]
        return _failure(index, own, own, progress) if self.spec[index].decision and own and not own[-1].passed else None


def people_of(check: Check) -> set[int]:
    return {fact.person for fact in check.facts if fact.person is not None}


def _failure(guard: int, checks: list[Check], theirs: list[Check], progress: int) -> Obstacle:
    failed = [check for check in theirs if not check.passed]
    if not failed:
        return Obstacle("someone else" if any(check.passed for check in checks) else "failed", guard, (), progress)
    nearest = max(failed, key=lambda check: sum(fact.holds for fact in check.facts))
    # Several checks on one person are alternatives, and every one of them failed.
    alternatives = [check for check in failed if people_of(check) == people_of(nearest) and len(check.facts) == 1]
    facts = dict.fromkeys(fact for check in (nearest, *alternatives) for fact in check.facts if not fact.holds)
    held = sum(fact.holds for fact in nearest.facts) + bool(people_of(nearest))
    return Obstacle("failed", guard, tuple(facts), progress + held)
