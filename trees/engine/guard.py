"""Keeping what Stay safe decides by out of the reach of the rest of the tree."""

from collections.abc import Iterator, Sequence

from py_trees.behaviour import Behaviour

from behaviours.board import Key
from behaviours.desk import Desk
from behaviours.leaves.action import Action
from behaviours.perceiving import robot
from behaviours.perceiving.robot import STOPPED, StaffStop
from behaviours.safety.hazards import FAILED_CHECK, FailedCheck
from knowledge.reasons.records import TreeSpec

GUARDED_KEYS = tuple(key.name for key in (FAILED_CHECK, *vars(robot).values()) if isinstance(key, Key))


def vital_roots(spec: TreeSpec) -> list[int]:
    """The topmost node of each vital subtree."""
    vital = {place for place, node in enumerate(spec) if node.vital}
    return [place for place in sorted(vital) if spec[place].parent not in vital]


def ranks_of(nodes: Sequence[Behaviour], spec: TreeSpec) -> dict[int, int]:
    """For `Handles`: leaves that keep the robot still come first, then vital ones, and those that are both lead."""
    return {place: -2 * node.stills - spec[place].vital for place, node in enumerate(nodes) if isinstance(node, Action)}


class Guard:
    """Latches the stop button, undoes what other nodes write to the guarded keys, and notes a vital node's fault."""

    def __init__(self, desk: Desk, nodes: Sequence[Behaviour], spec: TreeSpec) -> None:
        self._desk = desk
        self._trusted: list[object] = []
        for root in vital_roots(spec):
            self._watch(nodes[root])

    def open(self) -> None:
        """Call before any node is ticked, so that none can keep a stop from latching."""
        values = self._desk.board.values
        for stop in self._desk.received(StaffStop):
            if stop.held:
                values[STOPPED.name] = True
            else:
                values.pop(STOPPED.name, None)
        self._trusted = self._guarded()

    def undo_writes(self) -> None:
        values = self._desk.board.values
        if (found := self._guarded()) == self._trusted:
            return
        for name, now, then in zip(GUARDED_KEYS, found, self._trusted, strict=True):
            if now != then:
                self._desk.faults.append(f'a write to "{name}" was undone, since Stay safe decides by it')
                values[name] = then
                if then is None:
                    del values[name]

    def _guarded(self) -> list[object]:
        return list(map(self._desk.board.values.get, GUARDED_KEYS))

    def _watch(self, root: Behaviour) -> None:
        desk, tick = self._desk, root.tick

        def watched_tick() -> Iterator[Behaviour]:
            self.undo_writes()
            faults = len(desk.faults)
            for node in tick():
                if len(desk.faults) > faults:
                    # Without the exception's own words, which may quote a visitor.
                    desk.board[FAILED_CHECK] = FailedCheck(desk.faults[faults].partition(": ")[0], desk.t)
                    faults = len(desk.faults)
                if node is root:
                    # A composite need not resume its child once that has yielded itself.
                    self._trusted = self._guarded()
                yield node

        root.tick = watched_tick  # type: ignore[method-assign]
