"""A goal is a conjunction of spatial relations, kept in a form in which equivalent goals are equal."""

from collections.abc import Iterable
from functools import lru_cache
from itertools import permutations
from typing import Literal, NamedTuple

from knowledge.imitation.world import Layout, the
from perception.errors import InputError

Kind = Literal["left of", "above"]
KINDS: tuple[Kind, Kind] = ("left of", "above")
"""One for each axis of a cell."""


class Relation(NamedTuple):
    """`first` is in an earlier column or row than `second`, however far away."""

    first: str
    kind: Kind
    second: str

    def holds(self, layout: Layout) -> bool:
        axis = KINDS.index(self.kind)
        return layout[self.first][axis] < layout[self.second][axis]

    def opposite(self) -> "Relation":
        return Relation(self.second, self.kind, self.first)


Goal = tuple[Relation, ...]
"""Sorted, and without any relation that follows from the others. Make one with `goal_of`."""


def implied(relations: Iterable[Relation]) -> frozenset[Relation]:
    """The transitive closure."""
    known = set(relations)
    while more := {Relation(a, k, d) for a, k, b in known for c, j, d in known if b == c and k == j} - known:
        known |= more
    return frozenset(known)


def goal_of(relations: Iterable[Relation]) -> Goal:
    """The transitive reduction. Refuses relations that contradict each other."""
    return _reduced(frozenset(relations))


@lru_cache(maxsize=16_384)
def _reduced(stated: frozenset[Relation]) -> Goal:
    known = implied(stated)
    if cycle := sorted(one for one in stated if one.opposite() in known):
        raise InputError(f"that goal contradicts itself: no board has {in_words(cycle)}.")
    derived = {Relation(a, k, d) for a, k, b in known for c, j, d in known if b == c and k == j}
    return tuple(sorted(stated - derived))


def satisfied(goal: Goal, layout: Layout) -> bool:
    return all(relation.holds(layout) for relation in goal)


def blocks_of(goal: Goal) -> set[str]:
    return {block for first, _, second in goal for block in (first, second)}


def every_relation(blocks: tuple[str, ...]) -> list[Relation]:
    return [Relation(first, kind, second) for kind in KINDS for first, second in permutations(blocks, 2)]


def true_of(layout: Layout) -> tuple[Relation, ...]:
    pairs = list(permutations(zip(layout.blocks, layout.cells, strict=True), 2))
    return tuple(Relation(a, KINDS[axis], b) for axis in (0, 1) for (a, p), (b, q) in pairs if p[axis] < q[axis])


def in_words(relations: Iterable[Relation]) -> str:
    """For example "the badges above the book and the pen left of the book"."""
    return " and ".join(f"{the(first)} {kind} {the(second)}" for first, kind, second in relations)
