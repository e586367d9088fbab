"""Playing many scenarios with nobody watching, a process to each core."""

import gc
import logging
import multiprocessing
import os
import re
import shutil
import signal
import threading
import time
import traceback
from collections.abc import Generator, Iterator, Sequence
from concurrent.futures import Future, ProcessPoolExecutor, as_completed
from concurrent.futures.process import BrokenProcessPool
from dataclasses import dataclass, field, replace
from functools import cache
from multiprocessing.synchronize import Event
from pathlib import Path
from tempfile import TemporaryDirectory, mkdtemp
from typing import Literal

from mcap.writer import MCAP0_MAGIC

from deploy.robots.robot import robot_of
from deploy.runtime.output import Output
from deploy.runtime.overwriting import check_replaceable
from deploy.runtime.service import Service
from deploy.scenarios.cases import Case
from deploy.scenarios.playing import prepared, staged
from perception.errors import InputError

_stop: Event | None = None
"""In a worker: set when the suite is interrupted."""


@dataclass(frozen=True)
class Staging:
    """How every case is played. In the simulator that is on a virtual clock, with the pixels unless `fast`."""

    robot: str | None = None
    site_folder: Path | None = None
    fast: bool = True
    sound: bool = False


@dataclass(frozen=True)
class Result:
    case: Case
    outcome: Literal["passed", "failed", "error", "skipped"]
    """An error is the desk's or its set-up's. What an interruption cut short or left unplayed is skipped."""
    failures: tuple[str, ...] = ()
    ticks: int = 0
    tick_p99_ms: float = 0.0
    desk_s: float = 0.0
    wall_s: float = 0.0
    transcript: str = ""
    recording: Path | None = None


@dataclass(frozen=True)
class _Lines(Output):
    lines: list[str] = field(default_factory=list)

    def line(self, type_: str, sentence: str, /, **fields: object) -> None:
        self.lines.append(sentence)


class _UntilStopped(Service):
    def poll(self, t: float) -> tuple[()]:
        self.finished = bool(_stop and _stop.is_set())
        return ()


def run_suite(
    cases: Sequence[Case], staging: Staging, *, keep: Path | None = None, jobs: int | None = None, every: bool = False
) -> Iterator[Result]:
    """One result for each case, as it ends. Every file and value is checked before any is played.

    The recording of one that fails, or of `every` one, goes into `keep`, or else into a new temporary folder.
    """
    robots = [robot_of(prepared(one.path, staging.robot, staging.site_folder, one.settings)[0]) for one in cases]
    # A real robot plays one at a time. So does a stand-in unless asked, since it goes by the wall clock.
    is_virtual = all(robot.simulated for robot in robots)
    if not is_virtual and staging.site_folder and (jobs or 1) > 1:
        raise InputError("a site's own robot plays one scenario at a time; leave out --jobs.")
    jobs = min(len(cases), jobs or (len(os.sched_getaffinity(0)) if is_virtual else 1))
    names = _file_names(cases)
    if keep:
        keep.mkdir(parents=True, exist_ok=True)
        for name in names.values():
            check_replaceable(keep / name, MCAP0_MAGIC, "a recording")
    folder = cache(lambda: keep or Path(mkdtemp(prefix="usher-failed-")))
    with TemporaryDirectory(prefix="usher-") as scratch:
        for result in _played(cases, staging, Path(scratch), jobs):
            recording, kept = Path(scratch, f"{result.case.number}.mcap"), None
            if recording.exists() and (every or result.outcome in ("failed", "error")):
                kept = Path(shutil.move(recording, folder() / names[result.case.number]))
            recording.unlink(missing_ok=True)
            yield replace(result, recording=kept)


def record_again(case: Case, staging: Staging) -> Path | None:
    """For a run that was not recorded. On a virtual clock it plays alike each time."""
    return play(case, staging, Path(mkdtemp(prefix="usher-failed-"), _file_names([case])[case.number])).recording


def _file_names(cases: Sequence[Case]) -> dict[int, str]:
    names: dict[str, int] = {}
    for case in cases:
        name = re.sub(r"[^\w.=-]+", "_", case.name).strip("_.").encode()[:200].decode(errors="ignore")
        names[f"{name}_{case.number}" if name in names else name] = case.number
    return {number: f"{name}.mcap" for name, number in names.items()}


def _played(cases: Sequence[Case], staging: Staging, scratch: Path, jobs: int) -> Iterator[Result]:
    context = multiprocessing.get_context("spawn")
    stop = context.Event()
    handlers = {one: signal.signal(one, lambda *_: stop.set()) for one in (signal.SIGINT, signal.SIGTERM)}
    waiting = list(cases)
    try:
        while waiting:
            with ProcessPoolExecutor(jobs, context, _begin, (stop,)) as pool:
                futures = {pool.submit(play, one, staging, scratch / f"{one.number}.mcap"): one for one in waiting}
                try:
                    waiting = yield from _results(futures, jobs)
                except BaseException:
                    stop.set()
                    raise
            # After a crash the rest go one at a time, which shows whose it was.
            jobs = 1
    finally:
        for number, handler in handlers.items():
            signal.signal(number, handler)


def _results(futures: dict[Future[Result], Case], jobs: int) -> Generator[Result, None, list[Case]]:
    """It returns the cases that are to be played again, since a process that dies takes its pool with it."""
    lost = []
    for future in as_completed(futures):
        try:
            yield future.result()
        except BrokenProcessPool:
            lost.append(futures[future])
    lost.sort(key=lambda case: case.number)
    if lost and jobs == 1:
        yield Result(lost.pop(0), "error", ("its process died",))
    return lost


def _begin(stop: Event) -> None:
    global _stop
    _stop = stop
    logging.basicConfig(format="usher: %(message)s")
    signal.signal(signal.SIGINT, signal.SIG_IGN)
    # Only the command's own results may reach standard output.
    os.dup2(2, 1)
    threading.Thread(target=_end_with_parent, daemon=True).start()


def _end_with_parent() -> None:
    if parent := multiprocessing.parent_process():
        parent.join()
        os._exit(1)


def play(case: Case, staging: Staging, recording: Path | None = None) -> Result:
    """In this process."""
    if _stop and _stop.is_set():
        return Result(case, "skipped")
    output, began = _Lines(as_json=False), time.monotonic()
    options = {"lockstep": True, "apart": True, "settings": case.settings, "record": recording, "output": output}
    try:
        with staged(case.path, **vars(staging), **options) as (desk, director):  # type: ignore[arg-type]
            desk.add(_UntilStopped())
            desk.loop.run()
    except Exception as error:
        result = Result(case, "error", (str(error) if isinstance(error, InputError) else traceback.format_exc(),))
    else:
        failures = tuple(director.failures) if director.over else ()
        result = Result(case, "failed" if failures else "passed" if director.over else "skipped", failures)
        loop = desk.loop
        result = replace(result, ticks=loop.ticks, tick_p99_ms=loop.tick_p99_ms, desk_s=desk.engine.state.t)
    finally:
        # The loop has frozen all that there was, and this desk's share of that has to be freed.
        gc.unfreeze()
    return replace(result, wall_s=time.monotonic() - began, transcript="\n".join(output.lines), recording=recording)
