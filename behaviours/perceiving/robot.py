"""The robot's own state, and the stop button."""

from dataclasses import dataclass

from py_trees.common import Status

from behaviours.board import Key
from behaviours.commands.robot import Posture, RobotState
from behaviours.desk import Desk
from behaviours.leaves.action import Action
from perception.percepts.base import Input


@dataclass(frozen=True)
class StaffStop(Input):
    """The console's stop button was pressed or, with `held` false, lifted."""

    held: bool = True


ROBOT = Key("robot", RobotState, RobotState())
POSTURE = Key("posture", Posture, Posture())
STOPPED = Key("stopped by staff", bool, False, kept=True)
"""The engine latches it before any node is ticked."""
LINK_CHANGED_AT = Key("link changed at", float, 0.0)
TOUCH_ENDED_AT: Key[float | None] = Key("touch ended at", float | None, None)
COOLED_AT: Key[float | None] = Key("cooled at", float | None, None)
CHARGING = Key("resting to charge", bool, False)


def battery_limit(desk: Desk) -> float:
    """The percentage up to which the battery counts as low."""
    safety = desk.config.safety
    return safety.battery_resume_percent if desk.board[CHARGING] else safety.battery_rest_percent


class FeelRobot(Action):
    """Note the robot's link, posture, touch, heat and battery."""

    vital = True

    def act(self) -> Status:
        for state in self.desk.received(RobotState):
            before = self.board[ROBOT]
            if before.linked != state.linked:
                self.board[LINK_CHANGED_AT] = self.desk.t
            if before.head_touched and not state.head_touched:
                self.board[TOUCH_ENDED_AT] = self.desk.t
            if before.hot and not state.hot:
                self.board[COOLED_AT] = self.desk.t
            if state.battery is not None:
                self.board[CHARGING] = state.battery <= battery_limit(self.desk)
            self.board[ROBOT] = state
        for posture in self.desk.received(Posture):
            self.board[POSTURE] = posture
        return Status.RUNNING
