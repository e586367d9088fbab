"""Where the console and the kiosk listen, and opening them in a browser."""

import errno
import os
import socket
import sys
import threading
import webbrowser
from collections.abc import Sequence
from ipaddress import IPv4Address, IPv6Address

Address = IPv4Address | IPv6Address


def listener(address: Address, ports: Sequence[int]) -> socket.socket:
    """On the first of those ports that is not busy."""
    family = socket.AF_INET6 if address.version == 6 else socket.AF_INET
    try:
        bound = socket.create_server((str(address), ports[0]), family=family)
    except OSError as error:
        if error.errno == errno.EADDRINUSE and ports[1:]:
            return listener(address, ports[1:])
        raise
    bound.setsockopt(socket.IPPROTO_TCP, socket.TCP_NODELAY, 1)
    return bound


def as_host(address: Address) -> str:
    """As it is written in a URL."""
    return f"[{address}]" if address.version == 6 else str(address)


def has_screen() -> bool:
    """Without one, a text browser would take over the terminal."""
    return sys.platform == "darwin" or bool(os.environ.keys() & {"BROWSER", "DISPLAY", "WAYLAND_DISPLAY"})


def open_browser(address: str) -> None:
    if has_screen():
        threading.Thread(target=webbrowser.open, args=[address], daemon=True).start()
