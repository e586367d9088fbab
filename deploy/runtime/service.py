"""Whatever stands around the tree: it carries out commands, brings inputs, or follows the ticks."""

from collections.abc import Iterable, Sequence
from dataclasses import dataclass
from datetime import datetime
from typing import TYPE_CHECKING

from behaviours.commands.base import Order
from deploy.runtime.clock import Clock
from deploy.runtime.shared_latest import Slot
from deploy.site.folder import Site
from knowledge.reasons.records import Outline
from perception.percepts.base import Input
from trees.engine.moment import Moment

if TYPE_CHECKING:
    from deploy.runtime.loop import Loop


@dataclass(frozen=True)
class Preview:
    """The camera with skeletons, drawn only while somebody looks."""

    jpeg: Slot[bytes]
    wanted_until: Slot[float]
    """On the desk's clock. The console keeps moving it on."""


@dataclass(frozen=True)
class Setup:
    """What every service is told about the run. It can be passed to a worker."""

    site: Site
    outline: Outline
    clock: Clock
    began: datetime
    """The site's date and time when the clock read zero."""
    preview: Preview | None = None
    """None in a headless run, which has no console."""
    virtual: bool = False
    """Time is simulated: `clock` means nothing, so go by the `t` of `poll`, and start no process."""
    rehearsal: bool = False
    """A scenario is playing: the date is its own, no microphone is opened, and nothing is sent to anyone."""
    debuggable: bool = False
    """The debugger may intervene: the robot is simulated, or `--debug` was given."""

    def __setstate__(self, fields: dict[str, object]) -> None:
        vars(self).update(fields)
        if self.site.settings.extensions:
            # So that a worker can unpickle the types that they put into moments.
            from deploy.runtime.extensions import Extensions

            Extensions(self.site)

    def now(self, t: float) -> datetime:
        zone = self.site.zone
        if self.rehearsal or self.virtual:
            return datetime.fromtimestamp(self.began.timestamp() + t, zone)
        return self.clock.date(zone)


class Service:
    """A `Port` for the commands named in `ports`. All is called from the tick loop, so nothing may wait."""

    ports: tuple[str, ...] = ()
    ready = True
    finished = False
    """Set to end the run."""

    def meet(self, loop: "Loop") -> None:
        """Called once before the first tick, for a service that has to look inside the engine."""

    def send(self, order: Order) -> None:
        """Carry out an order for one of `ports`."""

    def poll(self, t: float) -> Iterable[Input]:
        return ()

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
