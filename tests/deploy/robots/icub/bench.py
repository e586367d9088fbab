"""What the tests use to work a stand-in iCub."""

import contextlib
import time
from pathlib import Path

from behaviours.commands.base import Outcome, Start
from behaviours.commands.robot import RobotState
from deploy.robots.controller import Controller
from deploy.robots.driver import LinkError
from deploy.robots.icub import install, launch
from deploy.robots.icub.doctor import findings
from deploy.robots.icub.driver import IcubDriver
from deploy.runtime.worker import Worker
from deploy.site.folder import open_site
from knowledge.bodies.icub import ICUB
from tests.deploy.robots.pepper.waiting import until

SIZE = (322, 240)
"""YARP pads rows of this width."""


def connect(driver):
    def attempt():
        with contextlib.suppress(LinkError):
            driver.connect()
            return driver

    return until(attempt)


def changed(standin, **icub):
    return standin.settings.model_copy(update={"icub": standin.settings.icub.model_copy(update=icub)})


@contextlib.contextmanager
def inside(standin, function, *args):
    """The first message of a function of inside.py, which runs in the stand-in's namespace until the block ends."""
    prefix = launch.prefix(install.find(), str(standin.settings.icub.stand_in))
    worker = Worker(f"tests.deploy.robots.icub.inside:{function}", *args, prefix=prefix)
    try:
        yield worker.channel.receive(60)[0]
    finally:
        worker.stop(grace_s=0)


def ask(standin, *questions):
    """Each is a port and a message, put as another program on the robot's network would."""
    with inside(standin, "ask", questions) as replies:
        return replies


def examine(settings):
    site = open_site(None)
    return list(findings(site.overridden({"robot": settings.model_dump(exclude_unset=True)}, site.folder)))


def carry_out(standin, *commands):
    """Their outcomes through the controller, all at once, and the joints just then."""
    driver, inputs = IcubDriver(standin.settings), []
    controller = Controller(driver, ICUB, standin.settings)

    def so_far(kind):
        inputs.extend(controller.poll(time.monotonic()))
        return [item for item in inputs if isinstance(item, kind)]

    try:
        until(lambda: any(state.linked for state in so_far(RobotState)))
        for handle, command in enumerate(commands):
            controller.send(Start(handle, command))
        return until(lambda: len(ended := so_far(Outcome)) == len(commands) and ended), controller.reading.joints
    finally:
        driver.close(hand_back=True)


def solved(driver, side, target):
    solution = driver.solve(side, target)
    until(lambda _: solution.done(), driver)
    return solution.result()


def loss(driver):
    """Why `read` fails, once it does."""
    try:
        until(lambda _: False, driver)
    except LinkError as error:
        return str(error)


def descendants(pid):
    children = [int(c) for path in Path(f"/proc/{pid}/task").glob("*/children") for c in path.read_text().split()]
    return children + [grandchild for child in children for grandchild in descendants(child)]


def is_running(pid):
    try:
        return Path(f"/proc/{pid}/stat").read_text().rpartition(") ")[2][0] != "Z"
    except (FileNotFoundError, ProcessLookupError):
        return False


def keep_reading(driver, seconds):
    """The readings of that long a time, for showing that something does not happen."""
    readings, end = [], time.monotonic() + seconds
    until(lambda reading: readings.append(reading) or time.monotonic() > end, driver)
    return readings
