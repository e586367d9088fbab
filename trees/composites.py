"""py_trees' composites, named for how they read."""

from collections.abc import Iterable, Iterator

from py_trees.behaviour import Behaviour
from py_trees.common import ParallelPolicy, Status
from py_trees.composites import Composite, Parallel, Selector, Sequence

from behaviours.leaves.action import Action

_SUCCESS, _FAILURE, _RUNNING, _INVALID = Status.SUCCESS, Status.FAILURE, Status.RUNNING, Status.INVALID


def _interrupt(nodes: Iterable[Behaviour]) -> None:
    for node in nodes:
        if node.status is not _INVALID:
            node.stop(_INVALID)


def _stop(self: Composite, new_status: Status = _INVALID) -> None:
    if new_status is _INVALID:
        self.current_child = None
        _interrupt(self.children)
    self.terminate(new_status)
    self.status = new_status


def _after_the_last_action(children: list[Behaviour], waiting: int) -> int:
    """While a decision awaits approval, the conditions that led to it have to go on holding."""
    for place in range(waiting, -1, -1):
        ticked = (node for node in children[place].iterate() if node.status is not _INVALID)
        if any(isinstance(node, Action) and not node.awaits_approval for node in ticked):
            return min(place + 1, waiting)
    return 0


# py_trees' log messages, and its look-ups of each status in the enum, cost a sixth of a tick.
class QuietSequence(Sequence):
    """Runs its children in order, until one fails."""

    stop = _stop

    def tick(self) -> Iterator[Behaviour]:
        children, first, resumed = self.children, 0, 0
        if self.status is not _RUNNING:
            self.current_child = children[0] if children else None
            _interrupt(children)
            self.initialise()
        elif self.memory and self.current_child is not None:
            first = resumed = children.index(self.current_child)
            if getattr(self.current_child.tip(), "awaits_approval", False):
                first = _after_the_last_action(children, resumed)
        status = _SUCCESS
        for place, child in enumerate(children[first:], first):
            self.current_child = child
            yield from child.tick()
            if (status := child.status) is not _SUCCESS:
                if not self.memory or place < resumed:
                    _interrupt(children[place + 1 :])
                break
        if status is _RUNNING:
            self.status = status
        else:
            self.stop(status)
        yield self


class QuietSelector(Selector):
    """Tries its children in order, until one does not fail."""

    stop = _stop

    def tick(self) -> Iterator[Behaviour]:
        children, first = self.children, 0
        if self.status is not _RUNNING:
            self.current_child = children[0] if children else None
            self.initialise()
        elif self.memory and self.current_child is not None:
            first = children.index(self.current_child)
            _interrupt(children[:first])
        previous, status = self.current_child, _FAILURE
        for place, child in enumerate(children[first:], first):
            self.current_child = child
            yield from child.tick()
            if (result := child.status) is _RUNNING or result is _SUCCESS:
                status = result
                if child is not previous:
                    _interrupt(children[place + 1 :])
                break
        if status is _RUNNING:
            self.status = status
        else:
            self.stop(status)
        yield self


def first_of(name: str, children: list[Behaviour]) -> Behaviour:
    """The first child that does not fail, chosen afresh at each tick."""
    return QuietSelector(name, memory=False, children=children)


def when(name: str, children: list[Behaviour]) -> Behaviour:
    """The last child, for as long as the conditions before it hold."""
    return QuietSequence(name, memory=False, children=children)


def in_turn(name: str, children: list[Behaviour]) -> Behaviour:
    """Each child once, in order."""
    return QuietSequence(name, memory=True, children=children)


def or_else(name: str, children: list[Behaviour]) -> Behaviour:
    """Each child once, in order, until one succeeds."""
    return QuietSelector(name, memory=True, children=children)


class Always(Parallel):
    """Ticks every child, whatever the others return, and never finishes."""

    stop = _stop

    def __init__(self, name: str, children: Iterable[Behaviour]) -> None:
        super().__init__(name, ParallelPolicy.SuccessOnAll(synchronise=False), list(children))

    def tick(self) -> Iterator[Behaviour]:
        if self.status is not _RUNNING:
            self.initialise()
        for child in self.children:
            self.current_child = child
            yield from child.tick()
        self.status = _RUNNING
        yield self


class Together(Parallel):
    """Runs each child once, at the same time. Succeeds when all have, and fails when one does."""

    def __init__(self, name: str, children: Iterable[Behaviour]) -> None:
        super().__init__(name, ParallelPolicy.SuccessOnAll(synchronise=True), list(children))
