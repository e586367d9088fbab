"""What a site brings, at any multiple of the usual size."""

import csv
from datetime import UTC, datetime, timedelta
from itertools import cycle, islice
from pathlib import Path
from random import Random

import numpy as np

from deploy.lab.bench._names import name
from deploy.lab.bench._sites import site_of
from deploy.office import visitor_log
from deploy.robots.sim.puppet import Puppet
from knowledge.receiving.visits import Entry
from perception.sources.mocap.skeleton_csv import COORDINATES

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


def furnish(folder: Path, times: int) -> Entry:
    """Write a site with a month of visits behind it and one of appointments ahead. Gives someone who is in now."""
    rng, now = Random(0), datetime.now(UTC).replace(microsecond=0)
    staff = [(name(rng), f"{number}@example.com") for number in range(times * STAFF)]
    gap = timedelta(days=1) / (times * A_DAY)
    booked = [(name(rng), *rng.choice(staff), now + number * gap) for number in range(times * A_DAY * DAYS)]
    diary = [(visitor, host, email, start.isoformat()) for visitor, host, email, start in booked]
    site = site_of(folder, [("Name", "Email"), *staff], [("Visitor", "Host", "Host email", "Start"), *diary])
    events = "".join(
        _EVENT.format(number=number, visitor=visitor, host=host, email=email, start=start)
        for number, (visitor, host, email, start) in enumerate(booked)
    )
    (folder / "diary.ics").write_text(f"BEGIN:VCALENDAR\nVERSION:2.0\n{events}END:VCALENDAR\n", "utf-8")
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
