"""The `[aggression]` table of `site.toml`."""

from pydantic import Field

from perception.settings import Section


class AggressionSettings(Section):
    settle_s: float = Field(12.0, ge=1, le=600)
    """After what looked like a blow the robot keeps still for this long. Blows closer together raise one alert."""
