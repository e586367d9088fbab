"""Reading under a cap on memory and time, for formats in which a small file can ask for any amount of either.

A recurrence rule can loop for ever inside its library, and a workbook with one far-off cell aborts the process.
"""

import faulthandler
import gc
import multiprocessing
import resource
import signal
import sys
from collections.abc import Callable, Iterator
from contextlib import contextmanager
from multiprocessing.connection import Connection
from pathlib import Path
from typing import TypeVar

from perception.errors import InputError, native_logs_hidden
from perception.limits import GB, MB

T = TypeVar("T")
MEMORY_GB = 1
LEAST_S, S_PER_MB = 10, 4
"""Processor time."""
_ALARMS = signal.SIGPROF, signal.SIGALRM


def capped(read: Callable[[], T], size: int, source: str, advice: str) -> T:
    """What `read` returns, worked out in a fork of this process. Whatever it logs is lost."""
    seconds = LEAST_S + S_PER_MB * size // MB
    context = multiprocessing.get_context("fork")
    ours, theirs = context.Pipe(duplex=False)
    child = context.Process(target=_read, args=(read, seconds, theirs, source, advice))
    with ours:
        with theirs:
            child.start()
        try:
            result: T | InputError = ours.recv()
        except EOFError:
            child.join()
            cap = f"{seconds} s" if -(child.exitcode or 0) in _ALARMS else f"{MEMORY_GB} GB of memory"
            raise InputError(f"{source}: cannot be read within the limit of {cap}; {advice}.") from None
        finally:
            child.kill()
            child.join()
    if isinstance(result, InputError):
        raise result
    return result


class OverrunError(BaseException):
    """No `Exception`, so that no library swallows it."""


@contextmanager
def within(seconds: float) -> Iterator[None]:
    """Give one part of a `capped` reading this much processor time, so that it cannot use up that of the rest."""

    def overrun(*_: object) -> None:
        raise OverrunError

    signal.signal(signal.SIGVTALRM, overrun)
    signal.setitimer(signal.ITIMER_VIRTUAL, seconds)
    try:
        yield
    finally:
        signal.setitimer(signal.ITIMER_VIRTUAL, 0)


def _read(read: Callable[[], object], seconds: int, parent: Connection, source: str, advice: str) -> None:
    for alarm in _ALARMS:
        signal.signal(alarm, signal.SIG_DFL)
    signal.setitimer(signal.ITIMER_PROF, seconds)
    # In case it waits for a lock that another thread held at the fork.
    signal.setitimer(signal.ITIMER_REAL, 30 * seconds)
    faulthandler.disable()
    # Nearly all that a reading makes is kept, and collecting would also copy the parent's pages.
    gc.freeze()
    gc.set_threshold(100_000)
    resource.setrlimit(resource.RLIMIT_CORE, (0, 0))
    if sys.platform == "linux":
        cap = int(Path("/proc/self/statm").read_text().split()[0]) * resource.getpagesize() + MEMORY_GB * GB
        if not 0 < resource.getrlimit(resource.RLIMIT_AS)[0] < cap:
            resource.setrlimit(resource.RLIMIT_AS, (cap, cap))
    with native_logs_hidden():
        try:
            parent.send(read())
        except InputError as refusal:
            parent.send(refusal)
        except MemoryError:
            pass
        except BaseException as error:  # A panic in Rust is no Exception.
            parent.send(InputError(f"{source}: cannot be read ({str(error)[:200]}); {advice}."))
