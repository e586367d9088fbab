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


def graft(root: Behaviour, branches: Branches) -> None:
    """Add an extension's branches to the finished tree. A `ValueError` says why they cannot go there."""
    parts = {part.name: part for part in root.children if isinstance(part, Composite)}
    ranks = [child.name for child in parts["Act"].children]
    if branches.above not in ranks[1:]:
        raise ValueError(f'its branches cannot go above "{branches.above}"; choose from {", ".join(ranks[1:])}')
    for place, branch in enumerate(branches.act, ranks.index(branches.above)):
        parts["Act"].insert_child(branch, place)
    parts["Perceive"].add_children(list(branches.perceive))
    parts["Predict"].add_children(list(branches.predict))
    parts["Monitor"].add_children(list(branches.monitor))
    cast(Composite, parts["Gesture"].children[-1]).add_children(list(branches.gesture))
