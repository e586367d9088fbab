"""How the running desk is, for `usher doctor`, which cannot try a robot or a camera that the desk holds."""

import contextlib
import time
from dataclasses import dataclass
from pathlib import Path

from pydantic import TypeAdapter, ValidationError

from behaviours.commands.robot import RobotState
from behaviours.emergency.reports import REPORT
from behaviours.perceiving.people import PICTURE_AT
from behaviours.perceiving.robot import ROBOT
from deploy.runtime.remote import Remote
from deploy.runtime.service import Background, Service, Setup, Ticking
from deploy.site.folder import Site
from trees.engine.moment import Moment

EVERY_S, STALE_S = 2.0, 15.0
_FILE = ".status"


@dataclass(frozen=True)
class Status:
    robot: RobotState
    sees: bool
    """Pictures are coming."""
    down: tuple[str, ...]
    """The workers that have not started, or keep ending."""
    unacknowledged: bool


_JSON = TypeAdapter(Status)


def status_of(site: Site) -> Status | None:
    """None if the desk has not ticked lately."""
    path = site.state / _FILE
    with contextlib.suppress(OSError, ValidationError):
        if abs(time.time() - path.stat().st_mtime) < STALE_S:
            return _JSON.validate_json(path.read_bytes())
    return None


class StatusFile(Background):
    def __init__(self, path: Path) -> None:
        super().__init__()
        self._path, self._due = path, 0.0
        self._written: Status | None = None

    def meet(self, loop: Ticking) -> None:
        self._remotes = [service for service in loop.services if isinstance(service, Remote)]

    def follow(self, moment: Moment) -> None:
        if moment.t >= self._due:
            self._due, board = moment.t + EVERY_S, moment.after.board
            sees = PICTURE_AT.name in board and moment.t - board[PICTURE_AT.name] < STALE_S
            down = tuple(
                " and ".join(one.ports) or type(one).__name__.lower()
                for one in self._remotes
                if not (one.ready and one.worker.alive)
            )
            status = Status(board.get(ROBOT.name, ROBOT.default), sees, down, REPORT.name in board)
            self.later(lambda: self._write(status))

    def _write(self, status: Status) -> None:
        with contextlib.suppress(OSError):
            if status != self._written or not self._path.exists():
                (draft := self._path.with_name(f"{_FILE}.new")).write_bytes(_JSON.dump_json(status))
                draft.replace(self._path)
                self._written = status
            self._path.touch()

    def close(self) -> None:
        super().close()
        self._path.unlink(missing_ok=True)


def start(setup: Setup) -> Service | None:
    return None if setup.virtual or setup.rehearsal else StatusFile(setup.site.state / _FILE)
