"""How a live camera is named: by a webcam's number, a device's path or a stream's address."""

import os
import re
from dataclasses import dataclass, field
from pathlib import Path
from urllib.parse import urlsplit

_ADDRESS = re.compile(r"(?i)(^|/)\s*(rtsps?|rtmps?|https?):|://|:.*@")
_DEVICES = "/dev/v4l/", "/dev/video"


@dataclass(frozen=True)
class DevicePath:
    """Such as /dev/v4l/by-id/..., which names the same camera whichever number it is given."""

    path: Path

    def __str__(self) -> str:
        return str(self.path)


@dataclass(frozen=True)
class StreamAddress:
    """It may hold a password, before the host or anywhere after it, so only the host is ever shown."""

    url: str = field(repr=False)
    host: str

    def __str__(self) -> str:
        return f"rtsp://{self.host}"


LiveSource = int | DevicePath | StreamAddress


def is_device(path: Path) -> bool:
    return str(path).startswith(_DEVICES) or path.is_char_device()


def is_address(name: str | Path) -> bool:
    """Also one that is mistyped, which must not be quoted as the name of a missing file."""
    return bool(_ADDRESS.search(str(name))) and not os.path.exists(name)


def stream_address(text: str) -> StreamAddress:
    """A `ValueError` says what is wrong with it, and quotes none of it."""
    scheme, _, rest = text.strip().partition("://")
    if scheme.lower() != "rtsp":
        raise ValueError("a network camera's address must start with rtsp://")
    try:
        parts = urlsplit(f"rtsp://{rest}")
        host, _ = parts.hostname, parts.port
    except ValueError:
        host = None
    # With one of these in a password, part of it would be taken for the host.
    if not host or rest.count("@") != parts.netloc.count("@") or not rest.isprintable():
        raise ValueError(
            "write a network camera's address as rtsp://USER:PASSWORD@HOST:PORT/PATH, with any / ? # [ ] or @ "
            "in the password as %2F %3F %23 %5B %5D or %40"
        )
    return StreamAddress(f"rtsp://{rest}", parts.netloc.rpartition("@")[2])
