"""iCub's microphones, from the port of YARP's audio recorder."""

import socket
import time
from collections import deque
from collections.abc import Callable

import numpy as np

from deploy.robots.icub import install, launch
from deploy.robots.icub.messages import Fault, SoundPacket
from deploy.robots.icub.settings import IcubSettings
from deploy.robots.microphones import Packet, RobotMicrophone
from deploy.runtime.worker import Worker
from perception.errors import InputError

FIRST_S, SILENT_S = 12.0, 3.0
"""The recorder sends at least once a second, also in silence."""


class IcubMicrophone(RobotMicrophone):
    name = "iCub's microphone"

    def __init__(self, settings: IcubSettings, clock: Callable[[], float]) -> None:
        super().__init__(clock)
        self._port, self._within_s = settings.microphone, FIRST_S
        self._waiting: deque[SoundPacket] = deque()
        self._bridge = Worker(
            "deploy.robots.icub.bridge.microphone:serve",
            settings.name_server,
            self._port,
            f"/usher/{socket.gethostname()}/desk/microphone",
            prefix=launch.prefix(install.find(settings.yarp_folder), str(settings.stand_in or launch.SAME)),
        )
        try:
            self._await_sound(
                f"{self._port} sends no sound. Start its recorder with `--start true --send_sound_on_stop false`, "
                "on YARP 3.10 to 3.12, and see that the name server answers"
            )
        except BaseException:
            self._bridge.stop(grace_s=0.5)
            raise
        self._within_s = SILENT_S

    def receive(self) -> Packet:
        self._await_sound(f"{self._port} has stopped sending")
        packet = self._waiting.popleft()
        arrived = self.on_desk_clock(packet.arrived)
        return Packet(packet.stamp, arrived, packet.rate, np.frombuffer(packet.samples, np.int16))

    def close(self) -> None:
        self._bridge.stop(grace_s=0.5)

    def _await_sound(self, otherwise: str) -> None:
        deadline = time.monotonic() + self._within_s
        while not self._waiting:
            alive = self._bridge.alive
            for message in self._bridge.receive(0.1):
                if isinstance(message, Fault):
                    raise InputError(f"{self.name}: {message.text}.")
                self._waiting.append(message)
            if not self._waiting and (not alive or time.monotonic() > deadline):
                raise InputError(f"{self.name}: {otherwise}.")
