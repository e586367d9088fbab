"""What `usher_probe` reports of somebody else's tree, and the moments that are made of that."""

from array import array
from base64 import b64decode
from collections import Counter
from collections.abc import Sequence
from dataclasses import dataclass, field, replace
from datetime import UTC, datetime
from functools import cached_property
from itertools import pairwise
from typing import Any, Literal, TypeVar

from knowledge.reasons.records import NodeSpec, TreeSpec
from trees.engine.interventions import Debugging, Letter
from trees.engine.moment import Moment, State
from trees.engine.spec import lineage

K = TypeVar("K")
V = TypeVar("V")
LONGEST_SUMMARY = 300
_SETTINGS = {
    "duration": "It lasts {} s.",
    "num_failures": "It gives up at failure number {}.",
    "num_success": "It repeats {} times.",
    "succeed_status": "It waits for {}.",
    "policy": "Its policy is {}.",
    "condition": "Its condition is {}.",
}


@dataclass(frozen=True)
class ProbedNode:
    id: str
    name: str
    kind: Literal["sequence", "selector", "parallel", "decorator", "condition", "action"]
    parent: int | None = None
    memory: bool = False
    base: str = ""
    """The nearest of py_trees' own classes."""
    source: str = ""
    place: str = ""
    description: str = ""
    settings: dict[str, str] = field(default_factory=dict)
    reads: dict[str, str] = field(default_factory=dict)
    writes: dict[str, str] = field(default_factory=dict)
    """Each key on the blackboard, and the name by which the node knows it."""


@dataclass(frozen=True)
class Brake:
    """As `Debugging`, with the nodes by their ids."""

    paused: bool = False
    breaks: dict[str, Letter] = field(default_factory=dict)
    hit: str = ""


@dataclass(frozen=True)
class Raised:
    node: int
    text: str


@dataclass(frozen=True)
class Report:
    """What differs from the report before. None stands for no change."""

    tick: int
    """How many have been run. It stays the same in a report of a pause, or of the end."""
    t: float
    nodes: tuple[ProbedNode, ...] | None = None
    statuses: str | None = None
    stopped: dict[int, Literal["S", "F", "R"]] | None = None
    feedback: dict[int, str] = field(default_factory=dict)
    feedback_gone: tuple[int, ...] = ()
    board: dict[str, Any] = field(default_factory=dict)
    board_gone: tuple[str, ...] = ()
    debugging: Brake | None = None
    faults: tuple[Raised, ...] = ()
    order: tuple[int | None, ...] | None = None
    times: str = ""
    """The nodes as they finished, and the clock before the first and after each, as base64 doubles."""
    script: str | None = None
    """Its name, in the first report of a script. Nothing carries over into that."""
    ended: str | None = None
    """In the last report of a script: how it failed, or empty."""
    lost: bool = False
    """The script went without a last report."""


class ProbedShape:
    def __init__(self, nodes: Sequence[ProbedNode]) -> None:
        """A `ValueError` if they are not one tree, with each parent before its children."""
        parents = [node.parent for node in nodes]
        if parents[:1] != [None] or any(parent not in range(place) for place, parent in enumerate(parents) if place):
            raise ValueError("its nodes are not a tree")
        self.nodes = nodes
        self.spec: TreeSpec = tuple(
            NodeSpec(node.name, node.kind, node.parent, node.memory, None, _description(node), node.source)
            for node in nodes
        )
        self.places = tuple(node.place for node in nodes)
        self.reads = {place: _key_names(node.reads) for place, node in enumerate(nodes)}
        self.writes = {place: _key_names(node.writes) for place, node in enumerate(nodes)}
        self.by_id = {node.id: place for place, node in enumerate(nodes)}
        self.guards = [place for place, node in enumerate(nodes) if node.base == "EternalGuard" and node.reads]
        self.leaves = sorted(set(range(len(nodes))).difference(parents))

    @cached_property
    def _by_path(self) -> dict[object, int]:
        paths: list[object] = []
        namesakes: Counter[object] = Counter()
        for node in self.nodes:
            namesakes[node.parent, node.name] += 1
            above = None if node.parent is None else paths[node.parent]
            paths.append(hash((above, node.name, namesakes[node.parent, node.name])))
        return {path: place for place, path in enumerate(paths)}

    def places_of(self, other: "ProbedShape") -> dict[int, int]:
        """Where each node of the other is here: the very node or else, as after a restart, one with the same path."""
        same = {place: self.by_id[key] for key, place in other.by_id.items() if key in self.by_id}
        taken = set(same.values())
        alike = {place: self._by_path.get(path) for path, place in other._by_path.items()}
        return {place: here for place, here in alike.items() if here is not None and here not in taken} | same

    def aligned(self, moments: Sequence[Moment]) -> list[Moment]:
        """With their nodes numbered as here. One that was not there has the status -."""
        shapes = {moment.shape for moment in moments if isinstance(moment, ProbedMoment)} - {self}
        places = {shape: self.places_of(shape) for shape in shapes}
        return [
            self._renumbered(one, places[one.shape]) if isinstance(one, ProbedMoment) and one.shape in places else one
            for one in moments
        ]

    def _renumbered(self, moment: "ProbedMoment", places: dict[int, int]) -> "ProbedMoment":
        def moved(values: dict[int, V]) -> dict[int, V]:
            return {places[place]: value for place, value in values.items() if place in places}

        letters = moved(dict(enumerate(moment.statuses)))
        statuses = "".join([letters.get(place, "-") for place in range(len(self.nodes))])
        stopped, costs, feedback = moved(moment.stopped), moved(moment.costs), moved(moment.feedback)
        return replace(moment, shape=self, statuses=statuses, stopped=stopped, costs=costs, feedback=feedback)


def _description(node: ProbedNode) -> str:
    settings = (_SETTINGS[name].format(value) for name, value in node.settings.items() if name in _SETTINGS)
    return " ".join(filter(None, (node.description, *settings)))


def _key_names(keys: dict[str, str]) -> set[str]:
    return {key if key == known else f"{key} (as {known})" for key, known in keys.items()}


@dataclass(frozen=True, kw_only=True)
class ProbedMoment(Moment):
    shape: ProbedShape = field(compare=False, repr=False)
    known: Report = field(compare=False, repr=False)
    """All the reports so far, as one."""


NO_TREE = ProbedMoment(
    tick=0,
    t=0.0,
    now=datetime.fromtimestamp(0, UTC),
    statuses="-",
    before=State(),
    shape=ProbedShape([ProbedNode("", "No tree yet", "action")]),
    known=Report(0, 0.0),
)


def advanced(last: ProbedMoment, report: Report, now: datetime) -> ProbedMoment:
    """The moment after `last`. A `ValueError` if the report does not fit its tree."""
    known = _merged(last.known if report.script is None else NO_TREE.known, report)
    shape = last.shape if report.nodes in (None, last.shape.nodes) else ProbedShape(known.nodes or ())
    statuses, stopped, brake = known.statuses or "", dict[int, str](known.stopped or {}), known.debugging or Brake()
    named = (*stopped, *report.feedback, *(fault.node for fault in report.faults))
    if (
        len(statuses) != len(shape.spec)
        or statuses.strip("SFRsfr-")
        or any(n not in range(len(statuses)) for n in named)
    ):
        raise ValueError("its statuses do not fit its tree")
    notes = {place: _guard_note(shape.nodes[place], known.board) for place in shape.guards if statuses[place] in "SFR"}
    for fault in report.faults:
        inside = list(lineage(shape.spec, fault.node))
        statuses = "".join(["F" if place in inside else letter for place, letter in enumerate(statuses)])
        notes |= dict.fromkeys(inside[1:], f'The exception from "{shape.spec[fault.node].name}" passed through it.')
    breaks = {shape.by_id[key]: letter for key, letter in brake.breaks.items() if key in shape.by_id}
    debugging = Debugging(paused=brake.paused, breaks=breaks, hit=shape.by_id.get(brake.hit))
    is_new = report.tick != last.tick or report.script is not None
    changed = (statuses, stopped, shape, debugging) != (last.statuses, last.stopped, last.shape, last.after.debugging)
    return ProbedMoment(
        tick=report.tick,
        t=report.t,
        now=now,
        statuses=statuses,
        stopped=stopped,
        faults=tuple(f'"{shape.spec[fault.node].name}" failed at {fault.text}' for fault in report.faults),
        notable=changed or (is_new and report.faults != last.known.faults),
        before=last.after if is_new else last.before,
        after=State(report.tick + 1, statuses, known.board, t=report.t, debugging=debugging),
        costs=_costs(known.order or (), report.times) if is_new else {},
        feedback=known.feedback | notes if notes else known.feedback,
        shape=shape,
        known=known,
    )


def _merged(known: Report, report: Report) -> Report:
    whole = ("nodes", "statuses", "stopped", "debugging", "order")
    kept = {name: getattr(known, name) for name in whole if getattr(report, name) is None}
    feedback = _updated(known.feedback, report.feedback, report.feedback_gone)
    return replace(report, **kept, feedback=feedback, board=_updated(known.board, report.board, report.board_gone))


def _updated(old: dict[K, V], new: dict[K, V], gone: Sequence[K]) -> dict[K, V]:
    return {key: value for key, value in (old | new).items() if key not in gone} if new or gone else old


def _costs(order: Sequence[int | None], times: str) -> dict[int, float]:
    spans = pairwise(array("d", b64decode(times)))
    return {place: end - start for place, (start, end) in zip(order, spans, strict=False) if place is not None}


def _guard_note(guard: ProbedNode, board: dict[str, Any]) -> str:
    values = (f"{key} is {summary(board[key]) if key in board else 'not set'}" for key in sorted(guard.reads))
    return f"After this tick, {', '.join(values)}."


def summary(value: Any, longest: int = LONGEST_SUMMARY) -> str:
    """A probed blackboard value in one line, as Python would write it."""
    if not isinstance(value, dict | list):
        text = repr(value)
    elif isinstance(value, dict) and "__repr__" in value:
        text = str(value["__repr__"])
    else:
        kind, parts, room = isinstance(value, dict) and value.get("__class__"), [], longest
        for name, part in value.items() if isinstance(value, dict) else ((None, item) for item in value):
            if name != "__class__" and room > 0:
                parts.append(("" if name is None else f"{name}=" if kind else f"{name}: ") + summary(part, room))
                room -= len(parts[-1]) + 2
        form = "[{1}]" if isinstance(value, list) else "{0}({1})" if kind else "{{{1}}}"
        text = form.format(kind, ", ".join(parts) + ", ..." * (room <= 0))
    return text if len(text) <= longest else text[:longest] + "..."
