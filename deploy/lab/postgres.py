"""A PostgreSQL server of its own in a temporary folder, for benchmarks and tests, which kill and freeze it."""

import os
import secrets
import shutil
import signal
import socket
import subprocess
import time
from collections.abc import Iterator
from contextlib import contextmanager, suppress
from itertools import count
from pathlib import Path
from tempfile import mkdtemp
from typing import Any

import psutil
import psycopg

from perception.errors import InputError

STARTING_S = 120.0
MISSING = "PostgreSQL's server is not installed; on Debian it is the package postgresql."


def programs() -> Path | None:
    """Debian keeps them off the path."""
    found = shutil.which("initdb") or max(Path("/usr/lib/postgresql").glob("*/bin/initdb"), default=None)
    return Path(found).resolve().parent if found else None


class Postgres:
    """It listens on loopback, and asks for a password."""

    def __init__(self, *, durable: bool = True) -> None:
        if not (folder := programs()):
            raise InputError(MISSING)
        self._programs, self._durable, self._numbers = folder, durable, count(1)
        self.folder, self.password = Path(mkdtemp(prefix="usher-postgres-")), secrets.token_hex(8)
        with socket.socket() as probe:
            probe.bind(("127.0.0.1", 0))
            self.port: int = probe.getsockname()[1]
        self._process: subprocess.Popen[Any] | None = None
        # It refuses to run as root.
        self._as: dict[str, Any] = {"user": "nobody", "cwd": self.folder} if os.geteuid() == 0 else {}
        (self.folder / "password").write_text(self.password)
        for path in (self.folder, self.folder / "password") if self._as else ():
            shutil.chown(path, "nobody")
        options = "--no-sync", "--encoding=UTF8", "--locale=C", "--username=usher", "--auth=md5"
        made: list[str | Path] = [
            folder / "initdb",
            *options,
            f"--pwfile={self.folder / 'password'}",
            self.folder / "data",
        ]
        subprocess.run(made, check=True, capture_output=True, **self._as)
        self.start()

    def url(self, database: str) -> str:
        return f"postgresql://usher:{self.password}@127.0.0.1:{self.port}/{database}"

    def new_database(self) -> str:
        """Returns its address."""
        name = f"site{next(self._numbers)}"
        self.run(f"CREATE DATABASE {name}")
        return self.url(name)

    def run(self, statement: str) -> None:
        with psycopg.connect(self.url("postgres"), autocommit=True) as connection:
            connection.execute(statement)

    def start(self) -> None:
        settings = {"listen_addresses": "127.0.0.1", "port": self.port, "unix_socket_directories": ""}
        # After a crash it would first flush each of its files, which takes many seconds on a busy disk.
        (tuning := self.folder / "data" / "postgresql.auto.conf").write_text("fsync = off\n")
        command: list[str | Path] = [
            self._programs / "postgres",
            "-D",
            self.folder / "data",
            *(f"--{k}={v}" for k, v in settings.items()),
        ]
        deadline = time.monotonic() + STARTING_S
        while True:
            # One that was killed leaves its memory behind for a moment, and the next refuses to start meanwhile.
            if not self._process or self._process.poll() is not None:
                with (self.folder / "log").open("ab") as log:
                    self._process = subprocess.Popen(command, stdout=log, stderr=log, **self._as)
            with suppress(psycopg.OperationalError):
                self.run("SELECT 1")
                break
            if time.monotonic() > deadline:
                raise InputError(f"PostgreSQL did not start: {(self.folder / 'log').read_text()[-500:]}")
            time.sleep(0.05)
        if self._durable:
            tuning.write_text("fsync = on\n")
            self.run("SELECT pg_reload_conf()")

    def kill(self) -> None:
        """All its processes at once, as in a power cut."""
        if self._process:
            self._signal(signal.SIGSTOP)
            self._signal(signal.SIGKILL)
            self._process.wait()
            self._process = None

    @contextmanager
    def frozen(self) -> Iterator[None]:
        self._signal(signal.SIGSTOP)
        try:
            yield
        finally:
            self._signal(signal.SIGCONT)

    def close(self) -> None:
        if self._process:
            self._process.send_signal(signal.SIGQUIT)
            self._process.wait()
        shutil.rmtree(self.folder)

    def _signal(self, number: int) -> None:
        assert self._process
        children = (main := psutil.Process(self._process.pid)).children()
        for process in (main, *children):
            with suppress(psutil.NoSuchProcess):
                process.send_signal(number)
