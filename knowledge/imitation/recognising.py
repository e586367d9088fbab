"""Telling which known goal someone is working towards, before they have finished."""

from collections.abc import Sequence
from typing import NamedTuple

import numpy as np

from knowledge.imitation.reading import read_so_far
from knowledge.imitation.relations import Goal, blocks_of
from knowledge.imitation.repertoire import Learned
from knowledge.imitation.world import Layout

SOMETHING_ELSE = 0.3
"""The chance, before any move, that it is none of the known goals."""


class Guess(NamedTuple):
    goal: Goal
    belief: float


def recognise(shown: Sequence[Layout], known: Sequence[Learned], styles: Sequence[float]) -> tuple[Guess, ...]:
    """The likeliest first. What is missing from a sum of one is the chance that the moves serve none of them."""
    known = [learned for learned in known if blocks_of(learned.goal) <= set(shown[0].blocks)]
    if not known:
        return ()
    goals, uses = [learned.goal for learned in known], np.array([learned.uses for learned in known])
    weights = read_so_far(shown, goals) @ styles * uses / uses.sum() * (1 - SOMETHING_ELSE)
    beliefs = weights / (weights.sum() + SOMETHING_ELSE)
    return tuple(sorted(map(Guess, goals, beliefs.tolist()), key=lambda guess: -guess.belief))
