"""Stay safe, and the watch on the robot's health."""

from py_trees.behaviour import Behaviour
from py_trees.composites import Selector, Sequence

from behaviours.desk import Desk
from behaviours.safety.conditions import IsBatteryLow, IsClosed, IsHeadTouched, IsRobotAway, IsStoppedByStaff, IsTooHot
from behaviours.safety.halting import Stop, TakeARest, WaitForRobot
from behaviours.safety.health import IsCameraLost, IsOutageLasting, ReportTrouble
from trees.branches import Branches
from trees.composites import Always


def safety(desk: Desk) -> Branches:
    return Branches(monitor=[robot_health(desk)], act=[stay_safe(desk)])


def stay_safe(desk: Desk) -> Behaviour:
    """Take the robot out of service, for as long as the cause lasts."""
    return Selector("Stay safe", memory=False, children=[
        Sequence("Staff stop", memory=False, children=[IsStoppedByStaff(desk), Stop(desk)]),
        Sequence("Touch stop", memory=False, children=[IsHeadTouched(desk), Stop(desk)]),
        Sequence("Hot joints", memory=False, children=[IsTooHot(desk), TakeARest(desk)]),
        Sequence("Flat battery", memory=False, children=[IsBatteryLow(desk), TakeARest(desk)]),
        Sequence("Closing time", memory=False, children=[IsClosed(desk), TakeARest(desk)]),
        Sequence("Lost link", memory=False, children=[IsRobotAway(desk), WaitForRobot(desk)]),
    ])  # fmt: skip


def robot_health(desk: Desk) -> Behaviour:
    """Tell staff, once each, about troubles that need a person."""
    return Always("Robot health", [
        Sequence("Link", memory=False, children=[IsOutageLasting(desk), ReportTrouble(desk, "link")]),
        Sequence("Camera", memory=False, children=[IsCameraLost(desk), ReportTrouble(desk, "camera")]),
        Sequence("Heat", memory=False, children=[IsTooHot(desk), ReportTrouble(desk, "heat")]),
        Sequence("Battery", memory=False, children=[IsBatteryLow(desk), ReportTrouble(desk, "battery")]),
    ])  # fmt: skip
