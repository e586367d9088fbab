"""Each command and page on a usual input and on one ten times as large: seconds, and the most memory."""

import csv
import logging
import subprocess
import sys
import time
from collections.abc import Iterator
from contextlib import closing
from datetime import UTC, datetime, timedelta
from itertools import cycle, islice
from pathlib import Path
from random import Random
from tempfile import TemporaryDirectory

import numpy as np

from deploy.lab.bench._sites import invented_name, site_of
from deploy.lab.figures import Figure, memory_mb
from deploy.office import visitor_log
from deploy.robots.sim.puppet import Puppet
from knowledge.receiving.visits import LoggedVisit
from perception.errors import InputError
from perception.sources.mocap.skeleton_csv import COORDINATES
from perception.sources.video import Video, VideoWriter

STAFF, DAYS, A_DAY, VISITORS, SECONDS, FPS = 500, 30, 50, 5, 60, 30
_VISITOR = """[[visitor]]
arrives = {at}
steps = [{{ walk_to = [1.3, 0.1] }}, {{ expect = "greet" }}, {{ say = "Where is the lift?" }}, {{ wait = 6 }},
    {{ leave = true }}]
"""
_EVENT = """BEGIN:VEVENT
UID:{number}
DTSTART:{start:%Y%m%dT%H%M%SZ}
ORGANIZER;CN={host}:mailto:{email}
ATTENDEE;CN={visitor}:mailto:{number}@example.org
END:VEVENT
"""
CLIP, CLIP_FRAMES = "video/intel_asl_book.mkv", 150
SETTLE_S = 10.0
USHER = Path(sys.executable).with_name("usher")
# A small process starts each command, since Linux counts a parent's memory towards its child's peak.
_MEASURE = """import resource, subprocess, sys
subprocess.run(sys.argv[1:], stdout=subprocess.DEVNULL, check=True)
print(resource.getrusage(resource.RUSAGE_CHILDREN).ru_maxrss * (1 if sys.platform == "darwin" else 1024))"""
Booking = tuple[str, str, str, datetime]
"""The visitor, the host, the host's address and the start."""
Cost = tuple[str, float, float]
"""What was done, its seconds and its MB."""


def booked_by(times: int) -> tuple[list[tuple[str, str]], list[Booking]]:
    """Staff, and a month of appointments with them from now on."""
    rng, now = Random(0), datetime.now(UTC).replace(microsecond=0)
    staff = [(invented_name(rng), f"{number}@example.com") for number in range(times * STAFF)]
    starts = (now + timedelta(days=number / (times * A_DAY)) for number in range(times * A_DAY * DAYS))
    return staff, [(invented_name(rng), *rng.choice(staff), start) for start in starts]


def write_calendar(path: Path, booked: list[Booking]) -> None:
    events = "".join(
        _EVENT.format(number=number, visitor=visitor, host=host, email=email, start=start)
        for number, (visitor, host, email, start) in enumerate(booked)
    )
    path.write_text(f"BEGIN:VCALENDAR\nVERSION:2.0\n{events}END:VCALENDAR\n", "utf-8")


def furnish(folder: Path, times: int) -> LoggedVisit:
    """Write a site with a month of visits behind it and one of appointments ahead. Gives someone who is in now."""
    staff, booked = booked_by(times)
    now, gap = booked[0][-1], timedelta(days=1) / (times * A_DAY)
    calendar = [(visitor, host, email, start.isoformat()) for visitor, host, email, start in booked]
    site = site_of(folder, [("Name", "Email"), *staff], [("Visitor", "Host", "Host email", "Start"), *calendar])
    write_calendar(folder / "calendar.ics", booked)
    with visitor_log.opened(site) as log:
        for number, (visitor, host, email, _) in reversed(list(enumerate(booked))):
            entry = log.check_in(visitor, host, email, "", None, now - number * gap)
            if number >= times * A_DAY // 3:
                log.check_out(entry.id, entry.arrived + timedelta(hours=1))
    return entry


def write_scenario(path: Path, times: int) -> None:
    path.write_text("".join(_VISITOR.format(at=20 * number) for number in range(times * VISITORS)))


def write_skeletons(path: Path, times: int) -> None:
    """Someone who waves every five seconds."""
    puppet = Puppet(1, (1.5, 0.0))
    puppet.perform(1.0, "wave")
    poses = [puppet.mannequin(frame / FPS).joints for frame in range(5 * FPS)]
    rows = [np.ravel(pose[:, [1, 2, 0]] * [-1, 1, -1]).round(4) for pose in poses]
    with path.open("w", newline="") as file:
        table = csv.writer(file)
        table.writerow(("t", "person", *COORDINATES))
        frames = enumerate(islice(cycle(rows), times * SECONDS * FPS))
        table.writerows((round(frame / FPS, 4), 1, *row) for frame, row in frames)


def write_capture(path: Path, times: int) -> None:
    """A BVH file of someone who swings every joint a little."""

    def chain(*joints: tuple[str, float, float]) -> str:
        turns = "CHANNELS 3 Zrotation Xrotation Yrotation"
        return "".join(f"JOINT {of}\n{{\nOFFSET {x} {y} 0\n{turns}\n" for of, x, y in joints) + "}\n" * len(joints)

    body = chain(("Head", 0, 70))
    for side, x in (("Left", 10), ("Right", -10)):
        body += chain((f"{side}Arm", 2 * x, 50), (f"{side}ForeArm", 0, -28), (f"{side}Hand", 0, -26))
        body += chain((f"{side}UpLeg", x, 0), (f"{side}Leg", 0, -42), (f"{side}Foot", 0, -42))
    t = np.arange(times * SECONDS * FPS) / FPS
    header = f"HIERARCHY\nROOT Hips\n{{\n{body}}}\nMOTION\nFrames: {len(t)}\nFrame Time: {1 / FPS}"
    np.savetxt(path, 15 * np.sin(t[:, None] + np.arange(3 * body.count("JOINT"))), "%.3f", header=header, comments="")


def figures(data: Path | None) -> Iterator[Figure]:
    usual, large = (list(_costs(times, data)) for times in (1, 10))
    for (name, seconds, mb), (_, large_s, large_mb) in zip(usual, large, strict=True):
        beside = {"ten_times_s": round(large_s, 2), "mb": round(mb), "ten_times_mb": round(large_mb)}
        yield Figure(name, round(seconds, 2), "s", beside=beside)


def _costs(times: int, data: Path | None) -> Iterator[Cost]:
    with TemporaryDirectory() as folder:
        site = Path(folder)
        guest = furnish(site, times)
        write_scenario(site / "crowd.toml", times)
        write_skeletons(site / "skeletons.csv", times)
        write_capture(site / "capture.bvh", times)
        for name, command in {
            "appointments, CSV": ("appointments", "calendar.csv", "--site", "."),
            "appointments, iCalendar": ("appointments", "calendar.ics", "--site", "."),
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
    with closing(VideoWriter(path, FPS)) as writer:
        for frame in islice(cycle(Video(clip)), frames):
            writer.write(frame.image)


def _command(name: str, folder: Path, *words: str) -> Cost:
    began = time.perf_counter()
    most = subprocess.check_output([sys.executable, "-c", _MEASURE, USHER, *words], cwd=folder)
    return name, time.perf_counter() - began, int(most) / 1e6


def _pages(site: Path, guest: LoggedVisit) -> Iterator[Cost]:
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
