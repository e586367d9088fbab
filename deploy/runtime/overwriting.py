"""`--record` on a file that is already there."""

import shutil
from collections.abc import Callable, Iterator
from contextlib import contextmanager
from pathlib import Path

from mcap.writer import MCAP0_MAGIC

from perception.errors import InputError


@contextmanager
def overwriting(path: Path, started: Callable[[], bool]) -> Iterator[None]:
    """Only a recording may be replaced, and it is put back if the desk fails before it has `started`."""
    if not path.is_file() or not path.stat().st_size:
        yield
        return
    path = path.resolve()
    with path.open("r+b") as earlier:
        if earlier.read(len(MCAP0_MAGIC)) != MCAP0_MAGIC:
            raise InputError(f"{path}: this is not a recording, and --record would overwrite it; choose another name.")
        # The open file keeps its contents without a name, so that a kill leaves no copy behind.
        path.unlink()
        try:
            yield
        except BaseException:
            if not started():
                earlier.seek(0)
                with path.open("wb") as restored:
                    shutil.copyfileobj(earlier, restored)
            raise
