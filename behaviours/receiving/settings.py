"""The `[reception]` table of `site.toml`."""

from typing import Annotated

from pydantic import Field

from behaviours.languages.texts import TRANSLATABLE
from perception.settings import Section

Text = Annotated[str, Field(min_length=1, max_length=500)]
Spoken = Annotated[str, Field(min_length=1, max_length=500), *TRANSLATABLE]


class Topic(Section):
    """A place that visitors ask the way to, or a common question."""

    title: Spoken
    """As on the kiosk's button and, for a room, as in the appointments."""
    words: tuple[Text, ...] = ()
    """Other names for it, or examples of asking for it. Most topics need none."""
    answer: Spoken
    """What the robot says. It is recorded, so put a password in `office.notes`."""
    bearing_deg: float | None = Field(default=None, ge=-180, le=180, examples=[60])
    """Where the robot points: 0 is straight ahead of it, 90 to its left and -90 to its right."""
    button: bool = True
    """Offer it on the kiosk."""
    calls_staff: bool = False
    """After the answer, offer to call a colleague, who is told the title."""


class ReceptionSettings(Section):
    greet_within_m: float = Field(default=2.5, gt=0)
    """Someone who turns to the robot is greeted when they are this near."""
    lost_after_s: float = Field(default=6.0, gt=0)
    """A visitor who has been neither seen facing the robot nor heard for this long has gone."""
    silence_s: float = Field(default=10.0, gt=0)
    """An unanswered question is asked once more after this long. The kiosk's users get three times as long."""
    tablet_after: int = Field(default=2, ge=1)
    """The tablet and a person are offered after this many misunderstandings."""
    human_after: int = Field(default=3, ge=1)
    """After this many, staff are called to someone whose errand is stuck, and offered to anyone else."""
    early_min: float = Field(default=20.0, ge=0)
    """A visitor is told that they are early if there is this long to go."""
    late_min: float = Field(default=10.0, ge=0)
    """And that their appointment has begun, this long after its start."""
    remind_after_min: float = Field(default=5.0, gt=0)
    """A host who has not answered is reminded when their visitor has waited this long."""
    staff_after_min: float = Field(default=10.0, gt=0)
    """Staff are told when the visitor has waited this long."""
    topics: tuple[Topic, ...] = Field(default=(), max_length=500)
    """Rooms, other places and common questions."""
