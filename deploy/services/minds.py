"""Learns what cues mean, off the tick's thread."""

from collections.abc import Iterator
from concurrent.futures import Future, ThreadPoolExecutor

from behaviours.commands.base import Order, Outcome, Start
from behaviours.offering.learning import CuesLearned, LearnCues
from deploy.runtime.service import Service, Setup
from knowledge.minds.mind import Mind, learn
from perception.percepts.base import Input


class Minds(Service):
    ports = (LearnCues.port,)

    def __init__(self, virtual: bool) -> None:
        self._virtual = virtual
        self._thread = ThreadPoolExecutor(1, "minds")
        self._learning: dict[int, Future[Mind]] = {}

    def send(self, order: Order) -> None:
        if isinstance(order, Start) and isinstance(order.command, LearnCues):
            self._learning[order.handle] = self._thread.submit(learn, order.command.mind, order.command.lesson)

    def poll(self, t: float) -> Iterator[Input]:
        """On a virtual clock it waits, so that a scenario runs the same every time."""
        for handle in [handle for handle, job in self._learning.items() if self._virtual or job.done()]:
            job = self._learning.pop(handle)
            if error := job.exception():
                yield Outcome(handle, False, repr(error))
            else:
                yield from (CuesLearned(job.result()), Outcome(handle))

    def close(self) -> None:
        self._thread.shutdown()


def start(setup: Setup) -> Service:
    return Minds(setup.virtual)
