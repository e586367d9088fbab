"""A stand-in robot: the real middleware in front, the simulator behind."""

from typing import Protocol

from deploy.robots.settings import RobotSettings
from deploy.robots.sim.air import Voiced
from deploy.robots.sim.stage import Stage
from deploy.site.plugins import built_in_robots
from perception.errors import InputError


class StandIn(Protocol):
    """Making one starts it and waits until it serves; it raises `InputError` if its stack is not installed."""

    settings: RobotSettings
    """What a driver needs to reach it. They stay good across `revive`."""

    def stage(self, stage: Stage) -> None:
        """Set what is in the lobby and what is happening to the robot. Never waits."""

    def play(self, voiced: Voiced) -> None:
        """Have that sound in the lobby, at its time on the monotonic clock. Never waits."""

    def kill(self) -> None: ...

    def freeze(self) -> None: ...

    def revive(self) -> None:
        """Thaw it if frozen, or start it again if killed."""

    def close(self) -> None: ...


def start_stand_in(kind: str, *, pixels: bool) -> StandIn:
    """By `stand_in(pixels)` in that robot's `standin` module. Without `pixels` it does not film the lobby."""
    plugins = {plugin.name: plugin for plugin in built_in_robots("standin")}
    if kind not in plugins:
        raise InputError(f"{kind} has no stand-in; name a site that has this robot, with --site.")
    started: StandIn = plugins[kind].module("standin").stand_in(pixels)
    return started
