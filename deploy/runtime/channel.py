"""A two-way channel to another process, on which neither side ever waits for the other."""

import contextlib
import itertools
import logging
import queue
import threading
import time
from collections.abc import Callable, Iterator
from multiprocessing.connection import Connection
from typing import Any

BACKLOG = 5000
"""Messages kept for a peer that has stopped reading. Past this, the link counts as closed."""
PULSE_S = 0.5
STARTING_S = 300.0
"""How long a process may take over its first message, with models to load on a busy computer."""

# Built-in singletons, which are still themselves after pickling.
_END, _PULSE = Ellipsis, NotImplemented


class Channel:
    """Carries picklable messages in order, over a socket that both processes inherited.

    It also carries a pulse, which comes from the work loop: a loop that calls neither `receive` nor `pulse` has hung,
    however well its other threads run. `overhear` gets each message as it arrives, in the link's own thread.
    """

    def __init__(self, fd: int, overhear: Callable[[object], None] = lambda _: None) -> None:
        self._connection, self._overhear = Connection(fd), overhear
        self._received: queue.SimpleQueue[Any] = queue.SimpleQueue()
        self._unsent: dict[object, object] = {}
        self._serial = itertools.count()
        self._changed = threading.Condition()
        self.closed = threading.Event()
        self.heard_at = time.monotonic()
        """When the peer's last pulse came."""
        self._starting_until = self.heard_at + STARTING_S
        self._busy_until = self._pulse_due = 0.0
        self._writer = threading.Thread(target=self._write, daemon=True)
        self._writer.start()
        threading.Thread(target=self._read, daemon=True).start()

    def send(self, message: object, *, newest_only: bool = False) -> None:
        """Queue a message. With `newest_only` it replaces one of its type that has not left yet."""
        self._starting_until = 0.0
        self._queue(type(message) if newest_only else next(self._serial), message)

    def pulse(self) -> None:
        """Show that the work loop is turning."""
        if (now := time.monotonic()) >= self._pulse_due:
            self._pulse_due = now + PULSE_S
            self._queue(_PULSE, _PULSE)

    @contextlib.contextmanager
    def busy(self, longest_s: float) -> Iterator[None]:
        """Keep the pulse going, for so long at most, during a call that is slow by nature."""
        self._busy_until = time.monotonic() + longest_s
        try:
            yield
        finally:
            self._busy_until = 0.0

    def _queue(self, key: object, message: object) -> None:
        with self._changed:
            if len(self._unsent) >= BACKLOG:
                self.closed.set()
            elif not self.closed.is_set():
                self._unsent[key] = message
            self._changed.notify_all()

    def receive(self, timeout: float = 0.0, *, pulse: bool = True) -> list[Any]:
        """Everything that has arrived, waiting up to `timeout` seconds for the first."""
        if pulse:
            self.pulse()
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
                    self._changed.wait_for(lambda: self._unsent, 2 * PULSE_S)
                    if time.monotonic() < max(self._starting_until, self._busy_until):
                        self.pulse()
                    if not self._unsent:
                        continue
                    message = self._unsent.pop(next(iter(self._unsent)))
                with _dropped_if_garbled():
                    self._connection.send(message)
                if message is _END:
                    return

    def _read(self) -> None:
        with contextlib.suppress(OSError, EOFError):
            while True:
                with _dropped_if_garbled():
                    if (message := self._connection.recv()) is _END:
                        break
                    if message is _PULSE:
                        self.heard_at = time.monotonic()
                    else:
                        self._received.put(message)
                        self._overhear(message)
        self.closed.set()
        self._received.put(_END)
        # It may refer back to this link's owner, and that cycle would keep the socket open.
        del self._overhear


@contextlib.contextmanager
def _dropped_if_garbled() -> Iterator[None]:
    """A message that does not survive pickling, such as a site's own command, must not keep a stop from following."""
    try:
        yield
    except (OSError, EOFError):
        raise
    except Exception as error:
        logging.error("a message between two processes was dropped: %s: %s", type(error).__name__, error)
