"""The simulator's camera on a virtual clock, which waits while each frame is drawn and read."""

from collections.abc import Iterable

from behaviours.helping.things import TAUGHT
from deploy.robots.sim.driver import FRAME_S, SimDriver
from deploy.runtime.service import Service, Setup
from deploy.services.vision.pipeline import VisionPipeline
from perception.percepts.base import Input
from trees.engine.moment import Moment


class LockstepVision(Service):
    def __init__(self, setup: Setup, driver: SimDriver) -> None:
        self.sight, self._driver = VisionPipeline(setup, fixed=False), driver
        self._due = 0.0
        self._taught = TAUGHT.default

    def poll(self, t: float) -> Iterable[Input]:
        if t < self._due:
            return ()
        self._due += FRAME_S
        return self.sight.see(self._driver.frame(t))

    def follow(self, moment: Moment) -> None:
        if (taught := moment.after.board.get(TAUGHT.name, TAUGHT.default)) != self._taught:
            self._taught = taught
            self.sight.desk.teach(taught)
