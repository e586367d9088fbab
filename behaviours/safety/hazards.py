"""The reasons to take the robot out of service, and doing so."""

from dataclasses import dataclass
from typing import ClassVar, get_args

from py_trees.common import Status

from behaviours.board import Key
from behaviours.commands.base import Command
from behaviours.commands.robot import Freeze, Rest
from behaviours.desk import Desk
from behaviours.leaves.action import Action
from behaviours.leaves.condition import Condition, condition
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


@condition
def is_stopped_by_staff(desk: Desk) -> Fact:
    """The console's stop button is down. It stays down, across restarts, until staff lift it."""
    return Fact("stopped by staff", desk.board[STOPPED])


@condition
def is_head_touched(desk: Desk) -> Fact:
    """Someone is touching the robot's head, or just was."""
    ended_at = desk.board[TOUCH_ENDED_AT]
    if desk.board[ROBOT].head_touched or ended_at is None:
        return Fact("head touched", desk.board[ROBOT].head_touched)
    since = round(desk.t - ended_at, 2)
    return Fact("time since head touch", since, "at most", desk.config.safety.touch_stop_s, "s")


@condition
def is_robot_away(desk: Desk) -> Fact:
    """The robot has not answered yet, or has stopped answering."""
    return Fact("robot linked", desk.board[ROBOT].linked, "is", False)


@condition
def is_too_hot(desk: Desk) -> Fact:
    """A joint reports heat, or has not had long to cool."""
    cooled_at = desk.board[COOLED_AT]
    if desk.board[ROBOT].hot or cooled_at is None:
        return Fact("joints hot", desk.board[ROBOT].hot)
    since = round(desk.t - cooled_at, 2)
    return Fact("time since overheating", since, "at most", desk.config.safety.cool_down_s, "s")


@condition
def is_battery_low(desk: Desk) -> Fact:
    """The battery is low. Once it has been, it counts as low until it has charged a good way."""
    return Fact("battery", desk.board[ROBOT].battery, "at most", battery_limit(desk), "%")


@condition
def is_disabled(desk: Desk) -> Fact:
    """The robot's motors are off and must stay off: it has a fault, or staff have put it to rest."""
    return Fact("motors disabled", desk.board[ROBOT].disabled)


class HasCheckFailed(Condition):
    """A node that keeps people safe has raised an exception lately, so a hazard could go unseen."""

    on_fault = Status.SUCCESS

    def __init__(self, desk: Desk, within_s: float) -> None:
        super().__init__(desk)
        self.within_s = within_s

    def check(self) -> bool:
        failed = self.board[FAILED_CHECK]
        return self.holds(Fact("safety check failed", bool(failed and self.desk.t - failed.t <= self.within_s)))


@condition
def is_closed(desk: Desk) -> Fact:
    """It is outside the site's opening hours."""
    safety, now = desk.config.safety, desk.now
    opened, not_closed = now.time() >= safety.opens, now.time() < safety.closes
    in_hours = (opened and not_closed) if safety.opens < safety.closes else (opened or not_closed)
    is_open = in_hours and get_args(Day)[now.weekday()] not in safety.closed_days
    return Fact("desk open", is_open, "is", False)


class IsInService(Condition):
    """Stay safe has not stopped the robot."""

    vital = True

    def check(self) -> bool:
        return self.holds(Fact("out of service", self.board[HALTED_BY] is not None, "is", False))


@condition
def is_out_of_service(desk: Desk) -> Fact:
    """Stay safe has stopped the robot."""
    return Fact("out of service", desk.board[HALTED_BY] is not None)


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
