"""The bridge's loop. Whatever can block runs in a thread beside it, so that motion and encoders never wait."""

import math
import queue
import threading
import time
from collections.abc import Callable

from deploy.robots.icub.bridge.board import MotorBoard
from deploy.robots.icub.bridge.network import Lost, join
from deploy.robots.icub.bridge.ports import CameraPort, SpeechPort, answer
from deploy.robots.icub.messages import (
    AXES,
    EYES,
    AwaitedPort,
    BridgeState,
    Fault,
    Picture,
    Ready,
    SetPoints,
    SolveReach,
    SpeakPieces,
    Wake,
    Wiring,
)
from deploy.runtime.channel import Channel
from deploy.runtime.shared_latest import SharedLatest

MOVING_S, STILL_S = 0.01, 0.03
VOICE_S, PULSE_S = 0.04, 0.5
HOUSEKEEPING_S = 10.0
"""The deadline for switching control modes or reading temperatures."""


def run(channel: Channel, wiring: Wiring, states: SharedLatest[BridgeState], pictures: SharedLatest[Picture]) -> None:
    try:
        Bridge(channel, wiring).serve(states, pictures)
    except Lost as error:
        channel.send(Fault(str(error)))


class Bridge:
    # Destructors close ports, which blocks on a frozen robot and crashes the threads that still use them.
    _kept: "Bridge"

    def __init__(self, channel: Channel, wiring: Wiring) -> None:
        Bridge._kept = self
        self._channel, self._wiring = channel, wiring
        channel.send(AwaitedPort(f"YARP's name server at {wiring.name_server}"))
        join(wiring.name_server)
        self._boards: dict[str, MotorBoard] = {}
        self._voice: SpeechPort | None = None
        self._camera: CameraPort | None = None
        if wiring.speech:
            channel.send(AwaitedPort(wiring.speech))
            self._voice = SpeechPort(f"{wiring.local}/speech", wiring.speech)
        for part in AXES:
            channel.send(AwaitedPort(f"{wiring.robot}/{part}"))
            self._boards[part] = MotorBoard(wiring.local, wiring.robot, part)
        if wiring.camera != "":
            self._open_camera()
        self._asks: queue.SimpleQueue[SolveReach] = queue.SimpleQueue()
        self._switches: queue.SimpleQueue[Wake] = queue.SimpleQueue()
        self._wake: Wake | None = None
        self._switched: Wake | None = None
        self._hot: tuple[str, ...] = ()
        self._housekept, self._measured = time.monotonic(), -math.inf
        self._failure: Exception | None = None

    def _open_camera(self) -> None:
        named, usual = self._wiring.camera, f"{self._wiring.robot}/cam/left"
        ports = [named] if named else [usual, f"{usual}/rgbImage:o"]
        self._channel.send(AwaitedPort(" or ".join(ports)))
        self._camera = CameraPort(f"{self._wiring.local}/camera", ports)
        # A head with no eyes need not have a camera.
        if not self._camera.remote and (named or EYES[0] in self._boards["head"].degrees):
            raise Lost(f"{' or '.join(ports)} is not there; start the camera, or name its port in robot.icub.camera")

    def serve(self, states: SharedLatest[BridgeState], pictures: SharedLatest[Picture]) -> None:
        housekeeping = self._repeat(self._keep_house)
        self._repeat(self._solve)
        if self._voice:
            self._repeat(self._voice.step, VOICE_S)
            self._repeat(self._voice.check, PULSE_S)
        states.put(self._read())
        limits = {part: board.limits for part, board in self._boards.items()}
        self._channel.send(Ready(limits, self._camera.remote if self._camera else ""))
        last = time.monotonic()
        while not self._channel.closed.is_set():
            moving = any(board.is_moving for board in self._boards.values())
            for order in self._channel.receive(MOVING_S if moving else STILL_S):
                self._obey(order)
            states.put(state := self._read())
            for board in self._boards.values():
                if state.carried_out and state.carried_out.awake:
                    board.follow(min(state.t - last, 2 * STILL_S))
                else:
                    board.let_go()
            last = state.t
            if self._camera and (picture := self._camera.read()):
                pictures.put(picture)
        for order in self._channel.receive():
            self._obey(order)
        housekeeping.join()
        self._hand_back()

    def _read(self) -> BridgeState:
        if self._failure:
            raise self._failure
        if time.monotonic() > self._housekept + HOUSEKEEPING_S:
            raise Lost(f"a motor board has not answered a request for {HOUSEKEEPING_S:.0f} s")
        for board in self._boards.values():
            board.read()
        direct = all(board.is_direct for board in self._boards.values())
        off = tuple(joint for board in self._boards.values() for joint in board.off)
        done = not off and self._wake and self._wake == self._switched and self._wake.awake == direct
        return BridgeState(
            time.monotonic(),
            {part: board.degrees for part, board in self._boards.items()},
            self._wake if done else None,
            self._voice.spoken if self._voice else 0,
            self._hot,
            off,
            tuple(joint for board in self._boards.values() for joint in board.refusals),
        )

    def _obey(self, order: object) -> None:
        match order:
            case SetPoints(degrees):
                for part, angles in degrees.items():
                    self._boards[part].aim(angles)
            case Wake() if order != self._wake or order == self._switched:
                self._wake = order
                self._switches.put(order)
            case SpeakPieces() if self._voice:
                self._voice.wanted = order
            case SolveReach():
                self._asks.put(order)

    def _repeat(self, step: Callable[[], None], pause_s: float = 0.0) -> threading.Thread:
        def repeat() -> None:
            try:
                while not self._channel.closed.wait(pause_s):
                    step()
            except Exception as error:
                self._failure = error

        thread = threading.Thread(target=repeat, daemon=True)
        thread.start()
        return thread

    def _keep_house(self) -> None:
        self._housekept = time.monotonic()
        if self._housekept > self._measured + 1.0:
            self._measured = self._housekept
            self._hot = tuple(name for board in self._boards.values() for name in board.hot(self._wiring.hot_celsius))
        try:
            order = self._switches.get(timeout=0.1)
        except queue.Empty:
            return
        for board in self._boards.values():
            board.switch(direct=order.awake)
        self._switched = order

    def _solve(self) -> None:
        self._channel.send(answer(self._asks.get(), f"{self._wiring.local}/cartesian", self._wiring.robot))

    def _hand_back(self) -> None:
        """Leave the joints in position mode, as other programs expect them, unless the bridge has only watched."""
        if self._wake:
            for board in self._boards.values():
                board.switch(direct=False)
        for device in (*self._boards.values(), self._voice, self._camera):
            if device:
                device.close()
