"""iCub as a `Driver`. No call waits for the robot: YARP runs in a bridge process, which is killed when it is late."""

import contextlib
import itertools
import math
import socket
import threading
import time
from collections.abc import Mapping, Sequence
from concurrent.futures import Future, InvalidStateError
from typing import Literal

from deploy.robots.driver import LinkError, Reading
from deploy.robots.icub import conversions, install, launch
from deploy.robots.icub.messages import (
    AwaitedPort,
    BridgeState,
    Fault,
    Picture,
    ReachSolution,
    Ready,
    SetPoints,
    SolveReach,
    SpeakPieces,
    Wake,
    Wiring,
)
from deploy.robots.icub.settings import IcubSettings
from deploy.robots.motions import MotionError
from deploy.robots.settings import RobotSettings
from deploy.runtime.shared_latest import SharedLatest
from deploy.runtime.worker import Worker
from knowledge.bodies.icub import ICUB
from perception.errors import InputError
from perception.percepts.base import Point
from perception.percepts.frames import Image

CONNECT_S = 8.0
"""The deadline for each step of connecting. A step that a frozen robot holds up goes on as soon as it thaws."""
SILENCE_S = 0.8
REACH_M = 0.015
"""A target that the solver misses by more is out of reach."""

Solution = Future[Mapping[str, float] | None]


class IcubDriver:
    def __init__(self, settings: RobotSettings, name: str = "desk") -> None:
        """`name` keeps this driver's ports apart from those of another on the same computer."""
        self._settings = icub = settings.table(IcubSettings)
        local = f"/usher/{socket.gethostname()}/{name}"
        self._wiring = Wiring(icub.name_server, icub.robot, icub.camera, icub.speech, icub.hot_celsius, local)
        self._lens = icub.lens or (conversions.GAZEBO if icub.robot == "/icubSim" else conversions.REAL)
        self.abilities = icub.abilities
        self.voices: tuple[str, ...] | None = tuple(icub.voices)
        self.found = Ready({}, "")
        self.absent = frozenset[str]()
        self._bridge: Worker | None = None
        self._closing = threading.Lock()
        self._serials = itertools.count(1)
        self._asked: dict[int, tuple[SolveReach, Solution]] = {}
        self._said, self._wake = 0, Wake(0, False)

    def connect(self) -> None:
        self.close(hand_back=False)
        folder = install.find(self._settings.yarp_folder)
        if not self._wiring.name_server:
            raise InputError(
                'site.toml: robot.icub.name_server is not set; write "HOST:PORT" from what `yarp where` prints on '
                "the robot's network."
            )
        self._states: SharedLatest[BridgeState] = SharedLatest()
        self._pictures: SharedLatest[Picture] = SharedLatest()
        self._said, self._wake = 0, Wake(0, False)
        prefix = launch.prefix(folder, str(self._settings.stand_in or launch.SAME))
        target = "deploy.robots.icub.bridge.main:serve"
        self._bridge = Worker(target, self._wiring, self._states, self._pictures, prefix=prefix)
        try:
            self._await_bridge()
        except BaseException:
            self.close(hand_back=False)
            raise

    def _await_bridge(self) -> None:
        awaited, deadline = "YARP", time.monotonic() + 4 * CONNECT_S
        while time.monotonic() < deadline:
            for message in self._news(0.05):
                if isinstance(message, AwaitedPort):
                    awaited, deadline = message.port, time.monotonic() + CONNECT_S
                elif isinstance(message, Ready):
                    self.found = message
                    while not (state := self._states.take()):
                        self._news(0.001)
                    self._state = state
                    self.absent = frozenset(ICUB.names).difference(conversions.from_boards(state.degrees))
                    return
        raise LinkError(f"{awaited} does not answer")

    def close(self, *, hand_back: bool) -> None:
        with self._closing:
            bridge, self._bridge = self._bridge, None
        if bridge:
            bridge.stop(grace_s=5.0 if hand_back else 0.0)
            self._states.close()
            self._pictures.close()
        while self._asked:
            with contextlib.suppress(InvalidStateError):
                self._asked.popitem()[1][1].set_exception(LinkError("the link to iCub is closed"))

    def read(self) -> Reading:
        for message in self._news():
            if isinstance(message, ReachSolution):
                self._settle(message)
        now = time.monotonic()
        state = self._state = self._states.take() or self._state
        if now > state.t + SILENCE_S:
            raise LinkError("YARP has stopped answering")
        awake = self._wake.awake and state.carried_out == self._wake
        joints, speaking = conversions.from_boards(state.degrees), state.spoken < self._said
        return Reading(joints, awake, speaking, hot=state.hot, fault=_fault(state), disabled=bool(state.off))

    def picture(self) -> Image | None:
        with self._closing:
            self._connected()
            picture = self._pictures.take()
        return conversions.develop(picture, self._lens) if picture else None

    def move(self, joints: Mapping[str, float]) -> None:
        if not all(map(math.isfinite, joints.values())):
            raise ValueError(f"a set-point is not a number: {joints}")
        self._connected().channel.send(SetPoints(conversions.to_boards(joints)))

    def solve(self, side: Literal["left", "right"], target: Point) -> Solution:
        """Ask the Cartesian controller. The answer arrives in a later `read`."""
        solution = Solution()
        if all(abs(coordinate) < 10 for coordinate in target):
            ask = SolveReach(next(self._serials), f"{side}_arm", conversions.in_root_frame(target))
            self._connected().channel.send(ask)
            self._asked[ask.serial] = ask, solution
        else:
            solution.set_result(None)
        return solution

    def wake(self) -> None:
        self._switch(awake=True)

    def rest(self) -> None:
        """Hold still in position mode. The motors stay on, because without them iCub collapses."""
        self._switch(awake=False)

    def say(self, text: str) -> None:
        self.say_in(text, "")

    def say_in(self, text: str, language: str) -> None:
        if self._wiring.speech:
            voices = self._settings.voices
            options = voices.get(language) or next(iter(voices.values()), "")
            self._said = next(self._serials)
            self._connected().channel.send(SpeakPieces(self._said, conversions.pieces(text), options))

    def hush(self) -> None:
        """The piece that iSpeak has already been given is spoken to its end."""
        self.say("")

    def light(self, colour: int | None) -> None:
        """iCub's eyes have no lights."""

    def show(self, url: str | None) -> None:
        """iCub has no screen."""

    def _switch(self, *, awake: bool) -> None:
        if awake != self._wake.awake:
            self._wake = Wake(next(self._serials), awake)
        self._connected().channel.send(self._wake)

    def _connected(self) -> Worker:
        if not self._bridge:
            raise LinkError("not connected to iCub")
        return self._bridge

    def _news(self, timeout_s: float = 0.0) -> list[object]:
        bridge = self._connected()
        alive, messages = bridge.alive, bridge.receive(timeout_s)
        for message in messages:
            if isinstance(message, Fault):
                raise LinkError(message.text)
        if not alive:
            raise LinkError("the process that holds YARP has ended")
        return messages

    def _settle(self, answer: ReachSolution) -> None:
        ask, solution = self._asked.pop(answer.serial)
        if not solution.set_running_or_notify_cancel():
            return
        if answer.failure:
            # Only this reach fails: everything else works without the controller.
            solution.set_exception(MotionError(answer.failure))
        elif math.dist(ask.position, answer.position) <= REACH_M:
            solution.set_result(conversions.arm_joints(ask.arm, answer.degrees))
        else:
            solution.set_result(None)


def _fault(state: BridgeState) -> str:
    if state.off:
        return f"It cannot move: {_listed(state.off)}. Check the red button, and see to it in yarpmotorgui."
    if state.refusals:
        return (
            f"It cannot move: position-direct mode is refused by {_listed(state.refusals)}. "
            "Stop any other program that moves the robot, such as iKinGazeCtrl, and look in yarpmotorgui."
        )
    return ""


def _listed(joints: Sequence[str]) -> str:
    """The red button switches some twenty joints off at once."""
    return ", ".join(joints[:3]) + (f", and {len(joints) - 3} more" if len(joints) > 3 else "")
