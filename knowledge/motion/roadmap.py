"""A probabilistic roadmap of upper-body postures."""

from dataclasses import dataclass
from functools import cached_property

import numpy as np
from numpy.typing import NDArray

from perception.arrays import Floats

Nodes = NDArray[np.intp]


@dataclass(frozen=True, eq=False)
class Roadmap:
    """Every node can be reached from every other, in steps of one frame."""

    postures: Floats
    """(nodes, 12) departures from rest."""
    edges: Nodes
    """(2, edges): sources in order, and targets. An edge is listed as often as it is likely."""

    @cached_property
    def rest(self) -> int:
        return int(np.abs(self.postures).sum(1).argmin())

    def walks(self, start: int, count: int, steps: int, rng: np.random.Generator) -> Nodes:
        """(steps + 1, count) random walks, each beginning with `start`."""
        first, degree = self._index
        nodes = np.full((steps + 1, count), start)
        for step, draw in enumerate(rng.random((steps, count))):
            here = nodes[step]
            nodes[step + 1] = self.edges[1][first[here] + (draw * degree[here]).astype(np.intp)]
        return nodes

    @cached_property
    def _index(self) -> tuple[Nodes, Nodes]:
        degree = np.bincount(self.edges[0], minlength=len(self.postures))
        return np.cumsum(degree) - degree, degree
