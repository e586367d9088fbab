"""The files that make YARP's own programs into an iCub. Their periods are slow, to leave the CPU to perception."""

from dataclasses import dataclass
from pathlib import Path

ROBOT = "/icubSim"
MICROPHONE, MICROPHONE_HZ, PACKET_SAMPLES = f"{ROBOT}/microphone/audio:o", 48_000, 11_250
"""The rate of icub-main's application for hearing, and the size of packet that YARP's recorder starts with."""
CHARACTER_S = 0.055
"""How long iSpeak takes over each."""
NAME_SERVER = "127.0.0.1:10000"
ARMS = ("left_arm", "right_arm")
_ARM = (
    *((-95.5, 8), (0, 160), (-32, 80), (15, 106), (-85, 85), (-70, 25), (-15, 35)),
    *((10, 60), (10, 90), (0, 90), (0, 180), (0, 90), (0, 180), (0, 90), (0, 180), (0, 270)),
)
LIMITS: dict[str, tuple[tuple[float, float], ...]] = {
    "head": ((-30, 22), (-20, 20), (-45, 45), (-30, 30), (-30, 30), (0, 45)),
    "torso": ((-50, 50), (-30, 30), (-20, 70)),
    **dict.fromkeys(ARMS, _ARM),
}
"""Those of iCubGenova11, in degrees."""


@dataclass(frozen=True)
class Model:
    head_joints: int
    arm_joints: int
    camera: str
    """The left eye's port, if it has one."""

    def joints(self, part: str) -> int:
        return {"head": self.head_joints, "torso": 3}.get(part, self.arm_joints)


MODELS = {
    "iCubGenova11": Model(6, 16, f"{ROBOT}/cam/left"),
    "iCubGazeboV2_5_visuomanip": Model(6, 16, f"{ROBOT}/cam/left/rgbImage:o"),
    "iCubGazeboV2_7": Model(3, 7, ""),
}
"""A real robot, and the two kinds of Gazebo model in icub-models."""


def write(folder: Path, model: Model) -> None:
    devices = "".join([*(_board(part, model.joints(part)) for part in LIMITS), *map(_controller, ARMS)])
    (folder / "robot.xml").write_text(
        '<?xml version="1.0" encoding="UTF-8"?>\n<!DOCTYPE robot PUBLIC "-//YARP//DTD yarprobotinterface 3.0//EN" '
        '"http://www.yarp.it/DTD/yarprobotinterfaceV3.0.dtd">\n'
        f'<robot name="icubSim" portprefix="{ROBOT}" build="0"><devices>{devices}</devices></robot>\n'
    )
    (folder / "solver.ini").write_text("".join(map(_solver, ARMS)))


def _params(**values: object) -> str:
    return "".join(f'<param name="{name}">{value}</param>' for name, value in values.items())


def _group(name: str, **values: object) -> str:
    return f'<group name="{name}">{_params(**values)}</group>'


def _device(name: str, kind: str, content: str, *boards: str) -> str:
    if boards:
        elements = "".join(f'<elem name="{board}">{board}</elem>' for board in boards)
        content += (
            f'<action phase="startup" level="5" type="attach"><paramlist name="networks">{elements}</paramlist>'
            '</action><action phase="shutdown" level="5" type="detach"/>'
        )
    return f'<device name="{name}" type="{kind}">{content}</device>\n'


def _board(part: str, joints: int) -> str:
    low, high = ("({})".format(" ".join(f"{limit[end]:.1f}" for limit in LIMITS[part][:joints])) for end in (0, 1))
    motors = _group("GENERAL", Joints=joints) + _group("LIMITS", Min=low, Max=high)
    server = _params(name=f"{ROBOT}/{part}", period=0.03)
    return _device(part, "fakeMotionControl", motors) + _device(f"{part}_nws", "controlBoard_nws_yarp", server, part)


def _kinematics(arm: str) -> str:
    return arm.replace("arm", "v2.5")


def _controller(arm: str) -> str:
    general = _group(
        "GENERAL",
        ControllerName=f"{ROBOT[1:]}/cartesianController/{arm}",
        ControllerPeriod=100,
        SolverNameToConnect=f"cartesianSolver/{arm}",
        KinematicPart="arm",
        KinematicType=_kinematics(arm),
        PositionControl="on",
        NumberOfDrivers=2,
    )
    drivers = _group("DRIVER_0", Key="torso", JointsOrder="reversed") + _group(
        "DRIVER_1", Key=arm, JointsOrder="direct"
    )
    return _device(f"{arm}_cartesian", "cartesiancontrollerserver", general + drivers, "torso", arm)


def _solver(arm: str) -> str:
    return (
        f"[{arm}]\nrobot {ROBOT[1:]}\nname cartesianSolver/{arm}\ntype {_kinematics(arm)}\nperiod 200\n"
        "dof (0 0 0 1 1 1 1 1 1 1)\npose full\nmode shot\nverbosity off\nmaxIter 200\ntol 0.001\nping_robot_tmo 20.0\n"
    )
