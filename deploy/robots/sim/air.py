"""The sound in the simulated lobby."""

import contextlib
import threading
from dataclasses import dataclass, field

import numpy as np

from deploy.robots.voice import synthesis
from perception.speech.sound import RATE, Sound

HISS = 20
"""In steps of a 16-bit sample. No microphone is silent."""
ROBOT = "the robot"


@dataclass(frozen=True, eq=False)
class Voiced:
    """What someone says from `t` on, in place of whatever they were saying."""

    who: str
    t: float
    sound: Sound = field(repr=False)


def spoken(text: str, voice: str = "en", speed: float = 1.0) -> Sound:
    """In one of eSpeak NG's voices."""
    return synthesis.resampled(synthesis.espeak(text, voice, speed), synthesis.RATE, RATE)


class Air:
    """Any thread may use it."""

    def __init__(self) -> None:
        self._voices: dict[str, Voiced] = {}
        self._lock, self._noise = threading.Lock(), np.random.default_rng(0)

    def play(self, voiced: Voiced) -> None:
        with self._lock:
            self._voices[voiced.who] = voiced

    def play_robot(self, t: float, text: str, seconds: float) -> None:
        """Its own voice, for so long at most. On a computer without eSpeak NG it makes no sound."""
        with contextlib.suppress(synthesis.VoiceError):
            self.play(Voiced(ROBOT, t, spoken(text)[: round(seconds * RATE)]))

    def hush_robot(self, t: float) -> None:
        if voiced := self._voices.get(ROBOT):
            self.play(Voiced(ROBOT, voiced.t, voiced.sound[: max(0, round((t - voiced.t) * RATE))]))

    def record(self, t: float, samples: int) -> Sound:
        """What a microphone picks up from `t` on."""
        with self._lock:
            mixed = self._noise.normal(0, HISS, samples)
            for voiced in self._voices.values():
                start = round((t - voiced.t) * RATE)
                part = voiced.sound[max(start, 0) : max(start + samples, 0)]
                mixed[max(-start, 0) :][: len(part)] += part
        return np.asarray(mixed.clip(-32_768, 32_767), np.int16)
