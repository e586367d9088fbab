"""The service that switches the relay."""

import logging
from collections.abc import Iterator
from http.client import HTTPException
from urllib.request import urlopen

from behaviours.commands.base import Order, Outcome, Start
from deploy.runtime.remote import hosted
from deploy.runtime.service import Service, Setup
from perception.percepts.base import Input

from .settings import DoorSettings
from .tree import Unlock

log = logging.getLogger(__name__)
PATIENCE_S = 3.0


def call(door: DoorSettings, query: str = "") -> str:
    """What went wrong, if anything."""
    try:
        urlopen(f"{door.relay}{query}", timeout=PATIENCE_S).close()
    except (OSError, HTTPException) as error:
        return f"the door's relay does not answer: {error}"
    return ""


class DoorRelay(Service):
    """It has a process of its own, so it may wait for the network."""

    def __init__(self, setup: Setup) -> None:
        self._door, self._rehearsal = setup.site.table(DoorSettings), setup.rehearsal
        self._outcomes: list[Outcome] = []

    def send(self, order: Order) -> None:
        if isinstance(order, Start):
            # The relay's own timer locks the door again, even if the desk dies meanwhile.
            trouble = "" if self._rehearsal else call(self._door, f"?turn=on&timer={self._door.unlocked_s}")
            if trouble:
                log.warning("%s", trouble)
            self._outcomes.append(Outcome(order.handle, not trouble, trouble))

    def poll(self, t: float) -> Iterator[Input]:
        while self._outcomes:
            yield self._outcomes.pop(0)


def start(setup: Setup) -> Service:
    return hosted(f"{__name__}:DoorRelay", setup, (Unlock.port,))
