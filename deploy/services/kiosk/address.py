"""Where the kiosk is served, and the key that opens it."""

import contextlib
import os
import socket
from ipaddress import ip_address

from deploy.office.settings import OfficeSettings
from deploy.robots.robot import robot_of
from deploy.runtime import sockets
from deploy.services.kiosk.settings import KioskSettings
from deploy.site.folder import Site, stored_key
from perception.errors import InputError


def is_configured(site: Site) -> bool:
    return bool(site.table(KioskSettings).model_fields_set or site.table(OfficeSettings).reply_url)


def is_local(site: Site) -> bool:
    """Whether no other computer, and so no tablet, can reach it."""
    return ip_address(site.table(KioskSettings).listen).is_loopback and not site.table(KioskSettings).address


def key_of(site: Site) -> str:
    """Deleting its file locks out every screen."""
    return stored_key(site.state / "kiosk.key")


def listening(site: Site, *, any_port: bool) -> socket.socket:
    """With `any_port`, a free one is taken if the site's is busy."""
    settings = site.table(KioskSettings)
    try:
        return sockets.listener(ip_address(settings.listen), (settings.port, 0) if any_port else (settings.port,))
    except OSError as error:
        raise InputError(
            f"the kiosk cannot listen on {settings.listen}, port {settings.port}: {os.strerror(error.errno or 0)}. "
            "Stop whatever uses it, or change [kiosk] in site.toml."
        ) from error


def address_of(site: Site, port: int, key: str) -> str:
    settings, where = site.table(KioskSettings), ip_address(site.table(KioskSettings).listen)
    own = _towards_robot(site) if where.is_unspecified else sockets.as_host(where)
    return f"http://{settings.address or own}:{port}/kiosk/{key}/"


def _towards_robot(site: Site) -> str:
    """Connecting a datagram socket picks a route and sends nothing."""
    if robot := robot_of(site).address:
        with contextlib.suppress(OSError), socket.socket(type=socket.SOCK_DGRAM) as probe:
            probe.connect(robot)
            return str(probe.getsockname()[0])
    return socket.gethostname()
