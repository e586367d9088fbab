"""Writing to a file that is already there: only an earlier output of the same kind is replaced."""

import os
import shutil
from collections.abc import Callable, Iterator
from contextlib import contextmanager
from pathlib import Path

from mcap.writer import MCAP0_MAGIC

from perception.errors import InputError


def check_replaceable(path: Path, beginning: bytes, kind: str) -> None:
    """Refuse a file that holds something, and does not begin as every one of this kind does."""
    if path.is_file():
        with path.open("rb") as earlier:
            if earlier.read(len(beginning)) not in (b"", beginning):
                raise InputError(f"{path}: this is not {kind}, and would be overwritten; choose another name.")


def check_recordable(path: Path) -> None:
    """For a recording that is opened only later."""
    check_replaceable(path, MCAP0_MAGIC, "a recording")
    if path.is_dir() or not os.access(path if path.exists() else path.parent, os.W_OK):
        raise InputError(f"{path}: cannot be written; name a file in a folder that exists.")


@contextmanager
def overwriting(path: Path, started: Callable[[], bool]) -> Iterator[None]:
    """An earlier recording is put back if the desk fails before it has `started`."""
    check_replaceable(path, MCAP0_MAGIC, "a recording")
    if not path.is_file() or not path.stat().st_size:
        yield
        return
    path = path.resolve()
    with path.open("r+b") as earlier:
        # The open file keeps its contents without a name, so that a kill leaves no copy behind.
        path.unlink()
        try:
            yield
        except BaseException:
            if not started():
                with path.open("wb") as restored:
                    shutil.copyfileobj(earlier, restored)
            raise
