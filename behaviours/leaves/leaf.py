"""What conditions and actions share."""

import random
import re
import traceback
from abc import abstractmethod
from pathlib import Path

from py_trees.behaviour import Behaviour
from py_trees.common import Status

from behaviours.desk import Desk


class Leaf(Behaviour):
    """Named after its class. An exception fails this leaf alone, and is reported."""

    def __init__(self, desk: Desk, name: str | None = None) -> None:
        super().__init__(name or re.sub(r"(?<=.)([A-Z])", r" \1", type(self).__name__).capitalize())
        self.desk, self.board = desk, desk.board
        self.index = 0
        """Its place in the outline, which the engine fills in."""

    @abstractmethod
    def step(self) -> Status: ...

    def update(self) -> Status:
        self.board.user = self.index
        try:
            return self.step()
        except Exception as error:
            self.desk.faults.append(describe_fault(self.name, error))
            return Status.FAILURE

    def random(self) -> random.Random:
        """This node's own generator for this tick."""
        return random.Random(f"{self.desk.policy.seed} {self.name} {self.index} {self.desk.tick}")


def describe_fault(name: str, error: Exception) -> str:
    place = traceback.extract_tb(error.__traceback__)[-1]
    return f'"{name}" failed at {Path(place.filename).name}:{place.lineno}: {type(error).__name__}: {error}'
