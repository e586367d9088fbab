"""What an operator can have the robot do, and the `[wizard]` table of `site.toml`."""

import re
from typing import Literal, Self, get_args

from pydantic import Field, field_validator, model_validator

from perception.settings import Section

LONGEST_LINE = 1000
FURTHEST_M = 20
Gesture = Literal["wave", "bow", "nod", "shake head", "look away", "lean in", "lean away", "offer hand"]
Landmark = Literal["visitor", "ahead", "left", "right", "up", "desk"]
Target = Landmark | float | tuple[float, ...]
"""Or a bearing in degrees, or [x, y] or [x, y, z] in metres. Left and right are the robot's."""
Part = Literal["say", "gesture", "look", "point"]
APPROVE_KEY, DECLINE_KEY = "y", "n"


def _is_within(value: object, limit: float) -> bool:
    return isinstance(value, int | float) and not isinstance(value, bool) and abs(value) <= limit


class Direction(Section):
    """Any of the four, which start together."""

    say: str | None = Field(default=None, max_length=LONGEST_LINE)
    gesture: Gesture | None = None
    look: Target | None = None
    point: Target | None = None
    language: str = Field(default="", pattern=r"^[a-z]{0,3}$")
    """That of the words. By default, the site's first."""
    for_s: float = Field(default=3.0, gt=0, le=600)
    """How long it looks or points, unless its words take longer."""

    @property
    def parts(self) -> tuple[Part, ...]:
        return tuple(part for part in get_args(Part) if getattr(self, part) is not None)

    @field_validator("say")
    @classmethod
    def _has_words(cls, text: str | None) -> str | None:
        if text is not None and not text.strip():
            raise ValueError("give it something to say")
        return text and " ".join(text.split())

    @field_validator("look", "point", mode="before")
    @classmethod
    def _is_a_target(cls, target: object) -> object:
        metres = target if isinstance(target, list | tuple) else ()
        is_place = len(metres) in (2, 3) and all(_is_within(one, FURTHEST_M) for one in metres)
        if not (is_place or target in (None, *get_args(Landmark)) or _is_within(target, 180)):
            others = f"a bearing from -180 to 180 degrees, or [x, y] or [x, y, z] within {FURTHEST_M} metres"
            raise ValueError(f"choose from {', '.join(get_args(Landmark))}, or give {others}")
        return target

    @model_validator(mode="after")
    def _does_something(self) -> Self:
        if not self.parts:
            raise ValueError(f"give at least one of {', '.join(get_args(Part))}")
        return self


class Button(Direction):
    label: str = Field(max_length=60, pattern=r"\S")
    key: str = ""
    """Its hot key."""

    @property
    def direction(self) -> Direction:
        return Direction(**self.model_dump(exclude={"label", "key"}))

    @field_validator("key", mode="before")
    @classmethod
    def _is_a_free_key(cls, key: object) -> str:
        name = str(key).lower()
        if not re.fullmatch(r"[^\W_]?|f([1-9]|1[0-2])", name):
            raise ValueError("choose one letter or digit, or F1 to F12")
        if name in (APPROVE_KEY, DECLINE_KEY):
            raise ValueError(f"{APPROVE_KEY} approves and {DECLINE_KEY} declines, so choose another key")
        return name


class WizardSettings(Section):
    enabled: bool = False
    """Let administrators direct a real robot from the Wizard page. The simulator needs no leave; see docs/wizard.md."""
    hold: tuple[str, ...] = Field(default=(), examples=[["greet"]])
    """Decisions that wait for an operator's approval."""
    take_over: bool = False
    """The robot takes no initiative until an operator hands it back."""
    buttons: tuple[Button, ...] = Field(
        default=(), max_length=100, examples=[[{"label": "Hello", "key": "h", "say": "Hello.", "gesture": "wave"}]]
    )
    """The operator's own."""

    @field_validator("buttons")
    @classmethod
    def _differ(cls, buttons: tuple[Button, ...]) -> tuple[Button, ...]:
        for field in ("label", "key"):
            given = [value for button in buttons if (value := getattr(button, field))]
            if twice := next((value for value in given if given.count(value) > 1), None):
                raise ValueError(f'two buttons have the {field} "{twice}"')
        return buttons
