"""One motor board, fed in position-direct mode."""

import math
import time
from contextlib import closing

import yarp

from deploy.robots.icub.bridge.easing import next_steps
from deploy.robots.icub.bridge.network import Lost, Rpc
from deploy.robots.icub.messages import AXES, FINGERS
from perception.errors import InputError

PROTOCOL = (1, 9)
STALE_S = 0.7
_REPEAT_S = 0.3
_SWITCH_S = 1.0
"""How long a change of mode may take to show in the streamed state."""
_TIED = range(5)
"""An arm's axes from the shoulder to the forearm, whose limits depend on each other."""
_OFF = {
    yarp.VOCAB_CM_IDLE: "switched off",
    yarp.VOCAB_CM_HW_FAULT: "in hardware fault",
    **dict.fromkeys((yarp.VOCAB_CM_NOT_CONFIGURED, yarp.VOCAB_CM_CONFIGURED), "not calibrated"),
    **dict.fromkeys((yarp.VOCAB_CM_CALIBRATING, yarp.VOCAB_CM_CALIB_DONE), "still calibrating"),
}


def check_protocol(local: str, remote: str) -> None:
    """YARP's own check only logs a mismatch, which then looks like a robot that is away."""
    with closing(Rpc(local, f"{remote}/rpc:i")) as rpc:
        reply = rpc.ask("[get] [prot]")
    if reply[:3] != ["prot", *PROTOCOL]:
        theirs = "{:g}.{:g}".format(*reply[1:]) if reply[0] == "prot" and len(reply) == 5 else "unknown (YARP 4?)"
        raise InputError(
            f"{remote} speaks control-board protocol version {theirs}, and Usher {PROTOCOL[0]}.{PROTOCOL[1]}. "
            "The robot must run YARP 3.4 to 3.12."
        )


class MotorBoard:
    """It keeps its `PolyDriver` for life, because the interfaces crash once that is collected."""

    def __init__(self, local: str, robot: str, part: str) -> None:
        self.part, self._remote = part, f"{robot}/{part}"
        check_protocol(f"{local}/{part}/protocol", self._remote)
        options = yarp.Property()
        # Over tcp one set-point is in flight at a time. Over udp they would queue up in a frozen robot.
        settings = {"remote": self._remote, "local": f"{local}/{part}", "carrier": "tcp", "writeStrict": "off"}
        for key, value in {"device": "remote_controlboard", "timeout": STALE_S, **settings}.items():
            options.put(key, value)
        self._device = yarp.PolyDriver(options)
        if not self._device.isValid():
            raise Lost(f"{self._remote} does not answer")
        self._encoders, self._control = self._device.viewIEncoders(), self._device.viewIControlMode()
        self._direct, self._motors = self._device.viewIPositionDirect(), self._device.viewIMotor()
        self._axes = range(self._encoders.getAxes())
        if len(self._axes) not in AXES[part]:
            known = " or ".join(map(str, AXES[part]))
            raise InputError(f"{self._remote} has {len(self._axes)} joints, and Usher drives an iCub with {known}.")
        self._tied = _TIED if part.endswith("_arm") else ()
        self._direct_by = math.inf
        self._refusing: list[int] = []
        self.limits = [self._limits(axis) for axis in self._axes]
        self._warning_celsius = [self._warning(axis) for axis in self._axes]
        self._target: dict[int, float] = {}
        self._sent: dict[int, float] = {}
        self._moved = -math.inf
        # The first read after opening always fails, and leaves rubbish in its buffer.
        deadline = time.monotonic() + 2.0
        while not self._encoders.getEncoders(yarp.DVector(len(self._axes))) and time.monotonic() < deadline:
            time.sleep(0.005)
        self.read()

    def _limits(self, axis: int) -> tuple[float, float]:
        low, high = yarp.DVector(1), yarp.DVector(1)
        if not self._device.viewIControlLimits().getLimits(axis, low, high):
            raise Lost(f"{self._remote} does not tell its limits")
        return low[0], high[0]

    def _warning(self, axis: int) -> float:
        limit = yarp.DVector(1)
        return float(limit[0]) if self._motors.getTemperatureLimit(axis, limit) and limit[0] > 0 else math.inf

    def read(self) -> None:
        """Take the newest streamed state, without waiting."""
        angles, modes = yarp.DVector(len(self._axes)), yarp.IVector(len(self._axes))
        if not (self._encoders.getEncoders(angles) and self._control.getControlModes(modes)):
            raise Lost(f"{self._remote} has stopped sending its encoders")
        self.degrees: dict[int, float] = {axis: angles[axis] for axis in self._axes}
        if not all(map(math.isfinite, self.degrees.values())):
            raise Lost(f"{self._remote} sends an encoder value that is not a number")
        # Whoever switched a joint off had a reason, so it is never switched on. The desk can do without a finger.
        self._modes = {axis: mode for axis in self._axes if (mode := modes[axis]) not in _OFF}
        self.off = [
            f"joint {axis} of {self._remote} is {_OFF[modes[axis]]}"
            for axis in self._axes
            if axis not in self._modes and axis not in FINGERS
        ]
        self._indirect = [axis for axis, mode in self._modes.items() if mode != yarp.VOCAB_CM_POSITION_DIRECT]
        if time.monotonic() > self._direct_by:
            self._direct_by, self._refusing = math.inf, self._indirect

    @property
    def is_direct(self) -> bool:
        return all(axis in FINGERS and axis in self._refusing for axis in self._indirect)

    @property
    def refusals(self) -> list[str]:
        return [f"joint {axis} of {self._remote}" for axis in self._refusing if axis not in FINGERS]

    @property
    def is_moving(self) -> bool:
        return time.monotonic() < self._moved + _REPEAT_S

    def switch(self, *, direct: bool) -> None:
        """Enter position-direct mode or position mode. Both hold still. It can block for minutes."""
        axes = list(self._modes)
        mode = yarp.VOCAB_CM_POSITION_DIRECT if direct else yarp.VOCAB_CM_POSITION
        # A board can answer yes and stay as it was, so `read` judges by the modes that it streams.
        self._control.setControlModes(len(axes), yarp.IVector(axes), yarp.IVector(len(axes), mode))
        self._direct_by = min(self._direct_by, time.monotonic() + _SWITCH_S) if direct else math.inf

    def hot(self, celsius: float) -> list[str]:
        """The motors that are too warm. One with no sensor reads NaN, which is not."""
        readings = yarp.DVector(len(self._axes))
        if not self._motors.getTemperatures(readings):
            return []
        limits = enumerate(self._warning_celsius)
        return [f"{self.part} motor {axis}" for axis, limit in limits if readings[axis] >= min(limit, celsius)]

    def aim(self, degrees: dict[int, float]) -> None:
        """Limits differ from robot to robot, so this one's own have the last word."""
        for axis in degrees.keys() & self.degrees.keys():
            self._target[axis] = min(max(degrees[axis], self.limits[axis][0]), self.limits[axis][1])
            self._sent.setdefault(axis, self.degrees[axis])

    def let_go(self) -> None:
        self._target.clear()
        self._sent.clear()

    def follow(self, elapsed_s: float) -> None:
        """Send the next step towards the target."""
        targets = {axis: target for axis, target in self._target.items() if axis in self._modes}
        if steps := next_steps(self._sent, targets, self.degrees, self._tied, elapsed_s):
            self._sent |= steps
            self._moved = time.monotonic()
        axes = [axis for axis in self._sent if axis in self._modes]
        # YARP drops a message while the one before is in flight, so the last set-point is repeated for a while.
        if axes and self.is_moving:
            self._direct.setPositions(len(axes), yarp.IVector(axes), yarp.DVector([self._sent[a] for a in axes]))

    def close(self) -> None:
        self._device.close()
