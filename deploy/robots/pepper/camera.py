"""The forehead camera, on a session of its own so that a picture never queues ahead of a stop."""

import contextlib
import logging
import statistics
import time
from collections import deque
from typing import Any

import cv2
import numpy as np

from deploy.robots.driver import LinkError
from deploy.robots.pepper.connection import PATIENCE_S, Connection
from perception.percepts.frames import Image

NAME = "usher"
TOP, QVGA, VGA, FPS = 0, 1, 2, 15
YUV422 = 9
"""The sensor's own format: two bytes a pixel, and no work for the robot's processor."""
_DEAD_S = 3.0


class Resolution:
    """Chooses the resolution from how long pictures take to arrive."""

    SLOW_S, QUICK_S = 0.2, 0.06
    """A large picture is four times a small one, so there is no use in trying it unless small ones are quick."""

    def __init__(self) -> None:
        self.resolution = VGA
        self._took: deque[float] = deque(maxlen=5)
        self._hold_s = 2.5
        self._changed = 0.0

    def note(self, took_s: float, now: float) -> None:
        self._took.append(took_s)
        if self.resolution == VGA:
            if sum(took > self.SLOW_S for took in self._took) >= 3 or took_s > 2.5:
                # Each try that soon fails doubles the wait before the next.
                self._hold_s = 5.0 if now - self._changed > 60 else min(2 * self._hold_s, 160.0)
                self._change(QVGA, now)
        elif now - self._changed >= self._hold_s and statistics.median(self._took) < self.QUICK_S:
            self._change(VGA, now)

    def _change(self, resolution: int, now: float) -> None:
        self.resolution, self._changed = resolution, now
        self._took.clear()


def decode(record: Any) -> Image | None:
    """NAOqi's image record as RGB, or None if it holds no whole picture."""
    if not record or record[3] != YUV422 or len(record[6]) != 2 * record[0] * record[1] or not record[6]:
        return None
    pixels = np.frombuffer(record[6], np.uint8).reshape(record[1], record[0], 2)
    return np.asarray(cv2.cvtColor(pixels, cv2.COLOR_YUV2RGB_YUY2), np.uint8)


def purge(connection: Connection, name: str = NAME, within_s: float = PATIENCE_S) -> None:
    """Handles outlive their client, and the seventh is refused. Other programs' are left alone."""
    for handle in connection.call("ALVideoDevice.getSubscribers", within_s=within_s):
        if handle.rstrip("0123456789").removesuffix("_") == name:
            connection.call("ALVideoDevice.unsubscribe", handle, within_s=within_s)


class PepperCamera:
    """A dead camera leaves the robot able to speak, so it is retried here and never counts as a lost link."""

    def __init__(self, connection: Connection, quality: Resolution, name: str = NAME) -> None:
        self._connection, self._quality, self._name = connection, quality, name
        connection.fetch("ALVideoDevice")
        self._stamp: object = None
        self._handle, self._resolution = "", quality.resolution
        self._due = self._alive = 0.0
        self._complained = False
        self._subscribe()

    def picture(self) -> Image | None:
        if time.monotonic() < self._due:
            return None
        self._due = max(self._due + 1 / FPS, time.monotonic())
        with contextlib.suppress(LinkError):
            if time.monotonic() - self._alive > _DEAD_S:
                if not self._complained:
                    logging.warning("Pepper's camera sends no pictures. If this lasts, restart the robot.")
                self._complained, self._alive = True, time.monotonic()
                self._connection.fetch("ALVideoDevice")
                self._subscribe()
            if self._resolution != (wanted := self._quality.resolution):
                self._connection.call("ALVideoDevice.setResolution", self._handle, wanted)
                self._resolution = wanted
            return self._fetch()
        return None

    def _fetch(self) -> Image | None:
        request = self._connection.start("ALVideoDevice.getImageRemote", self._handle, within_s=10.0)
        record = request.result()
        now = time.monotonic()
        if (image := decode(record)) is None or record[4:6] == self._stamp:
            return None
        self._quality.note(now - request.sent, now)
        self._stamp, self._alive, self._complained = record[4:6], now, False
        return image

    def _subscribe(self) -> None:
        purge(self._connection, self._name)
        self._resolution = self._quality.resolution
        self._handle = self._connection.call(
            "ALVideoDevice.subscribeCamera", self._name, TOP, self._resolution, YUV422, FPS
        )
        self._alive = time.monotonic()
