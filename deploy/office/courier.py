"""Emptying the outbox through Apprise, without ever making the office wait."""

import logging
import sqlite3
import time
from concurrent.futures import Future, ThreadPoolExecutor
from urllib.parse import parse_qsl, quote, urlencode, urlsplit

from deploy.office.settings import OfficeSettings
from knowledge.desk.outbox import Message, Outbox

STAFF = "staff "
TRIES_BEFORE_TROUBLE = 5


def staff(settings: OfficeSettings) -> list[str]:
    """Staff as recipients. They go by number, so that a corrected address also serves what is already queued."""
    return [f"{STAFF}{number}" for number in range(1, len(settings.staff) + 1)]


def address(recipient: str, settings: OfficeSettings) -> str | None:
    """The Apprise address of one of `staff`, of a mail address, or of what already is one."""
    if recipient in staff(settings):
        recipient = settings.staff[staff(settings).index(recipient)].get_secret_value()
    if "://" in recipient:
        return recipient
    if not settings.mail or "@" not in recipient:
        return None
    server = urlsplit(settings.mail.get_secret_value())
    options = [(name, value) for name, value in parse_qsl(server.query) if name != "to"]
    return server._replace(path="", query=urlencode([*options, ("to", recipient)], quote_via=quote)).geturl()


def deliver(to: str | None, title: str, text: str, *, urgent: bool = False) -> bool:
    """Send one message now, and say whether it was accepted."""
    import apprise

    # Its warnings would repeat with every try, and may quote an address.
    logging.getLogger("apprise").setLevel(logging.CRITICAL)
    kind = apprise.NotifyType.FAILURE if urgent else apprise.NotifyType.INFO
    return bool(to and apprise.Apprise(to).notify(text, title, kind, apprise.NotifyFormat.TEXT))


class Courier:
    """One message at a time to each recipient, so that one who is down holds up no other."""

    def __init__(self, database: sqlite3.Connection, settings: OfficeSettings) -> None:
        self._database, self.outbox, self._settings = database, Outbox(database), settings
        self._threads = ThreadPoolExecutor(8)
        self._sending: dict[str, tuple[Message, Future[bool]]] = {}
        self._paused_until: dict[str, float] = {}
        self.trouble = ""

    def work(self) -> None:
        self._settle()
        pending = self.outbox.pending()
        for message in pending:
            recipient = message.recipient
            if recipient not in self._sending and time.monotonic() >= self._paused_until.get(recipient, 0.0):
                to = address(recipient, self._settings)
                sending = self._threads.submit(deliver, to, message.title, message.text, urgent=message.urgent)
                self._sending[recipient] = message, sending
        stuck = any(message.tries >= TRIES_BEFORE_TROUBLE for message in pending)
        self.trouble = "Messages are not getting through. `usher doctor` shows where they stop." if stuck else ""

    def close(self) -> None:
        self.work()
        self._threads.shutdown()
        self._settle()

    def _settle(self) -> None:
        for recipient, (message, sending) in list(self._sending.items()):
            if sending.done():
                sent = not sending.exception() and sending.result()
                with self._database:
                    self.outbox.settle(message, sent=sent)
                del self._sending[recipient]
                if not sent:
                    self._paused_until[recipient] = time.monotonic() + message.pause_s
