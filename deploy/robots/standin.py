"""A stand-in robot: the real middleware in front, the simulator behind."""

from typing import Protocol

from deploy.robots.settings import RobotSettings
from deploy.robots.sim.stage import Stage


class StandIn(Protocol):
    """Making one starts it and waits until it serves; it raises `InputError` if its stack is not installed."""

    settings: RobotSettings
    """What a driver needs to reach it. They stay good across `revive`."""

    def stage(self, stage: Stage) -> None:
        """Set what is in the lobby and what is happening to the robot. Never waits."""

    def kill(self) -> None: ...

    def freeze(self) -> None: ...

    def revive(self) -> None:
        """Thaw it if frozen, or start it again if killed."""

    def close(self) -> None: ...
