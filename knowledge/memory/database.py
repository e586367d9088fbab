"""Opening the site's database."""

import sqlite3
from collections import deque
from pathlib import Path

from knowledge.memory.schema import FORMAT, upgrade
from perception import limits
from perception.errors import InputError

_whole: set[Path] = set()
"""Those that this process has checked."""


def connect(path: Path) -> sqlite3.Connection:
    """A commit survives a power cut, and a deleted row is overwritten."""
    try:
        path.touch(mode=0o600)
        limits.DATABASE.vet(path)
        database = sqlite3.connect(path, timeout=10)
        found = database.execute("PRAGMA user_version").fetchone()[0]
        if found > FORMAT:
            raise InputError(f"{path}: written in format {found} by a newer Usher; upgrade to open it.")
        if path not in _whole:
            _read_through(database)
            _whole.add(path)
        database.executescript("PRAGMA synchronous = FULL; PRAGMA secure_delete = ON; PRAGMA foreign_keys = ON;")
        if found < FORMAT:
            upgrade(database)
    except (sqlite3.DatabaseError, UnicodeDecodeError) as error:
        raise InputError(f"{path}: {error}. Restore it from a backup, or move it away to start afresh.") from error
    return database


def _read_through(database: sqlite3.Connection) -> None:
    """So that damage is named at the start, and not met in the middle of a visit."""
    if database.execute("PRAGMA quick_check(1)").fetchall() != [("ok",)]:
        raise sqlite3.DatabaseError("the database is damaged")
    for (table,) in database.execute("SELECT quote(name) FROM sqlite_master WHERE type = 'table'").fetchall():
        deque(database.execute(f"SELECT * FROM {table}"), 0)
