"""What Usher knows of a kind of robot before it connects. Services ask this, and never for a robot's name."""

from collections.abc import Callable, Iterator
from contextlib import AbstractContextManager, contextmanager, nullcontext
from dataclasses import dataclass, replace
from pathlib import Path

from behaviours.commands.robot import Ability
from deploy.robots.driver import Driver, LinkError
from deploy.robots.settings import RobotSettings, robot_plugins
from deploy.robots.validation import are_abilities
from deploy.site.folder import Site
from knowledge.bodies import Body
from perception.speech.sound import Source

_GESTURES = {Ability.GESTURE: ("wave", "bow"), Ability.TOUCH: ("offer hand",)}
_WITH_AN_ARM = (Ability.POINT, Ability.TOUCH, Ability.PUSH, Ability.HAND_OVER)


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

    def __post_init__(self) -> None:
        if not isinstance(self.body, Body):
            raise TypeError("Robot.body must be a Body")
        if not are_abilities(self.abilities):
            raise TypeError("Robot.abilities must be a frozenset of Ability")
        if self.driver is not None and not callable(self.driver):
            raise TypeError("Robot.driver must be a class or a function that makes the driver, and not a driver")
        for ability in self.abilities:
            if lacking := [name for name in _GESTURES.get(ability, ()) if not self.body.gestures.get(name)]:
                raise ValueError(f'Robot.abilities has "{ability}", so Body.gestures needs {" and ".join(lacking)}')
            if ability in _WITH_AN_ARM and not self.body.arms:
                raise ValueError(f'Robot.abilities has "{ability}", so Body.arms needs an Arm')

    @property
    def simulated(self) -> bool:
        return self.driver is None


def described(settings: RobotSettings) -> Robot:
    """The robot that `kind` names."""
    plugin, describe = next(found for found in robot_plugins(settings.plugins) if found[0].name == settings.kind)
    with plugin.blamed():
        if not isinstance(robot := describe(settings), Robot):
            raise TypeError("`robot` must return a Robot")
    if robot.driver and plugin in settings.plugins:
        return replace(robot, driver=driver_blamed(settings)(robot.driver))
    return robot


@contextmanager
def driver_blamed(settings: RobotSettings) -> Iterator[None]:
    """Turn a mistake in an extension's driver into a message that says where."""
    try:
        yield
    except LinkError:
        raise
    except Exception:
        plugin = next((plugin for plugin in settings.plugins if plugin.name == settings.kind), None)
        with plugin.blamed() if plugin else nullcontext():
            raise


def robot_of(site: Site) -> Robot:
    return described(site.table(RobotSettings))


def bodies(site: Site | None) -> list[Body]:
    """Of every robot that this site could have, its own first."""
    settings = site.table(RobotSettings) if site else RobotSettings()
    kinds = settings.kind, *(plugin.name for plugin, _ in robot_plugins(settings.plugins))
    return [described(settings.model_copy(update={"kind": kind})).body for kind in kinds]
