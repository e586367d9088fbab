"""The stand-in's microphones. Names are NAOqi's."""

import contextlib
import time
from typing import Any, Literal

from deploy.robots.pepper.standin.machine import Machine, NaoqiService, require
from perception.speech.sound import RATE

SAMPLES = 2730
"""The manual's buffer of 170 ms."""
CLOCK_S = 1_500_000_000
"""Its clock is not the desk's."""


class ALAudioDevice(NaoqiService):
    """It calls its subscribers back at the address that they registered, and hears the robot's own voice."""

    def __init__(self, machine: Machine, session: Any) -> None:
        super().__init__(machine)
        self._session = session
        self._clients: dict[str, Any] = {}

    def setClientPreferences(self, name: str, sampleRate: int, channels: int, deinterleaved: Literal[0, 1]) -> None:
        require((sampleRate, channels) != (48_000, 0), "The stand-in gives only one channel")
        require(sampleRate == RATE and 1 <= channels <= 4, "Unsupported sample rate or channel")
        listed = [service["endpoints"] for service in self._session.services() if service["name"] == name]
        require(listed and not self.machine.quirks.firewalled, f"ALProxy::ALProxy\n\tCan't find service: {name}")
        self._clients[name] = self._session.service(name)

    def subscribe(self, name: str) -> None:
        require(name in self._clients, f"ALProxy::ALProxy\n\tCan't find service: {name}")
        require(name not in self.state.listeners, f"{name} is already subscribed")
        self.state.listeners.add(name)

    def unsubscribe(self, name: str) -> None:
        require(name in self.state.listeners, f"{name} is not subscribed")
        self.state.listeners.remove(name)

    def send_buffers(self) -> None:
        """For ever. A subscriber that has gone stays subscribed."""
        t = time.monotonic()
        while True:
            began, t = t, max(t + SAMPLES / RATE, time.monotonic() - 1.0)
            time.sleep(max(0.0, t - time.monotonic()))
            with self.machine.lock:
                clients = [self._clients[name] for name in self.state.listeners]
            if clients:
                buffer = self.machine.air.record(began, SAMPLES).tobytes()
            for client in clients:
                with contextlib.suppress(RuntimeError):
                    stamp = list(divmod(round((CLOCK_S + began) * 1e6), 1_000_000))
                    client.processRemote(1, SAMPLES, stamp, buffer, _async=True)
