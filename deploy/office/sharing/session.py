"""An exchange with a site's server, for the running desk and for the commands, which take turns."""

import fcntl
import hashlib
import os
import socket
import time
from collections.abc import Iterator
from contextlib import closing, contextmanager, suppress
from pathlib import Path

from deploy.office.settings import OfficeSettings
from deploy.office.sharing import standing
from deploy.runtime.progress import progress
from deploy.site.folder import Site
from knowledge.storage.database import UNUSABLE, connect
from knowledge.storage.sharing.exchange import Entrance, Exchange
from knowledge.storage.sharing.server import PATIENCE_S, Server, ServerError

MISSED_S = 10.0
"""Another desk that has been silent for this long may have visitors whom this one does not know of."""
HURRIED_S = 4.0
"""How long a roll call waits for the server."""


@contextmanager
def opened(site: Site, url: str, patience_s: float = PATIENCE_S) -> Iterator[Exchange]:
    me = Entrance(standing.entrance(site) or standing.default_name(site), site.table(OfficeSettings).keep_days)
    with closing(connect(site.database)) as database, closing(Server(url, patience_s)) as server:
        yield Exchange(database, server, me, _place(site))


@contextmanager
def turn(site: Site, exchange: Exchange, patience_s: float = PATIENCE_S) -> Iterator[None]:
    deadline = time.monotonic() + patience_s
    with open(os.open(site.state / ".sharing-lock", os.O_RDONLY | os.O_CREAT, 0o644)) as lock:
        while True:
            with suppress(BlockingIOError):
                fcntl.flock(lock, fcntl.LOCK_EX | fcntl.LOCK_NB)
                break
            if time.monotonic() > deadline:
                raise ServerError(f"{exchange.server.place}: it does not answer.")
            time.sleep(0.01)
        yield


def catch_up(site: Site, exchange: Exchange, patience_s: float = PATIENCE_S) -> None:
    """Until nothing is left to push or to pull."""

    def is_behind() -> bool:
        with turn(site, exchange, patience_s):
            exchange.step()
            if not (behind := exchange.is_behind) and not site.is_occupied:
                exchange.report(None, lambda: None)
        return behind

    for _ in progress(iter(is_behind, False), "catching up", unit=" batches"):
        pass


def refresh(site: Site) -> str:
    """For a command, before it reads the log and after it changes it. Returns what `standing.caveat` would."""
    if not (url := standing.server_url(site)):
        return ""
    try:
        with opened(site, url, HURRIED_S) as exchange:
            catch_up(site, exchange, HURRIED_S)
            return caveat_of(exchange)
    except UNUSABLE as error:
        return f"{standing.LOST} {error}"


def caveat_of(exchange: Exchange) -> str:
    if missed := sorted({one.name for one in exchange.others if not one.stopped and one.silent_s > MISSED_S}):
        return f"The shared log has lost {' and '.join(missed)}, so the roll call may be incomplete."
    return ""


def _place(site: Site) -> str:
    """It tells a copy of the folder from the original."""
    machine = Path("/etc/machine-id")
    where = socket.gethostname(), machine.read_bytes() if os.access(machine, os.R_OK) else b"", str(site.state)
    return hashlib.sha256(repr(where).encode()).hexdigest()[:32]
