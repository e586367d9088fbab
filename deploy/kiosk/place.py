"""Where the kiosk is served, and the key that opens it."""

import contextlib
import os
import secrets
import socket
from ipaddress import ip_address

from deploy import sockets
from deploy.site.folder import Site
from perception.errors import InputError

SHORTEST_KEY = 16


def is_configured(site: Site) -> bool:
    return bool(site.settings.kiosk.model_fields_set or site.settings.office.reply_url)


def is_local(site: Site) -> bool:
    """Whether no other computer, and so no tablet, can reach it."""
    return ip_address(site.settings.kiosk.listen).is_loopback and not site.settings.kiosk.address


def key_of(site: Site) -> str:
    """It outlasts restarts, so that a tablet's bookmark does. Deleting the file locks out every screen."""
    path = site.state / "kiosk.key"
    with open(os.open(path, os.O_RDWR | os.O_CREAT, 0o600), "r+", encoding="ascii", errors="replace") as file:
        if not (key := file.read().strip()):
            file.write(key := secrets.token_hex(SHORTEST_KEY // 2 + 2))
    if len(key) < SHORTEST_KEY or not key.isalnum():
        raise InputError(f"{path}: the key needs {SHORTEST_KEY} or more letters and digits; delete it for a new one.")
    return key


def listening(site: Site, *, any_port: bool) -> socket.socket:
    """With `any_port`, a free one is taken if the site's is busy."""
    settings = site.settings.kiosk
    try:
        return sockets.listener(ip_address(settings.listen), (settings.port, 0) if any_port else (settings.port,))
    except OSError as error:
        raise InputError(
            f"the kiosk cannot listen on {settings.listen}, port {settings.port}: {os.strerror(error.errno or 0)}. "
            "Stop whatever uses it, or change [kiosk] in site.toml."
        ) from error


def address_of(site: Site, port: int, key: str) -> str:
    settings, where = site.settings.kiosk, ip_address(site.settings.kiosk.listen)
    own = _towards_robot(site) if where.is_unspecified else sockets.as_host(where)
    return f"http://{settings.address or own}:{port}/kiosk/{key}/"


def _towards_robot(site: Site) -> str:
    """Connecting a datagram socket picks a route and sends nothing."""
    if robot := site.settings.robot.pepper.host:
        with contextlib.suppress(OSError), socket.socket(type=socket.SOCK_DGRAM) as probe:
            probe.connect((robot, site.settings.robot.pepper.port or 9559))
            return str(probe.getsockname()[0])
    return socket.gethostname()
