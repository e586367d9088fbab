"""Checks of an iCub. They only look and ask: nothing moves or speaks."""

import math
import time
from collections.abc import Callable, Iterator
from typing import Literal, TypeVar

from deploy.doctor import Finding
from deploy.robots.driver import LinkError
from deploy.robots.icub.driver import IcubDriver
from deploy.robots.icub.layout import PLACES
from deploy.robots.motions import MotionError
from deploy.site.folder import Site
from knowledge.bodies.icub import ICUB
from perception.errors import InputError

T = TypeVar("T")
WAIT_S = 12.0
SLACK_DEG = 2.0


def findings(site: Site) -> Iterator[Finding]:
    robot = site.settings.robot
    if robot.kind != "icub":
        return
    driver = IcubDriver(robot, name="doctor")
    try:
        driver.connect()
        speech = f", and so does {robot.icub.speech}" if robot.icub.speech else ""
        yield Finding("iCub", True, f"The motor boards of {robot.icub.robot} answer{speech}.")
        yield _limits(driver)
        if hot := driver.read().hot:
            yield Finding("iCub's motors", False, f"Too hot: {', '.join(hot)}. Let them cool.")
        if driver.wiring.camera:
            yield _camera(driver, calibrated=robot.icub.lens is not None)
        if robot.allow_contact:
            yield _reach(driver, "left")
            yield _reach(driver, "right")
    except InputError as error:
        yield Finding("iCub", False, str(error))
    except LinkError as error:
        mend = (
            "See that yarpserver, yarprobotinterface, the camera and iSpeak run, and check [robot.icub] in site.toml."
        )
        yield Finding("iCub", False, f"{error}. {mend}")
    finally:
        driver.close(hand_back=True)


def _limits(driver: IcubDriver) -> Finding:
    """Being narrower than the body is no fault, as the driver keeps to them, unless they rule out standing at ease."""
    narrow, unusable = [], False
    for joint in ICUB.joints:
        if joint.name in PLACES:
            board, axis = PLACES[joint.name]
            low, high = driver.limits[board][axis]
            if low > math.degrees(joint.low) + SLACK_DEG or high < math.degrees(joint.high) - SLACK_DEG:
                narrow.append(f"{joint.name} {low:g} to {high:g}")
                unusable |= not low <= math.degrees(ICUB.neutral[joint.name]) <= high
    text = f"Narrower than Usher expects, in degrees: {', '.join(narrow)}. Motions past them fail."
    if unusable:
        text += " They exclude the neutral posture; widen them in the robot's configuration."
    return Finding("iCub's joint limits", not unusable, text if narrow else "They allow all that Usher asks.")


def _camera(driver: IcubDriver, *, calibrated: bool) -> Finding:
    shape = _await(driver, lambda: None if (image := driver.picture()) is None else image.shape)
    lens = "" if calibrated else " A typical lens is assumed; copy this eye's from icubEyes.ini to [robot.icub.lens]."
    return Finding("iCub's camera", True, f"{driver.wiring.camera} sends {shape[1]} by {shape[0]} pictures.{lens}")


def _reach(driver: IcubDriver, side: Literal["left", "right"]) -> Finding:
    """The controller is asked for the place where the palm would be at ease, with the torso as it is now."""
    subject = f"iCub's {side} Cartesian controller"
    torso = {name: angle for name, angle in driver.read().joints.items() if name in ICUB.parts["torso"]}
    solution = driver.solve(side, ICUB.palm(side, {**ICUB.neutral, **torso}))
    _await(driver, lambda: solution.done() or None)
    try:
        solved = solution.result() is not None
    except MotionError as error:
        return Finding(subject, False, f"{error}. Reaching needs the controller and its solver; nothing else does.")
    return Finding(
        subject, solved, "It solves." if solved else "It cannot reach an easy target; check its kinematic type."
    )


def _await(driver: IcubDriver, look: Callable[[], T | None]) -> T:
    deadline = time.monotonic() + WAIT_S
    while (found := look()) is None:
        driver.read()
        if time.monotonic() > deadline:
            raise LinkError("iCub has stopped answering")
        time.sleep(0.02)
    return found
