"""What a command and all its children use."""

from collections.abc import Callable
from contextlib import suppress

import psutil


def processor_s(pid: int) -> float:
    return _total(pid, lambda process: sum(process.cpu_times()[:2]))


def memory_mb(pid: int) -> float:
    """PSS, in which a shared page counts once."""
    return _total(pid, lambda process: process.memory_full_info().pss / 1e6)


def _total(pid: int, measure: Callable[[psutil.Process], float]) -> float:
    command, total = psutil.Process(pid), 0.0
    for process in command, *command.children(recursive=True):
        with suppress(psutil.NoSuchProcess):
            total += measure(process)
    return total
