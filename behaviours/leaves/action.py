"""Leaves that do something: start a command, poll it, and let go of it when they end."""

from abc import abstractmethod
from collections.abc import Iterator

from py_trees.behaviour import Behaviour
from py_trees.common import Status
from py_trees.composites import Parallel, Sequence

from behaviours.commands.base import Command, GoalHandle
from behaviours.leaves.approval import held_decisions, is_held, propose
from behaviours.leaves.leaf import FAULTS, Leaf, describe_fault
from knowledge.reasons.records import Check, Decision

RETRY_S = 1.0


class Action(Leaf):
    decision: str | None = None
    """If set, starting this action is a decision of that name, recorded with the checks that led to it."""
    stills = False
    """It keeps the robot still for safety, so it takes the joints from any other leaf, wherever that stands."""

    def begin(self) -> None:
        """Called once each time the action starts, before its decision is recorded."""

    @abstractmethod
    def act(self) -> Status: ...

    def end(self) -> None:
        """Called once when it succeeds, fails or is pre-empted."""

    def whom(self) -> int | None:
        """The person whom the decision concerns."""
        return None

    @property
    def elapsed_s(self) -> float:
        return self.desk.t - self.desk.started.get(self.index, self.desk.t)

    @property
    def hold(self) -> GoalHandle | None:
        return self.desk.arbiter.held.get(self.index)

    @property
    def has_succeeded(self) -> bool:
        """Whether the command that it holds has ended well."""
        return bool(self.hold and self.hold.outcome and self.hold.outcome.ok)

    @property
    def awaits_approval(self) -> bool:
        return self.status is Status.RUNNING and self.index not in self.desk.started and bool(held_decisions(self.desk))

    def send(self, command: Command) -> bool:
        """Start a command in place of the last. False while a higher leaf owns a part that it needs."""
        return self.desk.arbiter.start(self.index, command, self.desk.t)

    def run(self, command: Command) -> Status:
        """Start the command as soon as its parts are free, and report how it is going."""
        if self.hold is None:
            self.send(command)
        elif self.hold.outcome:
            return Status.SUCCESS if self.hold.outcome.ok else Status.FAILURE
        return Status.RUNNING

    def keep(self, command: Command) -> Status:
        """Run the command, again if it fails, and hold on to it until pre-empted."""
        if self.run(command) is Status.FAILURE and self.hold and self.desk.t - self.hold.since >= RETRY_S:
            self.send(command)
        return Status.RUNNING

    def step(self) -> Status:
        if self.index not in self.desk.started:
            verdict, approval = self._ask_operator() if held_decisions(self.desk) else (Status.SUCCESS, ())
            if verdict is not Status.SUCCESS:
                return verdict
            self.desk.started[self.index] = self.desk.t
            self.begin()
            if self.decision:
                self.desk.decisions.append(Decision(self.decision, self.whom(), self.index, self._grounds() + approval))
        return self.act()

    def stop(self, new_status: Status = Status.INVALID) -> None:
        """The command is let go of here, so that a subclass's `terminate` need not call this class's."""
        self.terminate(new_status)
        self.desk.arbiter.release(self.index)
        if self.desk.started.pop(self.index, None) is not None:
            self.board.user = self.index
            try:
                self.end()
            except FAULTS as error:
                self.desk.faults.append(describe_fault(self.name, error))
        self.status = new_status

    def _ask_operator(self) -> tuple[Status, tuple[Check, ...]]:
        """What goes together with a held decision, such as the wave with a greeting, waits with it."""
        parent = self.parent
        for one in parent.children if isinstance(parent, Parallel) and parent.policy.synchronise else [self]:
            if isinstance(one, Action) and one.decision and is_held(self.desk, one.index, one.decision):
                if one is not self and (one.index in self.desk.started or one.status is Status.SUCCESS):
                    break
                verdict, check = propose(self.desk, one.index, one.decision, one._grounds())
                return verdict, (check,)
        return Status.SUCCESS, ()

    def _grounds(self) -> tuple[Check, ...]:
        checks = (self.desk.grounds.get(guard.index) for guard in _guards(self) if isinstance(guard, Leaf))
        return tuple(check for check in checks if check)


def _guards(node: Behaviour) -> Iterator[Behaviour]:
    """The nodes that had to succeed for this one to be ticked, from the root down."""
    if parent := node.parent:
        yield from _guards(parent)
        if isinstance(parent, Sequence):
            for sibling in parent.children[: parent.children.index(node)]:
                yield from (guard for guard in sibling.iterate() if guard.status is Status.SUCCESS)
