"""Questions about earlier runs, from a site's recordings and their index."""

import json
import shutil
import weakref
from datetime import datetime, timedelta
from zoneinfo import ZoneInfo

import pytest

from behaviours.perceiving.robot import StaffStop
from deploy.lab.bench.questions import PUNCH
from deploy.office.erasure.steps import erase
from deploy.office.retention import expire_by_date
from deploy.site.folder import EXAMPLE, open_site
from knowledge.explanations.explainer import Explainer
from knowledge.explanations.times import period_in
from knowledge.explanations.words import plain
from perception.percepts.people import Gesture
from tests.knowledge.explanations.test_grounding import Day
from tests.rig import MONDAY, Rig, person
from trees.engine.chronicle import Chronicle
from trees.engine.forking import chronicle_for
from trees.engine.transcript import lines_of
from trees.recording import index

NOW = datetime(2027, 3, 31, 10, 0, tzinfo=ZoneInfo("Europe/Berlin"))


@pytest.mark.parametrize(
    ("words", "since", "until"),
    [
        ("yesterday afternoon", "03-30 12:00", "03-30 18:00"),
        ("last night", "03-30 18:00", "03-31 06:00"),
        ("this morning", "03-31 00:00", "03-31 12:00"),
        ("on Sunday", "03-28 00:00", "03-29 00:00"),
        ("last Wednesday evening", "03-24 17:00", "03-25 00:00"),
        ("at 3 pm", "03-30 14:30", "03-30 15:30"),
        ("at 9:20 on the 4th of March", "03-04 09:17", "03-04 09:23"),
        ("on 2027-03-09", "03-09 00:00", "03-10 00:00"),
        ("three days ago", "03-28 00:00", "03-29 00:00"),
        ("in the last two hours", "03-31 08:00", "03-31 10:00"),
        ("last week", "03-22 00:00", "03-29 00:00"),
    ],
)
def test_a_time_is_read_by_the_sites_own_clock(words, since, until):
    period, left = period_in(plain(f"why did you stop {words}"), NOW, 0.0)
    assert (f"{period.since:%m-%d %H:%M}", f"{period.until:%m-%d %H:%M}") == (since, until)
    assert left == ["why", "did", "you", "stop"]


@pytest.mark.parametrize("words", ["good morning", "my appointment was at 9:00", "on 31 February", "at 2 metres"])
def test_what_only_looks_like_a_time_is_left_to_be_accounted_for(words):
    assert period_in(plain(words), NOW, 0.0) == (None, plain(words))


@pytest.fixture(scope="module")
def runs():
    """A visit on Monday morning, and a blow that afternoon."""
    morning, afternoon = Day(), Rig(began=MONDAY + timedelta(hours=6))
    morning.visit(1, "Hana Sato", "Petra Novak", "Lark Room", typed=True, smiles=False)
    afternoon.run(0.3, person(1))
    afternoon.tick(Gesture(1, "punching", 0.0, 0.2, 0.97, True, PUNCH))
    afternoon.run(0.5, person(1))
    return morning, afternoon


@pytest.fixture
def folder(tmp_path, runs):
    (folder := tmp_path / "recordings").mkdir()
    for number, rig in enumerate(runs):
        rig.record(folder / f"{number}.mcap")
    index.update(folder, 9)
    return folder


def test_a_recording_is_indexed_without_holding_its_ticks_in_memory(tmp_path, runs, monkeypatch):
    noted, held, note = [], [], Chronicle.note

    def watched(chronicle, moment):
        note(chronicle, moment)
        noted.append(weakref.ref(moment))
        held.append(sum(one() is not None for one in noted))

    (folder := tmp_path / "recordings").mkdir()
    runs[0].record(folder / "0.mcap")
    monkeypatch.setattr(Chronicle, "note", watched)
    index.update(folder, 1)
    assert len(noted) > 10 and max(held) <= 2


def restarted(folder):
    rig = Rig(began=MONDAY + timedelta(days=1))
    rig.tick(StaffStop())
    chronicle = chronicle_for(rig.engine.desk.config)
    chronicle.note(rig.moments[0])
    return Explainer(chronicle.record, chronicle.voice, index.Index(folder), "staff")


def test_after_a_restart_staff_can_ask_about_what_came_before(folder):
    asked = restarted(folder)
    answer = asked.answer("why did you call for help yesterday afternoon?")
    assert "I called staff about person 1 because" in answer.text and "at 15:00 yesterday" in answer.text
    assert answer.event.source == "1.mcap" and answer.evidence
    assert "the hand was closed" in asked.answer("why?").text
    assert asked.answer("why did you call for help?").text == answer.text
    assert asked.answer("why did you check in hana sato").text.startswith("I checked Hana Sato in because")
    assert asked.answer("why did you think it was a punch yesterday?").text.startswith("It looked like a punch")
    assert "would not have greeted" in asked.answer("what if he had been 4 m away yesterday afternoon?").text


def test_only_a_time_that_the_record_covers_is_denied(folder):
    asked = restarted(folder)
    for question in ("why did you call for help yesterday morning?", "why did you rest?", "why did you rest tomorrow?"):
        assert asked.answer(question).text.startswith("I have no record of"), question
    assert asked.answer("why did you sign Hana out?").text == "In fact I did not sign Hana Sato out."


def test_an_alert_and_a_visit_of_an_earlier_run_have_their_why(folder, runs):
    asked = restarted(folder)
    alert = next(line for moment in runs[1].moments for line in lines_of(moment) if line.kind == "alert")
    when = runs[1].began.timestamp() + alert.t
    assert asked.about(when, f"{alert.title}. {alert.text}").event.action == "tell staff"
    follow_ups = asked.about_visit(MONDAY.timestamp(), "Hana Sato").follow_ups
    assert "Why did you name Lark Room for Hana Sato's meeting?" in follow_ups
    assert asked.about(when + 600, alert.text).event is None


def test_the_index_lapses_with_its_recording_and_is_made_again_if_damaged(folder):
    asked, entries = restarted(folder), sorted(index.folder_of(folder).iterdir())
    entries[1].write_text("[1, 2")
    assert asked.answer("why did you greet anyone yesterday?").text.startswith("I greeted")
    assert json.loads(entries[1].read_text())
    (folder / "0.mcap").unlink()
    assert "Hana Sato" not in asked.answer("why did you check in Hana?").text
    index.prune(folder)
    assert list(index.folder_of(folder).iterdir()) == entries[1:]


def test_an_erasure_and_an_expiry_leave_nothing_in_the_index(tmp_path, runs):
    site = open_site(shutil.copytree(EXAMPLE, tmp_path / "site"))
    site.recordings.mkdir()
    runs[0].record(site.recordings / "0.mcap")

    def indexed():
        return "".join(path.read_text() for path in index.folder_of(site.recordings).iterdir()).lower()

    index.update(site.recordings, 9)
    assert "hana" in indexed()
    erase(site, "Hana Sato", MONDAY.date())
    assert not indexed()
    index.update(site.recordings, 9)
    assert "check in" in indexed() and "hana" not in indexed() and "sato" not in indexed()
    expire_by_date(site, MONDAY + timedelta(days=40))
    assert not indexed()
