"""Act's selector, which lets the kiosk go on working while the robot is out of service."""

from collections.abc import Iterator

from py_trees.behaviour import Behaviour
from py_trees.common import Status

from behaviours.desk import Desk
from behaviours.leaves.stock import HALTED_BY
from trees.composites import QuietSelector


def even_out_of_service(branch: Behaviour) -> Behaviour:
    """Mark a branch of Act that needs no robot. While the robot is out of service, its words only reach the kiosk."""
    vars(branch)["needs_robot"] = False
    return branch


class Priorities(QuietSelector):
    """The first branch that does not fail. If that takes the robot out of service, those that need no robot go on.

    They start afresh when the robot goes out of service and when it returns, as after any other interruption. So a
    question that was put at the kiosk is then put aloud.
    """

    def __init__(self, name: str, desk: Desk, children: list[Behaviour]) -> None:
        super().__init__(name, memory=False, children=children)
        self._board = desk.board

    def tick(self) -> Iterator[Behaviour]:
        yield from self._tick_out_of_service() if self._is_out_of_service() else super().tick()

    def _tick_out_of_service(self) -> Iterator[Behaviour]:
        waiting = [child for child in self.children if not getattr(child, "needs_robot", True)]
        for node in super().tick():
            if not self._is_out_of_service():
                while waiting:
                    waiting.pop().stop(Status.INVALID)
            elif node in waiting:
                waiting.remove(node)
            elif node is self:
                for branch in waiting:
                    yield from branch.tick()
            yield node

    def _is_out_of_service(self) -> bool:
        return HALTED_BY.name in self._board.values
