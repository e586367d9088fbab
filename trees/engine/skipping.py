"""Skipping the subtrees that would only do again what they did when they were last ticked.

Leaves keep nothing of their own. So a subtree that looked only at the blackboard, found no input for it and changed
nothing gives the same statuses and checks until one of those keys changes or such an input comes. Most of the tree
is like that in most ticks. Nothing in a `Moment` shows that a subtree was skipped, except that it cost nothing.
"""

from collections.abc import Iterable, Iterator, Sequence
from dataclasses import dataclass
from itertools import repeat
from operator import is_

from py_trees.behaviour import Behaviour
from py_trees.common import Status

from behaviours.desk import Desk
from behaviours.leaves.condition import Condition
from behaviours.leaves.leaf import Leaf
from knowledge.reasons.records import Check
from trees.composites import Always, QuietSelector, QuietSequence
from trees.engine.faults import is_built_in

_COMPOSITES = (Always, QuietSequence, QuietSelector)
_RUNNING = Status.RUNNING
_ABSENT = repeat(object())


@dataclass(slots=True)
class _Result:
    """One tick of a subtree, and what it depended on."""

    status: Status
    keys: set[str]
    values: tuple[object, ...]
    kinds: set[type]
    """Of the inputs that it asked for in vain."""
    ticked: dict[Behaviour, Status]
    checks: list[Check]
    grounds: set[int]
    """The places in `checks` of those on which conditions succeeded."""


class Skipper:
    """It leaves alone a site's own nodes and all below them, and whatever stands above one of those or of `watched`."""

    def __init__(self, desk: Desk, root: Behaviour, watched: Sequence[Behaviour]) -> None:
        self._desk, self._watched = desk, set(watched)
        self._results: dict[Behaviour, _Result] = {}
        self._is_on, self._config = False, desk.config
        self._kinds: set[type] = set()
        self.skipped: list[dict[Behaviour, Status]] = []
        """The nodes of each subtree that this tick has skipped, with the status that each would have had."""
        self._prepare(root)

    def open(self, *, may_skip: bool) -> None:
        """Begin a tick. Not `may_skip` if anything but their parents may tick or watch the nodes."""
        desk = self._desk
        self._is_on = may_skip and not desk.changes
        if not self._is_on or desk.config is not self._config:
            self.forget()
        self._kinds = {kind for message in desk.inbox for kind in type(message).__mro__}
        self.skipped = []

    def forget(self) -> None:
        self._results.clear()
        self._config = self._desk.config

    def _prepare(self, node: Behaviour) -> bool:
        """Whether the node's parent could be skipped."""
        if not is_built_in(node):
            return False
        below = [self._prepare(child) for child in node.children]
        if not all(below) or not (isinstance(node, Leaf) or type(node) in _COMPOSITES):
            return False
        # A sequence resets its conditions whenever it starts.
        if not (isinstance(node, Condition) and isinstance(node.parent, QuietSequence)):
            self._make_skippable(node)
        return node not in self._watched

    def _make_skippable(self, node: Behaviour) -> None:
        desk, board, results, tick = self._desk, self._desk.board, self._results, node.tick
        # Any other parent, and a watcher, goes by what is yielded.
        yielded = () if type(node.parent) in _COMPOSITES and node not in self._watched else (node,)

        def skippable_tick() -> Iterable[Behaviour]:
            last = results.get(node)
            if last is None or last.status is not node.status or not self._kinds.isdisjoint(last.kinds):
                return noted_tick()
            if not all(map(is_, map(board.values.get, last.keys, _ABSENT), last.values)):
                return noted_tick()
            self._repeat(last)
            return yielded

        def noted_tick() -> Iterator[Behaviour]:
            results.pop(node, None)
            was_running, stirs, faults = node.status is _RUNNING, board.stirs, len(desk.faults)
            marks = len(board.looked_up), len(desk.asked_for), len(desk.checks), len(self.skipped)
            ticked = {}
            for each in tick():
                ticked[each] = each.status
                if each is node:
                    break
                yield each
            # A composite with memory goes another way in the tick after it has started or ended.
            board.stirs += was_running != (node.status is _RUNNING)
            if board.stirs == stirs and len(desk.faults) == faults and self._is_on:
                results[node] = self._result(node, ticked, *marks)
            yield node

        vars(node)["tick"] = skippable_tick

    def _result(
        self, node: Behaviour, ticked: dict[Behaviour, Status], keys: int, kinds: int, checks: int, skipped: int
    ) -> _Result:
        """What the node has just done: all that was noted after these marks."""
        desk = self._desk
        for below in self.skipped[skipped:]:
            ticked.update(below)
        names, made = set(desk.board.looked_up[keys:]), desk.checks[checks:]
        values = tuple(map(desk.board.values.get, names, _ABSENT))
        grounds = {place for place, check in enumerate(made) if desk.grounds.get(check.node) is check}
        return _Result(node.status, names, values, set(desk.asked_for[kinds:]), ticked, made, grounds)

    def _repeat(self, result: _Result) -> None:
        desk = self._desk
        desk.board.looked_up += result.keys
        desk.asked_for += result.kinds
        self.skipped.append(result.ticked)
        for place, check in enumerate(result.checks):
            again = desk.note(check.node, check.facts)
            if place in result.grounds:
                desk.grounds[check.node] = again
