"""The tick loop: drain the inbox, tick, pass the orders on."""

import gc
import logging
import signal
import threading
import time
from collections import deque
from collections.abc import Sequence

from behaviours.commands.base import Order, Outcome, Start
from behaviours.perceiving.people import SERVING
from deploy.runtime.injector import Injector
from deploy.runtime.pace import Pace
from deploy.runtime.service import Service, Setup
from deploy.runtime.turns import Turns
from perception.percepts.base import Input
from trees.engine.engine import TICK_S, Engine
from trees.engine.moment import Moment
from trees.engine.transcript import fault_kind

log = logging.getLogger(__name__)


class Loop:
    def __init__(self, engine: Engine, setup: Setup, services: Sequence[Service]) -> None:
        self.engine, self.setup, self.services = engine, setup, services
        self.ticks = 0
        self.interrupted = threading.Event()
        self._costs_s: deque[float] = deque(maxlen=72_000)
        self.injector, self._turns = Injector(), Turns()
        self._unserved: list[Input] = []
        self._reported: set[str] = set()

    def step(self, t: float) -> Moment:
        inputs = [*self._unserved, *(message for service in self.services for message in service.poll(t))]
        self._unserved.clear()
        visitor = self.engine.state.board.get(SERVING.name)
        inputs = self._turns.sift(inputs, visitor)
        for service in self.services:
            inputs = service.intercept(t, inputs)
        inputs += self._turns.follow(t, inputs, visitor)
        inputs = self.injector.sift(t, inputs, self.engine.state.debugging.paused)
        began = time.perf_counter()
        for service in self.services:
            service.heed(inputs)
        moment = self.engine.tick(t, self.setup.now(t), inputs)
        for order in moment.orders:
            self._dispatch(order)
        for service in self.services:
            service.follow(moment)
        if all(service.ready for service in self.services):
            self._costs_s.append(time.perf_counter() - began)
        self.ticks += 1
        for fault in moment.faults:
            if (kind := fault_kind(fault)) not in self._reported:
                self._reported.add(kind)
                log.error("%s", fault)
        return moment

    def run(self) -> None:
        """Tick until a service has finished, or Ctrl-C, SIGTERM or a closed terminal ends the run."""
        for number in (signal.SIGINT, signal.SIGTERM, signal.SIGHUP):
            signal.signal(number, lambda *_: self.interrupted.set())
        # A full collection of all that start-up imported would take several ticks' time.
        gc.freeze()
        clock, due, pace = self.setup.clock, 0.0, Pace(may_doze=not self.setup.scripted)
        while not self.interrupted.is_set() and not any(service.finished for service in self.services):
            if self.setup.virtual:
                self.step(round(self.ticks * TICK_S, 3))
            else:
                time.sleep(max(0.0, due - clock()))
                t = round(clock(), 4)
                due = pace.next_due(due, self.step(t))

    @property
    def tick_p99_ms(self) -> float:
        """The tree, sending its orders and handing on the moment, over the last hour once every process has started."""
        costs = sorted(self._costs_s) or [0.0]
        return round(1e3 * costs[int(0.99 * (len(costs) - 1))], 2)

    def _dispatch(self, order: Order) -> None:
        port = order.command.port if isinstance(order, Start) else order.port
        servers = [service for service in self.services if port in service.ports]
        for service in servers:
            service.send(order)
        if not servers and isinstance(order, Start):
            self._unserved.append(Outcome(order.handle, False, cause := f'nothing serves the "{port}" port'))
            # Usher's own commands have ports that some desks do without.
            if cause not in self._reported and not type(order.command).__module__.startswith("behaviours."):
                self._reported.add(cause)
                served = ", ".join(sorted({name for service in self.services for name in service.ports}))
                log.warning("%s failed, since %s; the ports are %s.", type(order.command).__name__, cause, served)
