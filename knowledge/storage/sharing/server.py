"""The connection to the PostgreSQL server. No wait on it is endless, and no error of it quotes a password or a name."""

import logging
import os
import socket
import threading
from collections.abc import Iterator
from contextlib import contextmanager, suppress
from typing import Any
from urllib.parse import urlsplit

import psycopg
from sqlalchemy import Connection, Double, NullPool, cast, create_engine, func, inspect, select
from sqlalchemy.exc import DBAPIError

from knowledge.storage import migrations
from knowledge.storage.migrations import FORMAT
from knowledge.storage.tables import alembic_version, metadata
from perception.errors import InputError

PATIENCE_S, CONNECTING_S = 20.0, 3
FROZEN_S = 5
"""A desk that stops for this long in the middle of a push is cut off, so that it holds up no other."""
NOW = cast(func.extract("epoch", func.clock_timestamp()), Double)
"""By the server's clock."""
_CONNECTING: dict[str, Any] = {"client_encoding": "UTF8", "application_name": "usher"}
_LOCK = int.from_bytes(b"usher")
# It warns of each failure that it also raises, and names the connection.
logging.getLogger("psycopg").setLevel(logging.ERROR)


class ServerError(InputError):
    """The server cannot be used, for now or until someone mends it."""


class Server:
    """For one thread at a time. It connects when it is used, and again after each failure."""

    def __init__(self, url: str, patience_s: float = PATIENCE_S) -> None:
        self.place = place_of(url)
        self._patience_s = patience_s
        self._engine = create_engine(
            "postgresql+psycopg://",
            creator=lambda: psycopg.connect(url, connect_timeout=CONNECTING_S, **_CONNECTING),
            poolclass=NullPool,
        )
        self._connection: Connection | None = None

    @contextmanager
    def transaction(self) -> Iterator[Connection]:
        """It is committed at its end."""
        late = threading.Event()
        try:
            connection = self._connection = self._connection or self._engine.connect()
            with _cut_off(connection, self._patience_s, late), connection.begin():
                yield connection
        except BaseException as error:
            self.close()
            if isinstance(error, DBAPIError | psycopg.Error):
                cause = "it does not answer" if late.is_set() else _cause(getattr(error, "orig", error))
                raise ServerError(f"{self.place}: {cause}.") from None
            raise

    @contextmanager
    def writing(self) -> Iterator[Connection]:
        with self.transaction() as connection:
            self.lock(connection)
            yield connection

    def lock(self, connection: Connection) -> None:
        """One desk writes at a time, so changes become visible in the order of their numbers."""
        limit = func.set_config("idle_in_transaction_session_timeout", f"{FROZEN_S}s", True)
        connection.execute(select(limit, func.pg_advisory_xact_lock(_LOCK)))

    def prepare(self) -> None:
        """Make or upgrade its tables."""
        with self.writing() as connection:
            connection.exec_driver_sql("SET LOCAL idle_in_transaction_session_timeout = '60s'")
            migrations.upgrade(connection, self.format(connection))

    def format(self, connection: Connection) -> int:
        """0 if Usher has yet to use it."""
        if (encoding := connection.exec_driver_sql("SHOW server_encoding").scalar()) not in ("UTF8", "SQL_ASCII"):
            raise ServerError(f"{self.place}: its encoding, {encoding}, cannot hold every name; make it with UTF8.")
        tables = set(inspect(connection).get_table_names())
        if not tables & metadata.tables.keys():
            return 0
        found = connection.scalar(select(alembic_version)) if {"ledger", alembic_version.name} <= tables else None
        if not (found and found.isdecimal()):
            raise ServerError(f"{self.place}: it holds another program's tables; give Usher a database of its own.")
        if int(found) > FORMAT:
            raise ServerError(f"{self.place}: a newer Usher has put it in format {found}; upgrade this desk.")
        return int(found)

    def close(self) -> None:
        connection, self._connection = self._connection, None
        if connection:
            connection.invalidate()
            connection.close()


def place_of(url: str) -> str:
    """Its address, without the login or any option."""
    parts = urlsplit(url)
    return f"{parts.scheme}://{parts.netloc.rpartition('@')[2]}{parts.path}"


def _cause(error: Any) -> str:
    """The later lines of a message may quote a row, and libpq quotes an address that it cannot read."""
    if isinstance(error, psycopg.ProgrammingError) and not error.sqlstate:
        return "the address has an option or a % sign that PostgreSQL does not understand"
    first = (str(error).strip().splitlines() or ["the connection was lost"])[0]
    return " ".join(first.rpartition("failed: ")[2].removeprefix("FATAL:").split()).rstrip(".")


@contextmanager
def _cut_off(connection: Connection, after_s: float, late: threading.Event) -> Iterator[None]:
    """A server that hangs keeps its socket open, and no setting of libpq ends that wait."""

    def cut() -> None:
        late.set()
        with suppress(OSError):
            line.shutdown(socket.SHUT_RDWR)

    with socket.socket(fileno=os.dup(connection.connection.fileno())) as line:
        timer = threading.Timer(after_s, cut)
        timer.daemon = True
        timer.start()
        try:
            yield
        finally:
            timer.cancel()
