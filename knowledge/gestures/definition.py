"""One gesture, as the ontology defines it."""

from dataclasses import dataclass

from knowledge.reasons.facts import Fact


@dataclass(frozen=True)
class Condition:
    test: Fact
    """A quality and its bound, with no value yet."""
    met: str
    unmet: str
    unseen: str
    """What to say in each case; empty where the ontology gives no words."""


@dataclass(frozen=True)
class Definition:
    label: str
    name: str
    """As it is spoken: "a punch"."""
    synonyms: tuple[str, ...]
    aggressive: bool
    conditions: tuple[Condition, ...]
