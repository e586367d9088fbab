"""The `[emergency]` table of `site.toml`."""

from typing import Annotated

from pydantic import Field

from behaviours.languages.texts import TRANSLATABLE
from perception.settings import Section

Text = Annotated[str, Field(pattern=r"\w", max_length=200, coerce_numbers_to_str=True)]
Spoken = Annotated[Text, *TRANSLATABLE]


class EmergencySettings(Section):
    number: Text | None = Field(default=None, examples=["112"])
    """The number that visitors are told to call. Without it they are told to call the emergency services."""
    way_out: Spoken | None = Field(default=None, examples=["through the main doors, behind you"])
    """Given in a fire, a gas leak or an evacuation."""
    assembly_point: Spoken | None = Field(default=None, examples=["the car park across the road"])
    """Where everyone gathers in an evacuation."""
    defibrillator: Spoken | None = Field(default=None, examples=["on the wall to my left"])
    """Where it is. Given when someone is ill or hurt."""
    words: tuple[Text, ...] = Field(default=(), max_length=500)
    """Further words that always raise the alert, such as a code word or those of another language."""
    repeat_s: float = Field(default=30.0, ge=5, le=600)
    """The alert is repeated this often until staff acknowledge it, and gradually less often after ten times."""
    hold_s: float = Field(default=600.0, ge=30, le=86_400)
    """The desk does no other work for this long after a report, unless staff end it or it is called a false alarm."""
    fall_answer_s: float = Field(default=6.0, ge=2, le=60)
    """Someone who has fallen is asked twice if they are all right, and has this long to answer each time."""
