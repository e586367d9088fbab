"""iSpeak, given one piece at a time: what is in its queue cannot be taken back."""

import math
import time

from deploy.robots.icub.bridge.network import Lost, Rpc
from deploy.robots.icub.messages import Speak

_START_S = 0.6
"""iSpeak can still answer "quiet" just after taking a piece."""
_STUCK_S = 60.0


class Voice:
    def __init__(self, local: str, remote: str) -> None:
        self._remote = remote
        self._status = Rpc(f"{local}/rpc", f"{remote}/rpc")
        self._text = Rpc(local, remote)
        self.wanted = self._current = Speak(0, ())
        self.spoken = 0
        self._next = 0
        self._given = self._asked = -math.inf
        self._started = True

    def step(self) -> None:
        now = time.monotonic()
        if self.spoken == self.wanted.serial and now < self._asked + 1.0:
            return
        self._asked = now
        if self._status.ask("stat") == ["speaking"]:
            self._started = True
            if self.spoken < self._current.serial and now > self._given + _STUCK_S:
                raise Lost(f"{self._remote} never finishes speaking")
        elif self._started or now > self._given + _START_S:
            self._go_on()

    def _go_on(self) -> None:
        if self._current is not self.wanted:
            self._current, self._next = self.wanted, 0
        if self._next == len(self._current.pieces):
            self.spoken = self._current.serial
            return
        self._text.tell(self._current.pieces[self._next])
        self._next += 1
        self._given, self._started = time.monotonic(), False

    def close(self) -> None:
        self._status.close()
        self._text.close()
