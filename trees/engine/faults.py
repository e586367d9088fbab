"""A site's own nodes: their exceptions go no further, and plain py_trees ones are never run a second time."""

from collections.abc import Callable, Iterator, Sequence
from typing import Protocol

from py_trees import composites, decorators
from py_trees.behaviour import Behaviour
from py_trees.common import Status

from behaviours.desk import Desk
from behaviours.leaves.leaf import FAULTS, Leaf, describe_fault
from trees.composites import Always, Together
from trees.engine.spec import STATUSES

_COMPOSITES = (composites.Sequence, composites.Selector, Always, Together)
_PURE = (
    *(*_COMPOSITES, composites.Parallel, decorators.Inverter, decorators.PassThrough, decorators.Condition),
    *(decorators.RunningIsFailure, decorators.RunningIsSuccess, decorators.FailureIsRunning),
    *(decorators.FailureIsSuccess, decorators.SuccessIsFailure, decorators.SuccessIsRunning),
)
"""They go by their children's statuses alone, and touch nothing else."""


class Recorded(Protocol):
    """How a tick came out when it really ran."""

    @property
    def statuses(self) -> str: ...

    @property
    def faults(self) -> tuple[str, ...]: ...


class Containment:
    """An exception fails its node alone, ends all that the node had started, and is reported.

    A plain py_trees node may do anything, such as opening a door. So once `recorded` is set, none of its code is
    called, and it reports the status that it had then.
    """

    def __init__(self, desk: Desk, nodes: Sequence[Behaviour]) -> None:
        self._desk, self._places = desk, {node: place for place, node in enumerate(nodes)}
        self._plain = [node for node in nodes if not isinstance(node, Leaf) and type(node) not in _PURE]
        self.recorded: Recorded | None = None
        for node in nodes:
            trusted = type(node) in _COMPOSITES or type(node).__module__.startswith("behaviours.")
            if not (trusted and node.parent):
                self._contain(node, plain=node in self._plain)

    def faults(self) -> tuple[str, ...]:
        """This tick's, among them any that were recorded of the nodes that were not run."""
        raised = self._desk.faults
        if not (self.recorded and self._plain):
            return tuple(raised)
        theirs = tuple(f'"{node.name}" failed at ' for node in self._plain)
        again = [fault for fault in self.recorded.faults if fault in raised or fault.startswith(theirs)]
        return (*again, *(fault for fault in raised if fault not in again))

    def _contain(self, node: Behaviour, *, plain: bool) -> None:
        tick, stop, terminate = node.tick, node.stop, node.terminate

        def contained_tick() -> Iterator[Behaviour]:
            try:
                yield from self._as_recorded(node) if plain and self.recorded else tick()
            except FAULTS as error:
                self._desk.faults.append(describe_fault(node.name, error))
                for each in node.iterate():
                    each.stop(Status.INVALID)
                node.status = Status.FAILURE
                yield node

        def contained_stop(new_status: Status = Status.INVALID) -> None:
            if (plain and self.recorded) or not self._attempt(node, stop, new_status):
                self._end(node, new_status)

        def contained_terminate(new_status: Status) -> None:
            self._attempt(node, terminate, new_status)
            if isinstance(node, Leaf):
                # Its own `terminate` may have raised first, or may not call Usher's.
                self._desk.arbiter.release(node.index)

        vars(node).update(tick=contained_tick, stop=contained_stop, terminate=contained_terminate)

    def _attempt(self, node: Behaviour, method: Callable[[Status], None], new_status: Status) -> bool:
        try:
            method(new_status)
        except FAULTS as error:
            self._desk.faults.append(describe_fault(node.name, error))
            return False
        return True

    def _end(self, node: Behaviour, status: Status) -> None:
        """What py_trees' `stop` does, without the node's own code."""
        for child in node.children:
            if child.status is Status.RUNNING or status is Status.INVALID:
                child.stop(Status.INVALID)
        if isinstance(node, Leaf):
            self._desk.arbiter.release(node.index)
        node.status = status

    def _as_recorded(self, node: Behaviour) -> Iterator[Behaviour]:
        for child in node.children:
            if self._letter(child).isupper() or (self._letter(child) == "-" and self._was_cut_short(child)):
                yield from child.tick()
            if self._letter(child) == "-" and child.status is not Status.INVALID:
                child.stop(Status.INVALID)
        # A what-if may reach a node that had no result. Failing leaves the choice to the rest of the tree.
        letter = self._letter(node).upper().replace("-", "R" if self._was_cut_short(node) else "F")
        if letter == "R":
            node.status = Status.RUNNING
        else:
            self._end(node, STATUSES[letter])
        yield node

    def _was_cut_short(self, node: Behaviour) -> bool:
        """Whether a node with no result was ticked all the same, by a parallel or a decorator that then ended it."""
        above = node.parent
        while above and self._letter(above) == "-":
            above = above.parent
        if isinstance(above, decorators.EternalGuard | decorators.OneShot):
            return False  # These can finish without ticking their child.
        return isinstance(above, composites.Parallel | decorators.Decorator) and self._letter(above) in "SF"

    def _letter(self, node: Behaviour) -> str:
        assert self.recorded
        place = self._places[node]
        return self.recorded.statuses[place : place + 1] or "-"
