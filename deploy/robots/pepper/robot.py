"""What a Pepper is and can do. Its driver is imported only by the process that uses them."""

from collections.abc import Iterator
from contextlib import closing, contextmanager
from functools import partial

from behaviours.commands.robot import Ability
from deploy.robots.driver import Driver
from deploy.robots.pepper.settings import PepperSettings
from deploy.robots.robot import Robot
from deploy.robots.settings import RobotSettings
from knowledge.bodies.pepper import PEPPER

LOADING_S = 20.0


def robot(settings: RobotSettings) -> Robot:
    pepper = settings.table(PepperSettings)
    moves = {Ability.LOOK, Ability.GESTURE, Ability.POINT, Ability.TOUCH}
    return Robot(
        PEPPER,
        frozenset({*moves, Ability.SPEAK, Ability.LIGHT, Ability.LISTEN, Ability.SHOW_PAGE}),
        partial(_driver, settings),
        address=(pepper.host, pepper.port or 9559) if pepper.host else None,
        showing=partial(_showing, pepper),
    )


def _driver(settings: RobotSettings) -> Driver:
    from deploy.robots.pepper.driver import PepperDriver

    return PepperDriver(settings)


@contextmanager
def _showing(settings: PepperSettings, address: str) -> Iterator[bool]:
    from deploy.robots.pepper.connection import Connection
    from deploy.robots.pepper.expression import Tablet

    with closing(Connection(settings)) as pepper:
        pepper.open()
        pepper.fetch(Tablet.service)
        yield pepper.call(f"{Tablet.service}.showWebview", address, within_s=LOADING_S)
        pepper.call(f"{Tablet.service}.hideWebview")
