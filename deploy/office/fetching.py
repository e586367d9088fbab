"""The content of a staff list or of appointments, from a file or a calendar's address."""

from http.client import HTTPException
from pathlib import Path
from urllib.request import urlopen

from perception import limits
from perception.errors import InputError

FETCH_WITHIN_S = 10.0


def is_address(place: str) -> bool:
    return place.lower().startswith(("http://", "https://", "webcal://"))


def fetch(folder: Path, place: str) -> tuple[bytes, str]:
    """The content, and what to call it. A calendar's address is a secret, so it is never quoted."""
    if not is_address(place):
        return limits.TABLE.read(folder / place), str(folder / place)
    source = "the calendar's address"
    try:
        with urlopen(place.replace("webcal://", "https://", 1), timeout=FETCH_WITHIN_S) as response:
            return limits.TABLE.take(response, source), source
    except (OSError, HTTPException, ValueError) as error:
        raise InputError(f"{source}: no answer ({getattr(error, 'reason', type(error).__name__)}).") from error
