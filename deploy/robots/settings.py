"""The `[robot]` table of `site.toml`."""

from typing import Literal

from deploy.robots.icub.settings import IcubSettings
from deploy.robots.pepper.settings import PepperSettings
from knowledge import bodies
from knowledge.bodies.anatomy import DeskBlock
from perception.objects.calibration import Calibration
from perception.settings import Section

Kind = Literal["sim", "pepper", "icub"]


class RobotSettings(Section):
    kind: Kind = "sim"
    """The simulator, or a real robot, whose address goes in its own table below."""
    body: Literal["pepper", "icub"] = "pepper"
    """Which robot the simulator plays."""
    allow_contact: bool = False
    """Let a real robot make motions that touch something, such as a handshake."""
    dry_run: bool = False
    """Show motions in the console without sending them."""
    calibration: Calibration | None = None
    """Of the desk and the camera. A real robot moves nothing on the desk without it."""
    pepper: PepperSettings = PepperSettings()
    icub: IcubSettings = IcubSettings()

    @property
    def body_name(self) -> str:
        return self.body if self.kind == "sim" else self.kind

    @property
    def desk(self) -> DeskBlock:
        if known := self.calibration:
            return DeskBlock(known.near, known.far, known.width / 2, known.height)
        return bodies.body(self.body_name).desk
