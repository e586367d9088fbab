"""What conditions and actions share."""

import inspect
import random
import re
import sys
import traceback
from abc import abstractmethod
from collections.abc import Iterator
from functools import cache
from importlib.metadata import entry_points
from pathlib import Path

from py_trees.behaviour import Behaviour
from py_trees.common import Status

from behaviours.desk import Desk

FAULTS = (Exception, SystemExit)
"""What a node may raise without ending the desk."""
_RUNNING = Status.RUNNING
_USHER = {"behaviours", "trees", "knowledge", "perception"}
_METHODS = ("source", "words", "alert", "act", "check", "step", "update", "tick")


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
                raise not_a_status(status)
            return status
        except FAULTS as error:
            self.desk.faults.append(describe_fault(self.name, error, self))
            return self.on_fault

    def random(self) -> random.Random:
        """This node's own generator for this tick."""
        return random.Random(f"{self.desk.config.seed} {self.name} {self.index} {self.desk.tick}")


def not_a_status(result: object) -> TypeError:
    given = "nothing" if result is None else f"a {type(result).__name__}"
    return TypeError(f"it returned {given}; return Status.SUCCESS, Status.FAILURE or Status.RUNNING")


def describe_fault(name: str, error: BaseException, node: Behaviour | None = None) -> str:
    file, line = _place(error, node)
    words = str(error).encode(errors="replace").decode()
    return f'"{name}" failed at {Path(file).name}:{line}: {type(error).__name__}: {words}'


def _place(error: BaseException, node: Behaviour | None) -> tuple[str, int]:
    """An extension's last line before the error or, for a bad result, the method that gave it. Else Usher's last."""
    places = [
        (_package(frame.f_globals.get("__name__")), frame.f_code.co_filename, line)
        for frame, line in traceback.walk_tb(error.__traceback__)
        if not frame.f_code.co_filename.startswith("<")
    ]
    methods = (getattr(node if name == "source" else type(node), name, None) for name in _METHODS)
    own = [one for one in methods if inspect.isfunction(one) and _package(one.__module__) not in {*_USHER, "py_trees"}]
    authors = [package for package, file, _ in places if _is_extension(package, file)]
    for author in (*authors, *(_package(one.__module__) for one in own)):
        if theirs := [place for place in places if place[0] == author]:
            return theirs[-1][1:]
    if own:
        return own[0].__code__.co_filename, own[0].__code__.co_firstlineno
    return ([place for place in places if place[0] in _USHER] or places)[-1][1:]


def _is_extension(package: str, file: str) -> bool:
    """Of the installed packages, only one that offers itself as an extension is. The rest are libraries."""
    if package in _USHER or package in sys.stdlib_module_names:
        return False
    return {"site-packages", "dist-packages"}.isdisjoint(Path(file).parts) or package in _installed_extensions()


@cache
def _installed_extensions() -> set[str]:
    return {_package(point.module) for point in entry_points(group="usher.extensions")}


def _package(module: str | None) -> str:
    return (module or "").partition(".")[0]
