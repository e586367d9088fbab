"""The `[reception]` table of `site.toml`."""

from pydantic import Field

from perception.settings import Section


class ReceptionSettings(Section):
    greet_within_m: float = Field(2.5, gt=0)
    """Someone who turns to the robot is greeted when they are this near."""
    lost_after_s: float = Field(6.0, gt=0)
    """A visitor who has not been seen facing the robot for this long has gone."""
