"""A scenario that waits while the tree is paused, and that the console's gallery can end."""

from collections.abc import Callable, Iterator
from dataclasses import replace
from typing import cast

from deploy.console.feed import Playbill
from deploy.console.service import Console
from deploy.robots.sim.stage import Stage
from deploy.scenarios.director import Director
from deploy.scenarios.script import Scenario
from perception.percepts.base import Input
from perception.percepts.people import Sighting
from perception.watcher import Watcher
from trees.engine.moment import Moment


class Playback(Director):
    """The script's own time lags the desk's by the pauses so far."""

    def __init__(
        self,
        name: str,
        scenario: Scenario,
        ready: Callable[[], bool],
        stage: Callable[[Stage], None],
        watcher: Watcher | None,
        console: Console | None,
    ) -> None:
        super().__init__(scenario, ready, self._show, watcher and cast(Watcher, self))
        self.name, self.console, self.stage = name, console, Stage()
        self._shown_on, self._perception = stage, watcher
        self._desk_t = self._lag = 0.0
        self._paused = False

    def poll(self, t: float) -> Iterator[Input]:
        self._lag += (t - self._desk_t) * self._paused
        self._desk_t = t
        yield from super().poll(t - self._lag)
        if self.console:
            self.console.announce(Playbill(self.name, tuple(self.failures) if self.over else None))
            self.finished |= self.console.requested is not None

    def follow(self, moment: Moment) -> None:
        self._paused = moment.after.debugging.paused
        super().follow(replace(moment, t=moment.t - self._lag) if self._lag else moment)

    def observe(self, t: float, sightings: list[Sighting]) -> list[Input]:
        """Stands in for the watcher, whose percepts have to carry the desk's time."""
        assert self._perception
        return list(self._perception.observe(self._desk_t, sightings))

    def _show(self, stage: Stage) -> None:
        self.stage = stage
        self._shown_on(stage)
