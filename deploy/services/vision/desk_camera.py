"""Whether the desk has a camera of its own, and where the console shows it."""

from deploy.runtime.service import Setup
from perception.objects.calibration import Calibration

INSET = 0.4
"""The share of the console's picture that it takes, at the bottom right."""


def own_camera(setup: Setup) -> Calibration | None:
    """Its calibration. A rehearsal has none, since it would not show the scenario's things."""
    calibration = setup.site.settings.robot.calibration
    return calibration if calibration and calibration.webcam is not None and not setup.rehearsal else None
