"""A speaker on the PC."""

import threading
from collections import deque
from collections.abc import Callable

import numpy as np

from deploy.robots.voice.synthesis import RATE, resampled
from perception.errors import InputError, native_logs_hidden
from perception.speech.sound import Sound

BLOCK_S, LATENCY_S = 0.02, 0.06
STALLED_S = 3.0
"""A working speaker asks for blocks even in silence, though a sound server may take two seconds over the first."""


class Speaker:
    """It stays open between utterances, so that they start at once, and so that its loss is noticed before one."""

    def __init__(self, name: str | None, clock: Callable[[], float]) -> None:
        """`name` is a part of the device's name, or None for the computer's default."""
        try:
            import sounddevice
        except OSError:
            raise InputError("The speaker needs the PortAudio library. Install the libportaudio2 package.") from None
        self._clock, self._lock = clock, threading.Lock()
        self._queued = np.zeros(0, np.int16)
        self._sent, self._asked_at = 0, clock()
        self._origins = deque([self._asked_at], maxlen=round(1 / BLOCK_S))
        self._ends_at = -np.inf
        try:
            device = sounddevice.query_devices(name, "output")
            self.name, self._rate = device["name"], device["default_samplerate"]
            with native_logs_hidden():
                self._stream = sounddevice.OutputStream(
                    self._rate, round(self._rate * BLOCK_S), name, 1, "int16", LATENCY_S, callback=self._fill
                )
                self._stream.start()
        except (sounddevice.PortAudioError, ValueError) as error:
            outputs = [f'"{device["name"]}"' for device in sounddevice.query_devices() if device["max_output_channels"]]
            which = f'The speaker "{name}"' if name else "The default speaker"
            raise InputError(
                f"{which} is unplugged or busy. Plug it in, or set voice.speaker to {' or '.join(outputs)}."
                if outputs
                else "This computer has no free speaker. Plug one in, or set voice.speaker to false."
            ) from error

    @property
    def playing(self) -> bool:
        return bool(len(self._queued)) or self._clock() < self._ends_at + self._stream.latency

    def play(self, sound: Sound) -> float:
        """After whatever is playing. Gives the time at which the device gets its first sample."""
        samples = resampled(sound, RATE, self._rate)
        with self._lock:
            # The device asks for a block late at times, but never early.
            begins_at = self._ends_at if len(self._queued) else min(self._origins) + self._sent / self._rate
            self._queued = np.concatenate([self._queued, samples])
            self._ends_at = begins_at + len(samples) / self._rate
        return float(begins_at)

    def hush(self) -> float:
        """Gives the time from which it is silent."""
        with self._lock:
            self._ends_at -= len(self._queued) / self._rate
            self._queued = self._queued[:0]
        return float(max(self._ends_at, self._clock()))

    def check(self) -> None:
        if not self._stream.active or self._clock() - self._asked_at > STALLED_S:
            raise InputError(f'The speaker "{self.name}" has stopped. Plug it in again.')

    def close(self) -> None:
        self._stream.close()

    def _fill(self, out: Sound, frames: int, *_: object) -> None:
        with self._lock:
            self._asked_at = self._clock()
            self._origins.append(self._asked_at - self._sent / self._rate)
            block, self._queued = self._queued[:frames], self._queued[frames:]
            self._sent += frames
        out[: len(block), 0], out[len(block) :] = block, 0
