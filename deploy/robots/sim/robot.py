"""The simulator, which plays any other robot's body."""

from behaviours.commands.robot import Ability
from deploy.robots.robot import Robot, described
from deploy.robots.settings import RobotSettings


def robot(settings: RobotSettings) -> Robot:
    played = described(settings.model_copy(update={"kind": settings.body}))
    abilities = (played.abilities | {Ability.SPEAK, Ability.LIGHT}) - {Ability.LISTEN}
    return Robot(played.body, abilities, driver=None, peripherals=frozenset({"speaker"}))
