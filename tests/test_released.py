"""Whatever a release wrote opens whole. The samples lie in `released/`, beside the folder that USHER_DATA names."""

import json
import os
import shutil
import sqlite3
import tarfile
import tomllib
from collections import Counter
from contextlib import closing, suppress
from datetime import UTC, datetime, timedelta
from pathlib import Path

import numpy as np
import pytest
from mcap.exceptions import EndOfFile
from mcap.reader import NonSeekingReader
from typer.testing import CliRunner

from behaviours.board import Key
from behaviours.config import default_phrases, flatten
from behaviours.receiving.visit import VISIT
from deploy import cli
from deploy.console import live
from deploy.desk import RunningDesk
from deploy.office.text_desk import TextDesk
from deploy.runtime.clock import Clock
from deploy.runtime.service import Service
from deploy.site.folder import open_site
from knowledge.motion import model
from knowledge.motion.improvising import Improviser
from knowledge.motion.strategies import keeping_in_step
from knowledge.receiving.outbox import Outbox
from knowledge.storage.database import connect
from knowledge.storage.formats import upgraded
from knowledge.storage.kept import recall
from perception.percepts.speech import Heard
from tests.performances import as_csv, perform
from trees.recording.format import left_out
from trees.recording.reader import Recording

FOLDER = Path(os.environ.get("USHER_DATA", "")).parent / "released"
ARCHIVES = sorted(FOLDER.glob("*.tar.xz")) if "USHER_DATA" in os.environ else []
MISSING = pytest.mark.skip(reason="there is no released/*.tar.xz beside the folder that USHER_DATA names")


@pytest.fixture(scope="module", params=ARCHIVES or [pytest.param(FOLDER, marks=MISSING)], ids=lambda path: path.name)
def release(request, tmp_path_factory):
    with tarfile.open(request.param) as archive:
        archive.extractall(folder := tmp_path_factory.mktemp("released"), filter="data")
    (inside,) = folder.iterdir()
    return inside


@pytest.fixture
def site(release, tmp_path):
    return shutil.copytree(release / "site", tmp_path / "site")


def usher(*args):
    result = CliRunner().invoke(cli.build(), [*map(str, args), "--json"], catch_exceptions=False)
    return [json.loads(line) for line in result.stdout.splitlines()]


def rows(site, query):
    """As the release left them."""
    with closing(sqlite3.connect(f"file:{site / 'usher.sqlite'}?immutable=1", uri=True)) as database:
        return database.execute(query).fetchall()


def messages(path):
    """As any MCAP tool reads them, up to the end of one that a kill cut short."""
    found = []
    with path.open("rb") as file, suppress(EndOfFile):
        for _, channel, message in NonSeekingReader(file).iter_messages(log_time_order=False):
            found.append((channel.topic, message.data))
    return found


def recordings(release):
    found = sorted(release.rglob("*.mcap"))
    assert found
    return found


def holds(today, released):
    """Whether all that was stored is still there, whatever has been added to it."""
    if isinstance(released, dict):
        return all(name in today and holds(today[name], value) for name, value in released.items())
    if isinstance(released, list):
        return len(today) == len(released) and all(map(holds, today, released))
    return today == released


def test_every_file_is_of_a_kind_that_is_opened_here(release):
    kinds = {path.suffix for path in release.rglob("*") if path.is_file()}
    assert kinds <= {".toml", ".csv", ".ics", ".sqlite", ".mcap", ".safetensors"}


def test_the_settings_and_phrases_are_read(site):
    opened, written = open_site(site), tomllib.loads((site / "site.toml").read_text())
    assert opened.settings.name == written["name"]
    assert opened.settings.office.keep_days == written["office"]["keep_days"]
    assert opened.settings.reception.remind_after_min == written["reception"]["remind_after_min"]
    assert holds(opened.config.model_dump(mode="json")["reception"]["topics"], written["reception"]["topics"])
    assert opened.config.phrases == default_phrases()


def test_a_site_that_has_reworded_every_phrase_keeps_its_wording(site):
    tables = tomllib.loads((site / "phrases.toml").read_text())
    found = tables.pop("format", 1)
    edited = {name: f"{text} (ours)" for name, text in flatten(tables).items()}
    (site / "phrases.toml").write_text("\n".join(f"{name} = {json.dumps(text)}" for name, text in edited.items()))
    kept = upgraded("settings", {"phrases": edited}, found)["phrases"]
    assert open_site(site).phrases == default_phrases() | kept


def test_every_visit_is_listed_with_its_host_and_times(site):
    stored = rows(site, "SELECT id, visitor, host, room, CAST(arrived AS INT), left IS NULL FROM visits")
    *listed, summary = usher("visits", site)
    assert summary["visits"] == len(stored) > 0
    assert sorted(stored) == sorted(
        (v["id"], v["visitor"], v["host"], v["room"], datetime.fromisoformat(v["arrived"]).timestamp(), not v["left"])
        for v in listed
    )


class Talker(Service):
    def __init__(self):
        self.words = []

    def poll(self, t):
        words, self.words = self.words, []
        return [Heard(text, "microphone") for text in words]


def test_a_desk_starts_with_all_that_was_learned_and_checks_someone_in(site):
    learned = {name: json.loads(value) for name, value in rows(site, "SELECT name, value FROM kept")}
    learned = upgraded("board", learned, learned.pop("format", 1))
    visits = rows(site, "SELECT visitor, arrived FROM visits")
    next_day = datetime.fromtimestamp(max(arrived for _, arrived in visits)) + timedelta(days=1)

    class Morning(Clock):
        def date(self, zone):
            return next_day.replace(hour=9, minute=25, tzinfo=zone)

    with RunningDesk(open_site(site), camera=None, virtual=True, clock=Morning()) as desk:
        board = desk.engine.state.board
        started = {name: key.dump(board.get(name, key.default)) for name, key in Key.named.items() if key.kept}
        assert holds(recall(desk.setup.site.database) | started, learned)
        assert learned.keys() - started.keys() <= {"undismissed alerts"}
        assert not (site / "unread").exists()
        talker, script, said = desk.add(Talker()), ["yes", "I'm Nora Quist, here to see Mei Tanaka"], ""
        for tick in range(600):
            moment = desk.loop.step(tick / 10)
            assert not moment.faults
            said += " ".join(moment.said)
            visit = moment.after.board.get(VISIT.name)
            if script and tick % 20 == 10 and (visit is None or visit.asked_at is not None):
                talker.words.append(script.pop())
            if "checked in" in said:
                break
    assert {line.get("visitor") for line in usher("visits", site)} == {"Nora Quist", None, *dict(visits)}


def test_a_message_that_had_not_got_through_is_still_to_be_sent(site):
    with closing(sqlite3.connect(site / "usher.sqlite")) as database, database:
        database.execute(
            "INSERT INTO outbox (recipient, title, text, urgent, made, visit)"
            " SELECT host_key, 'A visitor', visitor, 0, arrived, id FROM visits WHERE left IS NULL"
        )
    stored = rows(site, "SELECT recipient, title, text FROM outbox")
    with closing(connect(site / "usher.sqlite")) as database:
        assert [(one.recipient, one.title, one.text) for one in Outbox(database).pending()] == stored != []


def test_the_stored_copies_stand_in_for_a_lost_calendar_and_staff_list(site):
    visitor, host, room, due = rows(site, "SELECT visitor, host, room, due FROM visits WHERE left AND due")[0]
    for name in ("appointments.ics", "staff.csv"):
        (site / name).unlink()
    with closing(TextDesk(open_site(site), datetime.fromtimestamp(due, UTC))) as desk:
        desk.say(f"I'm {visitor}, here to see {host}")
        desk.say("yes")
    (again,) = (line for line in usher("visits", site, "--inside") if line.get("visitor") == visitor)
    assert (again["host"], again["room"], bool(again["due"])) == (host, room, True)


def test_a_visitor_is_erased_from_the_log_and_the_recordings_and_the_others_stay(release, site):
    for path in release.glob("*.mcap"):
        shutil.copy(path, site / "recordings")

    def words():
        return b"".join(data for path in recordings(site) for _, data in messages(path))

    gone, *others = dict(rows(site, "SELECT visitor, id FROM visits ORDER BY id"))
    assert gone.encode() in words()
    assert usher("visits", site, "--erase", gone)[-1]["visits"] >= 1
    assert {line.get("visitor") for line in usher("visits", site)} == {None, *others}
    assert gone.encode() not in words() + (site / "usher.sqlite").read_bytes()
    answers = [usher("ask", path, "Why did you greet me?")[0]["text"] for path in recordings(site)]
    assert any(answer.startswith("I greeted") for answer in answers)


def test_every_message_of_every_recording_is_read(release, caplog):
    left_out.cache_clear()
    for path in recordings(release):
        topics = Counter(topic for topic, _ in messages(path))
        with closing(Recording(path)) as recording:
            entries, lines = list(recording.entries()), recording.lines()
        assert (len(entries), len(lines)) == (topics["/tick"], topics["/line"])
        assert sum(len(entry.inputs) for entry in entries) == sum(n for t, n in topics.items() if "/input/" in t)
        boards = [json.loads(data)["before"]["board"] for t, data in messages(path) if t in ("/reasons", "/keyframe")]
        kept = [len(board.keys() - {"blow", "next to serve"}) for board in boards]
        assert [len(entry.moment().before.board) for entry in entries if entry.reasons] == kept
    assert "left out" not in caplog.text


def test_the_debugger_shows_every_recording_from_end_to_end(release, monkeypatch):
    runs = []
    monkeypatch.setattr(live.server, "serve", lambda run, *_: runs.append(run))
    for path in recordings(release):
        live.show(path, None)
        ticks = [json.loads(data) for topic, data in messages(path) if topic == "/tick"]
        with closing(runs[-1].timeline) as timeline:
            for tick in (*ticks[:: len(ticks) // 4], ticks[-1]):
                moment = timeline.at(tick["t"] + 1e-6)
                assert (moment.tick, moment.statuses) == (tick["tick"], tick["statuses"])
                assert len(moment.statuses) == len(runs[-1].spec)
            said = [line.text for line in timeline.lines(timeline.span[1] + 1) if line.kind == "said"]
        assert said == [text for tick in ticks for text in tick["said"]]


def test_every_recording_answers_from_its_own_reasons(release):
    for path in recordings(release):
        ticks = (json.loads(data) for topic, data in messages(path) if topic == "/tick" and b'"action"' in data)
        decided = {decision["action"] for tick in ticks for decision in tick["decisions"]}
        questions = "Why did you greet me?", "Why didn't you stop?", "What did you do?", "What if I was 4 m away?"
        greet, stop, did, supposed = usher("ask", path, *questions)
        if "greet" in decided:
            assert greet["text"].startswith("I greeted")
            assert any(fact["fact"] == "distance" and fact["value"] < fact["threshold"] for fact in greet["evidence"])
            assert stop["text"].startswith("I did not stop, because")
            assert did["evidence"]
            assert supposed["text"].startswith("If you had been 4 metres away")
            assert "would not have" in supposed["text"]
        elif "stop" in decided:
            assert stop["text"].startswith("In fact I stopped")
            assert stop["evidence"]
        else:
            assert greet["text"].startswith(("I have no record of greeting", "Nothing has happened"))


def test_a_check_finds_each_recording_the_same_or_says_where_it_is_not(release):
    for path in recordings(release / "site"):
        (summary,) = usher("replay", path, "--check")
        assert summary["ticks"] > 0 if summary["passed"] else summary["difference"]


def test_the_gesture_model_recognises_a_wave(release, site):
    settings = (site / "site.toml").read_text()
    model_line = f"[vision]\ngesture_model = {json.dumps(str(release / 'gestures.safetensors'))}\n"
    (site / "site.toml").write_text(settings.replace("[vision]\n", model_line))
    (site / "wave.csv").write_text(as_csv(perform("wave")))
    assert open_site(site).settings.vision.gesture_model == release / "gestures.safetensors"
    assert usher("analyse", site / "wave.csv", "--site", site)[-1]["gesture"] == "waving"


def test_the_motion_model_moves(release):
    improviser = Improviser(model.load(release / "motion.safetensors"), np.random.default_rng(0))
    assert len({repr(improviser.choose(keeping_in_step)) for _ in range(5)}) > 1
