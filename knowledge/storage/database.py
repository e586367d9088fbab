"""A desk's SQLite file: opening it to change it or only to read it, and transactions."""

import fcntl
import os
import shutil
import sqlite3
from collections import deque
from collections.abc import Iterator
from contextlib import ExitStack, closing, contextmanager
from contextvars import ContextVar
from pathlib import Path
from tempfile import TemporaryDirectory

from sqlalchemy import Connection, NullPool, create_engine, event
from sqlalchemy.engine import ExceptionContext

from knowledge.storage import migrations
from knowledge.storage.migrations import FORMAT
from perception import limits
from perception.errors import InputError

UNUSABLE = (sqlite3.Error, InputError, OSError)
"""All that opening or using the file may raise."""
BUSY_S = 10.0
CHECKED_ROWS, CHECKED_BYTES = 5000, 32 << 20
"""At its start a process reads so many of each table's newest rows, and checks every page of a file up to this size."""
_SMALLEST = 512
"""Bytes in SQLite's smallest page."""
_REMEDY = "Restore it from a backup, or move it away to start afresh."
_whole: set[Path] = set()
"""Those that this process has checked."""
_opened = ContextVar[sqlite3.Connection]("opened")
_engine = create_engine("sqlite://", creator=_opened.get, poolclass=NullPool)
"""One for all files, so that each statement is compiled once."""


@event.listens_for(_engine, "handle_error")
def _sqlites_own(context: ExceptionContext) -> BaseException:
    """SQLAlchemy's errors quote the statement's values, which are visitors' names."""
    # It would also take Ctrl-C for a lost connection, and try to open another.
    context.is_disconnect = False
    return context.original_exception


def connect(path: Path) -> Connection:
    """Made or upgraded if need be. A commit survives a power cut and waits for no reader; a deleted row is wiped.

    Each read sees all that has been committed by then. Changes are made inside `transaction`.
    """
    with _explained(path):
        if not path.exists():
            _create(path)
        file = sqlite3.connect(_vetted(path), timeout=BUSY_S)
        try:
            found = _format(file, path)
            if path not in _whole:
                _read_through(file, wholly=path.stat().st_size <= CHECKED_BYTES)
                _whole.add(path)
            for pragma in ("synchronous = EXTRA", "secure_delete = ON", "journal_mode = WAL", "foreign_keys = ON"):
                file.execute(f"PRAGMA {pragma}")
            database = _wrapped(file)
            if found < FORMAT:
                _upgrade(database)
        except BaseException:
            file.close()
            raise
    return database


def snapshot(path: Path) -> Connection:
    """A copy in memory, in today's format, that refuses changes. Nothing in the site's folder is written.

    A database that has yet to be made reads as an empty one.
    """
    copy = sqlite3.connect(":memory:")
    with _explained(path):
        if path.exists():
            with _untouched(_vetted(path)) as file:
                _format(file, path)
                file.backup(copy)
            _read_through(copy, wholly=True)
        _upgrade(database := _wrapped(copy))
    copy.execute("PRAGMA query_only = ON")
    return database


def peek(path: Path) -> Connection:
    """Like `snapshot`, but a large file in today's format is read where it lies, and is not checked first."""
    with _explained(path):
        beside = len(_beside(path, "-wal", "-shm"))
        if path.exists() and path.stat().st_size > CHECKED_BYTES and beside != 1 and not _beside(path, "-journal"):
            address = f"{path.resolve().as_uri()}?{'mode=ro&readonly_shm=1' if beside else 'immutable=1'}"
            with ExitStack() as opened:
                file = opened.enter_context(closing(sqlite3.connect(address, timeout=BUSY_S, uri=True)))
                if _format(file, path) == FORMAT:
                    opened.pop_all()
                    return _wrapped(file)
    return snapshot(path)


def copy_to(path: Path, copy: Path) -> Path:
    """As it stands at one moment, whoever is writing to it, and in the format that it is in."""
    copy.touch(mode=0o600)
    with _explained(path), _untouched(_vetted(path)) as file, closing(sqlite3.connect(copy)) as made:
        _format(file, path)
        file.backup(made)
        _read_through(made, wholly=True)
    return copy


@contextmanager
def transaction(database: Connection, *, lock: bool = False) -> Iterator[Connection]:
    """Commits at its end, or rolls back. With `lock`, no other process can change what is read inside it."""
    try:
        if lock:
            database.exec_driver_sql("BEGIN IMMEDIATE")
        yield database
        database.commit()
    except BaseException:
        database.rollback()
        # SQLAlchemy takes a commit that failed for the end of the transaction, and SQLite may not.
        database.connection.rollback()
        raise


def wait_for_locks(database: Connection, seconds: float = BUSY_S) -> None:
    database.exec_driver_sql(f"PRAGMA busy_timeout = {round(1000 * seconds)}")


def data_version(database: Connection) -> object:
    """It changes whenever another connection commits."""
    return database.exec_driver_sql("PRAGMA data_version").scalar()


def wipe_journal(database: Connection) -> bool:
    """Empty the write-ahead log, which holds earlier copies of pages. False while a reader still needs them."""
    return not database.exec_driver_sql("PRAGMA wal_checkpoint(TRUNCATE)").scalar()


def _wrapped(file: sqlite3.Connection) -> Connection:
    token = _opened.set(file)
    try:
        return _engine.connect()
    finally:
        _opened.reset(token)


def _upgrade(database: Connection) -> None:
    """Wholly or not at all. Another process may be doing the same."""
    with transaction(database, lock=True):
        migrations.upgrade(database, database.exec_driver_sql("PRAGMA user_version").scalar_one())
        database.exec_driver_sql(f"PRAGMA user_version = {FORMAT}")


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
        with _wrapped(sqlite3.connect(draft)) as database:
            _upgrade(database)
            database.exec_driver_sql("PRAGMA journal_mode = WAL")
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


def _read_through(database: sqlite3.Connection, *, wholly: bool) -> None:
    """So that damage is named at the start, and not met in the middle of a visit."""
    if wholly and database.execute("PRAGMA quick_check(1)").fetchall() != [("ok",)]:
        raise sqlite3.DatabaseError("the database is damaged")
    for (table,) in database.execute("SELECT quote(name) FROM sqlite_master WHERE type = 'table'").fetchall():
        newest = f"SELECT * FROM {table} ORDER BY rowid DESC LIMIT {-1 if wholly else CHECKED_ROWS}"
        deque(database.execute(newest), 0)
        as_json = database.execute(f"SELECT name FROM pragma_table_info({table}) WHERE type = 'JSON'").fetchall()
        for (column,) in as_json:
            if database.execute(f'SELECT 1 FROM ({newest}) WHERE NOT json_valid("{column}")').fetchone():
                raise sqlite3.DatabaseError("the database is damaged")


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
