"""A function run in a process of its own."""

import os
import socket
import subprocess
import sys
import time
from collections.abc import Callable, Sequence
from dataclasses import dataclass
from typing import TYPE_CHECKING, Any, TypeVar

from deploy.runtime.channel import Channel
from deploy.runtime.shared_latest import SharedLatest
from deploy.site.plugins import SITE_FILES
from perception.errors import InputError

if TYPE_CHECKING:
    from deploy.runtime.fork_server import Forked, ForkServer

T = TypeVar("T")
FORK_SERVERS: dict[int, "ForkServer"] = {}
"""By the process that started it, which alone may use it."""


@dataclass(frozen=True)
class Refusal:
    """The worker ended on an `InputError`, so restarting it would not help."""

    message: str


class Worker:
    """Runs `target(link, *args)`, which should return soon after `link.closed` is set.

    `target` is spelt "package.module:function", so that only the child pays for importing it. `prefix` is a command
    to launch it through, such as `unshare`. Ctrl-C does not reach it, and what it prints goes to standard error.
    """

    def __init__(self, target: str, *args: object, prefix: Sequence[str] = ()) -> None:
        self.target, self._args, self._prefix = target, args, prefix
        self.overhear: Callable[[object], None] = lambda _: None
        """See `Channel`. It outlasts a restart."""
        self._start(None if prefix else FORK_SERVERS.get(os.getpid()))

    def _start(self, server: "ForkServer | None") -> None:
        ours, theirs = socket.socketpair()
        with theirs:
            fds = [theirs.fileno(), *SharedLatest.open_fds]
            child = [*self._prefix, sys.executable, "-P", "-m", "deploy.runtime.child", str(fds[0]), self.target]
            forked = server.fork(fds, self.target) if server else None
            self.process: subprocess.Popen[bytes] | Forked = forked or subprocess.Popen(
                child, pass_fds=fds, stdin=subprocess.DEVNULL, stdout=2, start_new_session=True
            )
        self.channel = Channel(ours.detach(), lambda message: self.overhear(message))
        self.channel.send(dict(SITE_FILES))
        self.channel.send(self._args)

    @property
    def alive(self) -> bool:
        return not self.channel.closed.is_set()

    def receive(self, timeout_s: float = 0.0) -> list[Any]:
        """As its link does, except that a `Refusal` is raised here as the `InputError` that it was there."""
        messages = self.channel.receive(timeout_s)
        for message in messages:
            if isinstance(message, Refusal):
                raise InputError(message.message)
        return messages

    def answer(self, kind: type[T], within_s: float = 120.0) -> T | None:
        """Wait for a message of that kind, dropping others. None if it ends first, or takes too long."""
        deadline, alive = time.monotonic() + within_s, True
        while alive and time.monotonic() < deadline:
            # Asked first, so that its last words are still read.
            alive = self.alive
            for message in self.receive(0.1):
                if isinstance(message, kind):
                    return message
        return None

    def restart(self) -> None:
        """Never through the fork server, for which the tick would have to wait."""
        self.stop(grace_s=0.0)
        self._start(None)

    def stop(self, grace_s: float = 5.0) -> None:
        """Ask it to finish, and kill it if it has not within `grace_s`."""
        if not grace_s:
            self.process.kill()
        self.channel.close()
        try:
            self.process.wait(grace_s or None)
        except subprocess.TimeoutExpired:
            self.process.kill()
            self.process.wait()
