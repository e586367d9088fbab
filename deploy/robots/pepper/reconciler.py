"""Slow settings of the robot, kept as wanted by a thread each, so that none delays a stop."""

import logging
import threading
from abc import ABC, abstractmethod
from typing import Generic, TypeVar

from deploy.robots.driver import LinkError
from deploy.robots.pepper.connection import Connection

T = TypeVar("T")
AGAIN_S = 3.0


class Reconciler(ABC, Generic[T]):
    """Calls `keep` after each change and every few seconds. Its service may start late, restart or be absent."""

    service: str
    nothing: T

    def __init__(self, connection: Connection, kept: list[T]) -> None:
        """`kept` holds the value that the robot is known to have, if any, and is kept up to date."""
        self.connection, self._kept = connection, kept
        self.present = self.service in connection.services()
        self._wanted = self.nothing
        self._changed = threading.Event()
        self.ending = False
        self._thread = threading.Thread(target=self._run, daemon=True)
        self._thread.start()

    @abstractmethod
    def keep(self, wanted: T, *, new: bool) -> None:
        """`new` unless the last call had the same value and succeeded."""

    def want(self, wanted: T) -> None:
        self._wanted = wanted
        self._changed.set()

    def end(self) -> None:
        self.ending = True
        self._changed.set()

    def join(self, within_s: float = 1.0) -> None:
        """Call `end` first. Closing the connection cuts a call short."""
        self._thread.join(within_s)

    def _run(self) -> None:
        complaint = ""
        while True:
            self._changed.wait(AGAIN_S)
            self._changed.clear()
            if self.ending:
                return
            wanted = self._wanted
            try:
                self.present = self.present or self.service in self.connection.services()
                if self.present:
                    if new := self._kept != [wanted]:
                        self._kept.clear()
                    if new or not self.connection.has(self.service):
                        self.connection.fetch(self.service)
                    self.keep(wanted, new=new)
                    self._kept[:], complaint = [wanted], ""
            except LinkError as error:
                if self.ending:
                    return
                if str(error) != complaint:
                    logging.warning("%s", error)
                self._kept[:], complaint = [], str(error)
