"""What is particular to an iCub. Nothing moves or speaks."""

import contextlib
import math
import time
from collections.abc import Iterator
from typing import Literal

from deploy.robots.driver import LinkError
from deploy.robots.icub.conversions import PLACES
from deploy.robots.icub.driver import IcubDriver
from deploy.robots.icub.settings import IcubSettings
from deploy.robots.motions import MotionError
from deploy.robots.settings import RobotSettings
from deploy.runtime.doctor import Finding
from deploy.site.folder import Site
from knowledge.bodies.icub import ICUB
from perception.errors import InputError

WAIT_S = 12.0
SLACK_DEG = 2.0


def findings(site: Site) -> Iterator[Finding]:
    robot = site.table(RobotSettings)
    icub = site.table(IcubSettings)
    if icub.lens is None and icub.camera != "":
        yield Finding(
            "iCub's lens", True, "A typical one is assumed. Copy this eye's from icubEyes.ini to robot.icub.lens."
        )
    driver = IcubDriver(robot, name="doctor")
    try:
        # A link that is down is reported for every kind of robot, by `senses`.
        with contextlib.suppress(InputError, LinkError):
            driver.connect()
            yield _joints(driver)
            yield _limits(driver)
            if icub.camera != "":
                yield _camera(driver)
            if robot.allow_contact:
                yield _reach(driver, "left")
                yield _reach(driver, "right")
    finally:
        driver.close(hand_back=True)


def _joints(driver: IcubDriver) -> Finding:
    counts = ", ".join(f"{board} {len(limits)}" for board, limits in driver.found.limits.items())
    lacking = [name for name in ICUB.names if name in driver.absent]
    return Finding("iCub's joints", True, f"{counts}." + (f" It moves without {', '.join(lacking)}." * bool(lacking)))


def _camera(driver: IcubDriver) -> Finding:
    """Whether the desk gets pictures from anywhere is judged by `senses`."""
    none = "This model has none, so running.camera must name a webcam or a video."
    return Finding("iCub's camera", True, f"Found at {port}." if (port := driver.found.camera) else none)


def _limits(driver: IcubDriver) -> Finding:
    """Being narrower than the body is no fault, as the driver keeps to them, unless they rule out standing at ease."""
    narrow, unusable = [], False
    for joint in ICUB.joints:
        if joint.name in PLACES and joint.name not in driver.absent:
            board, axis = PLACES[joint.name]
            low, high = driver.found.limits[board][axis]
            if low > math.degrees(joint.low) + SLACK_DEG or high < math.degrees(joint.high) - SLACK_DEG:
                narrow.append(f"{joint.name} {low:g} to {high:g}")
                unusable |= not low <= math.degrees(ICUB.neutral[joint.name]) <= high
    text = f"Narrower than Usher expects, in degrees: {', '.join(narrow)}. Motions past them fail."
    if unusable:
        text += " They exclude the neutral posture; widen them in the robot's configuration."
    return Finding("iCub's joint limits", not unusable, text if narrow else "They allow all that Usher asks.")


def _reach(driver: IcubDriver, side: Literal["left", "right"]) -> Finding:
    """The controller is asked for the place where the palm would be at ease, with the torso as it is now."""
    subject = f"iCub's {side} Cartesian controller"
    torso = {name: angle for name, angle in driver.read().joints.items() if name in ICUB.parts["torso"]}
    solution = driver.solve(side, ICUB.palm(side, {**ICUB.neutral, **torso}))
    deadline = time.monotonic() + WAIT_S
    while not solution.done():
        if time.monotonic() > deadline:
            return Finding(subject, False, "It does not answer. Restart it and its solver.")
        time.sleep(0.02)
        driver.read()
    try:
        solved = solution.result() is not None
    except MotionError as error:
        return Finding(subject, False, f"{error}. Reaching needs the controller and its solver; nothing else does.")
    return Finding(
        subject, solved, "It solves." if solved else "It cannot reach an easy target; check its kinematic type."
    )
