"""The `[reception]` table of `site.toml`."""

from typing import Annotated, TypeVar

from pydantic import AfterValidator, Field

from behaviours.languages.texts import TRANSLATABLE, versions_of
from perception.settings import Section

Text = Annotated[str, Field(min_length=1, max_length=500)]
Spoken = Annotated[str, Field(min_length=1, max_length=500), *TRANSLATABLE]
Label = Annotated[str, Field(min_length=1, max_length=60), *TRANSLATABLE]
Name = Annotated[str, Field(pattern=r"^[a-z][a-z0-9_]*$", max_length=30)]
Named = TypeVar("Named", "VisitField", "VisitKind")


def _named_once(entries: tuple[Named, ...]) -> tuple[Named, ...]:
    names = [entry.name for entry in entries]
    if twice := [name for name in names if names.count(name) > 1]:
        raise ValueError(f'the name "{twice[0]}" is used twice')
    return entries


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


class VisitField(Section):
    """Something more that a visitor is asked for."""

    name: Name
    """Usher has a label and a question for "company", "car" and "phone"."""
    label: Label | None = None
    required: bool = False


class VisitKind(Section):
    name: Name
    """As the visitor log has it."""
    title: Label
    """As on the kiosk's button."""
    fields: Annotated[tuple[VisitField, ...], Field(max_length=8), AfterValidator(_named_once)] = ()


class Agreement(Section):
    """What every visitor has to accept before they are checked in."""

    title: Label
    text: Annotated[str, Field(min_length=1, max_length=20_000), *TRANSLATABLE]
    version: Annotated[str, Field(min_length=1, max_length=60)]
    """Kept with each visit, so change it whenever the text changes."""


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
    kinds: Annotated[tuple[VisitKind, ...], AfterValidator(_named_once)] = Field(
        default=(),
        max_length=8,
        examples=[[{"name": "meeting", "title": "Meeting", "fields": [{"name": "company"}]}]],
    )
    """Kinds of visit, each with its own fields. With two or more, visitors are asked which. See docs/kiosk.md."""
    agreement: Agreement | None = Field(
        default=None, examples=[{"title": "House rules", "text": "Stay with your host.", "version": "1"}]
    )
    """What every visitor has to accept. Its version and the time are kept with the visit."""

    def kind(self, called: str) -> VisitKind | None:
        """By its name, or its title in any language."""
        names = ((one, (one.name, one.title, *versions_of(one.title).values())) for one in self.kinds)
        return next((one for one, its in names if called.casefold() in map(str.casefold, its)), None)
