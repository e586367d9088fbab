"""The simulator, which plays any other robot's body."""

from behaviours.commands.robot import Ability
from deploy.robots.robot import Robot, described
from deploy.robots.settings import RobotSettings


def robot(settings: RobotSettings) -> Robot:
    played = described(settings.model_copy(update={"kind": settings.body}))
    return Robot(played.body, (played.abilities | {Ability.SPEAK, Ability.LIGHT}) - {Ability.LISTEN}, driver=None)
