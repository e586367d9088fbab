"""Every change of status in a run, and matching the nodes of trees that are not quite the same."""

from collections import Counter
from collections.abc import Iterable, Iterator
from contextlib import closing, contextmanager
from dataclasses import dataclass, field, replace
from pathlib import Path
from typing import Any, NamedTuple

from knowledge.reasons.records import NodeSpec, TreeSpec
from perception.errors import InputError
from trees.engine.moment import Moment
from trees.engine.transcript import Line
from trees.recording.archive import Archive
from trees.recording.format import Header
from trees.recording.probed import ProbedMoment
from trees.recording.probed_timeline import read_probed
from trees.recording.reader import Recording
from trees.recording.timeline import Timeline, within

Identity = tuple[tuple[str, int], ...]
"""The names from below the root down, each with its number among siblings of that name."""


class Change(NamedTuple):
    t: float
    statuses: str
    spec: TreeSpec


@dataclass(frozen=True)
class History:
    name: str
    settings: dict[str, Any] = field(default_factory=dict)
    changes: tuple[Change, ...] = ()
    end: float = 0.0
    lines: tuple[Line, ...] = ()

    @property
    def start(self) -> float:
        return self.changes[0].t if self.changes else 0.0

    @property
    def spec(self) -> TreeSpec:
        """Every node that its tree has had."""
        return merged(change.spec for change in self.changes)

    def continued(self, timeline: Timeline, spec: TreeSpec) -> "History":
        """With what the timeline has beyond its end. `spec` is for moments that do not bring their own."""
        changes, end = list(self.changes), self.end
        for moment in timeline.outcomes(self.end):
            change, end = Change(moment.t, moment.returned, spec_at(moment, spec)), moment.t
            if not changes or change.statuses != changes[-1].statuses or change.spec is not changes[-1].spec:
                changes.append(change)
        return replace(self, changes=tuple(changes), end=end, lines=tuple(timeline.lines(end)))

    def between(self, since: float, until: float, name: str) -> "History":
        earlier = [change._replace(t=since) for change in self.changes if change.t <= since][-1:]
        changes = *earlier, *(change for change in self.changes if since < change.t <= until)
        return History(name, self.settings, changes, until, tuple(within(self.lines, since, until)))

    def on(self, spec: TreeSpec) -> Iterator[tuple[float, str]]:
        """The time and statuses of each change, for the nodes of this tree. One that the run lacked has -."""
        places: dict[int, list[int | None] | None] = {}
        for t, statuses, own in self.changes:
            if id(own) not in places:
                places[id(own)] = None if identities(own) == identities(spec) else places_in(own, spec)
            found = places[id(own)]
            yield t, statuses if found is None else "".join(["-" if at is None else statuses[at] for at in found])


def spec_at(moment: Moment, usual: TreeSpec) -> TreeSpec:
    return moment.shape.spec if isinstance(moment, ProbedMoment) else usual


@contextmanager
def opened(path: Path) -> Iterator[tuple[Timeline, Header | None]]:
    """A recording's statuses and words, without running its tree again. That of a probed tree has no header."""
    if probed := read_probed(path):
        yield probed, None
        return
    with closing(Recording(path)) as recording:
        header = recording.header
    with closing(Archive(lambda: [path], None)) as archive:
        if not archive.last:
            raise InputError(f"{path}: the recording ends before its first tick.")
        yield archive, header


def read_history(path: Path) -> History:
    with opened(path) as (timeline, header):
        settings = header.config.model_dump(mode="json") if header else {}
        return History(path.name, settings).continued(timeline, header.spec if header else ())


def identities(spec: TreeSpec) -> list[Identity]:
    found: list[Identity] = []
    namesakes: Counter[tuple[int | None, str]] = Counter()
    for node in spec:
        namesakes[node.parent, node.name] += 1
        own = node.name, namesakes[node.parent, node.name]
        found.append(() if node.parent is None else (*found[node.parent], own))
    return found


def places_in(other: TreeSpec, spec: TreeSpec) -> list[int | None]:
    """Where the other tree has each node of `spec`."""
    theirs = {identity: place for place, identity in enumerate(identities(other))}
    return [theirs.get(identity) for identity in identities(spec)]


def merged(specs: Iterable[TreeSpec]) -> TreeSpec:
    """One tree with the nodes of all."""
    nodes: dict[Identity, NodeSpec] = {}
    children: dict[Identity, list[Identity]] = {}
    for spec in {id(spec): spec for spec in specs}.values():
        for identity, node in zip(identities(spec), spec, strict=True):
            if identity not in nodes:
                nodes[identity], children[identity] = node, []
                if identity:
                    children[identity[:-1]].append(identity)
    found: list[NodeSpec] = []

    def add(identity: Identity, parent: int | None) -> None:
        found.append(replace(nodes[identity], parent=parent))
        place = len(found) - 1
        for child in children[identity]:
            add(child, place)

    add((), None)
    return tuple(found)
