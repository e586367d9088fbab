"""Asking for the next motion, and the answer."""

from dataclasses import dataclass
from typing import ClassVar

from behaviours.commands.base import Command
from knowledge.motion.methods import Method
from perception.percepts.base import Input


@dataclass(frozen=True)
class Improvise(Command):
    """Choose a second of motion opposite this person."""

    port: ClassVar[str] = "motion"
    person: int
    method: Method
    size: float
    speaking: bool
    seed: int | None
    """Set to begin afresh, from rest; otherwise it carries on from the last."""


@dataclass(frozen=True)
class Improvised(Input):
    method: Method
    joints: tuple[str, ...]
    postures: tuple[tuple[float, ...], ...]
    step_s: float
    belief: tuple[tuple[float, float], ...]
    """For each hidden state, its probability, and the chance that it looks like interaction."""
    energies: tuple[float, ...]
    """Evenly spaced quantiles of the candidates' free energies. The first is the chosen one's."""

    @property
    def in_step(self) -> float:
        return round(sum(probability * chance for probability, chance in self.belief), 3)
