"""How a faculty joins the root."""

from collections.abc import Sequence
from dataclasses import dataclass

from py_trees.behaviour import Behaviour


@dataclass(frozen=True)
class Branches:
    """What one faculty adds under each of the root's children."""

    perceive: Sequence[Behaviour] = ()
    predict: Sequence[Behaviour] = ()
    monitor: Sequence[Behaviour] = ()
    act: Sequence[Behaviour] = ()
    gesture: Sequence[Behaviour] = ()
