"""The kiosk, as the tick's process knows it."""

import sys
from collections.abc import Iterator
from dataclasses import replace
from typing import ClassVar

from behaviours.commands.base import Order
from behaviours.commands.robot import ShowPage
from behaviours.kiosk.channels import ShowKiosk
from deploy.robots.peripherals import FaceState
from deploy.robots.robot import robot_of
from deploy.robots.service import Relay
from deploy.runtime.remote import READY, Remote
from deploy.runtime.service import Ignoring, Service, Setup, Ticking
from deploy.runtime.sockets import open_browser
from deploy.runtime.worker import Worker
from deploy.services.kiosk.address import is_configured, is_local
from deploy.services.kiosk.display import Captioners, Display, Displays
from deploy.services.kiosk.pairing import DESK
from perception.percepts.base import Input
from trees.engine.moment import Moment


class Kiosk(Remote):
    announced: ClassVar[set[str]] = set()
    """A page that is open at one of these addresses outlasts the desk's starting afresh."""

    def __init__(self, setup: Setup) -> None:
        super().__init__(Worker("deploy.services.kiosk.worker:serve", setup), (ShowKiosk.port,))
        self.address = ""
        self._captioners, self._relay = Captioners(setup.site), Relay()
        self._cover: Display | None = None
        # A real desk lets the robot try, so that its driver says what is wrong.
        self._for_robot = not (setup.scripted and is_local(setup.site))
        self._opens = bool(setup.preview and robot_of(setup.site).face)

    @property
    def _own_screen(self) -> str:
        return f"{self.address}?screen={DESK}"

    def meet(self, loop: Ticking) -> None:
        self._relay.services = loop.services

    def send(self, order: Order) -> None:
        self._relay.note(order)

    def notice(self, message: object) -> None:
        if not isinstance(message, str):
            super().notice(message)
            return
        super().notice(READY)
        self.address = message
        if message not in self.announced:
            self.announced.add(message)
            print(f"The kiosk's address is {message}", file=sys.stderr, flush=True)
            if self._opens:
                open_browser(self._own_screen)

    def show_face(self, expression: FaceState) -> None:
        self.worker.channel.send(expression, newest_only=True)

    def cover(self, display: Display | None) -> None:
        """Show this on every screen, in place of the desk."""
        self._cover = display
        self._send_displays()

    def follow(self, moment: Moment) -> None:
        if self._captioners.follow(moment):
            self._send_displays()
        self._relay.keep(ShowPage(self._own_screen) if self.address and self._for_robot else None)

    def lost(self) -> Iterator[Input]:
        self._send_displays()
        return super().lost()

    def _send_displays(self) -> None:
        displays = self._captioners.displays
        if cover := self._cover:
            displays = Displays(replace(cover, report=displays.desk.report), cover)
        self.worker.channel.send(displays, newest_only=True)


def start(setup: Setup) -> Service:
    wanted = not setup.virtual and (setup.preview or is_configured(setup.site) or robot_of(setup.site).face)
    return Kiosk(setup) if wanted else Ignoring(ShowKiosk.port)
