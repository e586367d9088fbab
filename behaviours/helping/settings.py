"""The `[helping]` table of `site.toml`."""

from typing import Annotated

from pydantic import Field, field_validator

from behaviours.languages.texts import TRANSLATABLE, versions_of
from knowledge.helping.models import ModelName
from perception.objects.settings import MOST_KINDS, Kind, clash
from perception.settings import Section


class HelpingSettings(Section):
    things: tuple[Kind, ...] = Field(
        default=(), max_length=MOST_KINDS, examples=[[{"name": "badge", "colour": "blue", "height_m": 0.012}]]
    )
    """What lies on the desk, by colour: red, yellow, green, cyan, blue, purple, pink or #rrggbb.
    With none, the desk is not watched. More can be taught by a click in the console."""
    names: tuple[Annotated[str, Field(min_length=1, max_length=40), *TRANSLATABLE], ...] = Field(
        default=(), examples=[[{"en": "badge", "de": "Ausweis"}]]
    )
    """What those things are called in each of the site's languages."""
    least_probability: float = Field(default=0.6, ge=0, le=1)
    """The robot does not help with a step that is less likely than this."""
    ask_below: float = Field(default=0.9, ge=0, le=1)
    """It asks first when it is less sure than this which thing they want."""
    visit_gap_s: float = Field(default=120.0, gt=0)
    """Two steps of a visit are linked if they come within this time."""
    model: ModelName = "usher"
    """Or "baraglia", which predicts and helps as in Baraglia, Nagai and Asada's paper, for comparison."""

    def called(self, name: str) -> str:
        """A thing's name, with its translations if it has any."""
        return next((one for one in self.names if name in versions_of(one).values()), name)

    @field_validator("things")
    @classmethod
    def _can_be_told_apart(cls, kinds: tuple[Kind, ...]) -> tuple[Kind, ...]:
        if trouble := clash(kinds):
            raise ValueError(trouble)
        return kinds
