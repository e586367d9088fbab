"""Opening the site's database. Each subject creates its own tables."""

import sqlite3
from pathlib import Path

from perception.errors import InputError

FORMAT = 1


def connect(path: Path) -> sqlite3.Connection:
    """A commit survives a power cut, and a deleted row is overwritten."""
    try:
        path.touch(mode=0o600)
        database = sqlite3.connect(path, timeout=10)
        found = database.execute("PRAGMA user_version").fetchone()[0]
        if found > FORMAT:
            raise InputError(f"{path}: written in format {found} by a newer Usher; upgrade to open it.")
        database.executescript("PRAGMA synchronous = FULL; PRAGMA secure_delete = ON;")
        if not found:
            database.execute(f"PRAGMA user_version = {FORMAT}")
    except sqlite3.DatabaseError as error:
        raise InputError(f"{path}: {error}. Restore it from a backup, or move it away to start afresh.") from error
    return database
