"""Carrying out interventions, around the parts of the tree that keep people safe."""

from collections.abc import Iterator, Sequence
from dataclasses import replace
from functools import partial
from typing import Any

from py_trees.behaviour import Behaviour
from py_trees.common import Status
from py_trees.composites import Composite, Selector
from pydantic import ValidationError

from behaviours.board import Key
from behaviours.commands.robot import BODY, Freeze
from behaviours.desk import Desk
from behaviours.leaves.stock import HALTED_BY
from knowledge.reasons.obstacles import Shape
from knowledge.reasons.records import TreeSpec
from trees.engine.guard import GUARDED_KEYS, vital_roots
from trees.engine.interventions import (
    WORDS,
    BreakOn,
    Debugging,
    EditBoard,
    Force,
    Held,
    Intervention,
    Letter,
    Pause,
    StepOnce,
)
from trees.engine.moment import Moment
from trees.engine.spec import STATUSES, lineage
from trees.engine.tape import Tape

VITAL_KEYS = {HALTED_BY.name, *GUARDED_KEYS}
JUST_BEFORE_S = 1e-3


def unforceable(spec: TreeSpec) -> set[int]:
    """The vital nodes, and all that stands above them."""
    return {above for place, node in enumerate(spec) if node.vital for above in lineage(spec, place)}


def is_forceable(spec: TreeSpec, node: int) -> bool:
    return 0 <= node < len(spec) and node not in unforceable(spec)


def forced_note(shape: Shape, node: int | None, moment: Moment) -> str:
    """A sentence for each forced result that bears on this node in that tick: on any node, if it is None."""

    def bears(forced: int) -> bool:
        if node is None or forced in shape.under(node) or node in shape.under(forced):
            return True
        shared = next(above for above in lineage(shape.spec, node) if forced in shape.under(above))
        is_chosen_by_it = shape.spec[shared].kind != "parallel" and moment.statuses[forced] != "-"
        return is_chosen_by_it and (forced < node or not moment.statuses[node].isupper())

    # A moment that is read from a recording has only the state from before its tick.
    orders = {order.node: order.status for order in moment.inputs if isinstance(order, Force)}
    obeyed = {place: letter for place, letter in orders.items() if is_forceable(shape.spec, place)}
    return " ".join(
        f'"{shape.spec[place].name}" was forced to {WORDS[letter]} from the debugger.'
        for place, letter in {**moment.after.debugging.forced, **obeyed}.items()
        if letter and bears(place)
    )


def edited(name: str, plain: Any) -> Any:
    """The value that an edit would put on the blackboard. A `ValueError` says why it cannot."""
    if name in VITAL_KEYS or name not in Key.named:
        raise ValueError(f'"{name}" cannot be edited' + ", since Stay safe decides by it" * (name in VITAL_KEYS))
    try:
        return Key.named[name].load(plain)
    except ValidationError as errors:
        error = errors.errors()[0]
        raise ValueError(f"{'.'.join(map(str, (name, *error['loc'])))}: {error['msg']}") from None


class Control:
    def __init__(self, desk: Desk, nodes: Sequence[Behaviour], spec: TreeSpec, tape: Tape) -> None:
        self._desk, self._nodes, self._tape = desk, nodes, tape
        self._own_ticks = [node.tick for node in nodes]
        self._forceable = set(range(len(nodes))) - unforceable(spec)
        self.vital = {place for place, node in enumerate(spec) if node.vital}
        self._vital_roots = [nodes[node] for node in vital_roots(spec)]
        self.state = Debugging()

    def adopt(self, state: Debugging) -> None:
        for node in self.state.forced:
            self._nodes[node].tick = self._own_ticks[node]  # type: ignore[method-assign]
        for node, letter in state.forced.items():
            forced = self._nodes[node]
            vars(forced)["tick"] = self._tape.as_child(forced, partial(_forced, forced, STATUSES[letter]))
        self.state = state

    def obey(self) -> bool:
        """Carry out this tick's interventions, and say whether the whole tree is to be ticked."""
        stepping = False
        for order in self._desk.received(Intervention):
            state = self.state
            match order:
                case Pause():
                    self.adopt(replace(state, paused=order.held, hit=None, held=self._held() if order.held else None))
                case StepOnce():
                    held = replace(self._held(), steps=self._held().steps + (not stepping), t=self._desk.t)
                    stepping = True
                    self.adopt(replace(state, paused=True, hit=None, held=held))
                case BreakOn() if 0 <= order.node < len(self._nodes):
                    self.adopt(replace(state, breaks=_with(state.breaks, order.node, order.status)))
                case Force() if order.node in self._forceable:
                    self.adopt(replace(state, forced=_with(state.forced, order.node, order.status)))
                case EditBoard():
                    self._edit(order)
        return stepping or not self.state.paused

    def tick_vital(self, waited_s: float) -> Iterator[Behaviour]:
        """One tick of a pause. For the other leaves, `elapsed_s` stands still."""
        started = self._desk.started
        started.update({node: since + waited_s for node, since in started.items() if node not in self.vital})
        chosen: list[Behaviour | None] = []
        for root in self._vital_roots:
            if root.parent in chosen:
                continue
            yield from root.tick()
            if isinstance(root.parent, Selector) and root.status is Status.RUNNING:
                chosen.append(root.parent)
                root.parent.current_child = root
                for sibling in root.parent.children:
                    if sibling is not root and sibling.status is not Status.INVALID:
                        sibling.stop(Status.INVALID)

    def conclude(self, before: str, statuses: str) -> None:
        """Pause at a breakpoint, and keep the robot still for as long as the tree is paused."""
        for node, letter in self.state.breaks.items():
            if statuses[node] == letter != before[node : node + 1]:
                held = self.state.held or Held(self._desk.tick, 0, self._desk.t)
                self.adopt(replace(self.state, paused=True, hit=node, held=held))
        # Lowest of all holders, so that Stay safe can always take the body.
        arbiter, holder = self._desk.arbiter, len(self._nodes)
        if not self.state.paused:
            arbiter.release(holder)
        elif holder not in arbiter.held:
            for node, hold in list(arbiter.held.items()):
                if node not in self.vital and not BODY.isdisjoint(hold.parts):
                    arbiter.release(node)
            arbiter.start(holder, Freeze(), self._desk.t)

    def _held(self) -> Held:
        return self.state.held or Held(self._desk.tick - 1, 0, self._desk.t - JUST_BEFORE_S)

    def _edit(self, edit: EditBoard) -> None:
        self._desk.board.user = len(self._nodes)
        try:
            value = edited(edit.key, edit.value)
        except ValueError as refusal:
            self._desk.faults.append(str(refusal))
        else:
            self._desk.board[Key.named[edit.key]] = value


def _with(letters: dict[int, Letter], node: int, letter: Letter | None) -> dict[int, Letter]:
    return {place: kept for place, kept in {**letters, node: letter}.items() if kept}


def _forced(node: Behaviour, status: Status) -> Iterator[Behaviour]:
    node.stop(Status.INVALID)
    node.status = status
    if isinstance(node, Composite):
        node.current_child = next(iter(node.children), None)
    yield node
