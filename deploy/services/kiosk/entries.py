"""What a page sends: checking a field, and suggesting hosts for one."""

import asyncio
import re
from concurrent.futures import ThreadPoolExecutor
from contextlib import suppress

from deploy.office.last_good import CopyReader
from deploy.site.folder import Site
from knowledge.receiving.directory import Directory
from knowledge.storage.database import UNUSABLE
from perception.errors import InputError
from perception.percepts.objects import BADGE_DIGITS, CODE_DIGITS
from perception.percepts.speech import LONGEST_FIELD

_SCANNED = re.compile(r"usher\D(\d+)$", re.IGNORECASE | re.ASCII)
"""A scanner types a QR code's text on whatever keyboard layout it is set to, so the colon may be any mark."""
_DIGITS = re.compile(r"[0-9][0-9 -]*")


def plain(text: str) -> str:
    """On one line, with no control characters. Persian and Indic names keep their joiners."""
    return " ".join("".join(c if c.isprintable() or c in "\u200c\u200d" else " " for c in text).split())


def scanned_code(text: str) -> str | None:
    return found[1] if (found := _SCANNED.search(text)) else None


def placed(field: str, text: str) -> tuple[str, str]:
    """The field that the text belongs in, and the text for it. A code will do in place of either name."""
    if code := scanned_code(text):
        return "code", code
    if field in ("name", "host", "code") and _DIGITS.fullmatch(text):
        return "code", re.sub(r"\D", "", text)
    return field, text


def problem_with(field: str, text: str) -> str:
    """The name of the phrase under `[kiosk]` that says what is wrong, if anything is."""
    if len(text) > LONGEST_FIELD:
        return "too_long"
    if field == "code":
        return "" if _DIGITS.fullmatch(text) and len(text) in (CODE_DIGITS, BADGE_DIGITS) else "no_code"
    return "no_letters" if field in ("name", "host") and not any(map(str.isalpha, text)) else ""


class Hosts:
    """Follows the office's copy of the staff list, in a thread that has the connection to itself."""

    def __init__(self, site: Site) -> None:
        self._site, self._thread = site, ThreadPoolExecutor(1)
        self._copy: CopyReader | None = None
        self._directory = Directory([], [])

    async def suggest(self, letters: str) -> list[str]:
        return await asyncio.wrap_future(self._thread.submit(self._suggest, letters[:LONGEST_FIELD]))

    def close(self) -> None:
        if self._copy:
            self._thread.submit(self._copy.close)
        self._thread.shutdown()

    def _suggest(self, letters: str) -> list[str]:
        """Suggestions only help, so a database that cannot be read leaves the last names in use."""
        with suppress(InputError, *UNUSABLE):
            self._copy = self._copy or CopyReader(self._site)
            if kept := self._copy.news():
                staff = kept.directory.colleagues if kept.directory else []
                self._directory = Directory(staff, [] if staff else kept.appointments)
        return self._directory.suggest(letters)
