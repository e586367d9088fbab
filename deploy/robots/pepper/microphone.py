"""Pepper's front microphone, on a session of its own.

ALAudioDevice has no call that returns sound. It calls a service that the client registers, on a connection that the
robot opens to this computer.
"""

import contextlib
import queue
import time
from collections.abc import Callable

import numpy as np

from deploy.robots.driver import LinkError
from deploy.robots.microphones import Packet, RobotMicrophone
from deploy.robots.pepper.connection import Connection, RefusedError, load_qi
from deploy.robots.pepper.settings import PepperSettings
from perception.errors import InputError
from perception.speech.sound import Sound

qi = load_qi()
SERVICE, NAME = "ALAudioDevice", "UsherMicrophone"
RATE, FRONT = 16_000, 3
"""The only rate at which it gives a single channel."""
SILENT_S = 3.0
"""It sends a buffer every 0.17 s, also in silence."""


class _Receiver:
    """qi serves every attribute that can be called, so it has only the one."""

    def __init__(self) -> None:
        self.buffers: queue.SimpleQueue[tuple[float, float, Sound]] = queue.SimpleQueue()
        """Each with the robot's stamp, and the monotonic time of its arrival."""

    # NAOqi converts its arguments to this signature. Without it, a caller in Python would send the samples as text.
    @qi.bind(qi.Void, [qi.Int32, qi.Int32, qi.Dynamic, qi.Buffer])  # type: ignore[untyped-decorator]
    def processRemote(self, channels: int, samples: int, stamp: list[int], buffer: bytearray) -> None:
        sound = np.frombuffer(buffer, "<i2")[::channels].copy()
        self.buffers.put((stamp[0] + stamp[1] / 1e6, time.monotonic(), sound))


class PepperMicrophone(RobotMicrophone):
    name = "Pepper's microphone"

    def __init__(self, settings: PepperSettings, clock: Callable[[], float]) -> None:
        super().__init__(clock)
        self._robot, self._receiver = Connection(settings), _Receiver()
        self._is_lost = False
        try:
            self._subscribe()
        except LinkError as error:
            self._robot.close()
            raise InputError(f"{self.name} cannot be opened: {error}") from None

    def receive(self) -> Packet:
        try:
            stamp, arrived, sound = self._receiver.buffers.get(timeout=SILENT_S)
        except queue.Empty:
            self._is_lost = True
            raise InputError(f"{self.name} has stopped sending; check the robot and its Wi-Fi.") from None
        return Packet(stamp, self.on_desk_clock(arrived), RATE, sound)

    def close(self) -> None:
        # A frozen robot would unsubscribe late, undoing the next subscription. That one replaces this instead.
        if not self._is_lost:
            with contextlib.suppress(LinkError):
                self._robot.call(f"{SERVICE}.unsubscribe", NAME, within_s=0.5)
        self._robot.close()

    def _subscribe(self) -> None:
        robot = self._robot
        robot.open()
        if SERVICE not in robot.services():
            raise LinkError(f"Pepper is still starting (waiting for {SERVICE}).")
        robot.fetch(SERVICE)
        # A subscription outlives a client that crashed.
        with contextlib.suppress(RefusedError):
            robot.call(f"{SERVICE}.unsubscribe", NAME)
        robot.offer(NAME, self._receiver)
        try:
            robot.call(f"{SERVICE}.setClientPreferences", NAME, RATE, FRONT, 0)
        except LinkError:
            # NAOqi says "Can't find service", or nothing while a firewall drops its packets.
            raise LinkError(
                "the robot cannot connect back to this computer. Choose a robot.pepper.microphone_port and let it "
                "through the firewall; a virtual machine or a container needs the host's own network."
            ) from None
        robot.call(f"{SERVICE}.subscribe", NAME)
