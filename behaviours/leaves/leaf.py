"""What conditions and actions share."""

import random
import re
import traceback
from abc import abstractmethod
from collections.abc import Iterator
from pathlib import Path

from py_trees.behaviour import Behaviour
from py_trees.common import Status

from behaviours.desk import Desk

FAULTS = (Exception, SystemExit)
"""What a node may raise without ending the desk."""
_RUNNING = Status.RUNNING


class Leaf(Behaviour):
    """Named after its class. An exception fails this leaf alone, and is reported."""

    vital = False
    """See `trees.branches.vital`."""
    on_fault = Status.FAILURE
    """What an exception counts as."""

    def __init__(self, desk: Desk, name: str | None = None) -> None:
        super().__init__(name or re.sub(r"(?<=.)([A-Z])", r" \1", type(self).__name__).capitalize())
        self.desk, self.board = desk, desk.board
        self.index = 0
        """Its place in the outline, which the engine fills in."""

    @abstractmethod
    def step(self) -> Status: ...

    def tick(self) -> Iterator[Behaviour]:
        """As in py_trees, less the log messages that it formats at every call, which are a third of a tick."""
        self.board.user = self.index
        if self.status is not _RUNNING:
            self.initialise()
        if (status := self.update()) is not _RUNNING:
            self.stop(status)
        self.status = status
        yield self

    def stop(self, new_status: Status = Status.INVALID) -> None:
        self.terminate(new_status)
        self.status = new_status

    def update(self) -> Status:
        try:
            status = self.step()
            if not isinstance(status, Status):
                raise TypeError(f"it returned {status!r} and not a Status")
            return status
        except FAULTS as error:
            self.desk.faults.append(describe_fault(self.name, error))
            return self.on_fault

    def random(self) -> random.Random:
        """This node's own generator for this tick."""
        return random.Random(f"{self.desk.config.seed} {self.name} {self.index} {self.desk.tick}")


def describe_fault(name: str, error: BaseException) -> str:
    place = traceback.extract_tb(error.__traceback__)[-1]
    return f'"{name}" failed at {Path(place.filename).name}:{place.lineno}: {type(error).__name__}: {error}'
