"""iSpeak, given one piece at a time: what is in its queue cannot be taken back.

It holds a mutex for the whole of an utterance, so `stat` may get its answer only when that ends. Whether iSpeak is
still alive is therefore asked apart, on another connection and from another thread.
"""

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
        self._status = Rpc(f"{local}/rpc", f"{remote}/rpc", timeout_s=_STUCK_S)
        self._pulse = Rpc(f"{local}/pulse", remote)
        self._text = Rpc(local, remote)
        self.wanted = self._current = Speak(0, ())
        self.spoken = 0
        self._next = 0
        self._given = -math.inf
        self._started = True

    def check(self) -> None:
        self._pulse.ping()

    def step(self) -> None:
        """Blocks while iSpeak speaks."""
        if self.spoken == self.wanted.serial:
            return
        asked = time.monotonic()
        if self._status.ask("stat") == ["speaking"]:
            self._started = True
            if self.spoken < self._current.serial and asked > self._given + _STUCK_S:
                raise Lost(f"{self._remote} never finishes speaking")
        elif self._started or asked > self._given + _START_S:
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
        for port in (self._status, self._pulse, self._text):
            port.abandon()
