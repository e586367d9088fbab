"""Putting a desk together, and taking it apart in the right order."""

from contextlib import ExitStack, closing
from dataclasses import replace
from datetime import datetime
from pathlib import Path
from tempfile import TemporaryDirectory
from typing import Any, TypeVar

from behaviours.board import Key
from behaviours.perceiving.robot import STOPPED
from deploy.robots.robot import robot_of
from deploy.robots.service import RemoteRobot, VirtualRobot
from deploy.runtime import extensions
from deploy.runtime.clock import Clock
from deploy.runtime.loop import Loop
from deploy.runtime.output import Output
from deploy.runtime.overwriting import overwriting
from deploy.runtime.service import Preview, Service, Setup
from deploy.runtime.shared_latest import SharedLatest
from deploy.runtime.storing import Memory, RecordingService
from deploy.runtime.transcript import Transcript
from deploy.services.vision.service import Source, VisionService
from deploy.site.folder import Site
from deploy.site.plugins import built_in
from perception.percepts.frames import Frame
from trees.engine.engine import Engine
from trees.recording.format import Header

S = TypeVar("S", bound=Service)


class RunningDesk(ExitStack):
    """A context manager that starts the robot, the camera and the services, and ends them all.

    With `rehearsal`, the date and time at which a scenario starts, its visits and all that it learns are thrown away.
    Meanwhile they are in `scratch`, if that is given. `camera` is None where people come from elsewhere than pixels.
    """

    def __init__(
        self,
        site: Site,
        *,
        camera: Source | None,
        output: Output | None = None,
        record: Path | None = None,
        headless: bool = True,
        virtual: bool = False,
        rehearsal: datetime | None = None,
        debug: bool = False,
        clock: Clock | None = None,
        gallery: tuple[Path, ...] = (),
        experiment: Path | None = None,
        scratch: Path | None = None,
    ) -> None:
        super().__init__()
        self.services: list[Service] = []
        with ExitStack() as undo:
            undo.push(self)
            self.engine = Engine(site.config, extensions.builder(site))
            site = self._open_state(site, rehearsal is not None, scratch)
            self.engine.setup()
            self.callback(self.engine.shutdown)
            clock = clock or Clock()
            began = rehearsal or clock.date(site.zone)
            preview = None if headless else Preview(self._slot(), self._slot())
            debug = debug or robot_of(site).simulated
            self.setup = Setup(
                site, self.engine.spec, clock, began, preview, virtual, bool(rehearsal), debug, gallery, experiment
            )
            self._start_recording(record)
            if output:
                self.add(Transcript(output))
            self._start_senses(camera)
            for plugin in built_in("service"):
                if (start := plugin.hook("start")) and (service := start(self.setup)):
                    self.add(service)
            for service in extensions.services(self.setup):
                self.add(service)
            # Whatever else is slow to end, the robot comes to rest first.
            self.callback(self.robot.close)
            self.loop = Loop(self.engine, self.setup, self.services)
            for service in self.services:
                service.meet(self.loop)
            undo.pop_all()

    @property
    def ready(self) -> bool:
        """Whether every process has started: the robot answers, the camera sees and the pages are served."""
        return all(service.ready for service in self.services)

    def add(self, service: S) -> S:
        self.services.append(self.enter_context(closing(service)))
        return service

    def _slot(self) -> SharedLatest[Any]:
        return self.enter_context(closing(SharedLatest()))

    def _open_state(self, site: Site, rehearsal: bool, scratch: Path | None) -> Site:
        self.enter_context(site.occupied())
        # A stop is all that a rehearsal leaves behind, and one in the simulator says nothing about the site's robot.
        stored: list[Key[Any]] = [] if robot_of(site).simulated else [STOPPED]
        self.add(Memory(site.database, self.engine, stored if rehearsal else None))
        if not rehearsal:
            return site
        return replace(site, state=scratch or Path(self.enter_context(TemporaryDirectory(prefix="usher-"))))

    def _start_recording(self, record: Path | None) -> None:
        site = self.setup.site
        header = Header(site.config, self.engine.spec, self.setup.began)
        if site.settings.running.record and not self.setup.virtual:
            site.recordings.mkdir(mode=0o700, exist_ok=True)
            self.add(RecordingService(site.recordings, header))
        if record:
            self.enter_context(overwriting(record, lambda: hasattr(self, "loop") and self.ready))
            self.add(RecordingService(record, header, erasable=record.resolve().is_relative_to(site.folder)))

    def _start_senses(self, camera: Source | None) -> None:
        self.robot: VirtualRobot | RemoteRobot
        self.vision: Service | None = None
        if self.setup.virtual:
            self.robot = self.add(VirtualRobot(self.setup))
            if camera is not None:
                # Imported late, since the tick's process otherwise needs neither OpenCV nor the models.
                from deploy.services.vision.lockstep import LockstepVision

                self.vision = self.add(LockstepVision(self.setup, self.robot.driver))
        else:
            frames: SharedLatest[Frame] | None = self._slot() if camera == "robot" else None
            self.robot = self.add(RemoteRobot(self.setup, frames))
            if camera is not None:
                self.vision = self.add(VisionService(self.setup, camera, frames))
