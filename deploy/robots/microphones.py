"""What robots' microphones share: their sound comes over a network, late and in lumps, with the robot's own time."""

import math
import time
from abc import ABC, abstractmethod
from collections import deque
from collections.abc import Callable
from typing import NamedTuple

from perception.speech.sound import RATE, Resampler, Sound

BLOCK = 320
"""Samples. A packet is handed on in pieces, since it may hold both the robot's last word and a visitor's first."""
UNSEEN_DELAY_S = 0.1
"""Allowed for the sound card and the quickest trip over the network, which no timestamp shows."""
DRIFT = 1e-3
"""The most that two clocks are taken to differ in rate."""


class Packet(NamedTuple):
    stamp: float
    """On the robot's clock, which need not be set."""
    arrived: float
    """On the desk's."""
    rate: int
    sound: Sound


class RobotMicrophone(ABC):
    """A `Source`. Sound that the network held up keeps its true time, so the robot's voice is never a visitor's."""

    name: str

    def __init__(self, clock: Callable[[], float]) -> None:
        self._clock = clock
        self._blocks: deque[tuple[float, Sound]] = deque()
        self._rate, self._resampler = RATE, Resampler(RATE)
        self._stamp, self._offset = math.inf, math.inf

    @abstractmethod
    def receive(self) -> Packet:
        """Wait for the next. Raises `InputError` if none comes in time."""

    @abstractmethod
    def close(self) -> None: ...

    def take(self) -> tuple[float, Sound]:
        while not self._blocks:
            packet = self.receive()
            if packet.rate != self._rate:
                self._rate, self._resampler = packet.rate, Resampler(packet.rate)
            ended, sound = self._date(packet), self._resampler.take(packet.sound)
            for start in range(0, len(sound), BLOCK):
                self._blocks.append((ended - max(0, len(sound) - start - BLOCK) / RATE, sound[start : start + BLOCK]))
        return self._blocks.popleft()

    def on_desk_clock(self, monotonic: float) -> float:
        return self._clock() - (time.monotonic() - monotonic)

    def _date(self, packet: Packet) -> float:
        """The packet that came quickest tells how the clocks stand. One set back, or never stamped, starts afresh."""
        elapsed, self._stamp = packet.stamp - self._stamp, packet.stamp
        slowest = self._offset + DRIFT * elapsed if elapsed > 0 else math.inf
        self._offset = min(slowest, packet.arrived - packet.stamp)
        return packet.stamp + self._offset - UNSEEN_DELAY_S
