"""Video files, read and written.

FFmpeg plays a cut-off file as far as it goes and says nothing, so the container is checked first.
"""

from collections.abc import Iterator
from contextlib import suppress
from itertools import islice
from pathlib import Path
from typing import BinaryIO

import av
import cv2
import numpy as np
from av.container import InputContainer
from av.video.reformatter import VideoReformatter

from perception import limits
from perception.errors import InputError, native_logs_hidden
from perception.percepts.frames import Camera, Frame, Image
from perception.sources.addresses import is_address

_MATROSKA = b"\x1a\x45\xdf\xa3"
LONGEST_SIDE = 4096
"""Pixels."""
_TEXT = {"ansi", "bintext", "xbin", "idf"}
"""FFmpeg offers to play text files."""
_CODECS = {".mp4": "mp4v", ".mov": "mp4v", ".mkv": "mp4v", ".avi": "MJPG", ".webm": "VP80"}


class Video:
    """The frames of a file, timed from 0 as the file times them. A bad file is refused here, before any is read."""

    def __init__(self, path: Path, camera: Camera | None = None) -> None:
        self.path, self._camera = path, camera or Camera()
        with self._open() as container:
            stream = container.streams.video[0]
            self.fps = fps if 0 < (fps := float(stream.average_rate or stream.guessed_rate or 0)) < 1000 else 30.0
            self.frames = stream.frames or max(0, round((container.duration or 0) / av.time_base * self.fps))
            """As the file estimates it; 0 if it does not."""
            if max(stream.width, stream.height) > LONGEST_SIDE:
                raise InputError(f"{path}: the picture is over {LONGEST_SIDE} pixels across; scale the video down.")
            pictures = len(list(islice(_decoded(container), 2)))
        if not pictures:
            raise self._not_a_video()
        if pictures == 1 and cv2.haveImageReader(str(path)):
            raise InputError(f"{path}: this is a still picture, not a video.")

    def __iter__(self) -> Iterator[Frame]:
        start, size, t, to_rgb = None, None, -1 / self.fps, VideoReformatter()
        with self._open() as container:
            for picture in _decoded(container):
                stamp = picture.time or 0.0
                start, size = stamp if start is None else start, size or (picture.width, picture.height)
                t = stamp - start if stamp - start > t else t + 1 / self.fps
                image = to_rgb.reformat(picture, *size, "rgb24", interpolation="BICUBIC", threads=1).to_ndarray()
                upright = np.ascontiguousarray(np.rot90(image, round(picture.rotation / 90)), np.uint8)
                yield Frame(t, upright, self._camera)

    def _open(self) -> InputContainer:
        if is_address(self.path):
            raise InputError("A network camera is not a video file; give its address to usher run --camera.")
        if not limits.VIDEO.vet(self.path).stat().st_size:
            raise InputError(f"{self.path}: the file is empty.")
        if is_cut_off(self.path):
            raise InputError(f"{self.path}: the video is cut off before its end; copy or export it again.")
        try:
            # FFmpeg would take the start of a name for a protocol, and follow a playlist onto the network.
            options = {"protocol_whitelist": "file", "pattern_type": "none"}
            container = av.open(f"file:{self.path}", container_options=options, metadata_errors="replace")
        except av.FFmpegError:
            raise self._not_a_video() from None
        videos = container.streams.video
        if not videos or videos[0].codec_context is None or videos[0].codec_context.name in _TEXT:
            container.close()
            raise self._not_a_video()
        return container

    def _not_a_video(self) -> InputError:
        return InputError(f"{self.path}: this is not a video that can be read; use MP4, MKV, AVI, WebM or GIF.")


def _decoded(container: InputContainer) -> Iterator[av.VideoFrame]:
    """Skips damaged frames, and ends where the container itself is damaged."""
    stream = container.streams.video[0]
    with suppress(av.FFmpegError):
        for packet in container.demux(stream):
            with suppress(av.FFmpegError):
                yield from stream.decode(packet)


class VideoWriter:
    """Writes pictures of one size, in the format that the name's ending asks for."""

    def __init__(self, path: Path, fps: float) -> None:
        if path.suffix.lower() not in _CODECS:
            raise InputError(f"{path}: end the video's name with one of {', '.join(_CODECS)}.")
        self._path, self._fps = path, fps
        self._writer = cv2.VideoWriter()

    def write(self, image: Image) -> None:
        if not self._writer.isOpened():
            codec = cv2.VideoWriter.fourcc(*_CODECS[self._path.suffix.lower()])
            with native_logs_hidden():
                size = image.shape[1], image.shape[0]
                opened = self._writer.open(str(self._path.absolute()), cv2.CAP_FFMPEG, codec, round(self._fps, 2), size)
            if not opened:
                raise InputError(f"{self._path}: cannot be written; check that its folder exists and is yours.")
        self._writer.write(cv2.cvtColor(image, cv2.COLOR_RGB2BGR))

    def close(self) -> None:
        self._writer.release()


def is_cut_off(path: Path) -> bool:
    """True if an AVI, MP4, QuickTime, Matroska, WebM or GIF file ends before it says that it will.

    Frame counts cannot tell: they are estimates for trimmed clips, variable rates and longer sound tracks.
    """
    size = path.stat().st_size
    with path.open("rb") as file:
        start = file.read(12)
        if start.startswith(b"GIF8"):
            file.seek(max(0, size - 64))
            return not file.read().rstrip(b"\0\r\n").endswith(b"\0;")
        if start.startswith(b"RIFF"):
            return size < int.from_bytes(start[4:8], "little") < 0xFFFFFFFF
        if start.startswith(_MATROSKA):
            file.seek(0)
            return _matroska_end(file) > size
        return start[4:8] == b"ftyp" and _boxes_end(file, size) > size


def _matroska_end(file: BinaryIO) -> int:
    """The end of the segment that follows the header; 0 for a live recording, which states none."""
    end = 0
    for _ in ("header", "segment"):
        file.seek(end + 4)
        field = file.read(8).ljust(8, b"\0")
        width = min(9 - field[0].bit_length(), 8)
        unknown = (1 << 7 * width) - 1
        length = int.from_bytes(field[:width]) & unknown
        if length == unknown:
            return 0
        end += 4 + width + length
    return end


def _boxes_end(file: BinaryIO, size: int) -> int:
    end = 0
    while end + 8 <= size:
        file.seek(end)
        header = file.read(16)
        length = int.from_bytes(header[:4])
        if length == 1:
            length = int.from_bytes(header[8:])
        if length < 8 or (end + length > size and header[4:8] not in (b"mdat", b"moov", b"moof")):
            break  # Phones append trailers that are not boxes.
        end += length
    return end
