"""The nodes that a set of runs reached, and those that none did."""

from collections.abc import Iterable
from dataclasses import dataclass

from knowledge.reasons.obstacles import Shape
from trees.drawing.look import PARTLY, REACHED, UNREACHED
from trees.engine.spec import lineage
from trees.runs.history import History


@dataclass(frozen=True)
class Coverage:
    shape: Shape
    reached: frozenset[int]
    """Those that were ticked at least once."""

    @classmethod
    def of(cls, shape: Shape, runs: Iterable[History]) -> "Coverage":
        patterns = {statuses for run in runs for _, statuses in run.on(shape.spec)}
        columns = enumerate(zip(*patterns, strict=True))
        # A result from an earlier tick counts, since a recording can begin in the middle of a run.
        return cls(shape, frozenset(place for place, letters in columns if set(letters) != {"-"}))

    def count(self, top: int = 0) -> tuple[int, int]:
        """How many were reached from this node down, and how many there are."""
        return len(self.reached.intersection(self.shape.under(top))), len(self.shape.under(top))

    def gaps(self, top: int = 0) -> list[int]:
        """The top node of each subtree that was never reached."""
        missed = set(self.shape.under(top)) - self.reached
        return sorted(place for place in missed if self.shape.spec[place].parent not in missed)

    @property
    def letters(self) -> str:
        """One of `TONES` for each node."""
        above_gaps = {above for gap in self.gaps() for above in lineage(self.shape.spec, gap)}
        return "".join(
            UNREACHED if place not in self.reached else PARTLY if place in above_gaps else REACHED
            for place in range(len(self.shape.spec))
        )
