"""Stay safe, and the watch on the robot's health."""

from py_trees.behaviour import Behaviour

from behaviours.desk import Desk
from behaviours.safety.hazards import (
    HasCheckFailed,
    IsBatteryLow,
    IsClosed,
    IsDisabled,
    IsHeadTouched,
    IsRobotAway,
    IsStoppedByStaff,
    IsTooHot,
    Stop,
    TakeARest,
    WaitForRobot,
)
from behaviours.safety.health import (
    HasMotorFault,
    IsCameraLost,
    IsOutageLasting,
    ReportFailedCheck,
    ReportMotorFault,
    ReportTrouble,
)
from trees.branches import Branches, vital
from trees.composites import Always, first_of, when


def safety(desk: Desk) -> Branches:
    return Branches(monitor=[vital(robot_health(desk))], act=[vital(stay_safe(desk))])


def stay_safe(desk: Desk) -> Behaviour:
    """Take the robot out of service, for as long as the cause lasts."""
    return first_of("Stay safe", [
        when("Staff stop", [IsStoppedByStaff(desk), Stop(desk)]),
        when("Touch stop", [IsHeadTouched(desk), Stop(desk)]),
        when("Hot joints", [IsTooHot(desk), TakeARest(desk)]),
        when("Motors off", [IsDisabled(desk), TakeARest(desk)]),
        when("Flat battery", [IsBatteryLow(desk), TakeARest(desk)]),
        when("Closing time", [IsClosed(desk), TakeARest(desk)]),
        when("Lost link", [IsRobotAway(desk), WaitForRobot(desk)]),
        when("Failed check", [HasCheckFailed(desk, within_s=5.0), Stop(desk)]),
    ])  # fmt: skip


def robot_health(desk: Desk) -> Behaviour:
    """Tell staff, once each, about troubles that need a person."""
    return Always("Robot health", [
        when("Link", [IsOutageLasting(desk), ReportTrouble(desk, "link")]),
        when("Camera", [IsCameraLost(desk), ReportTrouble(desk, "camera")]),
        when("Heat", [IsTooHot(desk), ReportTrouble(desk, "heat")]),
        when("Battery", [IsBatteryLow(desk), ReportTrouble(desk, "battery")]),
        when("Motors", [HasMotorFault(desk), ReportMotorFault(desk)]),
        when("Checks", [HasCheckFailed(desk, within_s=600.0), ReportFailedCheck(desk)]),
    ])  # fmt: skip
