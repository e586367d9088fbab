"""The `[offers]` table of `site.toml`."""

from typing import Annotated, Literal

from pydantic import Field, field_validator

from behaviours.languages.texts import TRANSLATABLE
from perception.settings import Section

Occasion = Literal["check-in", "directions", "no answer"]
Metres = Annotated[float, Field(ge=-20, le=20)]


class Offerable(Section):
    name: Annotated[str, Field(min_length=1, max_length=100), *TRANSLATABLE]
    """As it follows "I can offer you"."""
    after: Occasion
    at: tuple[Metres, Metres] | None = None
    """Where it lies on the desk: metres ahead of the robot, and to its left."""
    calls_staff: bool = False


class OfferSettings(Section):
    things: tuple[Offerable, ...] = Field(
        default=(),
        examples=[
            [
                {"name": "a map", "after": "directions", "at": [0.7, 0.4]},
                {"name": "a colleague's help", "after": "no answer", "calls_staff": True},
            ]
        ],
    )
    """What the robot offers after a "check-in", after "directions", and after a question to which it has "no answer".
    It points to where the thing is `at`, in metres ahead and to its left. Without vision.read_faces it just asks."""
    watch_s: float = Field(default=4.0, ge=1, le=20)
    """How long it watches for cues before it asks."""
    prior: Literal["usual", "uniform"] = "usual"
    """What cues mean until the site has taught it: what they usually do, or nothing."""
    model: Literal["usher", "lee-breazeal"] = "usher"
    """ "lee-breazeal" reads and learns by our reconstruction of that paper, for comparison. Each has its memory."""
    show_state: bool = False
    """Show by nods, leaning and the eyes' colour that it is ready, busy, or wants a badge back."""
    badges: bool = False
    """Ask those who sign out to leave their badge."""

    @field_validator("things")
    @classmethod
    def _one_for_each_occasion(cls, things: tuple[Offerable, ...]) -> tuple[Offerable, ...]:
        if len({thing.after for thing in things}) < len(things):
            raise ValueError("give each thing a different `after`, since the robot makes one offer at a time")
        return things
