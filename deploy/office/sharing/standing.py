"""Whether this desk's copy of the log may lack something. Any process may ask, and none waits for the server."""

import json
import os
import socket
import time
from contextlib import suppress

from deploy.office.sharing.settings import DatabaseSettings
from deploy.site.folder import Site

STALE_S = 5.0
LOST = "This desk has lost the shared log, so the roll call may be incomplete."
BEHIND = "This desk is catching up with the shared log, so the roll call may be incomplete."
_FILE = ".sharing"


def server_url(site: Site) -> str | None:
    """None for a desk on its own, and for a demo, whose visitors are made up."""
    url = site.table(DatabaseSettings).url
    return url.get_secret_value() if url and site.state == site.folder else None


def entrance(site: Site) -> str:
    """The desk's name in the log. One on its own needs none."""
    settings = site.table(DatabaseSettings)
    return settings.entrance or (default_name(site) if settings.url else "")


def default_name(site: Site) -> str:
    return f"{site.folder.name} on {socket.gethostname()}"


def caveat(site: Site) -> str:
    """A sentence to show with the roll call, or nothing if it is complete."""
    if not server_url(site):
        return ""
    with suppress(OSError, ValueError):
        at, sentence = json.loads((site.state / _FILE).read_text())
        if abs(time.time() - at) < STALE_S:
            return str(sentence)
    return LOST


def declare(site: Site, sentence: str) -> None:
    """It holds for a few seconds, so a desk that hangs or dies vouches for nothing."""
    draft = site.state / f"{_FILE}.{os.getpid()}"
    with suppress(OSError):
        try:
            draft.write_text(json.dumps([time.time(), sentence]))
            draft.replace(site.state / _FILE)
        finally:
            draft.unlink(missing_ok=True)
