"""The cameras, as the tick's process knows them."""

import os
from collections.abc import Iterator
from pathlib import Path
from typing import Literal

from behaviours.helping.things import TAUGHT
from behaviours.perceiving.robot import ROBOT
from deploy.robots.settings import RobotSettings
from deploy.runtime.remote import Remote
from deploy.runtime.service import Setup
from deploy.runtime.shared_latest import SharedLatest
from deploy.runtime.worker import Worker
from perception.errors import InputError
from perception.objects.calibration import Calibration
from perception.people import models
from perception.percepts.base import Input
from perception.percepts.frames import Frame
from perception.sources.addresses import DevicePath, LiveSource, is_address, is_device, stream_address
from trees.engine.moment import Moment

Source = Literal["robot"] | LiveSource | Path
PLAY, ENDED = "play", "ended"
LINGER_S = 0.5
"""How long the tree has to act on a file's last frames."""
INSET = 0.4
"""The share of the console's picture that it takes, at the bottom right."""


def camera_source(text: str | int, folder: Path = Path()) -> Source:
    if text == "robot":
        return "robot"
    if str(text).isdecimal():
        return int(text)
    path = folder / str(text)
    if is_address(str(text)) and not os.path.exists(path):
        try:
            return stream_address(str(text))
        except ValueError as error:
            raise InputError(f"The camera is wrong; {error}.") from None
    return DevicePath(path) if is_device(path) else path


class VisionService(Remote):
    def __init__(self, setup: Setup, source: Source, frames: SharedLatest[Frame] | None) -> None:
        # Here, since a worker that took long to fetch them would be taken for hung.
        models.prepare()
        super().__init__(Worker("deploy.services.vision.worker:serve", setup, source, frames))
        self._playing = False
        self._ended = False
        self._taught = TAUGHT.default
        self._ends_at: float | None = None

    def notice(self, message: object) -> None:
        super().notice(message)
        self._ended |= message == ENDED

    def lost(self) -> Iterator[Input]:
        self._taught, self._playing = TAUGHT.default, False
        return super().lost()

    def follow(self, moment: Moment) -> None:
        if not self._playing and self.worker.alive and moment.before.board.get(ROBOT.name, ROBOT.default).linked:
            self._playing = True
            self.worker.channel.send(PLAY)
        taught = moment.after.board.get(TAUGHT.name, TAUGHT.default)
        if taught != self._taught and self.ready:
            self._taught = taught
            self.worker.channel.send(taught)
        if self._ended:
            self._ends_at = self._ends_at or moment.t + LINGER_S
            self.finished = moment.t >= self._ends_at


def own_camera(setup: Setup) -> Calibration | None:
    """Its calibration. A scenario has none, since it would not show its things."""
    calibration = setup.site.table(RobotSettings).calibration
    return calibration if calibration and calibration.webcam is not None and not setup.scripted else None
