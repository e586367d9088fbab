"""Each reader, given a valid file with a few random faults, either reads it or refuses it with an `InputError`."""

import io
import re
from contextlib import closing, suppress
from datetime import UTC, date, datetime
from random import Random

import numpy as np
import openpyxl
import pytest
from mcap.reader import make_reader
from mcap.writer import Writer

from deploy.office import visitor_log
from deploy.scenarios import BUILT_IN
from deploy.scenarios.playing import staged
from deploy.scenarios.script import read_scenario
from deploy.site.folder import EXAMPLE, open_site
from deploy.site.template import write_site
from knowledge.gestures import definitions
from knowledge.gestures.ontology import SHIPPED as ONTOLOGY
from knowledge.motion import model
from knowledge.motion.improvising import Improviser
from knowledge.motion.strategies import keeping_in_step
from knowledge.nonverbal.pomdp import read_pomdp
from knowledge.storage.kept import keep, recall
from perception.errors import InputError
from perception.people.settings import VisionSettings
from perception.sources import mocap
from perception.sources.calendars.reading import read_appointments
from perception.sources.staff_list import read_staff
from perception.watcher import Watcher
from tests.perception.sources.mocap.test_bvh import bvh
from tests.performances import as_csv, perform
from trees.engine.engine import Engine
from trees.engine.forking import explainer_for
from trees.recording.archive import first_difference
from trees.recording.reader import Recording

NUMBERS = [*b"0 -1 1 13 0.0001 1e-320 99999 999999999 1e308 nan inf -inf 00010101 99991231".split(), b"9" * 5000]
WORDS = [
    *b"\" ' [ ] { } , ; : = < > & \\ \0 \xff \xef\xbb\xbf \xe2\x80\xae \xc2\xb2 [] {} null true".split(b" "),
    b"\n",
    b"",
]
SHEET = [
    ["Visitor", "Host", "Date", "Time", "Room", "Time zone"],
    ["Ana Ruiz <ana@example.org>", "Tom Bell", "25/01/2027", "9:30-10:30", "2.14", "Europe/London"],
    ["Bo King & Li Wei", "Mei Tanaka", "4 Jan 2027", "2.15pm +01:00", "Oak", ""],
    ["Omar Farouk", "Tom Bell", 46391, 0.375, 3, ""],
    ["Lucy Webb", "Tom Bell", "2027-01-04T09:30:00Z", "", "", ""],
]
POMDP = b"""{"states": ["a", "b"], "actions": ["x"], "observations": ["o"], "discount": 0.9, "start": [0.5, 0.5],
"transition": [[[1, 0], [0.25, 0.75]]], "observation": [[[1], [1]]], "reward": [[1, -1]]}"""


def mutated(content, rng):
    for _ in range(rng.choice((1, 1, 2, 4))):
        pattern, choices = rng.choice(
            [
                (rb"-?\d+(\.\d+)?", lambda old: NUMBERS),
                (rb"\w+", lambda old: [*WORDS, old * 2, old.swapcase(), rng.choice(re.findall(rb"\w+", sample))]),
                (rb"[^\n]*\n", lambda old: [b"", old * 2, rng.choice(sample.splitlines(keepends=True))]),
                (rb"[^\0]", lambda old: [*WORDS, rng.randbytes(1), rng.randbytes(1), b"[" * 2000]),
            ]
        )
        start = rng.randrange(len(sample := content) + 1)
        if found := re.compile(pattern).search(content, start):
            content = content[: found.start()] + rng.choice(choices(found[0])) + content[found.end() :]
    return content[: rng.randrange(len(content) + 1)] if rng.random() < 0.03 else content


def overwritten(content, rng):
    """Binary files keep their length, or nothing past the first fault would be reached."""
    changed = bytearray(content)
    for _ in range(rng.choice((1, 2, 8))):
        at = rng.choice([rng.randrange(len(content)), rng.randrange(2000), -rng.randrange(1, 2000)])
        changed[at] = rng.choice([0, 255, ord("1"), rng.randrange(256)])
    return bytes(changed)


def with_a_message_changed(content, rng):
    """A recording whose checksums are right."""
    reader, writer = make_reader(io.BytesIO(content)), Writer(copy := io.BytesIO())
    writer.start()
    for notes in reader.iter_metadata():
        writer.add_metadata(notes.name, notes.metadata)
    topics = sorted(channel.topic for channel in reader.get_summary().channels.values())
    channels, chosen = {topic: writer.register_channel(topic, "json", 0) for topic in topics}, rng.choice(topics)
    for _, channel, message in reader.iter_messages():
        data = mutated(message.data, rng) if channel.topic == chosen and rng.random() < 0.3 else message.data
        writer.add_message(channels[channel.topic], message.log_time, data, message.log_time)
    writer.finish()
    return copy.getvalue()


def workbook(folder):
    book = openpyxl.Workbook()
    for row in SHEET:
        book.active.append(row)
    book.save(content := io.BytesIO())
    return content.getvalue()


def settings(folder):
    """With every setting switched on."""
    return re.sub(rb"(?m)^# (?=\w+ = )", b"", (folder / "site.toml").read_bytes())


def recording(folder):
    (folder / "short.toml").write_text('[[visitor]]\nenters_at = [1.2, 0]\nsteps = [{ say = "Hello" }, { wait = 1 }]')
    with staged(folder / "short.toml", fast=True, record=folder / "short.mcap") as (desk, _):
        desk.loop.run()
    return (folder / "short.mcap").read_bytes()


def database(folder):
    with visitor_log.opened(site := open_site(folder)) as log:
        for number in range(50):
            log.check_in(f"Visitor {number}", "Tom Bell", "tom", "2.14", None, datetime(2027, 1, 4, tzinfo=UTC))
    keep(site.database, {"stopped by staff": True})
    return site.database.read_bytes()


def appointments(path, day=None):
    read_appointments(path.read_bytes(), path.name, UTC, day=day)


def motion(path):
    watcher = Watcher(VisionSettings(), path.parent)
    for t, sightings in mocap.read(path):
        list(watcher.observe(t, sightings))
    list(watcher.finish())


def replay(path):
    with closing(Recording(path)) as opened:
        first_difference(opened, Engine(opened.header.config))
        explainer_for(opened.header.config, opened.notable()).answer("Why did you do that?")
        opened.lines()


def visits(path):
    # Each under a name of its own, since a process checks a database once.
    path = path.rename(path.with_name(f"{len(list(path.parent.iterdir()))}.sqlite"))
    recall(path)
    with closing(visitor_log.VisitorLog(path, UTC)) as log:
        log.entries()


READERS = {
    "site.toml": (settings, mutated, lambda path: open_site(path.parent).config),
    "phrases.toml": (lambda site: (site / "phrases.toml").read_bytes(), mutated, lambda path: open_site(path.parent)),
    "scenario.toml": (
        lambda _: (BUILT_IN / "badge.toml").read_bytes(),
        mutated,
        lambda path: read_scenario(path, SPEC),
    ),
    "staff.csv": (
        lambda _: (EXAMPLE / "staff.csv").read_bytes(),
        mutated,
        lambda path: read_staff(path.read_bytes(), path.name),
    ),
    "calendar.ics": (
        lambda _: (EXAMPLE / "appointments.ics").read_bytes().replace(b"DAILY", b"WEEKLY;INTERVAL=1;BYDAY=MO"),
        mutated,
        lambda path: appointments(path, date(2027, 1, 4)),
    ),
    "sheet.csv": (lambda _: "\n".join(",".join(map(str, row)) for row in SHEET).encode(), mutated, appointments),
    "sheet.xlsx": (workbook, overwritten, appointments),
    "skeleton.csv": (lambda _: as_csv(perform("wave", fps=4, seconds=1)).encode(), mutated, motion),
    "motion.bvh": (lambda _: bvh().encode(), mutated, motion),
    "gestures.owl": (lambda _: ONTOLOGY.read_bytes(), mutated, definitions.read),
    "pomdp.json": (lambda _: POMDP, mutated, read_pomdp),
    "motion.safetensors": (
        lambda _: model.SHIPPED.read_bytes(),
        overwritten,
        lambda path: Improviser(model.load(path), np.random.default_rng(0)).choose(keeping_in_step),
    ),
    "bytes.mcap": (recording, overwritten, replay),
    "messages.mcap": (recording, with_a_message_changed, replay),
    "usher.sqlite": (database, overwritten, visits),
}
SPEC = Engine(open_site(None).config).spec


@pytest.mark.parametrize("name", READERS)
def test_a_damaged_file_is_read_or_refused(name, tmp_path):
    make, damage, read = READERS[name]
    write_site(tmp_path)
    (path := tmp_path / name).write_bytes(sample := make(tmp_path))
    read(path)
    for seed in range(10 if name.endswith((".mcap", ".owl")) else 30):
        path.write_bytes(damage(sample, Random(seed)))
        with suppress(InputError):
            read(path)
