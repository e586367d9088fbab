"""The page on Pepper's chest, kept as wanted by a thread of its own, so that loading it never delays a stop."""

import logging
import threading
from urllib.parse import urlsplit

from deploy.robots.driver import LinkError
from deploy.robots.pepper.connection import Connection, RefusedError

AGAIN_S = 3.0
LOADING_S = 20.0


class Tablet:
    """Looked after at each change and every few seconds. Its service may start late, restart or be absent."""

    service = "ALTabletService"

    def __init__(self, connection: Connection, kept: list[str | None]) -> None:
        """`kept` holds the page that the robot is known to show, if that is known, and is kept up to date."""
        self._connection, self._kept = connection, kept
        self.present = self.service in connection.services()
        self._wanted: str | None = None
        self._changed = threading.Event()
        self._ending = False
        self._thread = threading.Thread(target=self._run, daemon=True)
        self._thread.start()

    def want(self, url: str | None) -> None:
        self._wanted = url
        self._changed.set()

    def end(self) -> None:
        self._ending = True
        self._changed.set()

    def join(self) -> None:
        """Call `end` first. Closing the connection cuts a call short."""
        self._thread.join(1.0)

    def _run(self) -> None:
        complaint = ""
        while True:
            self._changed.wait(AGAIN_S)
            self._changed.clear()
            if self._ending:
                return
            wanted = self._wanted
            try:
                self.present = self.present or self.service in self._connection.services()
                if self.present:
                    if new := self._kept != [wanted]:
                        self._kept.clear()
                    if new or not self._connection.has(self.service):
                        self._connection.fetch(self.service)
                    self._keep(wanted, new=new)
                    self._kept[:], complaint = [wanted], ""
            except LinkError as error:
                if self._ending:
                    return
                if str(error) != complaint:
                    logging.warning("%s", error)
                self._kept[:], complaint = [], str(error)

    def _keep(self, wanted: str | None, *, new: bool) -> None:
        if wanted is None:
            if new:
                self._connection.call("ALTabletService.hideWebview")
        elif not new:
            # Without an address this brings the page back to the front, and leaves what a visitor has typed.
            self._connection.call("ALTabletService.showWebview")
        elif not self._connection.call("ALTabletService.showWebview", wanted, within_s=LOADING_S):
            # Only the host is named, since the rest of the address may hold a key.
            raise RefusedError(
                f"Pepper's tablet cannot reach {urlsplit(wanted).hostname}. It is a computer of its own: join it to "
                "the Wi-Fi, and serve the kiosk on an address of this PC on that network, not on localhost."
            )
