"""Taking the robot out of service."""

from typing import ClassVar

from py_trees.common import Status

from behaviours.commands.base import Command
from behaviours.commands.robot import Freeze, Rest
from behaviours.leaves.action import Action
from behaviours.leaves.stock import HALTED_BY


class Halt(Action):
    command: ClassVar[Command] = Freeze()
    stills = True
    on_fault = Status.RUNNING

    def act(self) -> Status:
        self.board[HALTED_BY] = self.index
        return self.keep(self.command)

    def end(self) -> None:
        # py_trees starts a pre-empting leaf before it ends this one.
        if self.board[HALTED_BY] == self.index:
            self.board.clear(HALTED_BY)


class Stop(Halt):
    """Keep every joint where it is, and fall silent."""

    decision = "stop"


class WaitForRobot(Halt):
    """Send no motion until the robot answers."""


class TakeARest(Halt):
    """Take the safe pose, with the motors off."""

    decision = "rest"
    command = Rest()
