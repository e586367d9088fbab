"""Which open page is the robot's own screen. Every other has a conversation to itself."""

import re
import time
from collections.abc import Callable

from deploy.services.kiosk.display import Displays

DESK, OWN = "desk", "own"
"""What a page's address may ask for, as in `?screen=desk`."""
GONE_AFTER_S = 3.0
_PAGE = re.compile(r"[a-z0-9]{8,32}")


class Pairing:
    """A page that asks to be the robot's screen is. Until one does, it is the first that was opened."""

    def __init__(self, clock: Callable[[], float] = time.monotonic) -> None:
        self._clock, self._holder, self._seen_at = clock, "", -GONE_AFTER_S
        self._visit: float | None = None
        """The one that the holder last showed."""
        self._is_reserved = False

    def screen_of(self, page: str, wish: str, displays: Displays) -> str:
        """The name of the page's conversation, which is empty for the robot's. A script need not name itself."""
        self._is_reserved |= wish == DESK
        if wish == DESK or not _PAGE.fullmatch(page):
            return ""
        if wish == OWN or self._is_reserved or page in displays.others:
            return page
        if page != self._holder and not self._is_vacant(displays):
            return page
        self._holder, self._seen_at, self._visit = page, self._clock(), displays.desk.visit
        return ""

    def _is_vacant(self, displays: Displays) -> bool:
        """A screen that drops off the network does not hand its visitor to another."""
        is_anothers = displays.desk.visit is not None and displays.desk.visit == self._visit
        return self._clock() - self._seen_at >= GONE_AFTER_S and not is_anothers
