"""What an iCub is and can do. Its driver is imported only by the process that uses them."""

from functools import partial

from deploy.robots.driver import Driver
from deploy.robots.icub.settings import IcubSettings
from deploy.robots.robot import Robot
from deploy.robots.settings import RobotSettings
from knowledge.bodies.icub import ICUB

PHRASE_S = 4.0
"""iSpeak cannot be interrupted, and finishes its phrase."""


def robot(settings: RobotSettings) -> Robot:
    abilities = settings.table(IcubSettings).abilities
    return Robot(ICUB, abilities, partial(_driver, settings), speech_tail_s=PHRASE_S)


def _driver(settings: RobotSettings) -> Driver:
    from deploy.robots.icub.driver import IcubDriver

    return IcubDriver(settings)
