"""What a question gets back."""

from dataclasses import dataclass
from typing import Literal

from knowledge.reasons.facts import Fact, Value
from knowledge.reasons.records import Change

Kind = Literal["why", "why_not", "what_if", "what", "how_sure", "what_next", "unknown"]


@dataclass(frozen=True)
class Asker:
    """A visitor, who is answered aloud and only about their own visit."""

    person: int | None
    """None for a voice that belongs to nobody in view."""


@dataclass(frozen=True)
class Evidence:
    fact: Fact
    t: float

    def plain(self) -> dict[str, Value]:
        fact = self.fact
        figures = {"value": fact.value, "threshold": fact.threshold, "relation": fact.relation, "unit": fact.unit}
        return {"fact": fact.name, **figures, "person": fact.person, "t": round(self.t, 2)}


@dataclass(frozen=True)
class Claim:
    """A counterfactual that a fork has borne out: with these changes at this tick, the action is taken or is not."""

    tick: int
    changes: tuple[Change, ...]
    action: str
    person: int | None
    taken: bool


@dataclass(frozen=True)
class Answer:
    kind: Kind
    text: str
    evidence: tuple[Evidence, ...] = ()
    claims: tuple[Claim, ...] = ()
    further: tuple["Answer", ...] = ()
    """What each further "why?" gets."""


UNKNOWN = Answer(
    "unknown",
    "I don't know. You can ask why I did or didn't do something, what I saw, how sure I am, or what I'll do next.",
)
PRIVATE = "I can only talk about your own visit."
NO_FORK = "This was recorded with a different tree, so I cannot run it again to see what I would have done."
