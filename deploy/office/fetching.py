"""The content of a staff list or of appointments, from a file or a calendar's address."""

import os
import re
import ssl
from http.client import HTTPException, IncompleteRead
from pathlib import Path
from urllib.error import HTTPError
from urllib.request import Request, urlopen

from perception import limits
from perception.errors import InputError

FETCH_WITHIN_S = 10.0
_HEADERS = {
    # Microsoft 365 answers 500 to any agent that it does not take for a browser, and Cloudflare turns Python's away.
    "User-Agent": "Mozilla/5.0 (X11; Linux x86_64) AppleWebKit/537.36 (KHTML, like Gecko) Chrome/139.0.0.0 "
    "Safari/537.36 Usher",
    "Accept": "text/calendar, */*;q=0.8",
}
_ADDRESS = re.compile(r"\s*(?:http|(https|webcals?))://(.*?)\s*", re.IGNORECASE | re.DOTALL)
_LIKE_AN_ADDRESS = re.compile(r"[:?@=%]|//|^\W*([\w-]+(\.[\w-]+)+|ht+ps?\W?|webcals?\W?)[/\\]|[\w-]{32}", re.I)


def is_address(place: str) -> bool:
    return bool(_ADDRESS.fullmatch(place))


def fetch(folder: Path, place: str) -> tuple[bytes, str]:
    """The content, and what to call it. A calendar's address is a secret, so it is never quoted, even if mistyped."""
    source = "the calendar's address"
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
