"""What a Pepper is and can do. Its driver is imported only by the process that uses them."""

from collections.abc import Callable, Iterator
from contextlib import closing, contextmanager
from functools import partial

from behaviours.commands.robot import Ability
from deploy.robots.driver import Driver
from deploy.robots.pepper.settings import PepperSettings
from deploy.robots.robot import Robot
from deploy.robots.settings import RobotSettings
from knowledge.bodies.pepper import PEPPER
from perception.speech.sound import Source


def robot(settings: RobotSettings) -> Robot:
    pepper = settings.table(PepperSettings)
    moves = {Ability.LOOK, Ability.GESTURE, Ability.POINT, Ability.TOUCH}
    listens = {Ability.LISTEN} if pepper.microphone else set()
    return Robot(
        PEPPER,
        frozenset({*moves, *listens, Ability.SPEAK, Ability.LIGHT, Ability.SHOW_PAGE}),
        partial(_driver, settings),
        address=(pepper.host, pepper.port or 9559) if pepper.host else None,
        showing=partial(_showing, pepper),
        microphone=partial(_microphone, pepper) if listens else None,
    )


def _driver(settings: RobotSettings) -> Driver:
    from deploy.robots.pepper.driver import PepperDriver

    return PepperDriver(settings)


def _microphone(settings: PepperSettings, clock: Callable[[], float]) -> Source:
    from deploy.robots.pepper.microphone import PepperMicrophone

    return PepperMicrophone(settings, clock)


@contextmanager
def _showing(settings: PepperSettings, address: str) -> Iterator[bool]:
    from deploy.robots.pepper.connection import Connection
    from deploy.robots.pepper.tablet import LOADING_S, Tablet

    with closing(Connection(settings)) as pepper:
        pepper.open()
        pepper.fetch(Tablet.service)
        yield pepper.call(f"{Tablet.service}.showWebview", address, within_s=LOADING_S)
        pepper.call(f"{Tablet.service}.hideWebview")
