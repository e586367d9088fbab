"""Leaves that compare, and record what they compared."""

from abc import abstractmethod
from dataclasses import replace
from typing import Any

from py_trees.common import Status

from behaviours.leaves.leaf import Leaf
from knowledge.reasons.facts import Fact
from knowledge.reasons.records import Check


class Condition(Leaf):
    @abstractmethod
    def check(self) -> bool:
        """Decide through `holds`, so that the answer can be explained and a what-if can change it."""

    def holds(self, *facts: Fact) -> bool:
        """Record the facts, and say whether they all hold. Put the most telling first: answers lead with it."""
        if self.desk.changes:
            facts = tuple(map(self._changed, facts))
        check = Check(self.index, self.desk.tick, facts)
        self.desk.checks.append(check)
        if passed := check.passed:
            self.desk.grounds[self.index] = check
        return passed

    def step(self) -> Status:
        self.desk.grounds.pop(self.index, None)
        return Status.SUCCESS if self.check() else Status.FAILURE

    def _changed(self, fact: Fact) -> Fact:
        for change in self.desk.changes:
            if change.fact == fact.name and change.person in (None, fact.person):
                field: dict[str, Any] = {change.of: change.to}
                fact = replace(fact, **field)
        return fact
