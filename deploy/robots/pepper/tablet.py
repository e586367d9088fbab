"""The page on Pepper's chest."""

from urllib.parse import urlsplit

from deploy.robots.pepper.connection import RefusedError
from deploy.robots.pepper.reconciler import Keeper

_LOADING_S = 20.0


class Tablet(Keeper[str | None]):
    service = "ALTabletService"
    nothing = None

    def keep(self, wanted: str | None, *, new: bool) -> None:
        if wanted is None:
            if new:
                self.connection.call("ALTabletService.hideWebview")
        elif not new:
            # Without an address this brings the page back to the front, and leaves what a visitor has typed.
            self.connection.call("ALTabletService.showWebview")
        elif not self.connection.call("ALTabletService.showWebview", wanted, within_s=_LOADING_S):
            # Only the host is named, since the rest of the address may hold a key.
            raise RefusedError(
                f"Pepper's tablet cannot reach {urlsplit(wanted).hostname}. It is a computer of its own: join it to "
                "the Wi-Fi, and serve the kiosk on an address of this PC on that network, not on localhost."
            )
