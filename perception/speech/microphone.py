"""A microphone on the PC."""

import queue
from collections.abc import Callable

from perception.errors import InputError
from perception.speech.vad import BLOCK, RATE, Sound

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
        try:
            self.name = sounddevice.query_devices(name, "input")["name"]
            self._stream = sounddevice.InputStream(
                RATE,
                BLOCK,
                name,
                1,
                "int16",
                "low",
                callback=lambda block, *_: self._blocks.put((clock(), block[:, 0].copy())),
            )
            self._stream.start()
        except (sounddevice.PortAudioError, ValueError) as error:
            inputs = [f'"{device["name"]}"' for device in sounddevice.query_devices() if device["max_input_channels"]]
            cause = str(error).splitlines()[0].rstrip(":")
            raise InputError(
                f"speech.microphone cannot record at 16 kHz ({cause}); choose {' or '.join(inputs)}."
                if inputs
                else "this computer has no microphone; plug one in, or set speech.microphone to false."
            ) from error

    def take(self) -> tuple[float, Sound]:
        """The next block, and when it ended."""
        try:
            return self._blocks.get(timeout=SILENT_S)
        except queue.Empty:
            raise InputError(f'the microphone "{self.name}" has stopped; plug it in again.') from None

    def close(self) -> None:
        self._stream.close()
