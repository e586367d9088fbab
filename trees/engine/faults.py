"""Keeping an exception in a site's plain py_trees node from reaching the rest of the tree, Stay safe above all."""

from collections.abc import Iterator

from py_trees.behaviour import Behaviour
from py_trees.common import Status
from py_trees.composites import Selector, Sequence

from behaviours.desk import Desk
from behaviours.leaves.leaf import Leaf, describe_fault
from trees.composites import Always, Together


def contain_faults(node: Behaviour, desk: Desk) -> None:
    """Have an exception fail this node alone, end all that it had started, and be reported."""
    if isinstance(node, Leaf) or (node.parent and type(node) in (Sequence, Selector, Always, Together)):
        return
    tick, terminate = node.tick, node.terminate

    def contained_tick() -> Iterator[Behaviour]:
        try:
            yield from tick()
        except Exception as error:
            desk.faults.append(describe_fault(node.name, error))
            for each in node.iterate():
                each.stop(Status.INVALID)
            node.status = Status.FAILURE
            yield node

    def contained_terminate(new_status: Status) -> None:
        try:
            terminate(new_status)
        except Exception as error:
            desk.faults.append(describe_fault(node.name, error))

    node.tick, node.terminate = contained_tick, contained_terminate  # type: ignore[method-assign]
