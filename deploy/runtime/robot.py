"""The robot port: the pilot in its own process or, on a virtual clock, in this one."""

from collections.abc import Iterable, Iterator

from behaviours.commands.base import Order
from behaviours.commands.robot import RobotState
from deploy.processes.slot import Slot
from deploy.processes.worker import Worker
from deploy.robots.sim.stage import Stage
from deploy.runtime.remote import READY, Remote
from deploy.runtime.service import Service, Setup
from perception.percepts.base import Input
from perception.percepts.frames import Frame


class RemoteRobot(Remote):
    def __init__(self, setup: Setup, frames: Slot[Frame] | None) -> None:
        super().__init__(
            Worker("deploy.robots.process:serve", setup.site.settings.robot, setup.clock, frames), ("robot",)
        )

    def stage(self, stage: Stage) -> None:
        self.worker.link.send(stage, newest_only=True)

    def notice(self, message: object) -> None:
        super().notice(READY if isinstance(message, RobotState) and message.linked else message)

    def lost(self) -> Iterator[Input]:
        yield RobotState(detail="Its driver was restarted.")
        yield from super().lost()


class VirtualRobot(Service):
    ports = ("robot",)

    def __init__(self, setup: Setup) -> None:
        from deploy.robots.pilot import Pilot
        from deploy.robots.sim.driver import SimDriver
        from knowledge.bodies import body

        settings, self._t = setup.site.settings.robot, 0.0
        self.driver = SimDriver(settings.body, lambda: self._t, pixels=False)
        self.stage, self._pilot = self.driver.stage, Pilot(self.driver, body(settings.body), settings)

    def send(self, order: Order) -> None:
        self._pilot.send(order)

    def poll(self, t: float) -> Iterable[Input]:
        self._t = t
        return self._pilot.poll(t)
