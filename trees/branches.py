"""How a faculty joins the root."""

from collections.abc import Sequence
from dataclasses import dataclass
from typing import cast

from py_trees.behaviour import Behaviour
from py_trees.composites import Composite


@dataclass(frozen=True)
class Branches:
    """What one faculty adds under each of the root's children."""

    perceive: Sequence[Behaviour] = ()
    predict: Sequence[Behaviour] = ()
    monitor: Sequence[Behaviour] = ()
    act: Sequence[Behaviour] = ()
    gesture: Sequence[Behaviour] = ()
    above: str = "Wait"
    """For a site's extension: the branch of Act that its own `act` branches outrank."""


def vital(subtree: Behaviour) -> Behaviour:
    """Mark a subtree that keeps people safe.

    It is ticked during a pause, cannot be forced, and takes the robot's parts from any other. No extension can go above
    it in Act, and an exception in it counts as a hazard.
    """
    vars(subtree)["vital"] = True
    return subtree


def graft(root: Behaviour, branches: Branches) -> None:
    """Add an extension's branches to the finished tree. A `ValueError` says why they cannot go there."""
    parts = {part.name: part for part in root.children if isinstance(part, Composite)}
    acts = parts["Act"].children
    first = 1 + max(place for place, act in enumerate(acts) if getattr(act, "vital", False))
    ranks = [act.name for act in acts[first:]]
    if branches.above not in ranks:
        raise ValueError(f'its branches cannot go above "{branches.above}"; choose from {", ".join(ranks)}')
    for branch in (*branches.perceive, *branches.predict, *branches.monitor, *branches.act, *branches.gesture):
        for node in branch.iterate():
            vars(node)["vital"] = False
    for place, branch in enumerate(branches.act, first + ranks.index(branches.above)):
        parts["Act"].insert_child(branch, place)
    parts["Perceive"].add_children(list(branches.perceive))
    parts["Predict"].add_children(list(branches.predict))
    parts["Monitor"].add_children(list(branches.monitor))
    cast(Composite, parts["Gesture"].children[-1]).add_children(list(branches.gesture))
