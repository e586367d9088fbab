"""A camera plugged into this computer."""

import os
import sys
import threading
from collections.abc import Callable
from pathlib import Path

import cv2
import numpy as np

from perception.errors import InputError, native_logs_hidden
from perception.percepts.frames import Camera, Frame

_SILENCE_S = 5.0


class Webcam:
    """Reads all the time, so that `take` gives the newest frame and never a backlog. `clock` stamps the frames."""

    def __init__(self, number: int, clock: Callable[[], float], camera: Camera | None = None) -> None:
        self._number, self._clock, self._camera = number, clock, camera or Camera()
        with native_logs_hidden():
            self._capture = cv2.VideoCapture(number)
            self._capture.set(cv2.CAP_PROP_FRAME_WIDTH, 640)
            self._capture.set(cv2.CAP_PROP_FRAME_HEIGHT, 480)
            works = self._capture.read()[0]
        if not works:
            self._capture.release()
            raise InputError(f"camera {number} {_fault(number)}.")
        self._newest: Frame | None = None
        self._changed = threading.Condition()
        self._ended = False
        self._reader = threading.Thread(target=self._read, daemon=True)
        self._reader.start()

    def take(self) -> Frame:
        """The newest frame, waiting for one that has not been taken yet."""
        with self._changed:
            self._changed.wait_for(lambda: self._newest or self._ended, _SILENCE_S)
            frame, self._newest = self._newest, None
        if frame is None:
            raise InputError(f"camera {self._number} has stopped sending pictures; check that it is still plugged in.")
        return frame

    def close(self) -> None:
        self._ended = True
        self._reader.join(1.0)

    def _read(self) -> None:
        while not self._ended:
            works, picture = self._capture.read()
            with self._changed:
                if works:
                    self._newest = Frame(
                        self._clock(), np.asarray(cv2.cvtColor(picture, cv2.COLOR_BGR2RGB)), self._camera
                    )
                else:
                    self._ended = True
                self._changed.notify_all()
        self._capture.release()


def _fault(number: int) -> str:
    device = Path(f"/dev/video{number}")
    if sys.platform != "linux":
        return "gives no picture; plug it in, close other programs that use it, and allow this one to use cameras"
    if not device.exists():
        return f"is not plugged in (there is no {device}); plug it in or choose another number"
    if not os.access(device, os.R_OK | os.W_OK):
        return f'may not be used by you; join the "video" group to open {device}'
    return "is busy or gives no picture; close the program that is using it, or choose another number"
