"""A mistake in a site's own node fails that node alone, ends all that it had started, and is reported."""

from collections.abc import Callable, Iterator
from typing import Any

from py_trees.behaviour import Behaviour
from py_trees.common import Status
from py_trees.composites import Selector, Sequence

from behaviours.desk import Desk
from behaviours.leaves.action import Action
from behaviours.leaves.condition import Comparison, Condition
from behaviours.leaves.leaf import FAULTS, Leaf, describe_fault, not_a_status
from trees.engine.vetting import Handover, vetted_command, vetted_fact


def is_built_in(node: Behaviour) -> bool:
    """Whether it is one of Usher's leaves, which catch their own exceptions, or a composite that raises none."""
    source = node.source if type(node) is Comparison else type(node)
    return source in (Sequence, Selector) or getattr(source, "__module__", "").startswith(("behaviours.", "trees."))


def vet(node: Behaviour, desk: Desk) -> None:
    """Have it raise when it hands the engine something that cannot be used or recorded. Call before `contain`."""
    tick, update = node.tick, node.update

    def vetted_tick() -> Iterator[Behaviour]:
        handover = Handover(desk)
        try:
            for each in tick():
                if each is node:
                    break
                yield each
        except FAULTS:
            handover.vet()
            raise
        handover.vet()
        yield node

    def vetted(method: Callable[..., None]) -> Callable[..., None]:
        def call(*arguments: Any, **named: Any) -> None:
            handover = Handover(desk)
            try:
                method(*arguments, **named)
            finally:
                handover.vet()

        return call

    def vetted_update() -> Status:
        if not isinstance(status := update(), Status):
            raise not_a_status(status)
        return status

    vars(node).update(tick=vetted_tick, update=vetted_update, stop=vetted(node.stop), setup=vetted(node.setup))
    if isinstance(node, Condition):
        holds = node.holds
        vars(node)["holds"] = lambda *facts: holds(*map(vetted_fact, facts))
    if isinstance(node, Action):
        send = node.send
        vars(node)["send"] = lambda command: send(vetted_command(command))


def contain(node: Behaviour, desk: Desk) -> None:
    tick, stop, terminate = node.tick, node.stop, node.terminate

    def attempt(method: Callable[[Status], None], new_status: Status) -> bool:
        try:
            method(new_status)
        except FAULTS as error:
            desk.faults.append(describe_fault(node.name, error, node))
            return False
        return True

    def contained_tick() -> Iterator[Behaviour]:
        try:
            yield from tick()
        except FAULTS as error:
            desk.faults.append(describe_fault(node.name, error, node))
            for each in node.iterate():
                if each is node or each.status is Status.RUNNING:
                    each.stop(Status.INVALID)
            if isinstance(node, Condition):
                desk.grounds.pop(node.index, None)
            node.status = Status.FAILURE
            yield node

    def contained_stop(new_status: Status = Status.INVALID) -> None:
        # A leaf's own `stop` may not call Usher's.
        if not attempt(stop, new_status) or isinstance(node, Leaf):
            end(node, new_status)

    def contained_terminate(new_status: Status) -> None:
        attempt(terminate, new_status)

    vars(node).update(tick=contained_tick, stop=contained_stop, terminate=contained_terminate)


def end(node: Behaviour, status: Status) -> None:
    """What `stop` does, without the node's own code."""
    for child in node.children:
        if child.status is Status.RUNNING or status is Status.INVALID:
            child.stop(Status.INVALID)
    if isinstance(node, Leaf):
        node.desk.arbiter.release(node.index)
        node.desk.started.pop(node.index, None)
    node.status = status
