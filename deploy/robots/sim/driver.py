"""The simulated robot."""

from collections.abc import Callable, Mapping
from functools import cached_property
from typing import TYPE_CHECKING

from deploy.robots.driver import Reading
from deploy.robots.robot import Robot, described
from deploy.robots.settings import RobotSettings
from deploy.robots.sim.stage import Stage
from knowledge.bodies.silhouette import own_arms
from perception.percepts.frames import Frame, Image

if TYPE_CHECKING:
    from deploy.robots.sim.lobby import Lobby

FRAME_S = 1 / 15
"""The simulator's frame period. A real camera sets its own."""


def speaking_time_s(text: str) -> float:
    """About 160 words a minute."""
    return 0.3 + len(text) / 16


class SimDriver:
    """A `Driver` that starts asleep in the neutral posture. Without `pixels` it never loads MuJoCo.

    Its joints take each set-point at once, since the gate has already held that to the robot's speed.
    """

    def __init__(self, robot: Robot | str, clock: Callable[[], float], *, pixels: bool = True) -> None:
        robot = described(RobotSettings(body=robot)) if isinstance(robot, str) else robot
        self.body, self.abilities = robot.body, robot.abilities
        self.colour: int | None = None
        self.url: str | None = None
        self.said = ""
        """The last thing it was asked to say."""
        self.voices: tuple[str, ...] | None = None
        self._clock, self._pixels = clock, pixels
        self._stage = Stage()
        self._joints = dict(self.body.neutral)
        self._awake = False
        self._quiet_at = float("-inf")

    def stage(self, stage: Stage) -> None:
        self._stage = stage

    def connect(self) -> None:
        pass

    def close(self, *, hand_back: bool) -> None:
        self.colour = self.url = None

    def read(self) -> Reading:
        stage = self._stage
        hot = (self.body.parts["right_arm"] or self.body.names)[:1] if stage.hot else ()
        return Reading(
            self._joints, self._awake, self._clock() < self._quiet_at, stage.head_touched, stage.battery, hot
        )

    def picture(self) -> Image | None:
        return self._lobby.render(self._stage, self._joints) if self._pixels else None

    def frame(self, t: float) -> Frame:
        """The picture, with the very pose from which it was rendered."""
        joints = self._joints
        image, camera = self._lobby.render(self._stage, joints), self.body.camera(joints)
        return Frame(t, image, camera, own_arms(self.body, joints, camera, image.shape[1], image.shape[0]))

    def move(self, joints: Mapping[str, float]) -> None:
        if self._awake:
            # Replaced and never changed, because the camera's thread may be reading it.
            self._joints = {**self._joints, **joints}

    def wake(self) -> None:
        self._awake = True

    def rest(self) -> None:
        self._awake = False

    def say(self, text: str) -> None:
        self.said, self._quiet_at = text, self._clock() + speaking_time_s(text)

    def say_in(self, text: str, language: str) -> None:
        self.say(text)

    def hush(self) -> None:
        self._quiet_at = float("-inf")

    def light(self, colour: int | None) -> None:
        self.colour = colour

    def show(self, url: str | None) -> None:
        self.url = url

    @cached_property
    def _lobby(self) -> "Lobby":
        from deploy.robots.sim.lobby import Lobby

        return Lobby(self.body)
