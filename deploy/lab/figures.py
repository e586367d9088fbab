"""A measured figure, and what work costs in processor time and memory."""

import math
import time
from collections.abc import Callable, Iterable, Sequence
from contextlib import suppress
from dataclasses import dataclass, field
from functools import partial
from typing import TypeVar

import psutil

from deploy.runtime.output import Output

T = TypeVar("T")
R = TypeVar("R")


@dataclass(frozen=True)
class Figure:
    name: str
    ours: float
    unit: str = ""
    trials: int | None = None
    beside: dict[str, float] = field(default_factory=dict)
    """Others on the same trials, such as `paper_model` or a peer, and figures such as the ends of an interval."""


def timed(work: Callable[[], R]) -> tuple[R, float]:
    """Its result, and its milliseconds."""
    began = time.process_time()
    result = work()
    return result, 1e3 * (time.process_time() - began)


def each_ms(work: Callable[[T], object], items: Iterable[T]) -> list[float]:
    return [timed(partial(work, item))[1] for item in items]


def mean_ms(work: Callable[[T], object], items: Sequence[T]) -> float:
    """For work so quick that reading the clock for each item would show."""
    began = time.process_time()
    for item in items:
        work(item)
    return 1e3 * (time.process_time() - began) / len(items)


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


def report(output: Output, figures: Iterable[Figure]) -> None:
    for figure in figures:
        extra = figure.beside | ({} if figure.trials is None else {"trials": figure.trials})
        others = "  ".join(f"{name} {value:.6g}" for name, value in extra.items())
        sentence = f"{figure.name:<36}{figure.ours:>10.4g} {figure.unit:<7}{others}".rstrip()
        # JSON has no infinity and no NaN.
        numbers = {name: n if math.isfinite(n) else None for name, n in ({"ours": figure.ours} | extra).items()}
        output.line("figure", sentence, name=figure.name, ours=numbers.pop("ours"), unit=figure.unit, **numbers)
