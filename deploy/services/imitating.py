"""Reads demonstrations and plans, on a thread that starts with the first request."""

import logging
from collections import deque
from collections.abc import Iterator

from behaviours.commands.base import Order, Outcome, Start
from behaviours.imitating.commands import Think
from deploy.runtime.service import Service, Setup
from deploy.runtime.storing import Background
from perception.errors import InputError
from perception.percepts.base import Input

log = logging.getLogger(__name__)


class Thinking(Background):
    ports = (Think.port,)

    def __init__(self, *, at_once: bool) -> None:
        super().__init__()
        self._at_once = at_once
        self._results: deque[Input] = deque()

    def send(self, order: Order) -> None:
        if isinstance(order, Start) and isinstance(command := order.command, Think):
            if self._at_once:
                self._think(order.handle, command)
            else:
                self.later(lambda: self._think(order.handle, command))

    def _think(self, handle: int, command: Think) -> None:
        try:
            self._results += [command.think(handle), Outcome(handle)]
        except InputError as error:
            self._results.append(Outcome(handle, False, str(error)))
        except Exception:
            log.exception("%s failed", type(command).__name__)
            self._results.append(Outcome(handle, False, "something went wrong in my reasoning."))

    def poll(self, t: float) -> Iterator[Input]:
        while self._results:
            yield self._results.popleft()


def start(setup: Setup) -> Service:
    return Thinking(at_once=setup.virtual)
