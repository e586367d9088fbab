"""Time zones by the names that calendars give them without defining them."""

import contextlib
import re
from datetime import datetime, timedelta
from functools import cache
from zoneinfo import ZoneInfo, available_timezones

from icalendar.timezone import tzp

from perception.text import fold

_CAPTION = re.compile(r"\(? ?(?:UTC|GMT) ?(?:([+-]) ?(\d\d?)(?:[:.]?(\d\d))?)? ?\)?(.*)")
_CITIES = {
    "bruxelles": "brussels",
    "brussel": "brussels",
    "londres": "london",
    "wien": "vienna",
    "warschau": "warsaw",
    "varsovie": "warsaw",
    "athen": "athens",
    "athenes": "athens",
    "moskau": "moscow",
    "moscou": "moscow",
    "tokio": "tokyo",
    "beijing": "shanghai",
    "new delhi": "kolkata",
    "abu dhabi": "dubai",
    "brasilia": "sao paulo",
    "arizona": "phoenix",
    "hawaii": "honolulu",
    "alaska": "anchorage",
    "utc": "utc",
    "coordinated universal time": "utc",
    "koordinierte weltzeit": "utc",
    "temps universel coordonne": "utc",
    "mitteleuropaische zeit": "berlin",
    "eastern time": "new york",
    "central time": "chicago",
    "mountain time": "denver",
    "pacific time": "los angeles",
    "atlantic time": "halifax",
}
"""Where Windows' captions name a zone by something other than its city in the IANA database."""


@cache
def zone_name(name: str) -> str | None:
    """A name that `tzp` knows. A caption such as "(UTC+01:00) Amsterdam, Berlin" gives that of its first city.

    The offset is that of winter, so it is not enough alone; it only keeps a city from being taken for its namesake.
    """
    with contextlib.suppress(OSError, ValueError, LookupError):
        if tzp.timezone(name):
            return name
    if windows := re.fullmatch(r"(.* Standard Time) ?\d+", name):
        return zone_name(windows[1])
    caption = _CAPTION.fullmatch(name.strip())
    sign, hours, minutes, places = caption.groups("") if caption else ("", "", "", name)
    offset = int(f"{sign}1") * timedelta(hours=int(hours or 0), minutes=int(minutes or 0))
    if caption and not places.strip():
        # The IANA database writes a fixed offset with the opposite sign.
        return None if int(minutes or 0) else _by_city().get(f"gmt{-offset // timedelta(hours=1):+}")
    for place in map(fold, re.split(r"[,/;:(]| - ", places)):
        found = _by_city().get(_CITIES.get(place, place))
        if found and (offset == _winter_offset(found) if caption else place in _CITIES or fold(found) == fold(name)):
            return found
    return None


@cache
def _by_city() -> dict[str, str]:
    cities = {name: name.rpartition("/")[2] for name in sorted(available_timezones()) if "/" in name}
    return {city.lower() if city.startswith("GMT") else fold(city): name for name, city in cities.items()}


def _winter_offset(name: str) -> timedelta:
    year = datetime.now().year
    return min(datetime(year, month, 1, tzinfo=ZoneInfo(name)).utcoffset() or timedelta() for month in (1, 7))
