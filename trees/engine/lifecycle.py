"""What py_trees' `BehaviourTree` does around a live tree: setup, shutdown, visitors and tick handlers."""

import logging
import signal
import threading
from collections.abc import Callable, Iterable, Iterator
from contextlib import contextmanager
from functools import partial

from py_trees.behaviour import Behaviour
from py_trees.common import Status

from behaviours.desk import Desk
from behaviours.leaves.leaf import FAULTS, describe_fault
from perception.errors import InputError

log = logging.getLogger(__name__)
LONGEST_S = 15.0
"""For one node's `setup` or `shutdown`."""


class _Overdue(BaseException):
    """Not an `Exception`, which a loop that retries a connection would swallow."""


def set_up(root: Behaviour) -> None:
    """Children first, as in py_trees. If one fails, those before it are shut down again."""
    ready: list[Behaviour] = []
    try:
        for node in root.iterate():
            if fault := _attempt(node, "setup", node.setup):
                raise InputError(f"The desk did not start, since {fault}.")
            ready.append(node)
    except BaseException:
        shut_down(ready)
        raise


def shut_down(nodes: Iterable[Behaviour], interrupting: Iterable[Behaviour] = ()) -> None:
    """One that fails is reported, and the rest still have their turn."""
    for node in interrupting:
        if node.status is Status.RUNNING and (fault := _attempt(node, "terminate", partial(node.stop, Status.INVALID))):
            log.error("%s", fault)
    for node in nodes:
        if fault := _attempt(node, "shutdown", node.shutdown):
            log.error("%s", fault)


def _attempt(node: Behaviour, name: str, method: Callable[[], object]) -> str | None:
    """What went wrong, if anything."""
    try:
        with _time_limit():
            method()
    except _Overdue:
        return f'{name}() of "{node.name}" ({type(node).__name__}) did not return within {LONGEST_S:g} s'
    except FAULTS as error:
        return f"{name}() of {describe_fault(node.name, error)}"
    return None


@contextmanager
def _time_limit() -> Iterator[None]:
    """By a signal, so that a node is set up in the thread that ticks it. Only the main thread gets signals."""
    if threading.current_thread() is not threading.main_thread():
        yield
        return

    def interrupt(*_: object) -> None:
        raise _Overdue

    handler = signal.signal(signal.SIGALRM, interrupt)
    timer = signal.setitimer(signal.ITIMER_REAL, LONGEST_S, 1.0)
    try:
        yield
    finally:
        signal.setitimer(signal.ITIMER_REAL, *timer)
        signal.signal(signal.SIGALRM, handler)


class Observers:
    """Calls the visitors and tick handlers of `desk.tree`, in the order of `BehaviourTree.tick`.

    They run between Stay safe's own nodes, so they cannot write to Usher's blackboard, and their faults are kept apart.
    """

    def __init__(self, desk: Desk) -> None:
        self._desk, self._tree = desk, desk.tree
        self._faults: dict[str, None] = {}

    def watch(self, ticking: Iterator[Behaviour]) -> None:
        """Run a tick to its end."""
        tree = self._tree
        for handler in tree.pre_tick_handlers:
            self._call(handler, handler, tree)
        for visitor in tree.visitors:
            self._call(visitor, visitor.initialise)
        self._visit(ticking, full=False)
        if any(visitor.full for visitor in tree.visitors):
            self._visit(tree.root.iterate(), full=True)
        for visitor in tree.visitors:
            self._call(visitor, visitor.finalise)
        for handler in tree.post_tick_handlers:
            self._call(handler, handler, tree)
        tree.count += 1

    def take_faults(self) -> Iterable[str]:
        faults, self._faults = self._faults, {}
        return faults

    def _visit(self, nodes: Iterable[Behaviour], *, full: bool) -> None:
        visitors = [visitor for visitor in self._tree.visitors if bool(visitor.full) == full]
        for node in nodes:
            for visitor in visitors:
                self._call(visitor, node.visit, visitor)

    def _call(self, observer: object, method: Callable[..., object], *arguments: object) -> None:
        board, name = self._desk.board, getattr(observer, "__name__", type(observer).__name__)
        values, board.values = board.values, dict(board.values)
        try:
            method(*arguments)
            if board.values != values:
                self._faults[f'a write by "{name}" was undone, since only nodes can change Usher\'s blackboard'] = None
        except FAULTS as error:
            self._faults[describe_fault(name, error)] = None
        finally:
            board.values = values
