"""Tells the tree when the topics or the opening hours in `site.toml` have changed, by a staff page or by hand."""

import logging
from collections import deque
from collections.abc import Iterator
from contextlib import suppress

from behaviours.revision import REVISED, SettingsRevised
from deploy.runtime.service import Background, Service, Setup
from deploy.site.editing import revisable
from deploy.site.folder import Site
from perception.errors import InputError
from perception.percepts.base import Input

log = logging.getLogger(__name__)
LOOK_EVERY_S = 0.5


class Revisions(Background):
    def __init__(self, site: Site) -> None:
        super().__init__()
        self._site, self._due, self._news = site, 0.0, deque[SettingsRevised]()
        self._stamp = self._current_stamp()
        self._last = REVISED.dump(SettingsRevised.of(site.config))
        """As JSON, since two texts are equal whatever their translations."""

    def poll(self, t: float) -> Iterator[Input]:
        if t >= self._due:
            self._due = t + LOOK_EVERY_S
            self.later(self.look)
        while self._news:
            yield self._news.popleft()

    def look(self) -> None:
        if self._stamp == (stamp := self._current_stamp()):
            return
        self._stamp = stamp
        try:
            revision = revisable(self._site)
        except (InputError, OSError) as error:
            log.warning("%s The topics and opening hours stay as they were.", error)
            return
        if self._last != (plain := REVISED.dump(revision)):
            self._last = plain
            self._news.append(revision)

    def _current_stamp(self) -> object:
        with suppress(OSError):
            status = (self._site.folder / "site.toml").stat()
            return status.st_ino, status.st_mtime_ns, status.st_size
        return None


def start(setup: Setup) -> Service | None:
    return None if setup.virtual or setup.rehearsal else Revisions(setup.site)
