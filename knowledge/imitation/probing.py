"""Choosing the imitation whose yes or no will say most about which goal was meant."""

from collections.abc import Iterator, Sequence
from contextlib import suppress
from dataclasses import dataclass

from knowledge.imitation.planning import plan
from knowledge.imitation.relations import Goal, goal_of, implied, satisfied
from knowledge.imitation.repertoire import Candidate
from knowledge.imitation.world import Layout, Move
from perception.errors import InputError

SURE = 0.95
"""Above this belief, the imitation is just the shortest way to the goal."""
LEADERS = 3


@dataclass(frozen=True)
class Imitation:
    goal: Goal
    """The candidate that it sets out to reach."""
    belief: float
    target: Goal
    """That goal, with whatever is added to rule out its rivals."""
    moves: tuple[Move, ...]


def imitate(start: Layout, candidates: Sequence[Candidate]) -> Imitation:
    """One answer tells most when yes and no are equally likely. Of near equals, a likely yes and few moves win."""
    best = candidates[0]
    options = [Imitation(best.goal, best.belief, best.goal, plan(start, best.goal).moves)]
    if best.belief < SURE:
        for candidate, target in _probes(candidates):
            with suppress(InputError):
                options.append(Imitation(candidate.goal, candidate.belief, goal_of(target), plan(start, target).moves))

    def worth(option: Imitation) -> float:
        end = start.after(option.moves)
        yes = sum(one.belief for one in candidates if satisfied(one.goal, end))
        return min(yes, 1 - yes) + 0.02 * option.belief - 0.001 * len(option.moves)

    return max(options, key=worth)


def _probes(candidates: Sequence[Candidate]) -> Iterator[tuple[Candidate, Goal]]:
    """A leading goal, with one relation of each rival turned round wherever the goal allows it."""
    for leader in candidates[:LEADERS]:
        target = implied(leader.goal)
        for rival in candidates:
            if not any(relation.opposite() in target for relation in rival.goal):
                spare = [relation.opposite() for relation in rival.goal if relation not in target]
                if spare and rival.belief > 0.01:
                    target = implied((*target, spare[0]))
        yield leader, tuple(sorted(target))
