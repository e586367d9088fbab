"""Days of visitors on the virtual clock, with the real tree, controller, database, recorder and messages."""

import math
import time
from collections.abc import Callable, Sequence
from contextlib import ExitStack, closing
from datetime import UTC, datetime
from pathlib import Path
from random import Random
from tempfile import TemporaryDirectory

from behaviours.commands.robot import Posture
from deploy.desk import RunningDesk
from deploy.lab.figures import Figure
from deploy.lab.soak.crowd import Caller, arrivals, callers
from deploy.lab.soak.front_office import FrontOffice, Servers
from deploy.lab.soak.harness import SoakHarness, SoakReport
from deploy.lab.soak.mock_site import ZONE, MockSite, SettableClock
from deploy.office import visitor_log
from deploy.runtime.progress import progress
from deploy.runtime.storing import RecordingService
from deploy.scenarios.voices import SimulatedMicrophone
from deploy.services.speech.hearing import model_of
from perception.speech.recogniser import prepare
from trees.engine.engine import TICK_S
from trees.engine.moment import Moment
from trees.recording.format import Header

DAY_S, IDLE_TICK_S, SAMPLES = 86_400, 60.0, 42
CLOCKS_CHANGE = datetime(2025, 10, 26, 1, tzinfo=UTC), datetime(2025, 3, 30, 1, tzinfo=UTC)
KEEP_DAYS, CAP_MB = 3, 20
"""Far below the defaults, so that a week reaches both."""


def week(days: float, a_day: int, seed: int, *, whole: bool = False) -> SoakReport:
    """The clocks change in the middle: back with an even seed, and forward with an odd one."""
    chance, seconds = Random(seed), days * DAY_S
    began = datetime.fromtimestamp(CLOCKS_CHANGE[seed % 2].timestamp() - seconds / 2, ZONE)
    # Somebody is at the desk as the clocks change, and at the midnight before.
    midnight = datetime.combine(CLOCKS_CHANGE[seed % 2], datetime.min.time(), ZONE).timestamp() - began.timestamp()
    times = [*arrivals(chance, round(days * a_day), seconds), seconds / 2 - 15, midnight - 15]
    with ExitStack() as stack:
        front_office = Servers(stack).office if whole else None
        return live_through(callers(chance, times, back_until=seconds), began, seconds, front_office=front_office)


def live_through(
    coming: Sequence[Caller],
    began: datetime,
    seconds: float,
    body: str = "pepper",
    front_office: FrontOffice | None = None,
) -> SoakReport:
    """It ticks at the real rate while anything is going on, and once a minute otherwise."""
    with ExitStack() as stack:
        folder, clock = Path(stack.enter_context(TemporaryDirectory(prefix="usher-"))), SettableClock()
        office = {"keep_days": KEEP_DAYS, "keep_gb": CAP_MB / 1e3}
        mock_site = stack.enter_context(
            MockSite(folder, coming, began, front_office, office=office, robot={"body": body})
        )
        stack.enter_context(closing(clock)).set_ahead(began.timestamp() - time.time())
        site, t = mock_site.site, 0.0
        with RunningDesk(site, camera=None, virtual=True, clock=clock) as desk:
            header = Header(site.config, desk.engine.spec, desk.setup.began)
            recording = desk.add(_Measured(site.recordings, header))
            harness = desk.add(SoakHarness(desk, mock_site, coming, desk.robot.stage))
            crowd, active_at = harness.crowd, 0.0
            if front_office:
                prepare(model_of(site))
                crowd.play = desk.add(SimulatedMicrophone(desk.setup)).play
            for part in progress(range(1, SAMPLES + 1), "simulating"):
                while t < seconds * part / SAMPLES or (part == SAMPLES and (crowd.coming or t < active_at + 1)):
                    moment = desk.loop.step(t)
                    if crowd.busy or moment.orders or any(isinstance(one, Posture) for one in moment.inputs):
                        active_at = t
                    due = min(t + IDLE_TICK_S, crowd.coming[0].arrives if crowd.coming else math.inf)
                    t = round(t + TICK_S if t < active_at + 1 else max(t + TICK_S, due), 3)
                harness.sample()
        with visitor_log.opened(site) as log:
            # The second desk lives in real time, so its visits are never old enough to expire.
            own = (entry.arrived.timestamp() for entry in log.entries() if entry.here)
            oldest = min(own, default=moment.now.timestamp())
        kept_days, held_mb = (moment.now.timestamp() - oldest) / DAY_S, recording.most_bytes / 1e6
        written_mb = sum(recording.sizes.values()) / 1e6
        if kept_days > KEEP_DAYS + 0.1 or held_mb > 1.1 * CAP_MB:
            harness.invariants.note(
                "the disk cap was passed", f"{kept_days:.1f} days of visits, {held_mb:.0f} MB recorded"
            )
        return harness.report(
            Figure("recordings, most", held_mb, "MB", beside={"cap": CAP_MB, "written": written_mb}),
            Figure("database", site.database.stat().st_size / 1e6, "MB"),
            Figure("oldest visit kept", kept_days, "days", beside={"cap": KEEP_DAYS}),
        )


class _Measured(RecordingService):
    """Notes how much it has written, and the most that was held. It writes at once, so no queue builds up."""

    def __init__(self, folder: Path, header: Header) -> None:
        folder.mkdir()
        super().__init__(folder, header)
        self.sizes: dict[Path, int] = {}
        self.most_bytes = 0

    def later(self, job: Callable[[], None]) -> None:
        job()

    def follow(self, moment: Moment) -> None:
        super().follow(moment)
        if moment.t // 60 != moment.before.t // 60:
            sizes = {path: path.stat().st_size for path in sorted(self._path.iterdir())}
            self.most_bytes = max(self.most_bytes, sum(sizes.values()))
            for path in (path for path in list(sizes)[:-1] if path not in self.sizes):
                self.sizes[path] = sizes[path]
