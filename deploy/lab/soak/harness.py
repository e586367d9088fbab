"""What both kinds of run share: the crowd and the invariants on a running desk, and the figures at its end."""

import contextlib
import os
import statistics
from collections.abc import Callable, Sequence
from dataclasses import dataclass

import psutil

from deploy.desk import RunningDesk
from deploy.lab.figures import Figure
from deploy.lab.soak.crowd import Caller, Crowd
from deploy.lab.soak.invariants import Invariants, Rule
from deploy.lab.soak.mock_site import MockSite
from deploy.robots.sim.stage import Stage
from deploy.runtime.remote import Remote
from deploy.runtime.service import Service
from perception.watcher import Watcher
from trees.engine.moment import Moment

MOST_GROWTH_MB = 25.0
"""From the middle third of a run to its last. The first third is when models load and bounded histories fill."""
FEWEST_CALLERS = 12
"""With fewer, a part may first be used late in the run, and its loading would pass for a leak."""


@dataclass(frozen=True)
class SoakReport:
    figures: list[Figure]
    broken: dict[Rule, list[str]]

    @property
    def complaints(self) -> list[str]:
        return [f"{rule}: {detail}" for rule, details in self.broken.items() for detail in details]


class SoakHarness(Service):
    def __init__(
        self, desk: RunningDesk, mock_site: MockSite, callers: Sequence[Caller], stage: Callable[[Stage], None]
    ) -> None:
        self._desk, self._mock_site = desk, mock_site
        watcher = None if desk.vision else Watcher(mock_site.site.settings.vision)
        self.crowd = desk.add(Crowd(callers, stage, watcher))
        self.invariants = desk.add(Invariants(desk.setup, self.crowd))
        self._looked_up = 0
        self._samples: list[tuple[float, float, int, float]] = []

    def follow(self, moment: Moment) -> None:
        self._now = moment.now
        for stay in self.crowd.gone[self._looked_up :]:
            self._looked_up += 1
            self._mock_site.look_up(stay, moment.now, self.invariants)

    def sample(self) -> None:
        """Measure all the desk's processes, and what it stores. Call it at even intervals."""
        workers = [service.worker.process.pid for service in self._desk.services if isinstance(service, Remote)]
        pss = heap = files = disk = 0
        for pid in (os.getpid(), *workers):
            with contextlib.suppress(psutil.Error):
                memory = (process := psutil.Process(pid)).memory_full_info()
                pss, heap, files = pss + memory.pss, heap + memory.rss - memory.shared, files + process.num_fds()
        site = self._mock_site.site
        for path in (site.database, *site.recordings.iterdir()):
            with contextlib.suppress(FileNotFoundError):
                disk += path.stat().st_size
        # Growth is judged without libraries, whose share of PSS depends on what else is running.
        self._samples.append((pss / 1e6, heap / 1e6, files, disk / 1e6))

    def report(self, *more: Figure) -> SoakReport:
        """Call it once the desk has closed."""
        self._mock_site.audit(self._now, self.invariants)
        pss, heap, files, disk = zip(*self._samples, strict=True)
        if _growth(heap) > MOST_GROWTH_MB and len(self.crowd.gone) >= FEWEST_CALLERS:
            self.invariants.note("memory grew", f"by {_growth(heap):.0f} MB")
        figures = [
            Figure("ticks", self._desk.loop.ticks / 1e3, "thousand"),
            Figure("callers", len(self.crowd.gone), beside={"at_the_kiosk": sum(one.typed for one in self.crowd.gone)}),
            Figure("checked in", len(self._mock_site.visits)),
            Figure("messages delivered", len(self._mock_site.messages)),
            Figure("memory (PSS), most", max(pss), "MB", len(pss), {"median": statistics.median(pss)}),
            Figure("memory, growth", _growth(heap), "MB", beside={"limit": MOST_GROWTH_MB}),
            Figure("open files, growth", _growth(files)),
            Figure("database and recordings, most", max(disk), "MB"),
            *more,
            *(Figure(rule, len(details), "times") for rule, details in self.invariants.broken.items()),
        ]
        return SoakReport(figures, self.invariants.broken)


def _growth(samples: Sequence[float]) -> float:
    third = max(1, len(samples) // 3)
    return statistics.median(samples[-third:]) - statistics.median(samples[-2 * third :][:third])
