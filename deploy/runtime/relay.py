"""Passing a standing command on to the robot, with details that the tree and its recording must not hold."""

from collections.abc import Sequence

from behaviours.commands.base import Cancel, Order, Start
from behaviours.commands.robot import RobotCommand
from deploy.runtime.service import Service


class Relay:
    """It uses the leaf's own handle, so a failure on the robot reaches that leaf, which tries again."""

    def __init__(self) -> None:
        self.services: Sequence[Service] = ()
        self._handle: int | None = None
        self._passed: Start | None = None

    def note(self, order: Order) -> None:
        if isinstance(order, Start):
            self._handle = order.handle
        elif order.handle == self._handle:
            self._handle = None

    def keep(self, command: RobotCommand | None) -> None:
        """Have the robot carry this out for as long as the leaf holds its handle."""
        wanted = Start(self._handle, command) if command and self._handle is not None else None
        if wanted != self._passed:
            orders = [self._passed and Cancel(self._passed.handle, RobotCommand.port), wanted]
            for robot in (service for service in self.services if RobotCommand.port in service.ports):
                for order in filter(None, orders):
                    robot.send(order)
            self._passed = wanted
