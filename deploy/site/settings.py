"""All of `site.toml`."""

import re
from collections.abc import Iterator
from pathlib import Path
from zoneinfo import ZoneInfo

from pydantic import BaseModel, Field, HttpUrl, field_validator

from behaviours.config import TreeConfig
from deploy.console.settings import ConsoleSettings
from deploy.office.settings import OfficeSettings
from deploy.robots.settings import RobotSettings
from deploy.services.kiosk.settings import KioskSettings
from perception.people.settings import VisionSettings
from perception.settings import Section
from perception.speech.settings import SpeechSettings

_WITH_PASSWORD = re.compile(r"\S*/[^/\s:]*:\S+@\S+")


class RunningSettings(Section):
    camera: int | str = "robot"
    """Where pictures come from: "robot", or the number of a webcam."""
    record: bool = True
    """Record each run in the site's recordings folder. No picture or sound is ever in a recording."""
    heartbeat: HttpUrl | None = Field(default=None, repr=False, examples=["https://monitor.example/ping/reception"])
    """Fetched once a minute while the tree ticks, so that a monitoring service notices a dead PC."""

    @field_validator("camera")
    @classmethod
    def _is_not_an_address(cls, camera: int | str) -> int | str:
        """It would be taken for a file's name, and printed with any key that it holds."""
        if "://" in str(camera):
            raise ValueError('a network camera cannot be used; give "robot", or the number of a webcam')
        return camera


class SiteSettings(TreeConfig):
    timezone: ZoneInfo | None = Field(default=None, examples=["Europe/London"])
    """By default, the computer's."""
    extensions: tuple[str, ...] = ()
    """Python files in this folder that add branches to the tree; see docs/extending.md."""
    running: RunningSettings = RunningSettings()
    robot: RobotSettings = RobotSettings()
    vision: VisionSettings = VisionSettings()
    speech: SpeechSettings = SpeechSettings()
    office: OfficeSettings = OfficeSettings()
    kiosk: KioskSettings = KioskSettings()
    console: ConsoleSettings = ConsoleSettings()


def exposed_passwords(value: object, *place: str | int) -> Iterator[tuple[str | int, ...]]:
    """Where an address with a password stands in a setting that is no secret, and so may be printed or recorded."""
    if isinstance(value, BaseModel):
        for name, field in type(value).model_fields.items():
            if field.repr:
                yield from exposed_passwords(getattr(value, name), *place, name)
    elif isinstance(value, tuple):
        for number, item in enumerate(value):
            yield from exposed_passwords(item, *place, number)
    elif isinstance(value, str | Path) and _WITH_PASSWORD.fullmatch(str(value)):
        yield place
