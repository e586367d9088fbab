"""The goals that a demonstration could have had, and how well each explains it."""

import math
from collections.abc import Iterable, Sequence
from dataclasses import dataclass
from functools import lru_cache
from itertools import combinations

import numpy as np

from knowledge.imitation.distances import Goals
from knowledge.imitation.manners import Demonstration
from knowledge.imitation.world import Goal, Layout, Relation, goal_of, true_of
from perception.arrays import Floats

MOST_CANDIDATES = 5_000


@dataclass(frozen=True)
class GoalEvidence:
    goals: tuple[Goal, ...]
    fit: Floats
    """By goal and style: how much likelier the demonstration is than if its moves had been made at random."""
    prior: Floats


def read(shown: Sequence[Layout], known: Iterable[Goal] = ()) -> GoalEvidence:
    """Weigh the goals that hold on the last board: all the short ones, and the longer that are known or fit better."""
    course, true = Demonstration(shown), true_of(shown[-1])
    blocks = shown[0].blocks
    short, complete = _candidates(true, blocks)
    goals, fits = short.goals, [course.fit(short, finished=True)]
    if complete:
        return GoalEvidence(goals, fits[0], _priors(short))
    priors, seen, best = [_priors(short)], set(goals), 0.0
    more = {goal for goal in known if set(goal) <= set(true)}
    while (scores := np.concatenate(fits).sum(axis=1) * np.concatenate(priors) ** 0.5).max() > best:
        best = scores.max()
        more |= {goal_of((*goals[leader], relation)) for leader in np.argsort(-scores)[:3] for relation in true}
        if not (more := more - seen):
            break
        longer = Goals(sorted(more), blocks)
        goals, seen = goals + longer.goals, seen | more
        fits.append(course.fit(longer, finished=True))
        priors.append(_priors(longer))
    return GoalEvidence(goals, np.concatenate(fits), np.concatenate(priors))


def read_so_far(shown: Sequence[Layout], goals: Sequence[Goal]) -> Floats:
    """The fit of each of these goals to a demonstration that may not be over."""
    return Demonstration(shown).fit(Goals(goals, shown[0].blocks), finished=False)


@lru_cache(maxsize=256)
def _candidates(true: tuple[Relation, ...], blocks: tuple[str, ...]) -> tuple[Goals, bool]:
    """The shortest conjunctions of these relations, and whether that is all of them."""
    found: dict[Goal, None] = {}
    for size in range(1, len(true) + 1):
        if len(found) + math.comb(len(true), size) > MOST_CANDIDATES:
            return Goals(list(found), blocks), False
        found |= dict.fromkeys(map(goal_of, combinations(true, size)))
    return Goals(list(found), blocks), True


def _priors(goals: Goals) -> Floats:
    """Each further relation halves the chance, which the goals of one length share."""
    relations = 2 * len(goals.blocks) * (len(goals.blocks) - 1)
    by_size = np.array([0.5**size / math.comb(relations, size) for size in range(goals.sizes.max() + 1)])
    return np.asarray(by_size[goals.sizes])
