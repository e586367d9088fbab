"""The `[robot.pantilt]` table of `site.toml`."""

from pathlib import Path

from deploy.site.tables import Table


class PanTiltSettings(Table):
    heading = "robot.pantilt"

    device: Path = Path("/dev/ttyACM0")
    """The Maestro's command port, in its USB Dual Port mode. Pan is on channel 0, and tilt on channel 1."""
    voice: str = "en-gb"
    """One of those that `espeak-ng --voices` lists."""
