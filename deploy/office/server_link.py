"""The office's link to the server. It works on threads of its own, so the desk never waits for it."""

import logging
import math
import threading
import time
from functools import partial

from sqlalchemy import select

from deploy.office import delivery
from deploy.office.erasure.elsewhere import erase_as_asked, is_asked
from deploy.office.settings import OfficeSettings
from deploy.office.sharing import session, standing
from deploy.site.folder import Site
from knowledge.storage.database import UNUSABLE
from knowledge.storage.sharing.exchange import Exchange
from knowledge.storage.tables import outbox

log = logging.getLogger(__name__)
LOOK_EVERY_S, REPORT_EVERY_S, RETRY_S = 0.2, 1.0, 1.0
LEASE_S = 4.0
"""For this long after a report, the desk may start to send a message that the server has a copy of."""
BEHIND_AFTER_S, TROUBLE_AFTER_S, ERASE_EVERY_S = 2.0, 60.0, 60.0
CLOSING_S = 3.0


class Link:
    def __init__(self, site: Site, url: str) -> None:
        self._site, self._url = site, url
        self._closing = threading.Event()
        self._leased_until = self._reported_at = self._erased_at = -math.inf
        self._in_step_at = self._worked_at = time.monotonic()
        self._messages: list[int] = []
        self._cause = ""
        self._erasing = threading.Thread()
        self._thread = threading.Thread(target=self._run, daemon=True)
        self._thread.start()

    def holds_lease(self) -> bool:
        return time.monotonic() < self._leased_until

    @property
    def trouble(self) -> str:
        """For staff. Its words stay the same, so that they are told once."""
        advice = "It goes on checking people in, and will catch up. `usher doctor` gives the cause."
        return f"{standing.LOST} {advice}" if time.monotonic() - self._worked_at > TROUBLE_AFTER_S else ""

    def close(self) -> None:
        """Call it once nothing more will be sent, since the other desks then take over what is left."""
        self._closing.set()
        self._thread.join(CLOSING_S)

    def _run(self) -> None:
        while True:
            try:
                with session.opened(self._site, self._url) as exchange:
                    while self._round(exchange):
                        pass
                    return
            except Exception as error:
                self._fail(error)
                if self._closing.wait(RETRY_S):
                    return

    def _round(self, exchange: Exchange) -> bool:
        """False after the last."""
        is_last = self._closing.is_set()
        try:
            with session.turn(self._site, exchange):
                exchange.step()
                is_behind = exchange.is_behind
                if is_last and not is_behind:
                    exchange.report(None, self._drop_lease)
                    return False
                self._report(exchange, is_behind)
        except UNUSABLE as error:
            self._fail(error)
            return not is_last and (self._closing.wait(RETRY_S) or True)
        if not is_behind:
            self._erase(exchange)
            self._closing.wait(LOOK_EVERY_S)
        return True

    def _report(self, exchange: Exchange, is_behind: bool) -> None:
        """Each second, and whenever a message has been queued or sent."""
        now, messages = time.monotonic(), list(exchange.database.scalars(select(outbox.c.id)))
        self._worked_at, self._in_step_at = now, self._in_step_at if is_behind else now
        if messages == self._messages and now - self._reported_at < REPORT_EVERY_S and self.holds_lease():
            return
        can_send = partial(delivery.is_reachable, settings=self._site.table(OfficeSettings))
        if exchange.report(can_send, self._drop_lease):
            self._leased_until = now + LEASE_S
        self._reported_at, self._messages = now, messages
        is_late = is_behind and (bool(self._cause) or now - self._in_step_at > BEHIND_AFTER_S)
        standing.declare(self._site, standing.BEHIND if is_late else session.caveat_of(exchange))
        if self._cause and not is_behind:
            self._cause = ""
            log.warning("the shared log is back, and this desk has caught up.")

    def _erase(self, exchange: Exchange) -> None:
        """It may take minutes. One that fails is tried again."""
        if not is_asked(exchange.database):
            self._erased_at = -math.inf
        elif not self._erasing.is_alive() and time.monotonic() - self._erased_at > ERASE_EVERY_S:
            self._erased_at = time.monotonic()
            self._erasing = threading.Thread(target=self._erase_as_asked, daemon=True)
            self._erasing.start()

    def _erase_as_asked(self) -> None:
        if faults := erase_as_asked(self._site):
            log.warning("an erasure that another desk made is not complete here: %s", " ".join(faults))
        else:
            self._erased_at = -math.inf

    def _drop_lease(self) -> None:
        self._leased_until = -math.inf

    def _fail(self, error: Exception) -> None:
        self._drop_lease()
        standing.declare(self._site, standing.LOST)
        # An unforeseen error's message may quote a visitor.
        cause = str(error) if isinstance(error, UNUSABLE) else f"It failed with a {type(error).__name__}."
        if not self._cause:
            log.warning("%s %s", standing.LOST, cause)
        self._cause = cause
