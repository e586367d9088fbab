"""The `[aggression]` table of `site.toml`."""

from pydantic import Field

from knowledge.gestures.ontology import LEAST_CONFIDENCE
from perception.settings import Section


class AggressionSettings(Section):
    settle_s: float = Field(default=12.0, ge=1, le=600)
    """After what looked like a blow the robot keeps still for this long. Blows closer together raise one alert."""
    least_confidence: float = Field(default=LEAST_CONFIDENCE, ge=0.5, le=0.99)
    """How sure the robot must be of a blow to call staff. Higher gives fewer false alarms, and misses more."""
