"""After an erasure no byte under the site holds the name, and everybody else's records are whole."""

import json
import re
import sqlite3
from concurrent.futures import ThreadPoolExecutor, wait
from contextlib import closing, contextmanager, suppress
from datetime import date, datetime
from random import Random
from zoneinfo import ZoneInfo

import pytest
import zstandard

from behaviours.commands.office import HostReplied
from behaviours.emergency.reports import REPORT
from deploy.office import visitor_log
from deploy.office.erasure.steps import erase
from deploy.office.sources import Sources
from deploy.office.text_desk import TextDesk
from deploy.runtime import storing
from deploy.runtime.service import Setup
from deploy.services.erasure import start
from deploy.site import erasures
from knowledge.receiving.directory import code_of
from knowledge.receiving.outbox import Message
from knowledge.storage import database
from knowledge.storage.kept import keep, recall
from perception.errors import InputError
from perception.percepts.speech import Heard
from perception.text import fold
from trees.engine.engine import Engine
from trees.engine.forking import explainer_for
from trees.recording import format as fmt
from trees.recording.archive import first_difference
from trees.recording.reader import Recording
from trees.recording.writer import Recorder

CLOCKS_GO_BACK = datetime(2027, 10, 31, 1, 58, tzinfo=ZoneInfo("Europe/London"))
TODAY = CLOCKS_GO_BACK.date()


def everything(site):
    """Every byte under the site and all that any zstd frame in it unpacks to, by no reader of Usher's."""
    parts = []
    for path in filter(lambda path: path.is_file(), site.folder.rglob("*")):
        parts += [path.name.encode(), content := path.read_bytes()]
        for frame in re.finditer(re.escape(zstandard.FRAME_HEADER), content):
            with suppress(zstandard.ZstdError):
                parts.append(zstandard.ZstdDecompressor().decompressobj().decompress(content[frame.start() :]))
    text = b"\n".join(parts).decode(errors="replace")
    return re.sub(r"\\u([0-9a-f]{4})", lambda escape: chr(int(escape[1], 16)), text).lower()


def traces(site, *words):
    text = everything(site)
    return [text[max(0, at - 60) : at + 40] for word in words if (at := text.find(word.lower())) >= 0]


@contextmanager
def recorded_desk(site, began=CLOCKS_GO_BACK):
    site.recordings.mkdir(exist_ok=True)
    with closing(TextDesk(site, began)) as desk:
        header = fmt.Header(site.config, desk.engine.spec, began)
        with closing(storing.RecordingService(site.recordings, header)) as recording:
            desk.loop.services += [recording, service := start(desk.setup)]
            service.meet(desk.loop)
            yield desk


def visit(desk, *words, pause_s=35):
    for sentence in words:
        desk.say(sentence)
    for _ in range(pause_s // 5):
        desk.tick(5.0)


def check_in(desk, name, pause_s=35):
    visit(desk, f"I'm {name}, here to see Tom Bell", "yes", "thanks", pause_s=pause_s)


def erase_beside(desk, name):
    with ThreadPoolExecutor(1) as thread:
        erasure = thread.submit(erase, desk.setup.site, name, TODAY)
        while not wait([erasure], 0.02).done:
            desk.tick(0.2)
    return erasure.result()


def logged(site):
    with visitor_log.reading(site) as log:
        return [entry.visitor for entry in log.entries()]


def heard(site):
    """All that the recordings show to have been heard. Each must also replay the same, and answer a question."""
    found = []
    for path in sorted(site.recordings.iterdir()):
        with closing(Recording(path)) as recording:
            config = recording.header.config
            assert first_difference(recording, Engine(config))[1] is None
            assert explainer_for(config, recording.notable()).answer("Why did you do that?").text
            found += [line.text for line in recording.lines() if line.kind == "heard"]
    return found


@pytest.mark.parametrize("seed", range(3))
def test_after_a_random_day_with_clock_changes_only_the_erased_are_gone(site_with, monkeypatch, seed):
    site, chance, wrong_s = site_with(), Random(seed), [0]
    monkeypatch.setattr(
        Setup, "now", lambda setup, t: datetime.fromtimestamp(setup.began.timestamp() + t + wrong_s[0], site.zone)
    )
    names = ["Zoë Quárrington", "Wojciech Brzezinski", "Ngozi Adeyemi", "Thaddeus O'Flaherty"]
    chance.shuffle(names)
    checked_in, only_spoke, *others = names
    doings = [*((name, True) for name in (checked_in, *others)), (checked_in, False), (only_spoke, False)]
    with recorded_desk(site) as desk:
        for name, succeeds in chance.sample(doings, len(doings)):
            wrong_s[0] = chance.choice([0, -3600, -600, 86_400 * 400, -86_400 * 400])
            if succeeds:
                check_in(desk, name)
            else:
                words = f"my name is {chance.choice([name.upper(), fold(name), name])}"
                visit(desk, Heard(words, chance.choice(["kiosk", "microphone"])), "goodbye")
            if succeeds and chance.random() < 0.5:
                visit(desk, HostReplied(len(logged(site)), "coming"))
    assert traces(site, checked_in)
    assert [erase(site, fold(name), TODAY).visits for name in (checked_in, only_spoke)] == [1, 0]
    words = f"{checked_in} {only_spoke} {fold(checked_in)} {fold(only_spoke)}".split()
    assert not traces(site, *(f"{word} " if len(word) < 5 else word for word in words))
    assert sorted(logged(site)) == sorted(others)
    assert {f"I'm {name}, here to see Tom Bell" for name in others} <= set(heard(site))


def test_half_a_name_slips_spellings_and_a_mail_address_go_and_those_with_like_names_stay(site_with):
    site = site_with()
    neighbours = ["Joann Quiglee", "Ann Smith", "Mary Ann Quigley", "Anne Quigley"]
    with recorded_desk(site) as desk:
        visit(desk, Heard("My name is Ann Qiugley", "kiosk"), "goodbye")
        desk.say(Heard("call me Ann", "kiosk"))
        visit(desk, "I'm Ann Quigley", "q-u-i-g-l-e-y", "it is aq1987@example.org", "goodbye")
        for name in neighbours:
            check_in(desk, name)
    before = heard(site)
    report = erase(site, "Quigley, Ann", TODAY)
    after = heard(site)
    assert after[:6] == [
        *("My name is [erased]", "goodbye"),
        *("call me [erased]", "I'm [erased]", "[erased]", "it is [erased]"),
    ]
    assert (after[6:], logged(site)) == (before[6:], neighbours)
    assert not traces(site, "qiugley", "aq1987", "q-u-i", '"ann quigley', "i'm ann quigley")
    assert "4 (Anne Quigley)" in report.notes[0]


def test_a_visitor_with_a_colleagues_name_is_erased_and_the_colleague_is_not(site_with):
    site = site_with()
    with recorded_desk(site) as desk:
        visit(desk, "I'm Tom Bell, here to see Priya Nair", "yes", "thanks")
        check_in(desk, "Bob Marsh")
    assert erase(site, "Tom Bell", TODAY).visits == 1
    assert heard(site)[::3] == ["I'm [erased], here to see Priya Nair", "I'm Bob Marsh, here to see Tom Bell"]
    assert [(entry.visitor, entry.host) for entry in visitor_log.roll_call(site)] == [("Bob Marsh", "Tom Bell")]


def test_a_code_goes_with_its_holder_though_it_was_said_in_words(site_with):
    site = site_with()
    began = datetime(2027, 1, 4, 9, 25, tzinfo=site.zone)
    code = next(code_of(one) for one in Sources(site, began).directory.appointments if one.visitor == "Ana Ruiz")
    digits = ["zero", "one", "two", "three", "four", "five", "six", "seven", "eight", "nine"]
    with recorded_desk(site, began) as desk:
        visit(desk, spoken := " ".join(digits[int(digit)] for digit in code), "yes", "thanks")
    assert erase(site, "1", began.date()).visits == 1
    assert not traces(site, f'"{code}"', spoken)


def test_a_running_desk_forgets_the_name_and_goes_on_recording_the_others(site_with):
    site = site_with()
    with site.occupied(), recorded_desk(site) as desk:
        check_in(desk, "Bob Marsh")
        check_in(desk, "Evelyn Stonehouse")
        desk.say("I'm Evelyn Stonehouse, here to see Priya Nair")
        assert not erase_beside(desk, "Evelyn Stonehouse").faults
        assert not traces(site, "evelyn", "stonehouse")
        visit(desk, "yes", "goodbye")
        check_in(desk, "Cara Wood")
    assert not traces(site, "evelyn", "stonehouse")
    assert logged(site) == ["Bob Marsh", "Cara Wood"]
    assert [text.split(",")[0] for text in heard(site) if "," in text] == [
        f"I'm {name}" for name in ("Bob Marsh", "[erased]", "[erased]", "Cara Wood")
    ]
    assert not [fault for moment in desk.moments for fault in moment.faults]


def test_a_desk_that_does_not_answer_is_reported_and_loses_no_later_recording(site_with, monkeypatch):
    monkeypatch.setattr(erasures, "PATIENCE_S", 0.1)
    site = site_with()
    with site.occupied(), recorded_desk(site) as desk:
        check_in(desk, "Evelyn Stonehouse")
        desk.loop.services[-2]._thread.submit(list).result()
        assert "did not answer" in erase(site, "Evelyn Stonehouse", TODAY).faults[0]
        assert not traces(site, "stonehouse")
        desk.tick(2.0)
        check_in(desk, "Cara Wood")
    assert traces(site, "i'm cara wood")


def test_damaged_files_neither_stop_an_erasure_nor_keep_the_name(site_with):
    site = site_with()
    with recorded_desk(site) as desk:
        check_in(desk, "Bob Marsh", pause_s=0)
        visit(desk, pause_s=35)
        check_in(desk, "Evelyn Stonehouse")
    whole = max(site.recordings.iterdir(), key=lambda path: path.stat().st_size).read_bytes()
    frames = [frame.start() for frame in re.finditer(re.escape(zstandard.FRAME_HEADER), whole)]
    damaged = {f"cut{at}": whole[:at] for at in (0, 20, frames[-8] + 300, len(whole) - 50)}
    damaged["hole"] = whole[: frames[-5] + 30] + bytes(20) + whole[frames[-5] + 50 :]
    for name, content in (damaged | {"junk": b"Evelyn Stonehouse"}).items():
        (site.recordings / f"{name}.mcap").write_bytes(content)
    (site.recordings / "killed.erasing").write_bytes(whole)
    report = erase(site, "Evelyn Stonehouse", TODAY)
    assert (report.visits, report.faults) == (1, [])
    assert not traces(site, "evelyn", "stonehouse")
    assert heard(site).count("I'm Bob Marsh, here to see Tom Bell") == 4
    assert all(path.stat().st_mode & 0o077 == 0 for path in site.recordings.glob("2027*"))


def test_a_recording_of_a_newer_usher_is_named_and_the_rest_is_erased(site_with, monkeypatch):
    site = site_with()
    with recorded_desk(site) as desk:
        check_in(desk, "Evelyn Stonehouse")
    with monkeypatch.context() as later:
        later.setattr(fmt, "FORMAT", 99)
        Recorder(site.recordings / "0.mcap", fmt.Header(site.config, (), CLOCKS_GO_BACK)).close()
    (fault,) = erase(site, "Evelyn Stonehouse", TODAY).faults
    assert "0.mcap: written in format 99" in fault
    assert not traces(site, "stonehouse")


def test_stored_alerts_messages_exports_and_free_pages_lose_the_name(usher, site_with):
    site, now = site_with(), datetime.now().astimezone()
    with visitor_log.opened(site) as log:
        for name in ("Zoë Quárrington", "Bob Marsh"):
            log.check_in(name, "Tom Bell", "tom", "", None, now)
        log.outbox.post(Message("staff 1", "Emergency", 'Heard: "I am ZOE QUARRINGTON, help"', now.timestamp()))
    keep(site.database, {"undismissed alerts": [{"text": 'Heard: "Zoë Quárrington has fallen"'}]})
    with closing(sqlite3.connect(site.database)) as careless:
        careless.executescript("PRAGMA secure_delete = OFF; CREATE TABLE a AS SELECT * FROM visits; DROP TABLE a")
    assert usher("visits", site.folder, "--export", site.folder / "roll.csv").returncode == 0
    (site.folder / "notes.txt").write_text("Ring Zoe Quarrington", "utf-16")
    run = usher("visits", site.folder, "--erase", "zoe quarrington", "--json")
    assert (run.returncode, json.loads(run.stdout)["visits"]) == (0, 1), run.stderr
    assert json.loads(run.stdout)["notes"][-1].endswith("were not changed: notes.txt.")
    assert not traces(site, "rrington")
    assert recall(site.database)["undismissed alerts"] == [{"text": 'Heard: "[erased] has fallen"'}]
    assert "Bob Marsh" in (site.folder / "roll.csv").read_text()


def test_a_reader_that_holds_the_old_pages_is_reported_and_erasing_again_wipes_them(site_with, monkeypatch):
    monkeypatch.setattr(database, "BUSY_S", 0.05)
    site = site_with()
    with visitor_log.opened(site) as log:
        log.check_in("Evelyn Stonehouse", "Tom Bell", "tom", "", None, CLOCKS_GO_BACK)
    with closing(sqlite3.connect(site.database)) as reader:
        reader.execute("BEGIN")
        reader.execute("SELECT * FROM visits").fetchall()
        assert "another program is reading" in erase(site, "Evelyn Stonehouse", TODAY).faults[0]
        reader.rollback()
        assert not erase(site, "Evelyn Stonehouse", TODAY).faults
        assert not traces(site, "stonehouse")


@pytest.mark.parametrize("who", ["", " ", "77", "%"])
def test_what_is_neither_a_name_nor_a_visit_is_refused(site_with, who):
    with pytest.raises(InputError, match="no visit has the name or number"):
        erase(site_with(), who, date.today())


def test_a_no_show_is_erased_from_the_appointments_before_the_desk_has_ever_run(site_with):
    site = site_with()
    assert erase(site, "Ana Ruiz", TODAY).in_appointments
    assert not traces(site, "ruiz")
    assert traces(site, "David Chen")


def test_an_unacknowledged_emergency_stays_but_stops_quoting_the_name(site_with):
    site = site_with()
    with site.occupied(), recorded_desk(site) as desk:
        visit(desk, Heard("I'm Evelyn Stonehouse", "kiosk"), "Help, Evelyn is bleeding, call an ambulance", pause_s=5)
        erase_beside(desk, "Evelyn Stonehouse")
        visit(desk, "Fire!", pause_s=5)
    assert not traces(site, "evelyn")
    assert desk.engine.state.board[REPORT.name].quotes[0].words == "Help, [erased] is bleeding, call an ambulance"


def test_what_the_interpreter_made_of_their_words_goes_too(site_with):
    site = site_with()
    with recorded_desk(site) as desk:
        turns = "I'm Ms Quigley, here to see Tom Bell", "Ann Quigley", "yes", "Can Ann keep a parrot here?"
        visit(desk, *turns, "Ann here again, I want to talk to a person", "yes", "goodbye")
    assert traces(site, "quigley")
    erase(site, "Ann Quigley", TODAY)
    assert not traces(site, "quigley", '"ann"', '"ann ', " ann ")
