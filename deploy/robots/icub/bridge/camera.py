"""The camera's port."""

import ctypes
import time

import yarp

from deploy.robots.icub.bridge.network import Lost
from deploy.robots.icub.messages import Picture

SILENCE_S = 10.0


class Camera:
    def __init__(self, local: str, remote: str) -> None:
        self._remote = remote
        self._port = yarp.BufferedPortImageRgb()
        if not (self._port.open(local) and yarp.Network.connect(remote, local, "tcp")):
            raise Lost(f"{remote} is not there; start the camera, or name its port in robot.icub.camera")
        self._heard = time.monotonic()

    def read(self) -> Picture | None:
        """The newest picture, copied out at once: YARP reuses its buffer, and `setExternal` crashes Python."""
        image = self._port.read(False)
        if image and image.height():
            self._heard = time.monotonic()
            data = ctypes.string_at(int(image.getRawImage()), image.getRowSize() * image.height())
            return Picture(image.width(), image.height(), data)
        if time.monotonic() > self._heard + SILENCE_S:
            raise Lost(f"{self._remote} has stopped sending pictures")
        return None

    def close(self) -> None:
        self._port.close()
