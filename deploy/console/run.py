"""The run that the console shows: a live desk, a recording, or somebody else's tree."""

import asyncio
import time
from collections.abc import Callable
from contextlib import closing
from dataclasses import dataclass, field
from datetime import datetime
from functools import partial
from pathlib import Path

from behaviours.config import TreeConfig
from deploy.console.feed import WATCHED, Playbill, Profile, ShownAlert
from deploy.console.sessions import Sessions
from deploy.console.videos import Video
from deploy.runtime.extensions import builder
from deploy.runtime.injector import Fault
from deploy.runtime.service import Setup
from deploy.site.folder import Site
from knowledge.reasons.records import TreeSpec
from perception.errors import InputError
from trees.engine.engine import Engine
from trees.engine.spec import same_shape
from trees.recording.archive import Archive
from trees.recording.probed_timeline import read_probed
from trees.recording.reader import Recording
from trees.recording.timeline import Recent, Timeline

PICTURE_WANTED_S = 2.0


@dataclass
class Run:
    """Shared by every open page."""

    title: str
    spec: TreeSpec
    timeline: Timeline
    config: TreeConfig | None = None
    """None for a tree that is not Usher's."""
    began: datetime | None = None
    site: Site | None = None
    """Whose extensions the tree has."""
    setup: Setup | None = None
    """Of a live desk."""
    send: Callable[[object], None] | None = None
    """None for a recording."""
    profile: Callable[[], Profile] = Profile
    playbill: Playbill | None = None
    alerts: tuple[ShownAlert, ...] = ()
    """Those that nobody has dismissed."""
    videos: tuple[Video, ...] = ()
    path: Path | None = None
    """Of its recording. The others in that folder are offered for comparison."""
    beside: tuple[Path, ...] = ()
    first_tab: str = ""
    """The recordings that a command has named with it, and the tab of the debugger that shows them."""
    controllable: bool = False
    """A probed script is running, and allows pause, step and breakpoints."""
    notice: str = ""
    """Why a probed tree is not ticking."""
    faults: tuple[Fault, ...] = ()
    removed: int = 0
    """The debugger's injected faults, and how many of its made-up visitors have gone."""
    sessions: Sessions = field(default_factory=lambda: Sessions(None))
    watchers: set[asyncio.Event] = field(default_factory=set)
    _picture: bytes | None = None
    _watched_at: float = 0.0

    @classmethod
    def of_recording(cls, path: Path, site: Site | None) -> "Run":
        if probed := read_probed(path):
            return cls(path.name, probed.newest.shape.spec, probed, began=probed.began, path=path)
        with closing(Recording(path)) as recording:
            header = recording.header
        run = cls(path.name, header.spec, Recent(), header.config, header.began, site, path=path)
        if engine := run.spare_engine():
            run.profile = partial(Profile.of, engine, Profile.of(engine).places)
        run.timeline = Archive(lambda: [path], engine)
        if not run.timeline.last:
            raise InputError(f"{path}: the recording ends before its first tick.")
        return run

    def close(self) -> None:
        if isinstance(self.timeline, Archive):
            self.timeline.close()

    @property
    def debuggable(self) -> bool:
        return self.setup.debuggable if self.setup else self.controllable

    def spare_engine(self) -> Engine | None:
        """Another of the same tree, to run again or to fork; None if today's code builds a different one."""
        engine = self.config and Engine(self.config, builder(self.site))
        return engine if engine and same_shape(engine.spec, self.spec) else None

    def picture(self) -> bytes | None:
        """The camera's newest JPEG. Pictures are drawn only while somebody keeps asking."""
        if self.setup and (preview := self.setup.preview):
            preview.wanted_until.put(self.setup.clock() + PICTURE_WANTED_S)
            self._picture = preview.jpeg.take() or self._picture
        return self._picture

    def note_watcher(self) -> None:
        if self.send and time.monotonic() - self._watched_at >= 1.0:
            self._watched_at = time.monotonic()
            self.send(WATCHED)

    def wake(self) -> None:
        for watcher in self.watchers:
            watcher.set()
