"""What an iCub is and can do. Its driver is imported only by the process that uses them."""

from collections.abc import Callable
from functools import partial

from deploy.robots.driver import Driver
from deploy.robots.icub.settings import IcubSettings
from deploy.robots.robot import Robot
from deploy.robots.settings import RobotSettings
from knowledge.bodies.icub import ICUB
from perception.speech.sound import Source

PHRASE_S = 4.0
"""iSpeak cannot be interrupted, and finishes its phrase."""


def robot(settings: RobotSettings) -> Robot:
    icub = settings.table(IcubSettings)
    microphone = partial(_microphone, icub) if icub.microphone else None
    return Robot(ICUB, icub.abilities, partial(_driver, settings), speech_tail_s=PHRASE_S, microphone=microphone)


def _driver(settings: RobotSettings) -> Driver:
    from deploy.robots.icub.driver import IcubDriver

    return IcubDriver(settings)


def _microphone(settings: IcubSettings, clock: Callable[[], float]) -> Source:
    from deploy.robots.icub.microphone import IcubMicrophone

    return IcubMicrophone(settings, clock)
