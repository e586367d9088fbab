"""The camera's port."""

import ctypes
import time
from collections.abc import Sequence

import yarp

from deploy.robots.icub.bridge.network import Lost
from deploy.robots.icub.messages import Picture

SILENCE_S = 10.0


class Camera:
    def __init__(self, local: str, remotes: Sequence[str]) -> None:
        self._port = yarp.BufferedPortImageRgb()
        if not self._port.open(local):
            raise Lost(f"YARP's name server does not answer, or another program has the port {local}")
        self.remote = next((remote for remote in remotes if yarp.Network.connect(remote, local, "tcp")), "")
        """The first of `remotes` that is there, if any."""
        self._heard = time.monotonic()

    def read(self) -> Picture | None:
        """The newest picture, copied out at once: YARP reuses its buffer, and `setExternal` crashes Python."""
        image = self._port.read(False)
        if image and image.height():
            self._heard = time.monotonic()
            data = ctypes.string_at(int(image.getRawImage()), image.getRowSize() * image.height())
            return Picture(image.width(), image.height(), data)
        if self.remote and time.monotonic() > self._heard + SILENCE_S:
            raise Lost(f"{self.remote} has stopped sending pictures")
        return None

    def close(self) -> None:
        self._port.close()
