"""A microphone on the PC."""

import queue
from collections.abc import Callable

import numpy as np

from perception.errors import InputError
from perception.speech.sound import Resampler, Sound

BLOCK_S = 0.02
SILENT_S = 3.0
"""A working microphone sends blocks even in silence."""


class Microphone:
    def __init__(self, name: str | None, clock: Callable[[], float]) -> None:
        """`name` is a part of the device's name, or None for the computer's default."""
        try:
            import sounddevice
        except OSError:
            raise InputError("the microphone needs the PortAudio library; install the libportaudio2 package.") from None
        self._blocks: queue.SimpleQueue[tuple[float, Sound]] = queue.SimpleQueue()
        # PortAudio lists the devices only as it starts, and would never see one that was plugged in since.
        sounddevice._terminate()
        sounddevice._initialize()
        try:
            device = sounddevice.query_devices(name, "input")
        except (sounddevice.PortAudioError, ValueError) as error:
            inputs = [f'"{one["name"]}"' for one in sounddevice.query_devices() if one["max_input_channels"]]
            raise InputError(
                f'speech.microphone is "{name}", which names no microphone or several; plug it in, or choose '
                f"{' or '.join(inputs)}."
                if inputs and name
                else "this computer has no microphone; plug one in."
            ) from error
        self.name: str = device["name"]
        # At its own rate, since a sound card that is opened directly may offer no other.
        rate = device["default_samplerate"]
        self._resampler = Resampler(rate)

        def keep(block: Sound, *_: object) -> None:
            self._blocks.put((clock(), block[:, 0].copy()))

        try:
            self._stream = sounddevice.InputStream(rate, round(BLOCK_S * rate), name, 1, "int16", "low", callback=keep)
            self._stream.start()
        except sounddevice.PortAudioError as error:
            raise InputError(
                f'the microphone "{self.name}" cannot record ({error.args[0]}); close the program that is using it.'
            ) from error

    def take(self) -> tuple[float, Sound]:
        """All that has come since the last call, and when it ended."""
        try:
            blocks = [self._blocks.get(timeout=SILENT_S)]
        except queue.Empty:
            raise InputError(f'the microphone "{self.name}" has stopped; plug it in again.') from None
        blocks += [self._blocks.get() for _ in range(self._blocks.qsize())]
        return blocks[-1][0], self._resampler.take(np.concatenate([sound for _, sound in blocks]))

    def close(self) -> None:
        self._stream.close()
