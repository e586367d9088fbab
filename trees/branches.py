"""How a faculty joins the root."""

from collections.abc import Sequence
from dataclasses import dataclass
from typing import cast

from py_trees.behaviour import Behaviour
from py_trees.composites import Composite

from trees.engine.vetting import named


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
    """Add an extension's branches to the finished tree. A `TypeError` or `ValueError` says why they cannot go there."""
    _check(branches)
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


def _check(branches: object) -> None:
    if not isinstance(branches, Branches):
        raise TypeError(f"`branches` returned {named(branches)}; return Branches(act=[node]), or the like")
    seen: set[Behaviour] = set()
    for field in ("perceive", "predict", "monitor", "act", "gesture"):
        nodes = getattr(branches, field)
        if not isinstance(nodes, Sequence) or isinstance(nodes, str):
            raise TypeError(f"`{field}` of Branches is {named(nodes)}; give a list of nodes, as in {field}=[node]")
        for node in nodes:
            _check_node(node, field, seen)


def _check_node(node: object, field: str, seen: set[Behaviour]) -> None:
    if not isinstance(node, Behaviour):
        advice = "call it to make a node" if callable(node) else "give a py_trees Behaviour"
        raise TypeError(f"`{field}` of Branches holds {named(node)}; {advice}")
    if not hasattr(node, "children"):
        raise TypeError(f"the __init__ of {type(node).__name__} must call super().__init__")
    if node in seen:
        raise ValueError(f'"{node.name}" is in the tree twice; make a node for each place')
    if not isinstance(decision := getattr(node, "decision", None), str | None):
        raise TypeError(f'the `decision` of "{node.name}" is {named(decision)}; give its name as text')
    seen.add(node)
    for child in node.children:
        _check_node(child, field, seen)
