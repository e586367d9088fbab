"""The tick: inputs in, a moment out, and nothing else touched."""

from collections.abc import Callable, Iterable
from datetime import datetime

from py_trees.behaviour import Behaviour
from py_trees.common import Status
from py_trees.composites import Composite

from behaviours.commands.base import Outcome
from behaviours.config import TreeConfig
from behaviours.desk import Desk
from behaviours.leaves.leaf import Leaf
from behaviours.perceiving.people import PEOPLE, SERVING
from knowledge.reasons.records import Check
from perception.percepts.base import Input
from perception.percepts.people import Person
from trees.engine.control import Control
from trees.engine.faults import Containment, Recorded
from trees.engine.guard import Guard, ranks_of
from trees.engine.moment import Moment, State
from trees.engine.spec import STATUSES, depth_first, spec_of, statuses_of, timed
from trees.root import usher

TICK_S = 0.05
Builder = Callable[[Desk], Behaviour]


class Engine:
    """Given the same state, times and inputs, it always produces the same moments."""

    def __init__(self, config: TreeConfig, build: Builder = usher) -> None:
        self.desk = Desk(config)
        self.root = build(self.desk)
        self.nodes = list(depth_first(self.root))
        for index, node in enumerate(self.nodes):
            if isinstance(node, Leaf):
                node.index = index
        self.spec = spec_of(self.nodes)
        self.desk.arbiter.ranks = ranks_of(self.nodes, self.spec)
        self._containment = Containment(self.desk, self.nodes)
        self._guard = Guard(self.desk, self.nodes, self.spec)
        self.state = State()
        self.checks: tuple[Check, ...] = ()
        """The last tick's. A pause keeps those of the nodes that it holds up."""
        self._control = Control(self.desk, self.nodes, self.spec)
        self._places = {node: place for place, node in enumerate(self.nodes)}
        self._pattern: object = None

    def tick(self, t: float, now: datetime, inputs: Iterable[Input] = (), recorded: Recorded | None = None) -> Moment:
        """Pass `recorded` to run a past tick again. A site's plain py_trees nodes then only repeat their statuses."""
        desk, before, inbox = self.desk, self.state, tuple(inputs)
        desk.open(before.tick, t, now, inbox)
        self._containment.recorded = recorded
        self._guard.open()
        for outcome in desk.received(Outcome):
            desk.arbiter.settle(outcome)
        whole = self._control.obey()
        costs: dict[Behaviour, float] = {}
        for _ in timed(self.root.tick() if whole else self._control.tick_vital(t - before.t), costs):
            pass
        self._guard.undo_writes()
        statuses = statuses_of(self.nodes, costs)
        if not whole:
            statuses = self._held_over(before.statuses, statuses)
        self.checks = tuple(desk.checks)
        self._control.conclude(before.statuses, statuses)
        self._save(before.tick + 1, statuses)
        people = desk.board.values.get(PEOPLE.name, ())
        return Moment(
            tick=before.tick,
            t=t,
            now=now,
            before=before,
            inputs=inbox,
            statuses=statuses,
            decisions=tuple(desk.decisions),
            said=tuple(desk.said),
            checks=self.checks,
            people=people,
            serving=desk.board.values.get(SERVING.name),
            orders=tuple(desk.arbiter.orders),
            faults=self._containment.faults(),
            notable=self._is_notable(statuses, people),
            after=self.state,
            costs={self._places[node]: cost for node, cost in costs.items()},
        )

    def restore(self, state: State) -> None:
        desk, self.state, self._pattern = self.desk, state, None
        desk.board.values, desk.started, desk.grounds = dict(state.board), dict(state.started), dict(state.grounds)
        desk.arbiter.held, desk.arbiter.issued = dict(state.held), state.issued
        self._control.adopt(state.debugging)
        for node, letter in zip(self.nodes, state.statuses or "-" * len(self.nodes), strict=True):
            node.status = STATUSES[letter.upper()]
        for node in self.nodes:
            if isinstance(node, Composite):
                running = [child for child in node.children if child.status is Status.RUNNING]
                node.current_child = next(iter(running or node.children), None)

    def _is_notable(self, statuses: str, people: tuple[Person, ...]) -> bool:
        desk, before = self.desk, self._pattern
        self._pattern = (
            statuses,
            [(check.node, [fact.holds for fact in check.facts]) for check in desk.checks],
            {(person.id, person.engagement) for person in people},
            self._control.state,
        )
        return bool(desk.decisions or desk.said) or self._pattern != before

    def _held_over(self, before: str, statuses: str) -> str:
        """During a pause, the rest of the tree goes on showing the last whole tick."""
        vital, desk = self._control.vital, self.desk
        desk.checks += [check for check in self.checks if check.node not in vital and statuses[check.node] != "-"]
        pairs = zip(before or statuses, statuses, strict=True)
        return "".join(now if node in vital or now == "-" else then for node, (then, now) in enumerate(pairs))

    def _save(self, tick: int, statuses: str) -> None:
        desk = self.desk
        desk.grounds = {node: check for node, check in desk.grounds.items() if self._still_guards(node, statuses)}
        self.state = State(
            tick,
            statuses,
            dict(desk.board.values),
            dict(desk.arbiter.held),
            desk.arbiter.issued,
            dict(desk.started),
            dict(desk.grounds),
            desk.t,
            self._control.state,
        )

    def _still_guards(self, condition: int, statuses: str) -> bool:
        """Whether a sequence that remembers this condition's success is still running."""
        node = self.spec[condition].parent
        while node is not None and statuses[node] in "Ss":
            node = self.spec[node].parent
        return node is not None and statuses[node] == "R" and self.spec[node].memory
