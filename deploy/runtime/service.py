"""Whatever stands around the tree: it carries out commands, brings inputs, or follows the ticks."""

import logging
from collections import deque
from collections.abc import Callable, Iterable, Iterator, Sequence
from concurrent.futures import ThreadPoolExecutor
from dataclasses import dataclass
from datetime import datetime
from pathlib import Path
from typing import Protocol

from behaviours.commands.base import Order, Outcome
from deploy.runtime.clock import Clock
from deploy.runtime.shared_latest import SharedLatest
from deploy.site.folder import Site
from knowledge.reasons.records import TreeSpec
from perception.errors import InputError
from perception.percepts.base import Input
from trees.engine.engine import Engine
from trees.engine.moment import Moment

log = logging.getLogger(__name__)


@dataclass(frozen=True)
class Preview:
    """The camera with skeletons, drawn only while somebody looks."""

    jpeg: SharedLatest[bytes]
    wanted_until: SharedLatest[float]
    """On the desk's clock. The console keeps moving it on."""


@dataclass(frozen=True)
class Setup:
    """What every service is told about the run. It can be passed to a worker."""

    site: Site
    spec: TreeSpec
    clock: Clock
    began: datetime
    """The site's date and time when the clock read zero."""
    preview: Preview | None = None
    """None in a headless run, which has no console."""
    virtual: bool = False
    """Time is simulated: `clock` means nothing, so go by the `t` of `poll`, and start no process."""
    rehearsal: bool = False
    """A scenario or an experiment is under way: the date is its own, and nothing is kept or sent to anyone."""
    debuggable: bool = False
    """The debugger may intervene: the robot is simulated, or `--debug` was given."""
    gallery: tuple[Path, ...] = ()
    """The scenario files that the console offers to play."""
    experiment: Path | None = None
    """The data folder of one that is running. It is a rehearsal, but with real people."""

    @property
    def scripted(self) -> bool:
        """The visitors are a scenario's, so the room's own microphone and cameras would not show them."""
        return self.rehearsal and not self.experiment

    def now(self, t: float) -> datetime:
        zone = self.site.zone
        if self.rehearsal or self.virtual:
            return datetime.fromtimestamp(self.began.timestamp() + t, zone)
        return self.clock.date(zone)


class Ticking(Protocol):
    """The loop, as a service meets it."""

    engine: Engine
    setup: Setup
    services: Sequence["Service"]


class Service:
    """A `Port` for the commands named in `ports`. All is called from the tick loop, so nothing may wait."""

    ports: tuple[str, ...] = ()
    ready = True
    finished = False
    """Set to end the run."""

    def meet(self, loop: Ticking) -> None:
        """Called once before the first tick, for a service that has to look inside the engine."""

    def send(self, order: Order) -> None:
        """Carry out an order for one of `ports`."""

    def poll(self, t: float) -> Iterable[Input]:
        return ()

    def intercept(self, t: float, inputs: list[Input]) -> list[Input]:
        """What the services have brought, less any that this one holds back, and with what it makes of them."""
        return inputs

    def heed(self, inputs: Sequence[Input]) -> None:
        """Called with each tick's inbox, before the tree has it."""

    def follow(self, moment: Moment) -> None:
        """Called after each tick."""

    def close(self) -> None:
        """Called once at the end. It may wait a few seconds."""


class Ignoring(Service):
    """Takes the orders for a port that this desk does without, so that the tree does not give them again and again."""

    def __init__(self, port: str) -> None:
        self.ports = (port,)


class Background(Service):
    def __init__(self) -> None:
        self._thread = ThreadPoolExecutor(1)

    def later(self, job: Callable[[], None]) -> None:
        self._thread.submit(job).add_done_callback(lambda done: done.result())

    def close(self) -> None:
        self._thread.shutdown()


class Computing(Background):
    """Answers commands. With `at_once`, as on a virtual clock, the tick waits, so that a scenario always runs alike."""

    def __init__(self, *, at_once: bool) -> None:
        super().__init__()
        self._at_once = at_once
        self._results: deque[Input] = deque()

    def answer(self, handle: int, job: Callable[[], Input]) -> None:
        """A later poll brings the job's result, and then the handle's outcome."""
        if self._at_once:
            self._run(handle, job)
        else:
            self.later(lambda: self._run(handle, job))

    def poll(self, t: float) -> Iterator[Input]:
        while self._results:
            yield self._results.popleft()

    def _run(self, handle: int, job: Callable[[], Input]) -> None:
        try:
            self._results += [job(), Outcome(handle)]
        except InputError as error:
            self._results.append(Outcome(handle, False, str(error)))
        except Exception:
            log.exception("a command on the %s port failed", *self.ports)
            self._results.append(Outcome(handle, False, "something went wrong in my reasoning."))
