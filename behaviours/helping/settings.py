"""The `[helping]` table of `site.toml`."""

from typing import Literal

from pydantic import Field, field_validator

from perception.objects.settings import MOST_KINDS, Kind, clash
from perception.settings import Section


class HelpingSettings(Section):
    things: tuple[Kind, ...] = Field(
        default=(), max_length=MOST_KINDS, examples=[[{"name": "badge", "colour": "blue", "height_m": 0.012}]]
    )
    """What lies on the desk, by colour: red, yellow, green, cyan, blue, purple, pink or #rrggbb.
    With none, the desk is not watched. More can be taught by a click in the console."""
    least_probability: float = Field(default=0.6, ge=0, le=1)
    """The robot does not help with a step that is less likely than this."""
    ask_below: float = Field(default=0.9, ge=0, le=1)
    """It asks first when it is less sure than this which thing they want."""
    visit_gap_s: float = Field(default=120.0, gt=0)
    """Two steps of a visit are linked if they come within this time."""
    model: Literal["usher", "paper"] = "usher"
    """ "paper" predicts and helps as in Baraglia et al., for comparison."""

    @field_validator("things")
    @classmethod
    def _can_be_told_apart(cls, kinds: tuple[Kind, ...]) -> tuple[Kind, ...]:
        if trouble := clash(kinds):
            raise ValueError(trouble)
        return kinds
