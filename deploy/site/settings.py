"""All of `site.toml`."""

from zoneinfo import ZoneInfo

from pydantic import Field, HttpUrl

from behaviours.policy import Policy
from deploy.console.settings import ConsoleSettings
from deploy.kiosk.settings import KioskSettings
from deploy.office.settings import OfficeSettings
from deploy.robots.settings import RobotSettings
from perception.people.settings import VisionSettings
from perception.settings import Section
from perception.speech.settings import SpeechSettings


class RunningSettings(Section):
    camera: int | str = "robot"
    """Where pictures come from: "robot", or the number of a webcam."""
    record: bool = True
    """Record each run in the site's recordings folder. No picture or sound is ever in a recording."""
    heartbeat: HttpUrl | None = Field(default=None, repr=False, examples=["https://monitor.example/ping/reception"])
    """Fetched once a minute while the tree ticks, so that a monitoring service notices a dead PC."""


class SiteSettings(Policy):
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
