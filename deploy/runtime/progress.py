"""Progress on standard error, the same for all long work."""

from collections.abc import Iterable
from typing import TypeVar

from tqdm import tqdm

T = TypeVar("T")


def progress(items: Iterable[T], what: str, total: int | None = None, unit: str = "it") -> Iterable[T]:
    """Work that is over within five seconds shows nothing, and nor does a pipe."""
    bar: Iterable[T] = tqdm(items, what, total, leave=False, unit=unit, delay=5, mininterval=1, disable=None)
    return bar
