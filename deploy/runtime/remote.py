"""A service in a process of its own, restarted when it dies or its work loop hangs."""

import logging
import pkgutil
import time
from collections.abc import Iterator
from contextlib import closing

from setproctitle import setproctitle

from behaviours.commands.base import Cancel, Order, Outcome, Start
from deploy.runtime.channel import STARTING_S, Channel
from deploy.runtime.service import Service, Setup
from deploy.runtime.worker import Refusal, Worker
from perception.errors import InputError
from perception.percepts.base import Input
from trees.engine.moment import Moment

log = logging.getLogger(__name__)
FROZEN_AFTER_S = 15.0
RESTART_EVERY_S = 2.0
FOLLOW_EVERY_S = 1.0
READY = "ready"


class Remote(Service):
    """The worker receives orders and sends inputs.

    With `follows` it also gets the notable moments, every one while it holds an order, and otherwise one a second.
    Until it has sent `READY`, an `InputError` in it ends the run. Later ones are logged, and it is tried again.
    """

    def __init__(self, worker: Worker, ports: tuple[str, ...] = (), *, follows: bool = False) -> None:
        self.worker, self.ports, self._follows = worker, ports, follows
        self.ready = False
        self._open: set[int] = set()
        self._follow_due = 0.0
        self._started_at = time.monotonic()
        self._refusal: Refusal | None = None

    def send(self, order: Order) -> None:
        (self._open.add if isinstance(order, Start) else self._open.discard)(order.handle)
        self.worker.channel.send(order)

    def follow(self, moment: Moment) -> None:
        if self._follows and (moment.notable or self._open or moment.t >= self._follow_due):
            self._follow_due = moment.t + FOLLOW_EVERY_S
            self.worker.channel.send(moment)

    def poll(self, t: float) -> Iterator[Input]:
        now = time.monotonic()
        gone = not self.worker.alive or now - self.worker.channel.heard_at > FROZEN_AFTER_S
        for message in self.worker.channel.receive():
            self.notice(message)
            if isinstance(message, Input):
                yield message
        if gone and now - self._started_at >= RESTART_EVERY_S:
            if not self._refusal:
                log.warning("restarting %s", self.worker.target)
            self.worker.restart()
            self._started_at = now
            yield from self.lost()

    def notice(self, message: object) -> None:
        """Sees every message from the worker, also those that are not for the tree."""
        if isinstance(message, Outcome):
            self._open.discard(message.handle)
        elif message == READY:
            self.ready, self._refusal = True, None
        elif isinstance(message, Refusal):
            if not self.ready:
                raise InputError(message.message)
            if message != self._refusal:
                log.warning("%s", message.message)
            self._refusal = message

    def lost(self) -> Iterator[Input]:
        """What the tree has to be told after a restart."""
        handles, self._open = sorted(self._open), set()
        return (Outcome(handle, False, "its process was restarted") for handle in handles)

    def close(self) -> None:
        self.worker.stop(grace_s=10.0 if self.ready else 1.0)


def hosted(target: str, setup: Setup, ports: tuple[str, ...] = (), *, follows: bool = False) -> Service:
    """The service that `target(setup)` makes, in a process where it may wait; on a virtual clock, in this one."""
    if not setup.virtual:
        return Remote(Worker(f"{__name__}:host", target, setup), ports, follows=follows)
    service: Service = pkgutil.resolve_name(target)(setup)
    service.ports = ports
    return service


def host(channel: Channel, target: str, setup: Setup) -> None:
    setproctitle(f"usher {target}")
    with closing(pkgutil.resolve_name(target)(setup)) as service:
        channel.send(READY)
        # Its first round may have weeks of chores to catch up with.
        patience_s = STARTING_S
        while True:
            ending = channel.closed.is_set()
            for message in channel.receive(0.0 if ending else 0.05):
                (service.send if isinstance(message, Start | Cancel) else service.follow)(message)
                channel.pulse()
            with channel.busy(patience_s):
                for result in service.poll(setup.clock()):
                    channel.pulse()
                    channel.send(result)
            patience_s = 0.0
            if ending:
                return
