"""Sound as the desk handles it: one channel of 16-bit samples at 16 kHz."""

from dataclasses import dataclass, field
from typing import Any, Protocol

import numpy as np
import soxr
from numpy.typing import NDArray

Sound = NDArray[np.int16]
Floats = NDArray[np.float32]
RATE = 16_000
FULL_SCALE = 32_768


class Source(Protocol):
    """A microphone, on the PC or on a robot. Opening it and `take` raise `InputError` while it is away."""

    name: str

    def take(self) -> tuple[float, Sound]:
        """Wait for the next block, of any length. The time is that of its end, on the desk's clock."""

    def close(self) -> None: ...


@dataclass(frozen=True, eq=False)
class Played:
    """What the speaker plays from `t` on the desk's clock, in place of whatever was due. It is never recorded."""

    t: float
    sound: Sound = field(repr=False)


class Resampler:
    """Brings a stream of blocks to the desk's rate."""

    def __init__(self, rate: float) -> None:
        self._stream = soxr.ResampleStream(rate, RATE, 1, dtype="int16", quality="MQ")

    def take(self, samples: Sound, *, last: bool = False) -> Sound:
        return np.asarray(self._stream.resample_chunk(np.ascontiguousarray(samples), last), np.int16)


def to_floats(sound: Sound) -> Floats:
    return sound.astype(np.float32) / np.float32(FULL_SCALE)


def to_sound(samples: NDArray[np.floating[Any]]) -> Sound:
    return np.asarray((samples * FULL_SCALE).round().clip(-FULL_SCALE, FULL_SCALE - 1), np.int16)
