"""A two-way channel to another process, on which neither side ever waits for the other."""

import contextlib
import itertools
import queue
import threading
import time
from multiprocessing.connection import Connection
from typing import Any

BACKLOG = 5000
"""Messages kept for a peer that has stopped reading. Past this, the link counts as closed."""

# Built-in singletons, which are still themselves after pickling.
_END, _PULSE = Ellipsis, NotImplemented


class Link:
    """Carries picklable messages in order, over a socket that both processes inherited."""

    def __init__(self, fd: int) -> None:
        self._connection = Connection(fd)
        self._received: queue.SimpleQueue[Any] = queue.SimpleQueue()
        self._unsent: dict[object, object] = {}
        self._serial = itertools.count()
        self._changed = threading.Condition()
        self.closed = threading.Event()
        self.heard_at = time.monotonic()
        """When the peer last showed that it is not frozen. An idle one does so every second."""
        self._writer = threading.Thread(target=self._write, daemon=True)
        self._writer.start()
        threading.Thread(target=self._read, daemon=True).start()

    def send(self, message: object, *, newest_only: bool = False) -> None:
        """Queue a message. With `newest_only` it replaces one of its type that has not left yet."""
        with self._changed:
            if len(self._unsent) >= BACKLOG:
                self.closed.set()
            elif not self.closed.is_set():
                self._unsent[type(message) if newest_only else next(self._serial)] = message
            self._changed.notify_all()

    def receive(self, timeout: float = 0.0) -> list[Any]:
        """Everything that has arrived, waiting up to `timeout` seconds for the first."""
        messages = []
        with contextlib.suppress(queue.Empty):
            messages.append(self._received.get(timeout > 0, timeout or None))
            while True:
                messages.append(self._received.get_nowait())
        return [message for message in messages if message is not _END]

    def close(self) -> None:
        """Send what is queued, then tell the peer that nothing more will come."""
        with self._changed:
            self._unsent[_END] = _END
            self._changed.notify_all()
        self._writer.join(1.0)

    def _write(self) -> None:
        with contextlib.suppress(OSError):
            while True:
                with self._changed:
                    waiting = self._changed.wait_for(lambda: self._unsent, 1.0)
                    message = self._unsent.pop(next(iter(self._unsent))) if waiting else _PULSE
                self._connection.send(message)
                if message is _END:
                    return

    def _read(self) -> None:
        with contextlib.suppress(OSError, EOFError):
            while (message := self._connection.recv()) is not _END:
                self.heard_at = time.monotonic()
                if message is not _PULSE:
                    self._received.put(message)
        self.closed.set()
        self._received.put(_END)
