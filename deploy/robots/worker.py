"""The robot's worker process: the controller in one thread, and the camera in another."""

import contextlib
import importlib
import threading
import time
from collections import deque
from concurrent.futures import Future, ThreadPoolExecutor

from behaviours.commands.robot import Ability
from deploy.robots.controller import Controller
from deploy.robots.driver import Driver, Latch, LinkError, Solver
from deploy.robots.peripherals import Attachable
from deploy.robots.robot import described
from deploy.robots.settings import RobotSettings
from deploy.robots.sim.driver import FRAME_S, SimDriver
from deploy.robots.sim.speaking import SpeakingSimDriver
from deploy.robots.sim.stage import Stage
from deploy.runtime.channel import Channel
from deploy.runtime.clock import Clock
from deploy.runtime.shared_latest import SharedLatest
from deploy.site.folder import Site
from knowledge.bodies import Body
from knowledge.bodies.anatomy import Angles
from knowledge.bodies.silhouette import own_arms
from perception.percepts.frames import Frame

POLL_S = 0.04
CONNECTING_S = 120.0
"""Taking a robot over is many calls, and may wait for it to change its posture."""
EXPOSURE_LAG_S = 0.04
"""How long before it was asked for a real picture is taken to have been exposed."""


def serve(
    channel: Channel,
    settings: RobotSettings,
    clock: Clock,
    frames: SharedLatest[Frame] | None,
    site: Site | None = None,
) -> None:
    """Carry out the orders on `channel` until it closes; then leave the robot at rest and hand it back.

    Only with a `site` may the robot use this computer's speaker and screen.
    """
    robot = described(settings)
    driver = robot.driver() if robot.driver else SpeakingSimDriver(robot, clock, pixels=frames is not None)
    if site and isinstance(driver, Attachable):
        driver.attach(site, clock, channel.send)
    may_reach = Ability.TOUCH in robot.abilities and (robot.simulated or settings.allow_contact)
    if (may_reach and not isinstance(driver, Solver)) or (settings.allow_contact and settings.calibration):
        # Loading MuJoCo at the first reach or push would hold up a stop.
        importlib.import_module("knowledge.bodies.reaching")
    controller, camera = Controller(driver, robot.body, settings), _Camera(driver, robot.body, clock)
    filming: Future[None] = Future() if frames is None else ThreadPoolExecutor(1).submit(camera.film, frames)

    def obey(wait_s: float) -> None:
        for message in channel.receive(wait_s):
            if isinstance(message, Latch):
                controller.set_latch(message)
            elif not isinstance(message, Stage):
                controller.send(message)
            elif isinstance(driver, SimDriver):
                driver.stage(message)

    try:
        while not channel.closed.is_set():
            # First, so that nothing moves on before a stop that came while a driver call was waiting.
            obey(0.0)
            due = clock() + POLL_S
            with channel.busy(0.0 if controller.reading else CONNECTING_S):
                inputs = controller.poll(clock())
            for item in inputs:
                channel.send(item)
            camera.note(controller.reading.joints if controller.reading else None)
            if filming.done():
                filming.result()
            while (wait := due - clock()) > 0 and not channel.closed.is_set():
                obey(wait)
    finally:
        camera.ended.set()
        try:
            # A stop may have been the desk's last word.
            obey(0.0)
            while not controller.park(clock()):
                time.sleep(POLL_S)
                obey(0.0)
        finally:
            # What takes over may move the robot, and a stop must outlast a restart.
            driver.close(hand_back=not controller.frozen)


class _Camera:
    """Gives each picture the pose that the encoders had when it was taken."""

    def __init__(self, driver: Driver, robot: Body, clock: Clock) -> None:
        self._driver, self._body, self._clock = driver, robot, clock
        self._history: deque[tuple[float, Angles]] = deque(maxlen=100)
        self._linked = False
        self.ended = threading.Event()

    def note(self, joints: Angles | None) -> None:
        if joints is not None:
            self._history.append((self._clock(), dict(joints)))
        self._linked = joints is not None

    def film(self, frames: SharedLatest[Frame]) -> None:
        wait = 0.0
        while not self.ended.wait(wait):
            t, wait = self._clock(), 0.01
            if isinstance(self._driver, SimDriver):
                frames.put(self._driver.frame(t))
                wait = max(t + FRAME_S - self._clock(), 0.005)
            elif self._linked:
                # Noticing a lost link, and mending it, is the controller's job.
                with contextlib.suppress(LinkError):
                    if (image := self._driver.picture()) is not None:
                        joints = self._joints_at(t - EXPOSURE_LAG_S)
                        pose = self._body.camera(joints)
                        arms = own_arms(self._body, joints, pose, image.shape[1], image.shape[0])
                        frames.put(Frame(t, image, pose, arms, joints))

    def _joints_at(self, t: float) -> Angles:
        return min(self._history.copy(), key=lambda noted: abs(noted[0] - t))[1]
