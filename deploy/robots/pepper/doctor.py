"""Checks of a real Pepper. None takes it over or moves it, so they can run beside the desk."""

import contextlib
import statistics
import time
from collections.abc import Iterator, Sequence

from behaviours.languages.texts import english_name
from deploy.robots.driver import LinkError
from deploy.robots.pepper.camera import PepperCamera, Resolution, purge
from deploy.robots.pepper.connection import Connection
from deploy.robots.pepper.driver import greet
from deploy.robots.pepper.settings import PepperSettings
from deploy.robots.pepper.tablet import Tablet
from deploy.robots.pepper.voice import voices_among
from deploy.runtime.doctor import Finding
from deploy.site.folder import Site
from perception.errors import InputError

_NAME = "usher_doctor"
_WATCH_S = 2.0


def findings(site: Site) -> Iterator[Finding]:
    return examine(site.table(PepperSettings), site.settings.languages)


def examine(settings: PepperSettings, languages: Sequence[str] = ()) -> Iterator[Finding]:
    try:
        with contextlib.closing(Connection(settings)) as robot:
            greet(robot, settings.language)
            yield Finding("Pepper", True, f"answers at {settings.url}, and speaks {settings.language}.")
            if languages:
                yield _voices(robot, languages)
            yield _network(robot)
            yield _life(robot)
            yield _camera(robot)
            yield _tablet(robot)
    except (InputError, LinkError) as error:
        yield Finding("Pepper", False, str(error))


def _voices(robot: Connection, languages: Sequence[str]) -> Finding:
    """A language with no voice is still served on the tablet, so only the first is a fault."""
    installed = voices_among(robot.call("ALTextToSpeech.getAvailableLanguages"))
    if lacking := ", ".join(english_name(code) for code in languages if code not in installed):
        text = f"none for {lacking}, which only the kiosk will show; install that on the robot."
        return Finding("Pepper's voices", languages[0] in installed, text)
    return Finding("Pepper's voices", True, f"{', '.join(installed[code] for code in languages)}.")


def _network(robot: Connection) -> Finding:
    def round_trip_ms() -> float:
        began = time.monotonic()
        robot.call("ALMotion.robotIsWakeUp")
        return 1000 * (time.monotonic() - began)

    usual_ms = statistics.median(round_trip_ms() for _ in range(9))
    advice = "" if usual_ms < 80 else " Motion will be jerky; use 5 GHz Wi-Fi or a cable."
    return Finding("Pepper's network", not advice, f"a round trip takes {usual_ms:.0f} ms.{advice}")


def _life(robot: Connection) -> Finding:
    state = robot.call("ALAutonomousLife.getState")
    if state == "safeguard":
        return Finding(
            "Pepper's life", False, "is in safeguard after a push, a fall or a fault; press its chest button."
        )
    return Finding("Pepper's life", True, f"is {state}.")


def _camera(robot: Connection) -> Finding:
    try:
        camera, pictures, began = PepperCamera(robot, Resolution(), _NAME), 0, time.monotonic()
        while time.monotonic() - began < _WATCH_S:
            pictures += camera.picture() is not None
            time.sleep(0.01)
        rate = pictures / (time.monotonic() - began)
    finally:
        purge(robot, _NAME)
    if not pictures:
        return Finding("Pepper's camera", False, "sends no pictures; restart the robot.")
    advice = "" if rate >= 5 else " Gestures will be missed; use 5 GHz Wi-Fi or a cable."
    return Finding("Pepper's camera", not advice, f"sends {rate:.0f} pictures a second.{advice}")


def _tablet(robot: Connection) -> Finding:
    subject = "Pepper's tablet"
    if Tablet.service not in robot.services():
        return Finding(subject, False, "does not answer; it starts minutes after the robot, and NAOqi 2.9 may lack it.")
    robot.fetch(Tablet.service)
    if robot.call("ALTabletService.getWifiStatus") != "CONNECTED":
        return Finding(subject, False, "is not on Wi-Fi, so it cannot load the kiosk; join it to this PC's network.")
    return Finding(subject, True, "is on Wi-Fi.")
