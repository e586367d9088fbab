"""Pepper, over qi."""

import contextlib
import time
from collections.abc import Mapping

from behaviours.commands.robot import Ability
from deploy.robots.driver import LinkError, Reading
from deploy.robots.pepper import life
from deploy.robots.pepper.camera import PepperCamera, Resolution, purge
from deploy.robots.pepper.connection import Connection
from deploy.robots.pepper.motors import REST, WAKE, PepperMotors, Power
from deploy.robots.pepper.senses import DIAGNOSIS, Senses
from deploy.robots.pepper.settings import PepperSettings
from deploy.robots.pepper.tablet import Tablet
from deploy.robots.pepper.voice import PepperVoice
from deploy.robots.settings import RobotSettings
from perception.errors import InputError
from perception.percepts.frames import Image

NEEDED = ("ALMemory", "ALMotion", "ALAutonomousLife", "ALTextToSpeech", "ALLeds", "ALVideoDevice")
_ALWAYS = frozenset({Ability.LOOK, Ability.SPEAK, Ability.GESTURE, Ability.POINT, Ability.TOUCH, Ability.LIGHT})


def greet(connection: Connection, language: str) -> None:
    """Open the connection and see that the robot is ready. Changes nothing on it."""
    connection.open()
    present = connection.services()
    if missing := [name for name in NEEDED if name not in present]:
        raise LinkError(f"Pepper is still starting (waiting for {', '.join(missing)})")
    connection.fetch(*NEEDED, *present & {DIAGNOSIS})
    installed = connection.call("ALTextToSpeech.getAvailableLanguages")
    if not installed:
        raise LinkError("Pepper is still starting (waiting for its voices)")
    if language not in installed:
        raise InputError(f'site.toml: robot.pepper.language is "{language}"; this Pepper has {", ".join(installed)}.')


class PepperDriver:
    """Only `connect`, `close` and `picture` ever wait for the network."""

    def __init__(self, settings: RobotSettings) -> None:
        self._settings, self._dry_run = settings.table(PepperSettings), settings.dry_run
        self.abilities = self._fixed = _ALWAYS | ({Ability.LISTEN} if self._settings.microphone else set())
        self.voices: tuple[str, ...] | None = ()
        self._quality = Resolution()
        self._connections: list[Connection] = []
        self._tablet: Tablet | None = None
        self._camera: PepperCamera | None = None
        self._senses: Senses | None = None
        self._power: Power | None = None
        # A stall of the network should not reload the page under a visitor's fingers.
        self._page: list[str | None] = []

    def connect(self) -> None:
        self._connections = [Connection(self._settings), Connection(self._settings)]
        self._robot, video = self._connections
        greet(self._robot, self._settings.language)
        # Ending Autonomous Life changes the posture, which a dry run must not.
        again = self._power is not None
        self._found_as, undisturbed = ("", False) if self._dry_run else life.take_over(self._robot, again=again)
        if not undisturbed:
            self._page = []
        self._voice, self._motors = PepperVoice(self._robot, self._settings.language), PepperMotors(self._robot)
        self.voices = tuple(sorted(self._voice.voices))
        # What was asked for before the link was lost may be stale by now.
        self._voice.hush()
        self._robot.call("ALLeds.reset", "FaceLeds")
        video.open()
        camera = PepperCamera(video, self._quality)
        self._tablet = Tablet(self._robot, self._page)
        self._note_abilities()
        self._senses = Senses(self._robot, self._senses)
        self._power = Power(self._robot, self._senses, self._motors, self._power)
        self._camera = camera

    def close(self, *, hand_back: bool) -> None:
        camera, tablet, self._camera, self._tablet = self._camera, self._tablet, None, None
        if tablet:
            tablet.end()
        # A frozen robot would tidy up late, undoing the next connection's work. That one purges instead.
        if camera and self._senses and self._senses.answering:
            with contextlib.suppress(LinkError):
                self._tidy(hand_back=hand_back)
        for connection in self._connections:
            connection.close()
        if tablet:
            tablet.join()
        self._connections = []

    def read(self) -> Reading:
        senses, motors, power = self._senses, self._motors, self._power
        assert senses
        assert power
        if not all(connection.is_open for connection in self._connections):
            raise LinkError("the connection to Pepper has dropped")
        senses.update()
        motors.tend()
        if not self._dry_run:
            if senses.life != "disabled":
                raise LinkError("Autonomous Life was switched on again")
            power.update()
        self._note_abilities()
        awake = senses.awake and not motors.change and senses.checked > motors.settled
        return Reading(
            senses.joints,
            awake,
            self._voice.speaking(),
            senses.touched,
            senses.battery,
            senses.hot,
            fault=power.fault,
            disabled=power.disabled,
        )

    def picture(self) -> Image | None:
        camera = self._camera
        return camera.picture() if camera else None

    def move(self, joints: Mapping[str, float]) -> None:
        self._motors.move(joints)

    def wake(self) -> None:
        self._motors.take_posture(WAKE)

    def rest(self) -> None:
        assert self._power
        self._power.expect_rest()
        self._motors.take_posture(REST)

    def withdraw(self) -> None:
        self._motors.withdraw()

    def say(self, text: str) -> None:
        self._voice.say(text)

    def say_in(self, text: str, language: str) -> None:
        self._voice.say(text, language)

    def hush(self) -> None:
        self._voice.hush()

    def light(self, colour: int | None) -> None:
        self._robot.start("ALLeds.fadeRGB", "FaceLeds", 0xFFFFFF if colour is None else int(colour), 0.0)

    def show(self, url: str | None) -> None:
        assert self._tablet
        self._tablet.want(url)

    def _note_abilities(self) -> None:
        self.abilities = self._fixed | ({Ability.SHOW_PAGE} if self._tablet and self._tablet.present else set())

    def _tidy(self, *, hand_back: bool) -> None:
        robot, self._page = self._robot, []
        calls = [robot.start("ALTextToSpeech.stopAll"), robot.start("ALLeds.reset", "FaceLeds")]
        if robot.has(Tablet.service):
            calls.append(robot.start("ALTabletService.hideWebview"))
        with contextlib.suppress(LinkError):
            purge(robot, within_s=0.5)
        # Life would stand it up again.
        if hand_back and not (self._dry_run or (self._power and self._power.rested_by_staff)):
            if self._motors.change:
                self._motors.change.done(3.0)
            calls += life.hand_back(robot, self._found_as)
        until = time.monotonic() + 0.5
        for call in calls:
            call.done(until - time.monotonic())
