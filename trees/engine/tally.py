"""What became of each node in one tick: whether it was ticked, its status, and what it cost."""

from collections.abc import Iterable, Iterator, Mapping, Sequence
from operator import attrgetter
from time import perf_counter

from py_trees.behaviour import Behaviour
from py_trees.common import Status

from trees.engine.spec import STATUSES, statuses_of

_STATUS = attrgetter("status")
_LETTERS = {status: letter for letter, status in STATUSES.items()}


class Tally:
    def __init__(self, nodes: Sequence[Behaviour]) -> None:
        self._nodes, self._places = nodes, {node: place for place, node in enumerate(nodes)}
        self._ticked: dict[Behaviour, Status] = {}
        self._last: object = None
        self._statuses = ""
        self._valid: list[Behaviour] = []
        """Those that were ticked or have a status. Any other gets one only by being ticked."""
        self._were: list[Status] = []
        self._free: dict[int, float] = {}
        self.costs: dict[int, float] = {}
        """See `Moment.costs`."""
        self.stopped: dict[int, str] = {}
        """See `Trace.stopped`."""

    def forget(self) -> None:
        """Call when statuses have been set from outside a tick."""
        self._last = None

    def count(self, ticking: Iterator[Behaviour]) -> Iterator[Behaviour]:
        """Pass a tick on. py_trees yields each node as it finishes, after its children."""
        self._ticked, self.costs = {}, {}
        ticked, costs, places = self._ticked, self.costs, self._places
        last = perf_counter()
        for node in ticking:
            if node in places:
                costs[places[node]], ticked[node] = perf_counter() - last, node.status
            yield node
            last = perf_counter()

    def close(self, skipped: Iterable[Mapping[Behaviour, Status]], unyielded: Iterable[Behaviour]) -> str:
        """The tick's statuses, which are spelt out afresh only if they differ from the last tick's."""
        ticked = {node: node.status for node in unyielded} | self._ticked
        for subtree in skipped:
            ticked.update(subtree)
        if ticked != self._last or list(map(_STATUS, self._valid)) != self._were:
            self._last, self._statuses = ticked, statuses_of(self._nodes, ticked)
            self._valid = [
                node
                for node, letter in zip(self._nodes, self._statuses, strict=True)
                if letter != "-" or node in ticked
            ]
            self._were = list(map(_STATUS, self._valid))
            placed = {self._places[node]: status for node, status in ticked.items()}
            self._free = dict.fromkeys(placed, 0.0)
            stopped = [place for place in placed if self._statuses[place] == "-"]
            self.stopped = {place: _LETTERS[placed[place]] for place in stopped if placed[place] is not Status.INVALID}
        self.costs = self._free | self.costs
        return self._statuses
