"""The `[safety]` table of `site.toml`."""

from datetime import time
from typing import Literal, Self

from pydantic import Field, field_validator, model_validator

from perception.settings import Section

Day = Literal["mon", "tue", "wed", "thu", "fri", "sat", "sun"]


class SafetySettings(Section):
    touch_stop_s: float = Field(default=10.0, ge=1)
    """A touch on the head stops the robot until this long after the hand is taken away."""
    cool_down_s: float = Field(default=300.0, ge=0)
    """The robot rests until this long after its joints stop reporting heat."""
    battery_rest_percent: float = Field(default=15.0, ge=0, le=100)
    """The robot rests when its battery is this low."""
    battery_resume_percent: float = Field(default=30.0, ge=0, le=100)
    """It goes back to work when the battery has charged past this."""
    report_outage_s: float = Field(default=20.0, ge=0)
    """Staff are told when the robot or its camera has been away this long."""
    opens: time = time(0)
    """The robot rests outside these hours. When both are the same it works round the clock."""
    closes: time = time(0)
    """Earlier than `opens` for a desk that works through the night."""
    closed_days: tuple[Day, ...] = ()
    """Such as ["sat", "sun"]."""

    @field_validator("opens", "closes")
    @classmethod
    def _is_local(cls, when: time) -> time:
        if when.tzinfo:
            raise ValueError('write it in the site\'s own time, with no offset, as in "08:00"')
        return when

    @model_validator(mode="after")
    def _resumes_above_resting(self) -> Self:
        if self.battery_resume_percent <= self.battery_rest_percent:
            raise ValueError("battery_resume_percent must be above battery_rest_percent")
        return self
