"""The `[robot]` table of `site.toml`."""

from collections.abc import Callable, Iterator
from typing import Any, Literal, Self

from deploy.site.plugins import Plugin, built_in_robots
from deploy.site.tables import Extensions, OuterTable
from knowledge.bodies.anatomy import DeskBlock
from perception.errors import InputError
from perception.objects.calibration import Calibration

SIMULATOR = "sim"


def robot_plugins(extensions: Extensions) -> Iterator[tuple[Plugin, Callable[..., Any]]]:
    """Each with its `robot` function."""
    return ((plugin, hook) for plugin in (*built_in_robots(), *extensions) if (hook := plugin.hook("robot")))


class RobotSettings(OuterTable):
    heading = "robot"

    kind: str = SIMULATOR
    """The simulator, or a real robot, whose address goes in its own table below."""
    body: str = "pepper"
    """Which robot the simulator plays."""
    allow_contact: bool = False
    """Let a real robot make motions that touch something, such as a handshake."""
    dry_run: bool = False
    """Show motions in the console without sending them."""
    calibration: Calibration | None = None
    """Of the desk and the camera. A real robot moves nothing on the desk without it."""

    @classmethod
    def schema_for(cls, extensions: Extensions, **fields: Any) -> type[Self]:
        kinds: list[str] = []
        for plugin, _ in robot_plugins(extensions):
            if plugin.name in kinds:
                raise InputError(f'{plugin.path}: there is already a robot called "{plugin.name}"; rename this one.')
            kinds.append(plugin.name)
        choices = {"kind": kinds, "body": [kind for kind in kinds if kind != SIMULATOR]}
        for name, among in choices.items():
            fields[name] = Literal[*among], cls.model_fields[name].default
        return super().schema_for(extensions, **fields)

    @property
    def desk(self) -> DeskBlock | None:
        """As measured. Otherwise it is taken to stand where the robot's body expects it."""
        known = self.calibration
        return DeskBlock(known.near, known.far, known.width / 2, known.height) if known else None
