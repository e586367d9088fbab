"""Each command and page on a usual input and on one ten times as large: seconds, and the most memory."""

import logging
import subprocess
import sys
import time
from collections.abc import Iterator
from contextlib import closing
from itertools import cycle, islice
from pathlib import Path
from tempfile import TemporaryDirectory

from deploy.lab.bench import _loads
from deploy.lab.figures import Figure
from deploy.lab.usage import memory_mb
from knowledge.receiving.visits import Entry
from perception.errors import InputError
from perception.sources.video import Video, VideoWriter

CLIP, CLIP_FRAMES = "video/intel_asl_book.mkv", 150
SETTLE_S = 10.0
USHER = Path(sys.executable).with_name("usher")
# A small process starts each command, since Linux counts a parent's memory towards its child's peak.
_MEASURE = """import resource, subprocess, sys
subprocess.run(sys.argv[1:], stdout=subprocess.DEVNULL, check=True)
print(resource.getrusage(resource.RUSAGE_CHILDREN).ru_maxrss * (1 if sys.platform == "darwin" else 1024))"""
Cost = tuple[str, float, float]
"""What was done, its seconds and its MB."""


def figures(data: Path | None) -> Iterator[Figure]:
    usual, large = (list(_costs(times, data)) for times in (1, 10))
    for (name, seconds, mb), (_, large_s, large_mb) in zip(usual, large, strict=True):
        beside = {"ten_times_s": round(large_s, 2), "mb": round(mb), "ten_times_mb": round(large_mb)}
        yield Figure(name, round(seconds, 2), "s", beside=beside)


def _costs(times: int, data: Path | None) -> Iterator[Cost]:
    with TemporaryDirectory() as folder:
        site = Path(folder)
        guest = _loads.furnish(site, times)
        _loads.write_scenario(site / "crowd.toml", times)
        _loads.write_skeletons(site / "skeletons.csv", times)
        _loads.write_capture(site / "capture.bvh", times)
        for name, command in {
            "appointments, CSV": ("appointments", "diary.csv", "--site", "."),
            "appointments, iCalendar": ("appointments", "diary.ics", "--site", "."),
            "invite": ("invite", guest.visitor, "--host", guest.host, "--site", "."),
            "doctor": ("doctor", "."),
            "visits": ("visits", "."),
            "demo --fast": ("demo", "crowd.toml", "--fast", "--record", "crowd.mcap"),
            "ask": ("ask", "crowd.mcap", "Why did you greet me?"),
            "replay --check": ("replay", "crowd.mcap", "--check"),
            "analyse, skeleton CSV": ("analyse", "skeletons.csv"),
            "analyse, BVH": ("analyse", "capture.bvh"),
        }.items():
            yield _command(name, site, *command)
        if data:
            _write_video(site / "clip.mp4", data / CLIP, times * CLIP_FRAMES)
            yield _command("analyse, video", site, "analyse", "clip.mp4")
        try:
            yield from _pages(site, guest)
        except (ImportError, InputError) as error:
            logging.warning("the figures that need playwright and Chromium are left out: %s", error)
        yield _command("visits --erase", site, "visits", "--erase", str(guest.id), ".")


def _write_video(path: Path, clip: Path, frames: int) -> None:
    with closing(VideoWriter(path, _loads.FPS)) as writer:
        for frame in islice(cycle(Video(clip)), frames):
            writer.write(frame.image)


def _command(name: str, folder: Path, *words: str) -> Cost:
    began = time.perf_counter()
    most = subprocess.check_output([sys.executable, "-c", _MEASURE, USHER, *words], cwd=folder)
    return name, time.perf_counter() - began, int(most) / 1e6


def _pages(site: Path, guest: Entry) -> Iterator[Cost]:
    from deploy.lab.browser import Served, chromium

    def cost(name: str, began: float) -> Cost:
        return name, time.perf_counter() - began, memory_mb(served.process.pid)

    def opened(name: str, address: str, text: str) -> Cost:
        with closing(browser.new_page()) as page:
            began = time.perf_counter()
            page.goto(address)
            page.get_by_text(text).first.wait_for(timeout=120_000)
            return cost(name, began)

    with chromium() as browser:
        began = time.perf_counter()
        with closing(Served("run", site)) as served:
            yield cost("run, to serving its pages", began)
            time.sleep(SETTLE_S)
            kiosk = next(line.split()[-1] for line in served.errors if "/kiosk/" in line)
            yield opened("page: desk", served.address, guest.visitor)
            yield opened("page: debugger", f"{served.address}debugger", "· tick")
            yield opened("page: kiosk", kiosk, "Check in")
            yield opened("page: a host's reply", f"{kiosk.partition('kiosk')[0]}reply/{guest.token}", guest.visitor)
        began = time.perf_counter()
        with closing(Served("replay", site / "crowd.mcap")) as served:
            yield cost("replay, to serving its pages", began)
            yield opened("page: a recording's debugger", f"{served.address}debugger", "tick 0")
