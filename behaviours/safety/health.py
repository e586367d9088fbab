"""Telling staff about the robot's troubles."""

from py_trees.common import Status

from behaviours.board import Key
from behaviours.commands.office import Alert
from behaviours.desk import Desk
from behaviours.leaves.action import Action
from behaviours.leaves.condition import Facts, condition
from behaviours.leaves.stock import TellStaff
from behaviours.perceiving.people import PICTURE_AT
from behaviours.perceiving.robot import LINK_CHANGED_AT, ROBOT
from behaviours.safety.hazards import FAILED_CHECK
from knowledge.reasons.facts import Fact
from perception.percepts.devices import DeviceState

REPORTED_FAULT = Key("reported motor fault", str, "")
LOST_DEVICES: Key[tuple[DeviceState, ...]] = Key("lost devices", tuple[DeviceState, ...], ())


class CheckDevices(Action):
    """Note whether the microphone and the speaker work."""

    def act(self) -> Status:
        for state in self.desk.received(DeviceState):
            others = tuple(one for one in self.board[LOST_DEVICES] if one.device != state.device)
            self.board[LOST_DEVICES] = (*others, state) if state.fault else others
        return Status.RUNNING


@condition
def is_outage_lasting(desk: Desk) -> Fact:
    """The robot has been away for longer than poor Wi-Fi would explain."""
    away = 0.0 if desk.board[ROBOT].linked else desk.t - desk.board[LINK_CHANGED_AT]
    limit = desk.config.safety.report_outage_s
    return Fact("time without the robot", round(away, 1), "at least", limit, "s")


@condition
def is_camera_lost(desk: Desk) -> Facts:
    """The robot has been there for some time, in which no picture has come."""
    since = max(desk.board[PICTURE_AT], desk.board[LINK_CHANGED_AT])
    blind, limit = round(desk.t - since, 1), desk.config.safety.report_outage_s
    return (
        Fact("time without a picture", blind, "at least", limit, "s"),
        Fact("robot linked", desk.board[ROBOT].linked),
    )


@condition
def has_motor_fault(desk: Desk) -> Fact:
    """The robot will not wake up, or a joint will not move."""
    return Fact("motor fault", bool(desk.board[ROBOT].fault))


@condition
def is_microphone_lost(desk: Desk) -> Fact:
    """It is unplugged, or another program has it."""
    return Fact("microphone lost", bool(_fault_of(desk, "microphone")))


@condition
def is_speaker_lost(desk: Desk) -> Fact:
    """It is unplugged, or another program has it."""
    return Fact("speaker lost", bool(_fault_of(desk, "speaker")))


def _fault_of(desk: Desk, device: str) -> str:
    return next((one.fault for one in desk.board[LOST_DEVICES] if one.device == device), "")


class ReportTrouble(TellStaff):
    """Tell staff once what is wrong with the robot."""

    decision = "report trouble"

    def __init__(self, desk: Desk, trouble: str) -> None:
        super().__init__(desk)
        self.trouble = trouble

    def alert(self) -> Alert:
        advice = self.desk.phrase(f"trouble.{self.trouble}_advice")
        return Alert(self.desk.phrase(f"trouble.{self.trouble}"), f"{advice} {self.cause()}".strip())

    def cause(self) -> str:
        return self.board[ROBOT].detail


class ReportMotorFault(ReportTrouble):
    """Tell staff why the robot will not wake up or move, once for each cause."""

    def __init__(self, desk: Desk) -> None:
        super().__init__(desk, "motors")

    def cause(self) -> str:
        return self.board[ROBOT].fault

    def act(self) -> Status:
        if self.board[REPORTED_FAULT] != self.cause():
            self.board[REPORTED_FAULT] = self.cause()
            self.send(self.alert())
        return super().act()

    def end(self) -> None:
        self.board.clear(REPORTED_FAULT)


class ReportLostDevice(ReportTrouble):
    """Tell staff once that the desk cannot hear, or cannot be heard."""

    def cause(self) -> str:
        fault = _fault_of(self.desk, self.trouble)
        return fault[:1].upper() + fault[1:]


class ReportFailedCheck(ReportTrouble):
    """Tell staff once which safety check is failing."""

    def __init__(self, desk: Desk) -> None:
        super().__init__(desk, "check")

    def cause(self) -> str:
        failed = self.board[FAILED_CHECK]
        return f"{failed.where}." if failed else ""
