"""The tick: inputs in, a moment out, and nothing else touched."""

import logging
from collections import deque
from collections.abc import Callable, Iterable
from dataclasses import replace
from datetime import datetime

from py_trees.behaviour import Behaviour
from py_trees.composites import Composite

from behaviours.commands.base import Outcome, Start
from behaviours.commands.office import Alert
from behaviours.config import TreeConfig
from behaviours.desk import Desk
from behaviours.leaves.leaf import Leaf
from behaviours.perceiving.people import PEOPLE, SERVING
from behaviours.revision import REVISED, SettingsRevised, revised
from knowledge.reasons.records import Check
from perception.percepts.base import Input
from perception.percepts.people import Person
from trees.engine.control import Control
from trees.engine.faults import contain, is_built_in, vet
from trees.engine.guard import Guard, ranks_of, vital_roots
from trees.engine.lifecycle import Observers, set_up, shut_down
from trees.engine.moment import LiveRecord, Moment, State
from trees.engine.scope import Scope, as_text
from trees.engine.skipping import Skipper
from trees.engine.spec import STATUSES, current_child, depth_first, spec_of
from trees.engine.tally import Tally
from trees.engine.tape import Tape
from trees.root import usher

log = logging.getLogger(__name__)
TICK_S = 0.05
Builder = Callable[[Desk], Behaviour]


class Engine:
    """Given the same state, times and inputs, it always produces the same moments."""

    def __init__(self, config: TreeConfig, build: Builder = usher) -> None:
        self.desk = Desk(config)
        self._first_config = config
        self._scope = Scope()
        with self._scope.entered(live=False):
            self.root = self.desk.tree.root = build(self.desk)
        self.nodes = list(depth_first(self.root))
        for index, node in enumerate(self.nodes):
            if isinstance(node, Leaf):
                node.index = index
        self.spec = spec_of(self.nodes)
        self.desk.arbiter.ranks = ranks_of(self.nodes, self.spec)
        self._skipper = Skipper(self.desk, self.root, [self.nodes[place] for place in vital_roots(self.spec)])
        self._added = {place: node for place, node in enumerate(self.nodes) if not is_built_in(node)}
        for node in self._added.values():
            vet(node, self.desk)
        for node in {self.root, *self._added.values()}:
            contain(node, self.desk)
        self._tape = Tape(self.desk, self.nodes, self._scope)
        self._observers = Observers(self.desk)
        self._guard = Guard(self.desk, self.nodes, self.spec)
        self.state = State()
        self.checks: tuple[Check, ...] = ()
        """The last tick's. A pause keeps those of the nodes that it holds up."""
        self._control = Control(self.desk, self.nodes, self.spec, self._tape)
        self._tally = Tally(self.nodes)
        self._stopped: dict[int, str] = {}
        self._pattern: object = None

    def setup(self) -> None:
        """Call every node's `setup`. Only for a tree that is to run live. An `InputError` names one that fails."""
        self._guard.open()
        with self._scope.entered(live=True):
            set_up(self.root)
        self._guard.undo_writes()
        self.restore(replace(self.state, board=self.desk.board.values.copy()))
        for place, node in self._added.items():
            for client in node.blackboards:
                self.desk.board.reads[place] |= client.read
                self.desk.board.writes[place] |= client.write | client.exclusive

    def shutdown(self) -> None:
        """Interrupt what extensions are doing, and call every node's `shutdown`."""
        self.desk.faults = []
        with self._scope.entered(live=True):
            shut_down(self.root.iterate(), interrupting=self._added.values())
        for fault in self.desk.faults:
            log.error("%s", fault)
        self._scope.close()

    def forget(self, redact: Callable[[str], str]) -> None:
        """Pass the feedback messages and py_trees' blackboard through `redact`."""
        self._scope.forget(redact)
        for node in self._added.values():
            node.feedback_message = redact(as_text(node.feedback_message))

    def tick(self, t: float, now: datetime, inputs: Iterable[Input] = (), recorded: LiveRecord | None = None) -> Moment:
        """Pass `recorded` to run a past tick again. Plain py_trees nodes then only repeat what they did."""
        desk, before, inbox = self.desk, self.state, tuple(inputs)
        desk.open(before.tick, t, now, inbox)
        self._tape.open(recorded.calls if recorded else None)
        self._guard.open()
        for revision in desk.received(SettingsRevised):
            desk.board.values[REVISED.name] = revision
            desk.config = revision.applied_to(self._first_config)
        for outcome in desk.received(Outcome):
            desk.arbiter.settle(outcome)
        whole = self._control.obey()
        self._scope.advance(t, before.t, paused=not whole)
        self._skipper.open(may_skip=whole and not self._control.state.forced and not desk.tree.visitors)
        with self._scope.entered(live=not recorded):
            ticking = self._tally.count(self.root.tick() if whole else self._control.tick_vital(t - before.t))
            if whole and not recorded:
                self._observers.watch(ticking)
            else:
                deque(ticking, 0)
        live = recorded or self._live_record()
        desk.faults += live.faults
        self._guard.undo_writes()
        statuses = self._tally.close(self._skipper.skipped, self._tape.ticked)
        if whole:
            self._stopped = self._tally.stopped
        else:
            statuses = self._held_over(before.statuses, statuses)
        earlier, self.checks = self.checks, tuple(desk.checks)
        self._control.conclude(before.statuses, statuses)
        self._save(before.tick + 1, statuses)
        people, serving = desk.board.values.get(PEOPLE.name, ()), desk.board.values.get(SERVING.name)
        return Moment(
            tick=before.tick,
            t=t,
            now=now,
            before=before,
            inputs=inbox,
            statuses=statuses,
            decisions=tuple(desk.decisions),
            said=tuple(desk.said),
            addressees=tuple(desk.addressed.get(text, serving) for text in desk.said),
            checks=self.checks,
            people=people,
            serving=serving,
            orders=tuple(desk.arbiter.orders),
            faults=tuple(desk.faults),
            notable=self._is_notable(statuses, people, earlier),
            after=self.state,
            costs=self._tally.costs,
            stopped=self._stopped,
            feedback=live.feedback,
            live=live,
        )

    def restore(self, state: State) -> None:
        desk, self.state, self._pattern = self.desk, state, None
        desk.board.values, desk.started, desk.grounds = dict(state.board), dict(state.started), dict(state.grounds)
        desk.config = revised(self._first_config, state.board)
        desk.arbiter.held, desk.arbiter.issued = dict(state.held), state.issued
        self._control.adopt(state.debugging)
        self._skipper.forget()
        self._tally.forget()
        self._stopped = {}
        for node, letter in zip(self.nodes, state.statuses or "-" * len(self.nodes), strict=True):
            node.status = STATUSES[letter.upper()]
        for node in self.nodes:
            if isinstance(node, Composite) and not self._tape.is_live_only(node):
                node.current_child = current_child(node)

    def _live_record(self) -> LiveRecord:
        calls, faults = self._tape.close()
        # Usher's own tree leaves no record, so that erasure need not read an hour of an empty lobby.
        added = self._added if self._tape.has_own_nodes else {}
        messages = {place: as_text(node.feedback_message) for place, node in added.items()}
        feedback = {place: message for place, message in messages.items() if message}
        return LiveRecord(calls, (*faults, *self._observers.take_faults()), feedback, self._scope.texts())

    def _is_notable(self, statuses: str, people: tuple[Person, ...], earlier: tuple[Check, ...]) -> bool:
        desk, before = self.desk, self._pattern
        self._pattern = statuses, {(person.id, person.engagement) for person in people}, self._control.state
        alerts = any(isinstance(order, Start) and isinstance(order.command, Alert) for order in desk.arbiter.orders)
        is_new = self._pattern != before or not _came_out_alike(earlier, self.checks)
        return bool(desk.decisions or desk.said) or alerts or is_new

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


def _came_out_alike(earlier: tuple[Check, ...], checks: tuple[Check, ...]) -> bool:
    """Whether the same conditions were checked, and the same facts held. A skipped one has its very facts again."""
    return len(earlier) == len(checks) and all(
        then.node == now.node and [fact.holds for fact in then.facts] == [fact.holds for fact in now.facts]
        for then, now in zip(earlier, checks, strict=True)
        if then.facts is not now.facts
    )
