"""The robot port: the controller in its own process or, on a virtual clock, in this one."""

from collections.abc import Iterable, Iterator, Sequence
from dataclasses import replace

from behaviours.commands.base import Cancel, Order, Start
from behaviours.commands.robot import RobotCommand, RobotState
from behaviours.perceiving.robot import STOPPED, StaffStop
from deploy.robots.driver import Latch
from deploy.robots.peripherals import EchoCancelling, FaceShowing, FaceState
from deploy.robots.robot import described
from deploy.robots.settings import RobotSettings
from deploy.robots.sim.stage import Stage
from deploy.runtime.remote import READY, Remote
from deploy.runtime.service import Service, Setup, Ticking
from deploy.runtime.shared_latest import SharedLatest
from deploy.runtime.worker import Worker
from perception.percepts.base import Input
from perception.percepts.frames import Frame
from perception.speech.sound import Played


class RobotService(Service):
    """Takes the stop button straight from the inbox to the controller, so that a stop needs nothing of the tree."""

    ports: tuple[str, ...] = ("robot",)
    latch = Latch()
    stopped_in_console = False
    """Whether staff pressed the button themselves, and not a scenario."""

    def pass_on(self, latch: Latch) -> None:
        raise NotImplementedError

    def meet(self, loop: Ticking) -> None:
        pressed = bool(loop.engine.state.board.get(STOPPED.name))
        self.latch = Latch(pressed, loop.setup.site.config.safety.touch_stop_s)
        self.pass_on(self.latch)

    def heed(self, inputs: Sequence[Input]) -> None:
        for message in inputs:
            if isinstance(message, StaffStop):
                self.latch = replace(self.latch, pressed=message.held)
                self.pass_on(self.latch)


class RemoteRobot(RobotService, Remote):
    def __init__(self, setup: Setup, frames: SharedLatest[Frame] | None) -> None:
        settings = setup.site.table(RobotSettings)
        super().__init__(Worker("deploy.robots.worker:serve", settings, setup.clock, frames, setup.site), ("robot",))
        self._clock, self._touched = setup.clock, False

    def pass_on(self, latch: Latch) -> None:
        self.worker.channel.send(latch)

    def meet(self, loop: Ticking) -> None:
        super().meet(loop)
        for service in loop.services:
            if isinstance(service, Remote):
                service.worker.overhear = self._overhear
        self._listeners = [service for service in loop.services if isinstance(service, EchoCancelling)]
        self._screens = [service for service in loop.services if isinstance(service, FaceShowing)]
        self.worker.overhear = self._share

    def stage(self, stage: Stage) -> None:
        self.worker.channel.send(stage, newest_only=True)

    def notice(self, message: object) -> None:
        if isinstance(message, RobotState):
            self._note_touch(touched=message.head_touched)
        super().notice(READY if isinstance(message, RobotState) and message.linked else message)

    def lost(self) -> Iterator[Input]:
        self._note_touch(touched=False)
        self.pass_on(self.latch)
        yield RobotState(detail="Its driver was restarted.")
        yield from super().lost()

    def _note_touch(self, *, touched: bool) -> None:
        if self._touched:
            self.latch = replace(self.latch, touched_at=self._clock())
        self._touched = touched

    def _share(self, message: object) -> None:
        """From the robot's channel, since sound does not wait for a tick."""
        if isinstance(message, Played):
            for listener in self._listeners:
                listener.hear_played(message)
        elif isinstance(message, FaceState):
            for screen in self._screens:
                screen.show_face(message)

    def _overhear(self, message: object) -> None:
        """From the console's channel, so that a stop gets through even while a leaf holds up the tick."""
        if isinstance(message, StaffStop):
            self.stopped_in_console = message.held
            if message.held:
                self.pass_on(replace(self.latch, pressed=True))


class VirtualRobot(RobotService):
    def __init__(self, setup: Setup) -> None:
        from deploy.robots.controller import Controller
        from deploy.robots.sim.driver import SimDriver

        settings, self._t = setup.site.table(RobotSettings), 0.0
        self.driver = SimDriver(described(settings), lambda: self._t, pixels=False)
        self.stage, self._controller = self.driver.stage, Controller(self.driver, self.driver.body, settings)

    def pass_on(self, latch: Latch) -> None:
        self._controller.set_latch(latch)

    def send(self, order: Order) -> None:
        self._controller.send(order)

    def poll(self, t: float) -> Iterable[Input]:
        self._t = t
        return self._controller.poll(t)


class Relay:
    """It uses the leaf's own handle, so a failure on the robot reaches that leaf, which tries again."""

    def __init__(self) -> None:
        self.services: Sequence[Service] = ()
        self._handle: int | None = None
        self._passed: Start | None = None

    def note(self, order: Order) -> None:
        if isinstance(order, Start):
            self._handle = order.handle
        elif order.handle == self._handle:
            self._handle = None

    def keep(self, command: RobotCommand | None) -> None:
        """Have the robot carry this out for as long as the leaf holds its handle."""
        wanted = Start(self._handle, command) if command and self._handle is not None else None
        if wanted != self._passed:
            orders = [self._passed and Cancel(self._passed.handle, RobotCommand.port), wanted]
            for robot in (service for service in self.services if RobotCommand.port in service.ports):
                for order in filter(None, orders):
                    robot.send(order)
            self._passed = wanted
