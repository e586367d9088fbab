"""Video files, read and written."""

from collections.abc import Iterator
from pathlib import Path

import cv2
import numpy as np

from perception import limits
from perception.errors import InputError
from perception.percepts.frames import Camera, Frame, Image
from perception.quiet import native_logs_hidden
from perception.sources.containers import is_cut_off

LONGEST_SIDE = 4096
"""Pixels."""
_MOST_DAMAGED = 300
_TEXT = {cv2.VideoWriter.fourcc(*name) for name in ("ansi", "bint")}
"""FFmpeg offers to play text files."""
_CODECS = {".mp4": "mp4v", ".mov": "mp4v", ".mkv": "mp4v", ".avi": "MJPG", ".webm": "VP80"}


class Video:
    """The frames of a file, timed from 0 as the file times them. A bad file is refused here, before any is read."""

    def __init__(self, path: Path, camera: Camera | None = None) -> None:
        self.path, self._camera = path, camera or Camera()
        capture = self._open()
        self.fps = fps if 0 < (fps := capture.get(cv2.CAP_PROP_FPS)) < 1000 else 30.0
        self.frames = max(0, int(capture.get(cv2.CAP_PROP_FRAME_COUNT)))
        """As the file estimates it; 0 if it does not."""
        if max(capture.get(cv2.CAP_PROP_FRAME_WIDTH), capture.get(cv2.CAP_PROP_FRAME_HEIGHT)) > LONGEST_SIDE:
            raise InputError(f"{path}: the picture is over {LONGEST_SIDE} pixels across; scale the video down.")
        if capture.get(cv2.CAP_PROP_FOURCC) in _TEXT or _next_picture(capture) is None:
            raise self._not_a_video()
        if not capture.grab() and cv2.haveImageReader(str(path)):
            raise InputError(f"{path}: this is a still picture, not a video.")

    def __iter__(self) -> Iterator[Frame]:
        capture = self._open()
        start, t = None, -1.0
        while (picture := _next_picture(capture)) is not None:
            stamp = capture.get(cv2.CAP_PROP_POS_MSEC) / 1000
            start = stamp if start is None else start
            t = stamp - start if stamp - start > t else t + 1 / self.fps
            yield Frame(t, np.asarray(cv2.cvtColor(picture, cv2.COLOR_BGR2RGB)), self._camera)

    def _open(self) -> cv2.VideoCapture:
        if not limits.VIDEO.vet(self.path).stat().st_size:
            raise InputError(f"{self.path}: the file is empty.")
        if is_cut_off(self.path):
            raise InputError(f"{self.path}: the video is cut off before its end; copy or export it again.")
        with native_logs_hidden():
            # An absolute path, so that FFmpeg never takes the start of a name for a protocol.
            capture = cv2.VideoCapture(str(self.path.absolute()), cv2.CAP_FFMPEG)
        if not capture.isOpened():
            raise self._not_a_video()
        capture.set(cv2.CAP_PROP_ORIENTATION_AUTO, 1)
        return capture

    def _not_a_video(self) -> InputError:
        return InputError(f"{self.path}: this is not a video that can be read; use MP4, MKV, AVI, WebM or GIF.")


def _next_picture(capture: cv2.VideoCapture) -> Image | None:
    """Skips damaged frames, which OpenCV does not tell from the end of the file."""
    return np.asarray(capture.retrieve()[1]) if any(capture.grab() for _ in range(_MOST_DAMAGED)) else None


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
