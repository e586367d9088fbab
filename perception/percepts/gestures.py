"""A gesture, with what was measured on the person who made it."""

from dataclasses import dataclass, field

from perception.percepts.base import Input


@dataclass(frozen=True)
class Gesture(Input):
    """Sent as soon as it is recognised, again when its evidence changes, and last with `finished` set.

    `person` and `start` together identify one gesture across those reports.
    """

    person: int
    label: str
    start: float
    end: float
    confidence: float
    finished: bool = False
    qualities: dict[str, float | str | None] = field(default_factory=dict)
    """Measurements by their names in the gesture ontology; None for one that could not be seen."""
