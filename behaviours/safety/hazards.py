"""The reasons to take the robot out of service, and doing so."""

from dataclasses import dataclass
from typing import ClassVar, get_args

from py_trees.common import Status

from behaviours.board import Key
from behaviours.commands.base import Command
from behaviours.commands.robot import Freeze, Rest
from behaviours.desk import Desk
from behaviours.leaves.action import Action
from behaviours.leaves.condition import Condition
from behaviours.leaves.stock import HALTED_BY
from behaviours.perceiving.robot import COOLED_AT, ROBOT, STOPPED, TOUCH_ENDED_AT, battery_limit
from behaviours.safety.settings import Day
from knowledge.reasons.facts import Fact


@dataclass(frozen=True)
class FailedCheck:
    where: str
    t: float


FAILED_CHECK: Key[FailedCheck | None] = Key("failed safety check", FailedCheck | None, None)
"""The last exception in a vital node, as the engine noted it."""


class IsStoppedByStaff(Condition):
    """The console's stop button is down. It stays down, across restarts, until staff lift it."""

    def check(self) -> bool:
        return self.holds(Fact("stopped by staff", self.board[STOPPED]))


class IsHeadTouched(Condition):
    """Someone is touching the robot's head, or just was."""

    def check(self) -> bool:
        ended_at = self.board[TOUCH_ENDED_AT]
        if self.board[ROBOT].head_touched or ended_at is None:
            return self.holds(Fact("head touched", self.board[ROBOT].head_touched))
        since = round(self.desk.t - ended_at, 2)
        return self.holds(Fact("time since head touch", since, "at most", self.desk.config.safety.touch_stop_s, "s"))


class IsRobotAway(Condition):
    """The robot has not answered yet, or has stopped answering."""

    def check(self) -> bool:
        return self.holds(Fact("robot linked", self.board[ROBOT].linked, "is", False))


class IsTooHot(Condition):
    """A joint reports heat, or has not had long to cool."""

    def check(self) -> bool:
        cooled_at = self.board[COOLED_AT]
        if self.board[ROBOT].hot or cooled_at is None:
            return self.holds(Fact("joints hot", self.board[ROBOT].hot))
        since = round(self.desk.t - cooled_at, 2)
        return self.holds(Fact("time since overheating", since, "at most", self.desk.config.safety.cool_down_s, "s"))


class IsBatteryLow(Condition):
    """The battery is low. Once it has been, it counts as low until it has charged a good way."""

    def check(self) -> bool:
        return self.holds(Fact("battery", self.board[ROBOT].battery, "at most", battery_limit(self.desk), "%"))


class IsDisabled(Condition):
    """The robot's motors are off and must stay off: it has a fault, or staff have put it to rest."""

    def check(self) -> bool:
        return self.holds(Fact("motors disabled", self.board[ROBOT].disabled))


class HasCheckFailed(Condition):
    """A node that keeps people safe has raised an exception lately, so a hazard could go unseen."""

    on_fault = Status.SUCCESS

    def __init__(self, desk: Desk, within_s: float) -> None:
        super().__init__(desk)
        self.within_s = within_s

    def check(self) -> bool:
        failed = self.board[FAILED_CHECK]
        return self.holds(Fact("safety check failed", bool(failed and self.desk.t - failed.t <= self.within_s)))


class IsClosed(Condition):
    """It is outside the site's opening hours."""

    def check(self) -> bool:
        safety, now = self.desk.config.safety, self.desk.now
        opened, not_closed = now.time() >= safety.opens, now.time() < safety.closes
        in_hours = (opened and not_closed) if safety.opens < safety.closes else (opened or not_closed)
        is_open = in_hours and get_args(Day)[now.weekday()] not in safety.closed_days
        return self.holds(Fact("desk open", is_open, "is", False))


class IsInService(Condition):
    """Stay safe has not stopped the robot."""

    vital = True

    def check(self) -> bool:
        return self.holds(Fact("out of service", self.board[HALTED_BY] is not None, "is", False))


class IsOutOfService(Condition):
    """Stay safe has stopped the robot, so only the kiosk can serve."""

    def check(self) -> bool:
        return self.holds(Fact("out of service", self.board[HALTED_BY] is not None))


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
