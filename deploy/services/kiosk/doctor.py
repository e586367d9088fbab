"""Whether the kiosk can be served, and whether the robot's tablet really loads it."""

import time
from collections.abc import Callable, Iterator
from contextlib import AbstractContextManager
from datetime import datetime
from ipaddress import ip_address
from urllib.parse import urlsplit

from behaviours.commands.robot import Ability
from deploy.office.settings import OfficeSettings
from deploy.robots.driver import LinkError
from deploy.robots.robot import robot_of
from deploy.runtime.doctor import Finding
from deploy.runtime.sockets import as_host
from deploy.services.heartbeat import fetch
from deploy.services.kiosk.address import address_of, is_configured, is_local, key_of, listening
from deploy.services.kiosk.pages import Pages
from deploy.services.kiosk.settings import KioskSettings
from deploy.services.kiosk.theme import logo_png
from deploy.services.kiosk.worker import served
from deploy.site.folder import Site
from perception.errors import InputError

CALL_BACK_S = 20.0
_OPEN_UP = 'Set listen = "0.0.0.0" under [kiosk] in site.toml.'


def findings(site: Site) -> Iterator[Finding]:
    robot = robot_of(site)
    try:
        logo_png(site)
    except InputError as error:
        yield Finding("logo", False, str(error))
        return
    if Ability.SHOW_PAGE in robot.abilities and not robot.simulated and is_local(site):
        yield Finding("kiosk", False, f"Only this computer can open it, so the robot's tablet cannot. {_OPEN_UP}")
    elif is_configured(site) and site.is_occupied:
        yield _being_served(site)
        yield from _reply_links(site, site.table(KioskSettings).port)
    elif is_configured(site):
        key = key_of(site)
        pages = Pages(site, key, lambda: datetime.now(site.zone), lambda _: None)
        with site.occupied(), served(pages, listener := listening(site, any_port=False)):
            address = address_of(site, port := listener.getsockname()[1], key)
            yield Finding("kiosk", True, f"It will be served at {urlsplit(address).netloc}.")
            if robot.showing:
                yield _tablet(robot.showing, pages, address)
            yield from _reply_links(site, port)


def _reply_links(site: Site, port: int) -> Iterator[Finding]:
    link = site.table(OfficeSettings).reply_url
    # On any other port, a proxy stands between.
    if link and link.port == port and is_local(site) and link.host not in ("localhost", "127.0.0.1", "[::1]"):
        yield Finding("reply links", False, f"Hosts cannot reach {link.host}:{port}. {_OPEN_UP}")
    elif link and (trouble := fetch(f"{str(link).rstrip('/')}/reply.css")):
        yield Finding("reply links", False, f"office.reply_url does not lead to the kiosk's server: {trouble}.")


def _being_served(site: Site) -> Finding:
    settings, where = site.table(KioskSettings), ip_address(site.table(KioskSettings).listen)
    if not settings.port:
        return Finding("kiosk", True, "The running desk chose its port, and printed its address.")
    place = f"{'localhost' if where.is_unspecified else as_host(where)}:{settings.port}"
    trouble = fetch(f"http://{place}/kiosk/{key_of(site)}/")
    text = f"The running desk does not serve it at {place}: {trouble}. Restart the desk."
    return Finding("kiosk", not trouble, text if trouble else f"It is being served at {place}.")


def _tablet(showing: Callable[[str], AbstractContextManager[bool]], pages: Pages, address: str) -> Finding:
    """The page's script has to run and call back: the robot's own word that it has loaded is not enough."""
    subject = "kiosk on the tablet"
    try:
        with showing(address) as loading:
            until = time.monotonic() + CALL_BACK_S
            while loading and not pages.screens and time.monotonic() < until:
                time.sleep(0.1)
    except (InputError, LinkError) as error:
        return Finding(subject, False, f"It could not be tried: {error}")
    if pages.screens:
        return Finding(subject, True, f"The tablet loaded it, from {min(pages.screens)}.")
    advice = "Join it to this computer's network, open that port in the firewall, or set kiosk.address."
    return Finding(subject, False, f"The tablet cannot reach {urlsplit(address).netloc}. {advice}")
