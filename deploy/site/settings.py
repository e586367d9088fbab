"""All of `site.toml`."""

import re
from collections.abc import Iterator
from functools import cache
from pathlib import Path
from zoneinfo import ZoneInfo

from pydantic import BaseModel, ConfigDict, Field, HttpUrl, field_validator

from behaviours.config import TreeConfig
from deploy.site.tables import Extensions, OuterTable
from perception.people.settings import VisionSettings
from perception.settings import Section
from perception.sources.addresses import stream_address
from perception.speech.settings import SpeechSettings

IN_OTHER_FILES = {
    "phrases": "phrases.toml",
    "translations": "languages/CODE/phrases.toml",
    "gestures": "gestures.owl",
    "wording": "an extension's OWL file",
}
"""The tree's settings that `site.toml` does not hold."""
_WITH_PASSWORD = re.compile(r"\S*/[^/\s:]*:\S+@\S+")


class RunningSettings(Section):
    camera: int | str = Field(default="robot", repr=False)
    """Where pictures come from: "robot", a webcam's number or its path in /dev/v4l/by-id, or an rtsp:// address."""
    record: bool = True
    """Record each run in the site's recordings folder. No picture or sound is ever in a recording."""
    heartbeat: HttpUrl | None = Field(default=None, repr=False, examples=["https://monitor.example/ping/reception"])
    """Fetched once a minute while the tree ticks, so that a monitoring service notices a dead PC."""

    @field_validator("camera")
    @classmethod
    def _can_be_opened(cls, camera: int | str) -> int | str:
        if "://" in str(camera):
            stream_address(str(camera))
        return camera


class SiteSettings(OuterTable, TreeConfig):
    model_config = ConfigDict(extra="allow")
    heading = ""

    logo: Path | None = Field(default=None, examples=["logo.png"])
    """A PNG or JPEG picture in this folder, for the kiosk, badges and invitations."""
    colour: str = "#2455b8"
    """The colour of the kiosk's buttons. Text is darkened or lightened as far as it takes to be legible."""
    timezone: ZoneInfo | None = Field(default=None, examples=["Europe/London"])
    """The site's time zone. By default, the computer's."""
    extensions: tuple[str, ...] = ()
    """Python files or folders in this folder, or the names of installed extensions; see docs/extending.md."""
    running: RunningSettings = RunningSettings()
    vision: VisionSettings = VisionSettings()
    speech: SpeechSettings = SpeechSettings()

    @field_validator("colour")
    @classmethod
    def _is_hexadecimal(cls, colour: str) -> str:
        if not re.fullmatch(r"#([0-9a-fA-F]{3}){1,2}", colour):
            raise ValueError('give it in hexadecimal, such as "#2455b8"')
        return (colour if colour[4:] else re.sub(r"(\w)", r"\1\1", colour)).lower()


@cache
def schema(extensions: Extensions = ()) -> type[SiteSettings]:
    """With the table of every service and robot."""
    return SiteSettings.schema_for(extensions)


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
