"""What work costs in processor time, for benchmarks and studies."""

import time
from collections.abc import Callable, Iterable, Sequence
from functools import partial
from typing import TypeVar

T = TypeVar("T")
R = TypeVar("R")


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
