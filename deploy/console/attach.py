"""The live view, on any py_trees tree."""

import atexit
import reprlib
import sys
from collections.abc import Iterator
from datetime import datetime

from py_trees.behaviour import Behaviour
from py_trees.blackboard import Blackboard
from py_trees.trees import BehaviourTree

from deploy.console.feed import OPEN_BROWSER, Profile, Serving
from deploy.console.settings import PORT, ConsoleSettings
from deploy.runtime.clock import Clock
from deploy.runtime.worker import Worker
from perception.errors import InputError
from trees.engine.moment import Moment, State
from trees.engine.spec import depth_first, place_of, spec_of, statuses_of, timed

_BRIEF = reprlib.Repr()
_BRIEF.maxstring = _BRIEF.maxother = 300
_BRIEF.maxlist = _BRIEF.maxtuple = _BRIEF.maxdict = 30


class Attachment:
    """Shows each tick of `tree` in the browser, however it is ticked, until `close` or the end of the program."""

    def __init__(self, tree: BehaviourTree | Behaviour, port: int = PORT, open_browser: bool = True) -> None:
        self._root = root = tree.root if isinstance(tree, BehaviourTree) else tree
        self._nodes, self._clock = list(depth_first(root)), Clock()
        self._worker = Worker("deploy.console.live:serve_tree", spec_of(self._nodes), ConsoleSettings(port=port))
        if not (served := self._worker.answer(Serving)):
            raise InputError("the console did not start; its error is above.")
        self.address = served.address
        print(f"The tree is at {self.address}", file=sys.stderr, flush=True)
        if open_browser:
            self._worker.channel.send(OPEN_BROWSER)
        self._state, self._profile = State(), Profile()
        self._tick, root.tick = root.tick, self._watched_tick  # type: ignore[method-assign]
        atexit.register(self.close)

    def close(self) -> None:
        atexit.unregister(self.close)
        self._root.tick = self._tick  # type: ignore[method-assign]
        self._worker.stop()

    def _watched_tick(self) -> Iterator[Behaviour]:
        costs: dict[Behaviour, float] = {}
        for node in timed(self._tick(), costs):
            # Before the last yield, since some callers stop there.
            if node is self._root:
                self._report(costs)
            yield node

    def _report(self, costs: dict[Behaviour, float]) -> None:
        channel, t, before = self._worker.channel, self._clock(), self._state
        channel.receive()
        if reshaped := (nodes := list(depth_first(self._root))) != self._nodes:
            self._nodes, self._profile = nodes, Profile()
            channel.send(spec_of(nodes))
        statuses = statuses_of(nodes, costs)
        if not self._profile.places or int(t) != int(before.t):
            self._profile = Profile(self._profile.places or tuple(map(place_of, nodes)), *_keys(nodes))
            channel.send(self._profile)
        board = {name: _BRIEF.repr(value) for name, value in Blackboard.storage.items()}
        self._state = State(before.tick + 1, statuses, board, t=t)
        moment = Moment(
            tick=before.tick,
            t=t,
            now=datetime.now().astimezone(),
            statuses=statuses,
            before=before,
            after=self._state,
            notable=statuses != before.statuses,
            costs={place: costs[node] for place, node in enumerate(nodes) if node in costs},
            feedback={place: str(node.feedback_message) for place, node in enumerate(nodes) if node.feedback_message},
        )
        # A tree that ticks faster than the console reads is sampled, and its last tick always shows.
        channel.send(moment, newest_only=not reshaped)


def _keys(nodes: list[Behaviour]) -> tuple[dict[int, set[str]], dict[int, set[str]]]:
    clients = {place: node.blackboards for place, node in enumerate(nodes) if node.blackboards}
    reads = {place: {key for client in own for key in client.read} for place, own in clients.items()}
    writes = {place: {key for c in own for key in c.write | c.exclusive} for place, own in clients.items()}
    return reads, writes
