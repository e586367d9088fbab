"""The Maestro's compact serial protocol, and espeak-ng for a voice."""

import os
import select
import shutil
import subprocess
import termios
import tty
from collections.abc import Mapping

from behaviours.commands.robot import Ability
from deploy.robots.driver import Driver, LinkError, Reading
from perception.errors import InputError

from .settings import PanTiltSettings

CHANNELS = {"pan": 0, "tilt": 1}
SET_TARGET, GET_POSITION = 0x84, 0x90
OFF, CENTRE, PER_RAD = 0, 6000, 2546
"""Pulse widths, in quarters of a microsecond: 1.5 ms is straight ahead, and 1 ms more is a quarter turn."""
PATIENCE_S = 0.5


class MaestroDriver(Driver):
    """Hobby servos have no encoders, so a joint is taken to be where its pulses put it. The head has no camera."""

    abilities = frozenset({Ability.LOOK, Ability.SPEAK})

    def __init__(self, settings: PanTiltSettings) -> None:
        self._settings, self._port = settings, -1
        self._joints = dict.fromkeys(CHANNELS, 0.0)
        self._speech: subprocess.Popen[bytes] | None = None

    def connect(self) -> None:
        if not shutil.which("espeak-ng"):
            raise InputError("The pan-tilt head speaks with espeak-ng; install it.")
        try:
            self._port = os.open(self._settings.device, os.O_RDWR | os.O_NOCTTY | os.O_NONBLOCK)
            tty.setraw(self._port)
        except (OSError, termios.error) as error:
            raise LinkError(f"{self._settings.device}: {error.args[1]}") from error

    def close(self, *, hand_back: bool) -> None:
        self.hush()
        if self._port >= 0:
            os.close(self._port)
        self._port = -1

    def read(self) -> Reading:
        pulses = {name: self._exchange([GET_POSITION, channel], answer=2) for name, channel in CHANNELS.items()}
        self._joints |= {name: (pulse - CENTRE) / PER_RAD for name, pulse in pulses.items() if pulse != OFF}
        speaking = self._speech is not None and self._speech.poll() is None
        return Reading(dict(self._joints), awake=OFF not in pulses.values(), speaking=speaking)

    def picture(self) -> None:
        return None

    def move(self, joints: Mapping[str, float]) -> None:
        for name, angle in joints.items():
            self._aim(name, round(CENTRE + angle * PER_RAD))

    def wake(self) -> None:
        self.move(self._joints)

    def rest(self) -> None:
        for name in CHANNELS:
            self._aim(name, OFF)

    def say(self, text: str) -> None:
        self._speech = subprocess.Popen(["espeak-ng", "-v", self._settings.voice, "--", text])

    def hush(self) -> None:
        if self._speech:
            self._speech.kill()
            self._speech.wait()

    def _aim(self, name: str, pulse: int) -> None:
        self._exchange([SET_TARGET, CHANNELS[name], pulse & 0x7F, pulse >> 7])

    def _exchange(self, request: list[int], answer: int = 0) -> int:
        reply = b""
        try:
            os.write(self._port, bytes(request))
            while len(reply) < answer:
                ready = select.select([self._port], [], [], PATIENCE_S)[0]
                if not (ready and (more := os.read(self._port, answer - len(reply)))):
                    raise LinkError(f"{self._settings.device} does not answer")
                reply += more
        except OSError as error:
            raise LinkError(f"{self._settings.device}: {error.strerror}") from error
        return int.from_bytes(reply, "little")
