"""Recording the nodes that only a live tree may run, and playing them back in a replay or a fork.

A plain py_trees node may do anything, such as opening a door, and keeps what it likes between ticks. So may a leaf that
overrides py_trees' hooks or uses its blackboard. Usher's leaves below such a node are still run again.
"""

from collections import defaultdict, deque
from collections.abc import Callable, Iterator, Sequence
from dataclasses import replace
from typing import Any

from py_trees import composites, decorators
from py_trees.behaviour import Behaviour
from py_trees.common import Status

from behaviours.board import Key
from behaviours.commands.base import Command
from behaviours.desk import Desk
from behaviours.leaves.condition import Condition
from behaviours.leaves.leaf import Leaf, describe_fault
from trees.engine.calls import ChildCall, CodeStep, CommandRequest, Effects, NodeCall
from trees.engine.faults import end, is_built_in
from trees.engine.scope import Scope
from trees.engine.spec import STATUSES

Tick = Callable[[], Iterator[Behaviour]]
_LETTERS = {status: letter for letter, status in STATUSES.items()}
_HOOKS = ("setup", "initialise", "terminate", "shutdown")
_PURE = (
    *(composites.Parallel, decorators.Inverter, decorators.PassThrough, decorators.Condition),
    *(decorators.RunningIsFailure, decorators.RunningIsSuccess, decorators.FailureIsRunning),
    *(decorators.FailureIsSuccess, decorators.SuccessIsFailure, decorators.SuccessIsRunning),
)
"""They go by their children's statuses alone, and touch nothing else."""
_TRANSPARENT = (decorators.Timeout, decorators.Count, decorators.StatusToBlackboard)
"""Where a fork leaves the record, these take their child's status."""


class _Take:
    """A call that is being recorded. Most of a leaf's are not kept, so nothing is turned into JSON until the end."""

    def __init__(self, desk: Desk, node: Behaviour, place: int, *, is_tick: bool) -> None:
        self._desk, self.node, self._call = desk, node, NodeCall(place, is_tick, "-")
        self._steps: list[tuple[dict[str, Any], list[tuple[int, Command | None]], Effects, ChildCall | None]] = []
        self.resume()

    def resume(self, child: Behaviour | None = None) -> None:
        desk = self._desk
        if child and (then := self._steps[-1][3]):
            self._steps[-1] = (*self._steps[-1][:3], replace(then, left_as=_letter(child.status)))
        desk.board.user, self._board = self._call.node, dict(desk.board.values)
        self._marks = len(desk.decisions), len(desk.said), len(desk.checks), len(desk.faults)
        self.requests: list[tuple[int, Command | None]] = []

    def pause(self, then: ChildCall | None = None) -> None:
        desk, before, (decisions, said, checks, faults) = self._desk, self._board, self._marks
        values = desk.board.values
        writes = {
            name: values.get(name, ...)
            for name in before | values
            if values.get(name, ...) is not before.get(name, ...)
        }
        effects = Effects(
            decisions=tuple(desk.decisions[decisions:]),
            said=tuple(desk.said[said:]),
            checks=tuple(check.facts for check in desk.checks[checks:]),
            faults=tuple(desk.faults[faults:]),
        )
        self._steps.append((writes, self.requests, effects, then))

    def finish(self) -> None:
        self.pause()
        started = self._desk.started.get(self._call.node)
        self._call = replace(self._call, left_as=_letter(self.node.status), started=started)

    def call(self) -> NodeCall:
        steps = []
        for writes, requests, rest, then in self._steps:
            plain = {name: _dumped(Key.named[name], value) for name, value in writes.items()}
            effects = replace(rest, writes=plain, requests=tuple(CommandRequest.of(*request) for request in requests))
            steps.append(CodeStep(None if effects == Effects() else effects, then))
        return replace(self._call, steps=tuple(step for step in steps if step != CodeStep()))


class Tape:
    def __init__(self, desk: Desk, nodes: Sequence[Behaviour], scope: Scope) -> None:
        self._desk, self._nodes = desk, nodes
        self._places = {node: place for place, node in enumerate(nodes)}
        own = [node for node in nodes if not is_built_in(node) and type(node) not in _PURE]
        self.has_own_nodes = bool(own)
        self._live_only = set(filter(_needs_to_be_live, own))
        self._below = {each for node in own for each in node.iterate()}
        self.open(None)
        for node in own:
            self._record(node)
        for node in self._below:
            vars(node).update(tick=self.as_child(node, node.tick), stop=self._as_child_stop(node))
        if own:
            scope.on_use(self._note_blackboard_use)
            self._note_requests()

    def is_live_only(self, node: Behaviour) -> bool:
        return node in self._live_only

    def open(self, recorded: Sequence[NodeCall] | None) -> None:
        """Begin a tick: a live one, or one that was recorded with these calls."""
        self.ticked: set[Behaviour] = set()
        """A plain node need not yield the children that it ticks."""
        self._take: _Take | None = None
        self._takes: list[_Take] = []
        self._is_live = recorded is None
        self._recorded: defaultdict[tuple[int, bool], deque[NodeCall]] = defaultdict(deque)
        self._played = {call.node for call in recorded or ()}
        for call in recorded or ():
            self._recorded[call.node, call.is_tick].append(call)

    def close(self) -> tuple[tuple[NodeCall, ...], list[str]]:
        """This live tick's calls, and a fault for each that does not fit in a recording."""
        calls, faults = [], []
        for take in self._takes:
            if take.node in self._live_only:
                try:
                    calls.append(take.call())
                except Exception as error:
                    faults.append(f"{describe_fault(take.node.name, error)} (what it did could not be recorded)")
        return tuple(calls), faults

    def as_child(self, node: Behaviour, tick: Tick) -> Tick:
        """Keep what this tick does out of the record of the node that calls it, and note the call there instead."""

        def child_tick() -> Iterator[Behaviour]:
            caller = self._leave(ChildCall(self._places[node]))
            self.ticked.add(node)
            for each in tick():
                # A composite need not resume its child once that has yielded itself.
                if each is node:
                    self._return(caller, node)
                yield each

        return child_tick if node in self._below else tick

    def _as_child_stop(self, node: Behaviour) -> Callable[[Status], None]:
        stop = node.stop

        def child_stop(new_status: Status = Status.INVALID) -> None:
            is_own = self._take and self._take.node is node
            caller = None if is_own else self._leave(ChildCall(self._places[node], _letter(new_status)))
            stop(new_status)
            self._return(caller, node)

        return child_stop

    def _leave(self, call: ChildCall) -> _Take | None:
        caller, self._take = self._take, None
        if caller:
            caller.pause(call)
        return caller

    def _return(self, caller: _Take | None, child: Behaviour) -> None:
        if caller:
            self._take = caller
            caller.resume(child)

    def _record(self, node: Behaviour) -> None:
        tick, stop, place = node.tick, node.stop, self._places[node]

        def is_played() -> bool:
            return not self._is_live and (node in self._live_only or place in self._played)

        def recorded_tick() -> Iterator[Behaviour]:
            take = self._take = _Take(self._desk, node, place, is_tick=True)
            for each in tick():
                if each is node:
                    break
                yield each
            self._finish(take)
            yield node

        def taped_tick() -> Iterator[Behaviour]:
            return recorded_tick() if self._is_live else self._play_tick(node) if is_played() else tick()

        def taped_stop(new_status: Status = Status.INVALID) -> None:
            if is_played():
                self._play_stop(node, new_status)
            elif self._take or not self._is_live:
                stop(new_status)
            else:
                take = self._take = _Take(self._desk, node, place, is_tick=False)
                stop(new_status)
                self._finish(take)

        vars(node).update(tick=taped_tick, stop=taped_stop)

    def _finish(self, take: _Take) -> None:
        take.finish()
        self._takes.append(take)
        self._take = None

    def _note_blackboard_use(self) -> None:
        if take := self._take:
            self._live_only.add(take.node)

    def _note_requests(self) -> None:
        arbiter = self._desk.arbiter
        start, release = arbiter.start, arbiter.release

        def noted_start(node: int, command: Command, t: float) -> bool:
            # Whatever this displaces is worked out afresh.
            take, self._take = self._take, None
            try:
                started = start(node, command, t)
            finally:
                self._take = take
            if take:
                take.requests.append((node, command))
            return started

        def noted_release(node: int) -> None:
            if self._take and node in arbiter.held:
                self._take.requests.append((node, None))
            release(node)

        vars(arbiter).update(start=noted_start, release=noted_release)

    def _play_tick(self, node: Behaviour) -> Iterator[Behaviour]:
        self._desk.grounds.pop(self._places[node], None)
        if calls := self._recorded[self._places[node], True]:
            yield from self._play(node, calls.popleft())
        elif type(node) in _TRANSPARENT:
            yield from node.children[0].tick()
            node.status = node.children[0].status
        else:
            # A what-if may reach a node that has no record. Failing leaves the choice to the rest of the tree.
            end(node, Status.FAILURE)
        yield node

    def _play_stop(self, node: Behaviour, new_status: Status) -> None:
        if calls := self._recorded[self._places[node], False]:
            deque(self._play(node, calls.popleft()), 0)
        else:
            end(node, new_status)

    def _play(self, node: Behaviour, call: NodeCall) -> Iterator[Behaviour]:
        desk, status, held, holding = self._desk, STATUSES[call.left_as], [], []
        for step in call.steps:
            if effects := step.effects:
                desk.board.user = call.node
                effects.repeat(desk)
                if isinstance(node, Condition):
                    held += [all(fact.holds for fact in facts) for facts in effects.checks]
                    holding += [Condition.holds(node, *facts) for facts in effects.checks]
            if then := step.then:
                child = self._nodes[then.node]
                if then.stopped_as:
                    child.stop(STATUSES[then.stopped_as])
                    continue
                yield from child.tick()
                if type(node) in _TRANSPARENT and _letter(child.status) != then.left_as:
                    node.status = child.status
                    return
        if holding != held:
            status = Status.SUCCESS if any(holding) else Status.FAILURE
        if call.started is None:
            desk.started.pop(call.node, None)
        else:
            desk.started[call.node] = call.started
        node.status = status
        if status is not Status.RUNNING and desk.changes:
            end(node, status)


def _needs_to_be_live(node: Behaviour) -> bool:
    has_hooks = any(getattr(type(node), hook) is not getattr(Behaviour, hook) for hook in _HOOKS)
    return not isinstance(node, Leaf) or has_hooks or bool(node.blackboards)


def _letter(status: Status) -> str:
    return _LETTERS.get(status, "-")


def _dumped(key: Key[Any], value: Any) -> Any:
    return key.dump(key.default if value is ... else value)
