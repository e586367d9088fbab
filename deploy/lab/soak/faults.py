"""The real desk in real time on the Pepper stand-in, with one fault after another.

It runs in a mount namespace of its own, where the site is on a small disk that nothing else can see.
"""

import contextlib
import math
import os
import subprocess
import sys
import time
from collections import defaultdict
from collections.abc import Iterator
from contextlib import ExitStack, closing
from dataclasses import replace
from datetime import datetime
from pathlib import Path
from random import Random
from tempfile import TemporaryDirectory

from behaviours.perceiving.people import PICTURE_AT
from behaviours.perceiving.robot import ROBOT
from deploy.desk import RunningDesk
from deploy.lab.figures import Figure
from deploy.lab.soak.crowd import PATIENCE_S, callers, wait_until
from deploy.lab.soak.front_office import FrontOffice, Servers
from deploy.lab.soak.harness import SoakHarness, SoakReport
from deploy.lab.soak.mock_site import ZONE, MockSite, SettableClock
from deploy.robots.pepper.standin import PepperStandIn
from deploy.robots.pepper.standin.messages import Quirks
from deploy.robots.sim.air import Voiced
from deploy.runtime.channel import Channel
from deploy.runtime.remote import Remote
from deploy.runtime.service import Service
from deploy.runtime.worker import Worker
from perception.errors import InputError
from trees.engine.moment import Moment

FAULTS = ("camera loss", "robot freeze", "perception crash", "full disk", "clock jump")
REPORTED = ("camera loss", "robot freeze", "full disk")
DISK_MB, FAULT_S, BACK_WITHIN_S, SAMPLE_S, JUMP_S = 256, 30.0, 90.0, 10.0, 400 * 86_400.0
OUTAGES_APART_S = 70.0
UNSHARE = ("unshare", "--map-root-user", "--mount")
_ANY_PORT = {"port": 0}


def faults(minutes: float, seed: int, *, whole: bool = False) -> SoakReport:
    if subprocess.run([*UNSHARE, "true"], check=False).returncode:
        raise InputError("The full disk needs a mount namespace. Allow unprivileged user namespaces.")
    with TemporaryDirectory(prefix="usher-") as folder, ExitStack() as stack:
        # Started out here, since in the namespace they could not become the users that they run as.
        servers = Servers(stack) if whole else None
        worker = Worker(f"{__name__}:serve", Path(folder), minutes, seed, servers and servers.office, prefix=UNSHARE)
        try:
            while not (report := worker.answer(SoakReport, OUTAGES_APART_S)) and worker.alive:
                if servers:
                    servers.fail()
        finally:
            worker.stop(grace_s=60.0)
    return report or sys.exit("usher: the desk crashed; see the messages above.")


def serve(channel: Channel, folder: Path, minutes: float, seed: int, front_office: FrontOffice | None) -> None:
    subprocess.run(["mount", "-t", "tmpfs", "-o", f"size={DISK_MB}m", "usher", folder], check=True)
    os.environ["BROWSER"] = "true"
    chance, plan = Random(seed), FAULTS * max(1, int(minutes // 10))
    apart_s = 60 * minutes / (len(plan) + 1)
    times = [10 + number * apart_s for number in range(len(plan) + 1)]
    # Each fault meets a visitor who wants to check in, and one more comes when all is mended.
    coming = [
        replace(one, errand=one.errand if one.checks_in else "walk in", patience_s=PATIENCE_S)
        for one in callers(chance, times, trouble=0.0)
    ]
    with ExitStack() as stack:
        robot, clock = stack.enter_context(closing(PepperStandIn())), stack.enter_context(closing(SettableClock()))
        table = robot.settings.model_dump(exclude_unset=True)
        table["pepper"]["microphone"] = front_office is not None
        settings = {"robot": table, "kiosk": _ANY_PORT, "console": _ANY_PORT}
        mock_site = stack.enter_context(
            MockSite(folder, coming, datetime.now(ZONE), front_office, office={"keep_gb": 0.1}, **settings)
        )
        with RunningDesk(mock_site.site, camera="robot", headless=False, clock=clock) as desk:
            harness = desk.add(SoakHarness(desk, mock_site, coming, robot.stage))
            if front_office:
                harness.crowd.play = lambda who, sound: robot.play(Voiced(who, time.monotonic(), sound))
            saboteur = Saboteur(desk, mock_site, harness, robot, clock)
            timed = [(fault, at + chance.uniform(-5, 15)) for fault, at in zip(plan, times, strict=False)]
            saboteur.script = saboteur.play(timed, 60 * minutes)
            desk.loop.interrupted = channel.closed
            desk.add(saboteur)
            desk.loop.run()
        if saboteur.finished:
            back = (Figure(f"back after {name}", max(took), "s", len(took)) for name, took in saboteur.back.items())
            channel.send(harness.report(*back))


class Saboteur(Service):
    def __init__(
        self, desk: RunningDesk, mock_site: MockSite, harness: SoakHarness, robot: PepperStandIn, clock: SettableClock
    ) -> None:
        self._desk, self._mock_site, self._harness, self._robot, self._clock = desk, mock_site, harness, robot, clock
        self.script: Iterator[None] = iter(())
        self.back: defaultdict[str, list[float]] = defaultdict(list)
        self._t, self._sample_due, harness.crowd.opened_at = 0.0, math.inf, math.inf
        self._workers = {one.worker: one.worker.process for one in desk.services if isinstance(one, Remote)}
        self._killed: list[object] = []

    def follow(self, moment: Moment) -> None:
        self._t = moment.t
        self.finished = next(self.script, True) is not None
        for worker, process in self._workers.items():
            if worker.process is not process and process not in self._killed:
                self._harness.invariants.note("something crashed", f"{worker.target} had to be restarted")
            self._workers[worker] = worker.process
        if moment.t >= self._sample_due:
            self._sample_due = moment.t + SAMPLE_S
            self._harness.sample()

    def play(self, plan: list[tuple[str, float]], seconds: float) -> Iterator[None]:
        crowd, invariants, messages = self._harness.crowd, self._harness.invariants, self._mock_site.messages
        yield from wait_until(lambda: self._desk.ready)
        crowd.opened_at = self._sample_due = start = self._t
        for fault, at in plan:
            while self._t < start + at:
                yield
            sent = len(messages)
            yield from self._suffer(fault)
            mended_at = self._t
            while not self._is_well(mended_at) and self._t < mended_at + BACK_WITHIN_S:
                yield
            self.back[fault].append(self._t - mended_at)
            if not self._is_well(mended_at):
                invariants.note("the tree was stuck", f"{BACK_WITHIN_S:g} s after a {fault}")
            if fault in REPORTED and not any(to == "staff" for to, _ in messages[sent:]):
                invariants.note("staff were not told", f"of a {fault}")
        yield from wait_until(lambda: self._t >= start + seconds and not (crowd.coming or crowd.busy))

    def _suffer(self, fault: str) -> Iterator[None]:
        until, filler = self._t + FAULT_S, self._mock_site.site.state / "filler"
        with ExitStack() as mend:
            match fault:
                case "camera loss":
                    self._robot.misbehave(Quirks(dead_camera=True))
                    mend.callback(self._robot.misbehave, Quirks())
                case "robot freeze":
                    self._robot.freeze()
                    mend.callback(self._robot.revive)
                case "perception crash":
                    assert isinstance(self._desk.vision, Remote)
                    self._killed.append(process := self._desk.vision.worker.process)
                    process.kill()
                    until = self._t + 1
                case "full disk":
                    with filler.open("wb", buffering=0) as file, contextlib.suppress(OSError):
                        while file.write(bytes(1 << 20)):
                            pass
                    mend.callback(filler.unlink)
                case "clock jump":
                    self._clock.set_ahead(JUMP_S)
                    mend.callback(self._clock.set_ahead, 0.0)
            yield from wait_until(lambda: self._t >= until)

    def _is_well(self, since: float) -> bool:
        """The robot answers, pictures come and the recording grows."""
        board, written = self._desk.engine.state.board, time.time() - (self._t - since)
        return (
            board.get(ROBOT.name, ROBOT.default).linked
            and board.get(PICTURE_AT.name, 0.0) > since
            and any(path.stat().st_mtime > written for path in self._mock_site.site.recordings.iterdir())
        )
