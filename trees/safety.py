"""Stay safe, and the watch on the robot's health."""

from py_trees.behaviour import Behaviour

from behaviours.desk import Desk
from behaviours.safety.hazards import (
    HasCheckFailed,
    Stop,
    TakeARest,
    WaitForRobot,
    is_battery_low,
    is_closed,
    is_disabled,
    is_head_touched,
    is_robot_away,
    is_stopped_by_staff,
    is_too_hot,
)
from behaviours.safety.health import (
    CheckDevices,
    ReportFailedCheck,
    ReportLostDevice,
    ReportMotorFault,
    ReportTrouble,
    has_motor_fault,
    is_camera_lost,
    is_microphone_lost,
    is_outage_lasting,
    is_speaker_lost,
)
from trees.branches import Branches, vital
from trees.composites import Always, first_of, when


def safety(desk: Desk) -> Branches:
    return Branches(perceive=[CheckDevices(desk)], monitor=[vital(robot_health(desk))], act=[vital(stay_safe(desk))])


def stay_safe(desk: Desk) -> Behaviour:
    """Take the robot out of service, for as long as the cause lasts."""
    return first_of("Stay safe", [
        when("Staff stop", [is_stopped_by_staff(desk), Stop(desk)]),
        when("Touch stop", [is_head_touched(desk), Stop(desk)]),
        when("Hot joints", [is_too_hot(desk), TakeARest(desk)]),
        when("Motors off", [is_disabled(desk), TakeARest(desk)]),
        when("Flat battery", [is_battery_low(desk), TakeARest(desk)]),
        when("Closing time", [is_closed(desk), TakeARest(desk)]),
        when("Lost link", [is_robot_away(desk), WaitForRobot(desk)]),
        when("Failed check", [HasCheckFailed(desk, within_s=5.0), Stop(desk)]),
    ])  # fmt: skip


def robot_health(desk: Desk) -> Behaviour:
    """Tell staff, once each, about troubles that need a person."""
    return Always("Robot health", [
        when("Link", [is_outage_lasting(desk), ReportTrouble(desk, "link")]),
        when("Camera", [is_camera_lost(desk), ReportTrouble(desk, "camera")]),
        when("Microphone", [is_microphone_lost(desk), ReportLostDevice(desk, "microphone")]),
        when("Speaker", [is_speaker_lost(desk), ReportLostDevice(desk, "speaker")]),
        when("Heat", [is_too_hot(desk), ReportTrouble(desk, "heat")]),
        when("Battery", [is_battery_low(desk), ReportTrouble(desk, "battery")]),
        when("Motors", [has_motor_fault(desk), ReportMotorFault(desk)]),
        when("Checks", [HasCheckFailed(desk, within_s=600.0), ReportFailedCheck(desk)]),
    ])  # fmt: skip
