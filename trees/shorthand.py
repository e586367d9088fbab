"""py_trees' composites, named for how they read."""

from py_trees.behaviour import Behaviour
from py_trees.composites import Selector, Sequence


def first_of(name: str, children: list[Behaviour]) -> Behaviour:
    """The first child that does not fail, chosen afresh at each tick."""
    return Selector(name, memory=False, children=children)


def when(name: str, children: list[Behaviour]) -> Behaviour:
    """The last child, for as long as the conditions before it hold."""
    return Sequence(name, memory=False, children=children)


def in_turn(name: str, children: list[Behaviour]) -> Behaviour:
    """Each child once, in order."""
    return Sequence(name, memory=True, children=children)


def or_else(name: str, children: list[Behaviour]) -> Behaviour:
    """Each child once, in order, until one succeeds."""
    return Selector(name, memory=True, children=children)
