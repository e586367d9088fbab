"""Words from a visitor, however they were given."""

from dataclasses import dataclass
from typing import Literal

from perception.percepts.base import Input

LONGEST_UTTERANCE = 500
"""Characters. Each source refuses more."""


@dataclass(frozen=True)
class Heard(Input):
    text: str
    """Empty when someone spoke and nothing could be made out."""
    source: Literal["robot", "microphone", "kiosk", "console", "scripted"]
    confidence: float = 1.0
    person: int | None = None
    """Who spoke, where the source knows. Otherwise it is taken to be whoever is being served."""

    @property
    def is_typed(self) -> bool:
        return self.source in ("kiosk", "console")


@dataclass(frozen=True)
class OwnVoice:
    """The robot can be heard in the room until this time on the desk's clock."""

    until: float = 0.0
