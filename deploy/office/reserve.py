"""Room on the disk that is set aside for the log, so that visitors can check in when something else has filled it."""

import contextlib
import os
import shutil
from pathlib import Path

from deploy.runtime.storing import NEARLY_FULL

SIZE, SLICE = 4 << 20, 128 << 10


class Reserve:
    """It is given up a slice at a time, since whatever filled the disk may take the slice too."""

    def __init__(self, folder: Path) -> None:
        self._path = folder / ".reserve"
        self.trouble = ""

    def tend(self) -> None:
        with contextlib.suppress(OSError):
            free = shutil.disk_usage(self._path.parent).free
            held = self._path.stat().st_size if self._path.exists() else 0
            if free < NEARLY_FULL:
                self.trouble = f"The disk of {self._path.parent} is full, so nothing is being recorded; make room."
                if free < SLICE:
                    os.truncate(self._path, max(0, held - SLICE))
            elif free > 2 * NEARLY_FULL:
                self.trouble = ""
                if held < SIZE:
                    self._path.touch(mode=0o600)
                    # Random, so that a file system which compresses has to find the room.
                    self._path.write_bytes(os.urandom(SIZE))
