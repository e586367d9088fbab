"""Sound files of any format, rate and number of channels."""

from collections.abc import Iterator
from itertools import chain
from pathlib import Path

import av
import numpy as np

from perception import limits
from perception.errors import InputError
from perception.speech.sound import RATE, Floats, Sound, to_sound

FORMATS = "WAV, FLAC, MP3, M4A or Ogg"
_CONTAINERS = "wav,w64,flac,mp3,mov,ogg,aac,aiff,matroska"
"""Of FFmpeg's many. Some of the others are playlists, which would have it open files and addresses."""
_BLOCK = 10 * RATE
_MISSING_S = 0.15
"""Of the length that a file declares. Encoders pad by less."""
_UNKNOWN_SIZE = 0x7FFF0000
"""A WAV header that was written to a pipe declares at least this much, or nothing."""


def read_sound(path: Path) -> Sound:
    return np.concatenate(list(sound_blocks(path)))


def sound_blocks(path: Path) -> Iterator[Sound]:
    """A file that is cut off raises `InputError` after the sound that it does hold."""
    if not limits.SOUND.vet(path).stat().st_size:
        raise InputError(f"{path}: the file is empty.")
    count, held, is_whole = 0, np.zeros(0, np.int16), True
    with path.open("rb") as file:
        try:
            container = av.open(
                file, "r", container_options={"format_whitelist": _CONTAINERS}, metadata_errors="ignore"
            )
        except av.FFmpegError:
            raise InputError(f"{path}: this is not a {FORMATS} file, or it is cut off.") from None
        with container:
            if not container.streams.audio:
                raise InputError(f"{path}: the file has no sound track.")
            stream = container.streams.audio[0]
            declared_s = _declared_s(path, container.format.name, stream)
            try:
                for samples in _decoded(container.decode(stream)):
                    count, held = count + len(samples), np.concatenate([held, to_sound(samples)])
                    if len(held) >= _BLOCK:
                        yield held
                        held = held[:0]
            except (av.FFmpegError, ValueError):
                is_whole = False
    if len(held):
        yield held
    if not is_whole or count / RATE < declared_s - _MISSING_S:
        raise InputError(f"{path}: the file is cut off or damaged after {count / RATE:.1f} s.")
    if not count:
        raise InputError(f"{path}: the file holds no sound.")


def _decoded(frames: Iterator[av.AudioFrame]) -> Iterator[Floats]:
    resampler = av.AudioResampler("fltp", rate=RATE)
    for frame in chain(frames, [None]):
        for part in resampler.resample(frame):
            yield np.nan_to_num(part.to_ndarray()).mean(axis=0)


def _declared_s(path: Path, container: str, stream: av.AudioStream) -> float:
    """Infinite where the file's own framing shows that its end is missing. FFmpeg passes over that in silence."""
    size = path.stat().st_size
    with path.open("rb") as file:
        head = file.read(4096)
        file.seek(max(0, size - (1 << 16)))
        tail = file.read()
    if head.startswith(b"RIFF") and size + 8 < int.from_bytes(head[4:8], "little") < _UNKNOWN_SIZE:
        return np.inf
    if container == "ogg":
        page = tail[tail.rfind(b"OggS") :]
        if len(page) < 27 or not page[5] & 4 or len(page) < 27 + page[26] + sum(page[27 : 27 + page[26]]):
            return np.inf
    is_estimate = container in ("aac", "ogg") or (container == "mp3" and not _has_frame_count(path))
    return (
        0.0 if is_estimate or not (stream.duration and stream.time_base) else float(stream.duration * stream.time_base)
    )


def _has_frame_count(mp3: Path) -> bool:
    with mp3.open("rb") as file:
        head = file.read(1 << 16)
    return b"Xing" in head or b"Info" in head
