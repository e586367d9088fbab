"""Many faults and exits in a row, to show that nothing crashes, hangs or leaks."""

import contextlib
import os
import statistics
from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from pathlib import Path

from deploy.lab.figures import Figure
from deploy.lab.robot_harness import RobotHarness
from deploy.robots.pepper.standin import PepperStandIn
from deploy.runtime.progress import progress


def open_files(pid: int) -> int:
    """Files and sockets that a process and its descendants hold. Linux only."""
    count = 0
    with contextlib.suppress(FileNotFoundError, ProcessLookupError):
        count = len(os.listdir(f"/proc/{pid}/fd"))
        for children in Path(f"/proc/{pid}/task").glob("*/children"):
            count += sum(open_files(int(child)) for child in children.read_text().split())
    return count


def camera_handles(harness: RobotHarness) -> int:
    """Those held on the robot itself. YARP has none that outlive their socket."""
    return len(harness.standin.report().cameras) if isinstance(harness.standin, PepperStandIn) else 0


@dataclass(frozen=True)
class Endurance:
    times: list[Figure]
    faults: list[Figure]
    """Counts that should all be nought."""


def outages(harness: RobotHarness, cycles: int) -> Iterator[Figure]:
    """The worst times over cycles of one kill and one freeze."""
    runs = [
        {fault: harness.time_outage(fault) for fault in ("kill", "freeze")}
        for _ in progress(range(cycles), "kill and freeze")
    ]
    for fault in ("kill", "freeze"):
        noticed, back = zip(*(run[fault] for run in runs), strict=True)
        yield worst(f"{harness.settings.kind}: {fault} noticed", noticed, 1.0)
        yield worst(f"{harness.settings.kind}: back after {fault}", back, 5.0)


def worst(name: str, seconds: Sequence[float], target_s: float) -> Figure:
    return Figure(name, max(seconds), "s", len(seconds), {"median": statistics.median(seconds), "target": target_s})


def endure(harness: RobotHarness, cycles: int, exits: int) -> Endurance:
    """Raises `HarnessError` on a crash or a hang. The harness's robot process has ended when it returns."""

    def held() -> int:
        harness.frame()
        return open_files(harness.worker.process.pid) + camera_handles(harness)

    harness.look_ahead()
    # The least of several looks, since a socket may be on its way to being closed.
    before = min(held() for _ in range(5))
    times = list(outages(harness, cycles))
    leaked, aborts = max(0, min(held() for _ in range(5)) - before), 0
    for number in progress(range(exits), "exits"):
        if number:
            harness.begin()
        harness.frame()
        harness.get_busy()
        aborts += harness.end() != 0
        leaked += camera_handles(harness)
    kind = harness.settings.kind
    return Endurance(
        times,
        [
            Figure(f"{kind}: leaked handles", leaked, trials=cycles + exits),
            Figure(f"{kind}: aborts", aborts, trials=exits),
        ],
    )
