"""Leaves that compare, and record what they compared."""

from abc import abstractmethod
from collections.abc import Callable, Iterable, Iterator
from dataclasses import replace
from typing import Any, TypeVar

from py_trees.behaviour import Behaviour
from py_trees.common import Status

from behaviours.desk import Desk
from behaviours.leaves.leaf import Leaf
from knowledge.reasons.facts import Fact

T = TypeVar("T")
Facts = tuple[Fact, ...]
# Looking a member up in its enum is slow, and conditions are most of a tick.
_SUCCESS, _FAILURE = Status.SUCCESS, Status.FAILURE


class Condition(Leaf):
    @abstractmethod
    def check(self) -> bool:
        """Decide through `holds`, so that the answer can be explained and a what-if can change it."""

    def holds(self, *facts: Fact) -> bool:
        """Record the facts, and say whether they all hold. Put the most telling first: answers lead with it."""
        if self.desk.changes:
            facts = _supposed(self.desk, facts)
        check = self.desk.note(self.index, facts)
        for fact in facts:
            if not fact.holds:
                return False
        self.desk.grounds[self.index] = check
        return True

    def step(self) -> Status:
        self.desk.grounds.pop(self.index, None)
        return _SUCCESS if self.check() else _FAILURE


class Comparison(Condition):
    """Holds if all the facts that a function finds do. The debugger shows that function as its source."""

    def __init__(self, desk: Desk, name: str, source: Callable[..., Fact | Facts], *arguments: object) -> None:
        super().__init__(desk, name)
        self.source, self._arguments = source, (desk, *arguments)

    def tick(self) -> Iterator[Behaviour]:
        """It never runs, and has nothing to begin or end."""
        self.board.user = self.index
        self.status = self.update()
        yield self

    def stop(self, new_status: Status = Status.INVALID) -> None:
        self.status = new_status

    def check(self) -> bool:
        facts = self.source(*self._arguments)
        return self.holds(*facts) if isinstance(facts, tuple) else self.holds(facts)


def condition(source: Callable[[Desk], Fact | Facts]) -> Callable[[Desk], Comparison]:
    """Turn a function that finds facts into one that makes a node, with the function's name and docstring."""
    name = source.__name__.replace("_", " ").capitalize()
    return lambda desk: Comparison(desk, name, source)


def first_holding(desk: Desk, candidates: Iterable[tuple[T, Facts]]) -> T | None:
    """The candidate that a condition accepts, also in a what-if. So an action finds it without being told."""
    return next((one for one, facts in candidates if all(fact.holds for fact in _supposed(desk, facts))), None)


def _supposed(desk: Desk, facts: Facts) -> Facts:
    """The facts as a what-if has changed them."""
    for change in desk.changes:
        field: dict[str, Any] = {change.of: change.to}
        facts = tuple(
            replace(fact, **field) if change.fact == fact.name and change.person in (None, fact.person) else fact
            for fact in facts
        )
    return facts
