"""The site's database: its tables and their migrations, and opening it to change it or only to read it."""

import fcntl
import os
import shutil
import sqlite3
from collections import deque
from collections.abc import Iterator
from contextlib import closing, contextmanager
from itertools import chain
from pathlib import Path
from tempfile import TemporaryDirectory

from perception import limits
from perception.errors import InputError

MIGRATIONS: tuple[tuple[str, ...], ...] = (
    (
        """CREATE TABLE IF NOT EXISTS visits (
            id INTEGER PRIMARY KEY AUTOINCREMENT, visitor TEXT NOT NULL, host TEXT NOT NULL, host_key TEXT NOT NULL,
            room TEXT NOT NULL, token TEXT NOT NULL UNIQUE, answer TEXT,
            arrived REAL NOT NULL, due REAL, answered REAL, left REAL)""",
        """CREATE TABLE IF NOT EXISTS outbox (
            id INTEGER PRIMARY KEY AUTOINCREMENT, recipient TEXT NOT NULL, title TEXT NOT NULL, text TEXT NOT NULL,
            urgent INTEGER NOT NULL, made REAL NOT NULL, tries INTEGER NOT NULL DEFAULT 0,
            visit INTEGER REFERENCES visits ON DELETE CASCADE)""",
        "CREATE TABLE IF NOT EXISTS sources (name TEXT PRIMARY KEY, content BLOB NOT NULL)",
        "CREATE TABLE IF NOT EXISTS kept (name TEXT PRIMARY KEY, value TEXT NOT NULL)",
    ),
    (
        "ALTER TABLE visits ADD COLUMN relayed INTEGER NOT NULL DEFAULT 1",
        "ALTER TABLE visits ADD COLUMN reminded INTEGER NOT NULL DEFAULT 0",
        "ALTER TABLE outbox ADD COLUMN kind TEXT NOT NULL DEFAULT ''",
        "ALTER TABLE outbox ADD COLUMN subject TEXT NOT NULL DEFAULT ''",
        "ALTER TABLE outbox ADD COLUMN host TEXT NOT NULL DEFAULT ''",
        "ALTER TABLE outbox ADD COLUMN waiting TEXT NOT NULL DEFAULT '[]'",
        "ALTER TABLE outbox ADD COLUMN until REAL",
        "ALTER TABLE outbox ADD COLUMN cause TEXT NOT NULL DEFAULT ''",
        "CREATE TABLE refusals (address TEXT PRIMARY KEY, cause TEXT NOT NULL)",
    ),
    (
        "CREATE TABLE questions (id INTEGER PRIMARY KEY AUTOINCREMENT, text TEXT NOT NULL, day REAL NOT NULL)",
        "CREATE TABLE reported (subject TEXT PRIMARY KEY)",
    ),
)
"""The statements at index n turn format n into format n + 1. A released step never changes."""
FORMAT = len(MIGRATIONS)
BUSY_S = 10.0
_SMALLEST = 512
"""Bytes in SQLite's smallest page."""
_REMEDY = "Restore it from a backup, or move it away to start afresh."
_whole: set[Path] = set()
"""Those that this process has checked."""


def upgrade(database: sqlite3.Connection) -> None:
    """Bring it up to date, wholly or not at all. Another process may be doing the same."""
    with database:
        database.execute("BEGIN IMMEDIATE")
        (found,) = database.execute("PRAGMA user_version").fetchone()
        # A file in format 1 holds only the tables that were used, so the first step is taken again.
        for statement in chain.from_iterable(MIGRATIONS[found if found > 1 else 0 :]):
            database.execute(statement)
        database.execute(f"PRAGMA user_version = {FORMAT}")


def connect(path: Path) -> sqlite3.Connection:
    """Made or upgraded if need be. A commit survives a power cut and waits for no reader; a deleted row is wiped."""
    with _explained(path):
        if not path.exists():
            _create(path)
        database = sqlite3.connect(_vetted(path), timeout=BUSY_S)
        try:
            found = _format(database, path)
            if path not in _whole:
                _read_through(database)
                _whole.add(path)
            for pragma in ("synchronous = EXTRA", "secure_delete = ON", "journal_mode = WAL", "foreign_keys = ON"):
                database.execute(f"PRAGMA {pragma}")
            if found < FORMAT:
                upgrade(database)
        except BaseException:
            database.close()
            raise
    return database


def snapshot(path: Path) -> sqlite3.Connection:
    """A copy in memory, in today's format, that refuses changes. Nothing in the site's folder is written.

    A database that has yet to be made reads as an empty one.
    """
    copy = sqlite3.connect(":memory:")
    with _explained(path):
        if path.exists():
            with _untouched(_vetted(path)) as database:
                _format(database, path)
                database.backup(copy)
            _read_through(copy)
        upgrade(copy)
    copy.execute("PRAGMA query_only = ON")
    return copy


def wipe_journal(database: sqlite3.Connection) -> bool:
    """Empty the write-ahead log, which holds earlier copies of pages. False while a reader still needs them."""
    busy, *_ = database.execute("PRAGMA wal_checkpoint(TRUNCATE)").fetchone()
    return not busy


def _beside(path: Path, *suffixes: str) -> list[Path]:
    return [found for suffix in suffixes if (found := path.with_name(path.name + suffix)).exists()]


@contextmanager
def _untouched(path: Path) -> Iterator[sqlite3.Connection]:
    if len(_beside(path, "-wal", "-shm")) == 2:
        address = f"{path.resolve().as_uri()}?mode=ro&readonly_shm=1"
        with closing(sqlite3.connect(address, timeout=BUSY_S, uri=True)) as database:
            yield database
        return
    # Nobody has it open. Even to read it, SQLite would make files beside it, or roll a journal back.
    with TemporaryDirectory(prefix="usher-") as folder:
        for file in (path, *_beside(path, "-wal", "-journal")):
            shutil.copyfile(file, Path(folder, file.name))
        with closing(sqlite3.connect(Path(folder, path.name))) as database:
            yield database


def _create(path: Path) -> None:
    """It appears whole or not at all, so an empty file is always a sign of loss."""
    folder = os.open(path.parent, os.O_RDONLY)
    try:
        fcntl.flock(folder, fcntl.LOCK_EX)
        if path.exists():
            return
        draft = path.with_name(f"{path.name}.new")
        # The journal of a database that was moved away would be applied to this one.
        for stale in (*_beside(path, "-wal", "-shm", "-journal"), *_beside(draft, "", "-journal")):
            stale.unlink()
        draft.touch(mode=0o600)
        with closing(sqlite3.connect(draft)) as database:
            upgrade(database)
            database.execute("PRAGMA journal_mode = WAL")
        draft.replace(path)
        os.fsync(folder)
    finally:
        os.close(folder)


def _vetted(path: Path) -> Path:
    if limits.DATABASE.vet(path).stat().st_size < _SMALLEST:
        raise InputError(f"{path}: the file is empty or cut off, so the visitors' log has been lost. {_REMEDY}")
    return path


def _format(database: sqlite3.Connection, path: Path) -> int:
    found: int = database.execute("PRAGMA user_version").fetchone()[0]
    if found > FORMAT:
        raise InputError(f"{path}: written in format {found} by a newer Usher; upgrade to open it.")
    if found < 1:
        raise InputError(f"{path}: this database was not made by Usher. {_REMEDY}")
    return found


def _read_through(database: sqlite3.Connection) -> None:
    """So that damage is named at the start, and not met in the middle of a visit."""
    if database.execute("PRAGMA quick_check(1)").fetchall() != [("ok",)]:
        raise sqlite3.DatabaseError("the database is damaged")
    for (table,) in database.execute("SELECT quote(name) FROM sqlite_master WHERE type = 'table'").fetchall():
        deque(database.execute(f"SELECT * FROM {table}"), 0)


@contextmanager
def _explained(path: Path) -> Iterator[None]:
    """Only a damaged database is to be replaced: one that is locked or out of reach is still whole."""
    try:
        yield
    except OSError as error:
        raise InputError(f"{path}: {error.strerror}.") from error
    except (sqlite3.DatabaseError, UnicodeDecodeError) as error:
        match getattr(error, "sqlite_errorcode", 0) & 0xFF:
            case sqlite3.SQLITE_BUSY:
                remedy = "Close the other program that has it open."
            case sqlite3.SQLITE_READONLY | sqlite3.SQLITE_CANTOPEN:
                remedy = "Let this user write to the file and its folder."
            case sqlite3.SQLITE_FULL | sqlite3.SQLITE_IOERR:
                remedy = "Check that the disk works and has room."
            case _:
                remedy = _REMEDY
        raise InputError(f"{path}: {error}. {remedy}") from error
