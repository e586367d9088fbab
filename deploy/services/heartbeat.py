"""Signs of life, for systemd's watchdog and for the site's monitoring address."""

import contextlib
import logging
import os
import re
import socket
import threading

from deploy.runtime.service import Service, Setup
from trees.engine.moment import Moment

log = logging.getLogger(__name__)
WATCHDOG_S, HEARTBEAT_S = 2.0, 60.0


class Heartbeat(Service):
    """Both are sent from the tick, so both cease if the tree hangs."""

    def __init__(self, systemd: str | None, address: str | None) -> None:
        self._systemd, self._address = systemd, address
        self._watchdog_due = self._heartbeat_due = 0.0

    def follow(self, moment: Moment) -> None:
        if self._systemd and moment.t >= self._watchdog_due:
            self._watchdog_due = moment.t + WATCHDOG_S
            with contextlib.suppress(OSError), socket.socket(socket.AF_UNIX, socket.SOCK_DGRAM) as systemd:
                systemd.sendto(b"READY=1\nWATCHDOG=1", socket.MSG_DONTWAIT, re.sub("^@", "\0", self._systemd))
        if self._address and moment.t >= self._heartbeat_due:
            self._heartbeat_due = moment.t + HEARTBEAT_S
            threading.Thread(target=self._beat, args=[self._address], daemon=True).start()

    @staticmethod
    def _beat(address: str) -> None:
        if trouble := fetch(address):
            log.warning("the heartbeat address did not answer: %s", trouble)


def fetch(address: str) -> str | None:
    """What went wrong, if anything."""
    from http.client import HTTPException
    from urllib.request import urlopen

    try:
        urlopen(address, timeout=10).close()
    except OSError as error:
        return str(error)
    except HTTPException:
        return "its answer is not HTTP"
    return None


def start(setup: Setup) -> Service | None:
    address = setup.site.settings.running.heartbeat
    return None if setup.rehearsal else Heartbeat(os.environ.get("NOTIFY_SOCKET"), str(address) if address else None)
