"""What Usher knows of a kind of robot before it connects. Services ask this, and never for a robot's name."""

from collections.abc import Callable
from contextlib import AbstractContextManager
from dataclasses import dataclass
from pathlib import Path

from behaviours.commands.robot import Ability
from deploy.robots.driver import Driver
from deploy.robots.settings import RobotSettings, robot_plugins
from deploy.site.folder import Site
from knowledge.bodies import Body
from perception.speech.sound import Source


@dataclass(frozen=True)
class Robot:
    """What `robot(settings)` returns, in the `robot` module of each robot's folder."""

    body: Body
    abilities: frozenset[Ability]
    """The most that it can do. Its driver says what it can do at the moment."""
    driver: Callable[[], Driver] | None
    """Called in the robot's own process. None for a robot that the simulator plays."""
    speech_tail_s: float = 0.6
    """How long it may go on speaking after it is told to stop."""
    address: tuple[str, int] | None = None
    """Its host and port, by which the kiosk finds this computer's address on the robot's network."""
    showing: Callable[[str], AbstractContextManager[bool]] | None = None
    """For the doctor: shows that page meanwhile, without taking the robot over, and gives whether it is loading."""
    microphone: Callable[[Callable[[], float]], Source] | None = None
    """Opens its own microphones, given the desk's clock. Called in the speech process."""
    peripherals: frozenset[str] = frozenset()
    """Which of this computer's "webcam", "microphone" and "speaker" it uses, having none of its own."""
    face: Path | None = None
    """For a robot that is drawn on the kiosk's page: the folder of its face.html, face.css and face.js."""

    @property
    def simulated(self) -> bool:
        return self.driver is None


def described(settings: RobotSettings) -> Robot:
    """The robot that `kind` names."""
    plugin, describe = next(found for found in robot_plugins(settings.plugins) if found[0].name == settings.kind)
    with plugin.blamed():
        robot: Robot = describe(settings)
    return robot


def robot_of(site: Site) -> Robot:
    return described(site.table(RobotSettings))


def bodies(site: Site | None) -> list[Body]:
    """Of every robot that this site could have, its own first."""
    settings = site.table(RobotSettings) if site else RobotSettings()
    kinds = settings.kind, *(plugin.name for plugin, _ in robot_plugins(settings.plugins))
    return [described(settings.model_copy(update={"kind": kind})).body for kind in kinds]
