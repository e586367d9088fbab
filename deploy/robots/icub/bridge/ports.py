"""The camera, the Cartesian controller and iSpeak, as the bridge reaches them.

The Cartesian controller is asked where the arm should go, and never told to go there. Its own motions would bypass the
gate, and it reports them done even when the target was out of reach.

iSpeak is given one piece at a time, since what is in its queue cannot be taken back. It holds a mutex for the whole of
an utterance, so `stat` may get its answer only when that ends. Whether it is still alive is therefore asked apart, on
another connection and from another thread.
"""

import ctypes
import math
import time
from collections.abc import Sequence
from contextlib import closing

import yarp

from deploy.robots.icub.bridge.network import Lost, Rpc
from deploy.robots.icub.messages import Picture, ReachSolution, SolveReach, SpeakPieces

SILENCE_S = 10.0
PROTOCOL = "2.0"
_ARM_ONLY = [0, 0, 0, 1, 1, 1, 1, 1, 1, 1]
_STARTS = ("", "([q] (-30 30 0 60 0 0 0))", "([q] (-60 45 20 45 0 0 0))")
"""Where the solver begins: at the arm's posture first. From some postures it stops short of an easy target."""
_SOLVED_M = 0.005
_START_S = 0.6
"""iSpeak can still answer "quiet" just after taking a piece."""
_STUCK_S = 60.0


class CameraPort:
    def __init__(self, local: str, remotes: Sequence[str]) -> None:
        self._port = yarp.BufferedPortImageRgb()
        if not self._port.open(local):
            raise Lost(f"YARP's name server does not answer, or another program has the port {local}")
        self.remote = next((remote for remote in remotes if yarp.Network.connect(remote, local, "tcp")), "")
        """The first of `remotes` that is there, if any."""
        self._heard = time.monotonic()

    def read(self) -> Picture | None:
        """The newest picture, copied out at once: YARP reuses its buffer, and `setExternal` crashes Python."""
        image = self._port.read(False)
        if image and image.height():
            self._heard = time.monotonic()
            data = ctypes.string_at(int(image.getRawImage()), image.getRowSize() * image.height())
            return Picture(image.width(), image.height(), data)
        if self.remote and time.monotonic() > self._heard + SILENCE_S:
            raise Lost(f"{self.remote} has stopped sending pictures")
        return None

    def close(self) -> None:
        self._port.close()


def answer(ask: SolveReach, local: str, robot: str) -> ReachSolution:
    """Connects afresh each time, so the controller may start, stop and restart while the desk runs."""
    remote = f"{robot}/cartesianController/{ask.arm}"
    try:
        with closing(Rpc(local, f"{remote}/rpc:i")) as rpc:
            _check(rpc, remote)
            answers = []
            for start in _STARTS:
                answers.append(_solve(rpc, remote, ask, start))
                if math.dist(answers[-1].position, ask.position) < _SOLVED_M:
                    break
    except Lost as error:
        return ReachSolution(ask.serial, failure=str(error))
    return min(answers, key=lambda one: math.dist(one.position, ask.position))


def _solve(rpc: Rpc, remote: str, ask: SolveReach, start: str) -> ReachSolution:
    x, y, z = ask.position
    match rpc.ask(f"[ask] ([xd] ({x:.6f} {y:.6f} {z:.6f})) ([pose] [xyz]) {start}"):
        case ["ack", ["x", pose], ["q", degrees]] if len(degrees) == len(_ARM_ONLY):
            return ReachSolution(ask.serial, tuple(pose[:3]), tuple(degrees[3:]))
    raise Lost(f"{remote} gets no answer from its solver")


def _check(rpc: Rpc, remote: str) -> None:
    match rpc.ask("[get] [info]"):
        case ["ack", [["server_version", version], *_]]:
            pass
        case _:
            version = "unknown"
    if str(version) != PROTOCOL:
        raise Lost(f"{remote} speaks protocol version {version}, and Usher {PROTOCOL}; use icub-main 2.11 on the robot")
    if rpc.ask("[get] [ison]") != ["ack", "true"]:
        raise Lost(f"{remote} has no solver; start iKinCartesianSolver")
    if rpc.ask("[get] [dof]") != ["ack", _ARM_ONLY]:
        raise Lost(f"{remote} is set to move other joints than the arm's seven; restart it with its default dof")


class SpeechPort:
    def __init__(self, local: str, remote: str) -> None:
        self._remote = remote
        self._status = Rpc(f"{local}/rpc", f"{remote}/rpc", timeout_s=_STUCK_S)
        self._pulse = Rpc(f"{local}/pulse", remote)
        self._text = Rpc(local, remote)
        self.wanted = self._current = SpeakPieces(0, ())
        self.spoken = 0
        self._next = 0
        self._given = -math.inf
        self._started = True

    def check(self) -> None:
        self._pulse.ping()

    def step(self) -> None:
        """Blocks while iSpeak speaks."""
        if self.spoken == self.wanted.serial:
            return
        asked = time.monotonic()
        if self._status.ask("stat") == ["speaking"]:
            self._started = True
            if self.spoken < self._current.serial and asked > self._given + _STUCK_S:
                raise Lost(f"{self._remote} never finishes speaking")
        elif self._started or asked > self._given + _START_S:
            self._go_on()

    def _go_on(self) -> None:
        if self._current is not self.wanted:
            self._current, self._next = self.wanted, 0
            if self._current.options and self._current.pieces:
                self._status.ask(f'set opt "{self._current.options}"')
        if self._next == len(self._current.pieces):
            self.spoken = self._current.serial
            return
        self._text.tell(self._current.pieces[self._next])
        self._next += 1
        self._given, self._started = time.monotonic(), False

    def close(self) -> None:
        for port in (self._status, self._pulse, self._text):
            port.abandon()
