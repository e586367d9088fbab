"""What the screen robot is and can do. Its driver is imported only by the process that uses it."""

from pathlib import Path

from behaviours.commands.robot import Ability
from deploy.robots.driver import Driver
from deploy.robots.robot import Robot
from deploy.robots.screen.body import SCREEN
from deploy.robots.settings import RobotSettings

ABILITIES = frozenset({Ability.LOOK, Ability.SPEAK, Ability.GESTURE, Ability.POINT, Ability.LIGHT})


def robot(settings: RobotSettings) -> Robot:
    peripherals = frozenset({"webcam", "microphone", "speaker"})
    return Robot(SCREEN, ABILITIES, _driver, peripherals=peripherals, face=Path(__file__).with_name("face"))


def _driver() -> Driver:
    from deploy.robots.screen.driver import ScreenDriver

    return ScreenDriver(ABILITIES)
