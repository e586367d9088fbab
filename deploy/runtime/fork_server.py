"""Starting workers by forking, so that they share the memory and the time of the imports that they all need.

multiprocessing's own fork server would import them a second time, and cannot hand on shared memory by its number.
"""

import contextlib
import fcntl
import gc
import os
import pickle
import signal
import socket
import subprocess
import sys
import time
from collections.abc import Callable, Sequence
from typing import NoReturn

import psutil
from setproctitle import setproctitle

ANSWER_S = 30.0
_LONGEST_REQUEST, _MOST_FDS = 1 << 18, 200


class Forked:
    """The part of `Popen` that a worker's owner needs. The exit status goes to the server, so this gives 0."""

    def __init__(self, pid: int) -> None:
        self.pid, self._process = pid, psutil.Process(pid)
        self.returncode: int | None = None

    def poll(self) -> int | None:
        with contextlib.suppress(psutil.NoSuchProcess):
            if self._process.is_running() and self._process.status() != psutil.STATUS_ZOMBIE:
                return None
        self.returncode = 0
        return self.returncode

    def wait(self, timeout: float | None = None) -> int:
        began = time.monotonic()
        while (status := self.poll()) is None:
            if timeout and time.monotonic() - began > timeout:
                raise subprocess.TimeoutExpired(str(self.pid), timeout)
            time.sleep(0.005)
        return status

    def send_signal(self, number: int) -> None:
        with contextlib.suppress(psutil.NoSuchProcess):
            self._process.send_signal(number)

    def kill(self) -> None:
        self.send_signal(signal.SIGKILL)


class ForkServer:
    """A copy of this process as it is now, which must have no other thread yet, and nothing of a site's open.

    For each worker it forks again, and calls `run` there with the worker's arguments.
    """

    def __init__(self, run: Callable[[int, str], NoReturn]) -> None:
        self._socket, theirs = socket.socketpair(type=socket.SOCK_SEQPACKET)
        self._socket.settimeout(ANSWER_S)
        sys.stdout.flush()
        # A collection writes to every object that it looks at, which would copy the page.
        gc.freeze()
        if not (pid := os.fork()):
            try:
                self._socket.close()
                _serve(theirs, run)
            finally:
                os._exit(0)
        theirs.close()
        self._server = Forked(pid)

    def fork(self, fds: Sequence[int], target: str) -> Forked | None:
        """The worker has each of `fds` by the same number, and the first is its link. None if the server has gone."""
        try:
            socket.send_fds(self._socket, [pickle.dumps((fds, target, dict(os.environ)))], fds)
            return Forked(int(self._socket.recv(32)))
        except (OSError, ValueError, psutil.NoSuchProcess):
            self._socket.close()
            return None

    def close(self) -> None:
        self._socket.close()
        self._server.kill()
        with contextlib.suppress(ChildProcessError):
            os.waitpid(self._server.pid, 0)


def _serve(requests: socket.socket, run: Callable[[int, str], NoReturn]) -> None:
    os.setsid()
    setproctitle("usher fork server")
    os.dup2(os.open(os.devnull, os.O_RDONLY), 0)
    os.dup2(2, 1)
    signal.signal(signal.SIGTERM, lambda *_: None)
    signal.signal(signal.SIGCHLD, _reap)
    while True:
        request, given, *_ = socket.recv_fds(requests, _LONGEST_REQUEST, _MOST_FDS)
        if not request:
            return
        if not (pid := os.fork()):
            requests.close()
            os.setsid()
            signal.signal(signal.SIGCHLD, signal.SIG_DFL)
            numbers, target, environment = pickle.loads(request)
            os.environ.clear()
            os.environ.update(environment)
            _renumber(given, numbers)
            setproctitle(f"usher {target}")
            run(numbers[0], target)
        for fd in given:
            os.close(fd)
        requests.send(b"%d" % pid)


def _renumber(fds: Sequence[int], numbers: Sequence[int]) -> None:
    """By way of higher numbers, since one may have the number that another is to get."""
    moved = [fcntl.fcntl(fd, fcntl.F_DUPFD, max(*fds, *numbers) + 1) for fd in fds]
    for fd in fds:
        os.close(fd)
    for fd, number in zip(moved, numbers, strict=True):
        os.dup2(fd, number)
        os.close(fd)


def _reap(*_: object) -> None:
    with contextlib.suppress(ChildProcessError):
        while os.waitpid(-1, os.WNOHANG)[0]:
            pass
