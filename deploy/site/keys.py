"""The secrets in the addresses of a site's pages."""

import fcntl
import os
import secrets
from pathlib import Path

from perception.errors import InputError

SHORTEST_KEY = 16


def stored_key(path: Path) -> str:
    """It outlasts restarts, so that bookmarks and links do. Deleting the file makes a new one."""
    with open(os.open(path, os.O_RDWR | os.O_CREAT, 0o600), "r+", encoding="ascii", errors="replace") as file:
        fcntl.flock(file, fcntl.LOCK_EX)
        if not (key := file.read().strip()):
            file.write(key := secrets.token_hex(SHORTEST_KEY // 2 + 2))
    if len(key) < SHORTEST_KEY or not key.isalnum():
        raise InputError(f"{path}: the key needs {SHORTEST_KEY} or more letters and digits; delete it for a new one.")
    return key
