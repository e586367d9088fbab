"""What a robot borrows from this computer: its webcam, microphone, speaker and screen."""

from collections.abc import Callable, Mapping
from dataclasses import dataclass
from typing import Protocol, runtime_checkable

from deploy.robots.robot import robot_of
from deploy.runtime.clock import Clock
from deploy.site.folder import Site
from perception.speech.sound import Played

WEBCAM = 0


@dataclass(frozen=True)
class FaceState:
    """What the script in `Robot.face` is to draw, as values for JSON. Times in it are `time.monotonic`'s."""

    values: Mapping[str, object]


@runtime_checkable
class Attachable(Protocol):
    """A driver that uses this computer's speaker or screen. Unless it is attached, as for the doctor, it is silent."""

    def attach(self, site: Site, clock: Clock, send: Callable[[object], None]) -> None:
        """Called once, before `connect`. Any thread may `send` an input, an `FaceState` or what is `Played`."""


@runtime_checkable
class EchoCancelling(Protocol):
    def hear_played(self, played: Played) -> None:
        """A service's method, which is called outside the tick's thread."""


@runtime_checkable
class FaceShowing(Protocol):
    def show_face(self, expression: FaceState) -> None:
        """A service's method, which is called outside the tick's thread."""


def equipped(site: Site) -> Site:
    """With the webcam and the microphone on for a robot that has none of its own, unless the site has chosen."""
    borrowed, tables = robot_of(site).peripherals, dict[str, object]()
    if "webcam" in borrowed and site.settings.running.camera == "robot":
        tables["running"] = {"camera": WEBCAM}
    if "microphone" in borrowed and "microphone" not in site.settings.speech.model_fields_set:
        tables["speech"] = {"microphone": True}
    return site.overridden(tables, site.folder / "site.toml") if tables else site
