"""The two ways that Usher's branches run things side by side."""

from collections.abc import Iterator, Sequence

from py_trees.behaviour import Behaviour
from py_trees.common import ParallelPolicy, Status
from py_trees.composites import Parallel


class Always(Parallel):
    """Ticks every child, whatever the others return, and never finishes."""

    def __init__(self, name: str, children: Sequence[Behaviour]) -> None:
        super().__init__(name, ParallelPolicy.SuccessOnAll(synchronise=False), children)

    def tick(self) -> Iterator[Behaviour]:
        for child in self.children:
            yield from child.tick()
        self.status = Status.RUNNING
        yield self


class Together(Parallel):
    """Runs each child once, at the same time. Succeeds when all have, and fails when one does."""

    def __init__(self, name: str, children: Sequence[Behaviour]) -> None:
        super().__init__(name, ParallelPolicy.SuccessOnAll(synchronise=True), children)
