"""All that the desk makes of a frame: people, things and codes."""

import math
from collections.abc import Iterator

from deploy.runtime.service import Setup
from deploy.services.vision.desk_watch import DeskWatch
from perception.codes import CodeReader
from perception.percepts.base import Input
from perception.percepts.frames import Frame, Image
from perception.percepts.people import People
from perception.watcher import Watcher

EMPTY_EVERY_S = 0.5
"""How often an empty lobby is reported."""


class Sight:
    def __init__(self, setup: Setup, *, fixed: bool) -> None:
        self.watcher, self._codes = Watcher(setup.site.settings.vision, setup.site.folder), CodeReader()
        self.watcher.warm_up()
        self.desk = DeskWatch(setup, fixed=fixed)
        self._empty_at = -math.inf

    def see(self, frame: Frame) -> Iterator[Input]:
        codes = () if self.watcher.deserted else self._codes.see(frame)
        for percept in (*self.desk.see(frame), *self.watcher.see(frame), *codes):
            if isinstance(percept, People):
                if not percept.people and frame.t - self._empty_at < EMPTY_EVERY_S:
                    continue
                self._empty_at = -math.inf if percept.people else frame.t
            yield percept

    def overlay(self, frame: Frame) -> Image:
        return self.desk.overlay(self.watcher.overlay(frame))
