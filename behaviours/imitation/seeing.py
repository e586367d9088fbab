"""Making a board of the things on the desk."""

from collections.abc import Iterable
from dataclasses import dataclass

from py_trees.common import Status

from behaviours.board import Key
from behaviours.helping.things import THINGS, DeskLeaf
from behaviours.imitation.lesson import KNOWN, LESSON, at_the_desk
from behaviours.leaves.action import Action
from behaviours.perceiving.robot import ROBOT
from knowledge.imitation.surface import Surface
from knowledge.imitation.world import Layout, the
from perception.errors import InputError
from perception.percepts.objects import Things, ThingState

SETTLE_S = 0.3
UNSEEN = "I cannot see the things at rest on the desk."


@dataclass(frozen=True)
class Sighted:
    layout: Layout | None = None
    """The last that could be made out."""
    trouble: str = UNSEEN
    """Why it may not be how things are now."""
    since: float = 0.0


SIGHTED = Key("board on the desk", Sighted, Sighted())


class SurfaceLeaf(DeskLeaf):
    @property
    def surface(self) -> Surface:
        grid = self.desk.policy.imitation
        return Surface(grid.columns, grid.rows, grid.cell_m, self.board[ROBOT].desk.near + grid.inset_m)

    @property
    def settled(self) -> Layout | None:
        """The board, if it is in view and has been at rest for a moment."""
        sighted = self.board[SIGHTED]
        return None if sighted.trouble or self.desk.t - sighted.since < SETTLE_S else sighted.layout

    def obstacle(self, needed: Iterable[str]) -> str:
        """Why there is no settled board with these things on it. Empty if there is one."""
        if (layout := self.settled) is None:
            return self.board[SIGHTED].trouble or UNSEEN
        missing = sorted(set(needed) - set(layout.blocks))
        return f"I cannot see {the(missing[0])} on the board." if missing else ""


class SeeBoard(SurfaceLeaf, Action):
    """Map the things to the grid, once there is a lesson or a learned goal. A hidden thing is where it was."""

    def act(self) -> Status:
        if not (self.board[KNOWN].goals or at_the_desk(self.board[LESSON])):
            self.board.clear(SIGHTED)
            return Status.RUNNING
        before, things, surface = self.board[SIGHTED], self.board[THINGS], self.surface
        layout, trouble = before.layout, before.trouble
        if any(one.state in (ThingState.MOVING, ThingState.UNKNOWN) and surface.cell(one.position) for one in things):
            trouble = UNSEEN
        elif self.desk.received(Things):
            try:
                layout, trouble = surface.layout(things, layout), ""
            except InputError as error:
                trouble = str(error)
        if (layout, trouble) != (before.layout, before.trouble):
            self.board[SIGHTED] = Sighted(layout, trouble, self.desk.t)
        return Status.RUNNING
