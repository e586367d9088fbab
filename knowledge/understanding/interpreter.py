"""One meaning for each utterance, in the light of the open question and the site."""

from collections.abc import Iterable, Mapping, Sequence
from dataclasses import dataclass, field
from pathlib import Path

from perception.percepts.speech import Asking, Heard, Meaning
from perception.sources.calendars.appointment import Appointment
from perception.sources.staff_list import Colleague


@dataclass(frozen=True)
class Wording:
    """All of a site that bears on what words mean."""

    folders: Sequence[Path]
    """Of examples, each named for its language: the shipped ones, then the site's own."""
    languages: Sequence[str] = ("en",)
    """Those that the desk speaks."""
    topics: Mapping[str, Sequence[str]] = field(default_factory=dict)
    """By title: the topic's answer, then its other words."""
    words: Mapping[str, Sequence[str]] = field(default_factory=dict)
    """The site's own examples, by label."""
    buttons: Mapping[str, str] = field(default_factory=dict)
    """The label that each text on the kiosk's buttons stands for. A topic's title needs no entry."""


class Interpreter:
    def __init__(self, wording: Wording) -> None:
        self._wording = wording

    def know(self, staff: Sequence[Colleague], appointments: Iterable[Appointment]) -> None:
        """Take the people whose names are likely to be said."""

    def interpret(self, heard: Heard, asking: Asking = "opening") -> Meaning:
        intent, _, kind = self._wording.buttons.get(heard.text, "none").partition(".")
        return Meaning(heard, intent, kind, asking=asking)
