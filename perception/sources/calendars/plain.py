"""Reading the plain lines that nearly every calendar is made of. The icalendar library takes ten times as long.

Each function gives None for a line that it is not sure of, and the library then reads that event.
"""

import contextlib
import re
from datetime import UTC, date, datetime
from functools import lru_cache
from typing import NamedTuple

from icalendar.parser import unescape_backslash
from icalendar.timezone import tzp

MOST_REMEMBERED = 4096
"""Lines. The same colleagues and rooms come up again and again."""
_BARE, _QUOTED = r'[^\s";:,=\\^%\x00-\x1f\x7f]++', r'[^"\\^%\x00-\x1f\x7f]++'
_PARAM = re.compile(rf';([A-Z-]++)=(?:({_BARE}(?: {_BARE})*)|"({_QUOTED})")')
_LINE = re.compile(rf"[A-Z]++(?P<params>(?:{_PARAM.pattern})*):(?P<value>[^\x00-\x1f\x7f]++)")
_ADDRESS = re.compile(r"(?i:mailto):[^\\%]*")
_DATE = re.compile(
    r'[A-Z]+(?:;VALUE=DATE:((?:19|20)\d{6})|(?:;TZID="([^"\\^%]+)")?:((?:19|20)\d{6}T[0-2]\d{5})(Z?))', re.A
)


class PlainLine(NamedTuple):
    params: tuple[tuple[str, str], ...]
    value: str

    @property
    def text(self) -> str:
        return str(unescape_backslash(self.value))


@lru_cache(MOST_REMEMBERED)
def plain_line(line: str) -> PlainLine | None:
    """A title, a place or a person."""
    found = _LINE.fullmatch(line)
    if not found or ";VALUE=" in found["params"]:
        return None
    if line.startswith(("ATTENDEE", "ORGANIZER")) and not _ADDRESS.fullmatch(found["value"]):
        return None
    params = tuple([(name, bare or quoted) for name, bare, quoted in _PARAM.findall(found["params"])])
    return PlainLine(params, found["value"])


def plain_date(line: str) -> date | None:
    """A day, or a time in UTC, in a zone that is known, or in none."""
    if not (found := _DATE.fullmatch(line)):
        return None
    day, zone_name, time, is_utc = found.groups()
    with contextlib.suppress(ValueError, LookupError, OSError):
        if day:
            return date.fromisoformat(day)
        if not zone_name:
            return datetime.fromisoformat(time).replace(tzinfo=UTC if is_utc else None)
        if not is_utc and (zone := tzp.timezone(zone_name)):
            return datetime.fromisoformat(time).replace(tzinfo=zone)
    return None
