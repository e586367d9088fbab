"""A live camera: one that is plugged into this computer, or one on the network."""

import os
import sys
import threading
from collections.abc import Callable
from contextlib import closing
from functools import partial
from pathlib import Path

import cv2
import numpy as np

from perception.errors import InputError, native_logs_hidden
from perception.percepts.frames import Camera, Frame, Image, Pictures
from perception.sources.addresses import DevicePath, LiveSource, StreamAddress

SILENCE_S, FIRST_PICTURE_S = 6.0, 20.0
"""A stream shows nothing until its next key frame."""


class Webcam:
    """Reads all the time, so that `take` gives the newest frame and never a backlog. `clock` stamps the frames."""

    def __init__(self, source: LiveSource, clock: Callable[[], float], camera: Camera | None = None) -> None:
        self._source, self._clock, self._camera = source, clock, camera or Camera()
        self._pictures = _pictures(source)
        self._newest: tuple[float, Callable[[], Image]] | None = None
        self._changed = threading.Condition()
        self._ended, self._patience_s = False, FIRST_PICTURE_S
        check = "on, and its network" if isinstance(source, StreamAddress) else "still plugged in"
        self._fault = f"camera {source} has stopped sending pictures; check that it is {check}."
        self._reader = threading.Thread(target=self._read, daemon=True)
        self._reader.start()

    def take(self) -> Frame:
        """The newest frame, waiting for one that has not been taken yet."""
        with self._changed:
            self._changed.wait_for(lambda: self._newest or self._ended, self._patience_s)
            newest, self._newest, self._patience_s = self._newest, None, SILENCE_S
        if newest is None:
            raise InputError(self._fault)
        t, picture = newest
        return Frame(t, picture(), self._camera)

    def close(self) -> None:
        self._ended = True
        self._reader.join(1.0)

    def _read(self) -> None:
        try:
            with closing(self._pictures):
                for picture in self._pictures:
                    if self._ended:
                        return
                    with self._changed:
                        self._newest = (self._clock(), picture) if picture else self._newest
                        self._changed.notify_all()
        except InputError as error:
            self._fault = str(error)
        finally:
            with self._changed:
                self._ended = True
                self._changed.notify_all()


def _opened(source: int | DevicePath) -> cv2.VideoCapture:
    with native_logs_hidden():
        capture = cv2.VideoCapture(source) if isinstance(source, int) else cv2.VideoCapture(str(source), cv2.CAP_V4L2)
        capture.set(cv2.CAP_PROP_FRAME_WIDTH, 640)
        capture.set(cv2.CAP_PROP_FRAME_HEIGHT, 480)
        works = capture.read()[0]
    if not works:
        capture.release()
        raise InputError(f"camera {source} {_fault(source)}.")
    return capture


def _pictures(source: LiveSource) -> Pictures:
    if not isinstance(source, StreamAddress):
        return _filmed(_opened(source))
    from perception.sources.stream import stream_pictures

    return stream_pictures(source)


def _filmed(capture: cv2.VideoCapture) -> Pictures:
    try:
        while (read := capture.read())[0]:
            yield partial(_rgb, np.asarray(read[1]))
    finally:
        capture.release()


def _rgb(picture: Image) -> Image:
    return np.asarray(cv2.cvtColor(picture, cv2.COLOR_BGR2RGB))


def _fault(source: int | DevicePath) -> str:
    device = Path(f"/dev/video{source}") if isinstance(source, int) else source.path
    if sys.platform != "linux":
        return "gives no picture; plug it in, close other programs that use it, and allow this one to use cameras"
    if not device.exists():
        return f"is not plugged in (there is no {device}); plug it in or choose another"
    if not os.access(device, os.R_OK | os.W_OK):
        return f'may not be used by you; join the "video" group to open {device}'
    return "is busy or gives no picture; close the program that is using it, or choose another"
