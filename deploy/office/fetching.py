"""Getting a file or what an address serves, and following either as it changes."""

import hashlib
import os
import re
import ssl
import threading
import time
from collections.abc import Callable
from concurrent.futures import Future, wait
from http.client import HTTPException, IncompleteRead
from pathlib import Path
from typing import Generic, TypeVar
from urllib.error import HTTPError
from urllib.request import Request, urlopen

from perception import limits
from perception.errors import InputError
from perception.sources.calendars.appointment import Notes

FETCH_WITHIN_S = 10.0
_HEADERS = {
    # Microsoft 365 answers 500 to any agent that it does not take for a browser, and Cloudflare turns Python's away.
    "User-Agent": "Mozilla/5.0 (X11; Linux x86_64) AppleWebKit/537.36 (KHTML, like Gecko) Chrome/139.0.0.0 "
    "Safari/537.36 Usher",
    "Accept": "text/calendar, */*;q=0.8",
}
_ADDRESS = re.compile(r"\s*(?:http|(https|webcals?))://(.*?)\s*", re.IGNORECASE | re.DOTALL)
_LIKE_AN_ADDRESS = re.compile(r"[:?@=%]|//|^\W*([\w-]+(\.[\w-]+)+|ht+ps?\W?|webcals?\W?)[/\\]|[\w-]{32}", re.I)
ADDRESS = "the calendar's address"
RETRY_S = 30.0
T = TypeVar("T")


def is_address(place: str) -> bool:
    return bool(_ADDRESS.fullmatch(place))


def fetch(folder: Path, place: str, source: str = ADDRESS) -> tuple[bytes, str]:
    """The content, and what to call it. A calendar's address is a secret, so it is never quoted, even if mistyped."""
    if not (address := _ADDRESS.fullmatch(place)):
        if _LIKE_AN_ADDRESS.search(place) and not os.path.exists(folder / place):
            raise InputError(f"{source}: it names no file, and does not start with https:// or webcal://.")
        return limits.TABLE.read(folder / place), str(folder / place)
    try:
        request = Request(f"{'https' if address[1] else 'http'}://{address[2].replace(' ', '%20')}", headers=_HEADERS)
        with urlopen(request, timeout=FETCH_WITHIN_S) as response:
            content = limits.TABLE.take(response, source)
            if response.length:
                raise IncompleteRead(b"")
            return content, source
    except (OSError, HTTPException, ValueError) as error:
        raise InputError(f"{source}: no answer ({_cause(error)}).") from None


def _cause(error: Exception) -> str:
    """In words of our own or the system's. Those of urllib and of the server may repeat the address."""
    match getattr(error, "reason", error) if isinstance(error, OSError) and type(error) is not HTTPError else error:
        case HTTPError(code=code):
            advice = "; check that it is whole, still published and needs no login" if 400 <= code < 500 else ""
            return f"HTTP status {code}{advice}"
        case ssl.SSLCertVerificationError():
            return "its certificate is not trusted"
        case TimeoutError():
            return f"silent for {FETCH_WITHIN_S:g} s"
        case OSError(strerror=str(words)):
            return words
        case IncompleteRead():
            return "the download was cut short"
    return "it is mistyped, or its server speaks no HTTP"


class Polled(Generic[T]):
    """A question to a server, asked every so often on a thread of its own, so that a silent one holds up no other."""

    def __init__(self, every_s: float) -> None:
        self._every_s, self._due = every_s, 0.0
        self._answer: Future[T] | None = None

    def start(self, ask: Callable[[], T], *, at_once: bool = False) -> None:
        def run(answer: Future[T]) -> None:
            try:
                answer.set_result(ask())
            except Exception as error:
                answer.set_exception(error)

        if self._answer is None and (at_once or time.monotonic() >= self._due):
            self._answer = Future()
            threading.Thread(target=run, args=[self._answer], daemon=True).start()

    def take(self, until: float | None) -> T | None:
        """Returns or raises what has come by `until`, on the monotonic clock. With None, it waits for the end."""
        timeout = None if until is None else max(0.0, until - time.monotonic())
        if self._answer is None or not wait([self._answer], timeout).done:
            return None
        answer, self._answer = self._answer, None
        self._due = time.monotonic() + (min(RETRY_S, self._every_s) if answer.exception() else self._every_s)
        return answer.result()


class Followed(Generic[T]):
    """A file, which is read when it changes, or an address, which is fetched every so often."""

    def __init__(
        self, folder: Path, place: str, name: str, every_s: float, read: Callable[[bytes, str, Notes], T]
    ) -> None:
        """`name` is what to call an address."""
        self.place, self._path, self._read = place, folder / place, read
        self._fetch = lambda: fetch(folder, place, name)
        self._polled = Polled[tuple[bytes, str]](every_s) if is_address(place) else None
        self._version: object = None
        self._digest = b""
        self.trouble = ""
        self.notes = Notes()

    def start(self, *, again: bool) -> None:
        """`again` has it read even if it is the same."""
        if again:
            self._version, self._digest = None, b""
        if self._polled:
            self._polled.start(self._fetch, at_once=again)

    def news(self, until: float | None) -> T | None:
        """What it holds, if that has changed and can be read."""
        try:
            if not (fetched := self._polled.take(until) if self._polled else self._if_changed()):
                return None
            digest, found = hashlib.sha256(fetched[0]).digest(), None
            if digest != self._digest:
                found = self._read(*fetched, notes := Notes())
                self.notes = notes
        except (InputError, OSError) as error:
            self._digest, self.trouble = b"", str(error)
            return None
        self._digest, self.trouble = digest, ""
        return found

    def _if_changed(self) -> tuple[bytes, str] | None:
        try:
            version: object = ((status := self._path.stat()).st_ctime_ns, status.st_size)
        except OSError:
            version = "missing"
        known, self._version = self._version, version
        return self._fetch() if version != known else None
